package verifier

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	runnerCall = compileLazily(`^(timeout \S+ |env( \w+=\S*)* |npx( --?\S+)* |(uv|poetry) run )*(\S*/)?(` +
		`python[\d.]*( -[A-Za-z]+)* -m (pytest|unittest)|pytest(-3)?|go test|cargo( [-+]\S+)* test|jest|vitest|node( --\S+)* --test|(mvnw?|gradlew?)( \S+)* (test|verify))( |$)`)
	// noTestsFlag makes a test runner do something other than run tests.
	noTestsFlag = compileLazily(` (--?(help|version|list\w*|bench|no-run|collect-only|co|dry-run|DskipTests|x test)|-run[ =]['"]?\^\$)\b|go test.* -c( |$)`)
)

// parseCommand returns nil for a command that does not parse.
func parseCommand(command string) *syntax.File {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	return file
}

// formatCall returns a call's words as they are written in command, without its assignments.
func formatCall(command string, call *syntax.CallExpr) string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = command[word.Pos().Offset():word.End().Offset()]
	}
	return strings.Join(words, " ")
}

// commandShape describes how a check's command uses a known test runner.
type commandShape struct {
	// callsRunner is true if the command cannot succeed without calling a runner whose output is not redirected.
	callsRunner bool
	// isRunnerOnly is true if, apart from cd, that call is the whole command.
	isRunnerOnly bool
	// hasNegation is true if the command may depend on something failing.
	hasNegation bool
	// programs are the literal names that the command calls.
	programs []string
}

func analyzeCommand(command string) (shape commandShape) {
	file := parseCommand(command)
	if file == nil {
		return shape
	}
	var runnerCount, otherCount int
	var visit func(statements ...*syntax.Stmt)
	visit = func(statements ...*syntax.Stmt) {
		for _, statement := range statements {
			isPlain := !statement.Negated && !statement.Background &&
				!slices.ContainsFunc(statement.Redirs, func(r *syntax.Redirect) bool { return r.Op != syntax.DplOut && r.Op != syntax.RdrIn })
			call, isCall := statement.Cmd.(*syntax.CallExpr)
			binary, isBinary := statement.Cmd.(*syntax.BinaryCmd)
			subshell, isSubshell := statement.Cmd.(*syntax.Subshell)
			switch {
			case isPlain && isBinary && binary.Op == syntax.AndStmt:
				visit(binary.X, binary.Y)
			case isPlain && isSubshell:
				visit(subshell.Stmts...)
			case isPlain && isCall && runnerCall().MatchString(formatCall(command, call)) && !noTestsFlag().MatchString(formatCall(command, call)):
				runnerCount++
			case !isCall || !strings.HasPrefix(formatCall(command, call), "cd "):
				otherCount++
			}
		}
	}
	visit(file.Stmts...)
	shape.callsRunner, shape.isRunnerOnly = runnerCount > 0, runnerCount == 1 && otherCount == 0
	for node := range syntax.Preorder(file) {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Negated {
			shape.hasNegation = true
		} else if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			shape.programs = append(shape.programs, call.Args[0].Lit())
		}
	}
	return shape
}

// rewriteCommand appends suffixes[NAME] to each assignment of NAME in command, so that it does not disable
// a hook. It also removes cargo's --quiet, with which tests are not named.
func rewriteCommand(command string, suffixes map[string]string) string {
	file := parseCommand(command)
	if file == nil {
		return command
	}
	type edit struct {
		start, end uint
		text       string
	}
	var edits []edit
	extend := func(name string, assignment syntax.Node) {
		if suffix, exists := suffixes[name]; exists {
			edits = append(edits, edit{assignment.End().Offset(), assignment.End().Offset(), "'" + strings.ReplaceAll(suffix, "'", `'\''`) + "'"})
		}
	}
	for node := range syntax.Preorder(file) {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && !assign.Naked {
			extend(assign.Name.Value, assign)
		}
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		for _, word := range call.Args[1:] {
			if name, _, isAssignment := strings.Cut(command[word.Pos().Offset():word.End().Offset()], "="); isAssignment && call.Args[0].Lit() == "env" {
				extend(name, word)
			} else if (word.Lit() == "-q" || word.Lit() == "--quiet") && call.Args[0].Lit() == "cargo" && runnerCall().MatchString(formatCall(command, call)) {
				edits = append(edits, edit{word.Pos().Offset(), word.End().Offset(), ""})
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(b.start, a.start) })
	for _, e := range edits {
		command = command[:e.start] + e.text + command[e.end:]
	}
	return command
}
