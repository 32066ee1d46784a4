package verifier

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"mvdan.cc/sh/v3/syntax"
)

var (
	// wrapperWord precedes the program that a call runs.
	wrapperWord     = compileLazily(`^(timeout|env|exec|time|npx|uv|poetry|run|\d+[smh]?|-.*|\w+=.*)$`)
	interpreterName = compileLazily(`^(\.|source|(ba|da|z)?sh|python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|lua)$`)
	graderName      = compileLazily(`(^|[-_.])(check|verify|grader?|judge|tests?)s?([-_.]|$)`)
	// plainGraderName leaves no doubt that a file is a grader, even if the prompt names it.
	plainGraderName = compileLazily(`^(run[-_]?)?(check|verify|grader?|test)s?(\.\w+)?$`)
	testDefinition  = compileLazily(`(?m)^\s*((async )?def test(_\w*)?\(|class .*TestCase|func (Test|Example|Fuzz)|#\[(\w+::)?test\b|@\w*Test\b|(it|test|describe)(\.\w+)*[( ]\s*['"\x60\[])`)
	assertion       = compileLazily(`(?i)\bassert|\bexpect\w*\(|\bexit\(1\)`)
	moduleExtension = compileLazily(`(` + scriptExtension + `|\.(py|rb|rs|go|java|kt|c|cc|cpp|h|php))$`)
)

// scriptFinder collects the baseline files that the checks run, directly or through shell scripts, npm scripts and make.
type scriptFinder struct {
	*revertPolicy
	// decidesResult has each such file, and is false for one that takes operands, or whose output another command examines.
	decidesResult map[string]bool
	visited       map[string]bool
	hasReport     bool
	err           error
}

func (p *revertPolicy) findCheckScripts() (map[string]bool, error) {
	f := scriptFinder{revertPolicy: p, decidesResult: map[string]bool{}, visited: map[string]bool{}}
	for _, check := range p.Checks {
		f.hasReport = check.Report != ""
		f.visitScript(".", check.Command, true)
	}
	return f.decidesResult, f.err
}

// readCaseText returns the content that name has for the checks, without the agent's changes.
func (f *scriptFinder) readCaseText(name string) []byte {
	for _, check := range f.Checks {
		if file, exists := check.Files[name]; exists {
			return []byte(file.Text)
		}
	}
	content, err := readSource(f.baseline, name)
	if err != nil {
		f.err = err
	}
	return content
}

func (f *scriptFinder) visitScript(dir, script string, decidesResult bool) {
	file := parseCommand(script)
	if file == nil || f.visited[dir+"\x00"+script] {
		return
	}
	f.visited[dir+"\x00"+script] = true
	var capturedUntil uint
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			capturedUntil = max(capturedUntil, node.End().Offset())
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe {
				capturedUntil = max(capturedUntil, node.X.End().Offset())
			}
		case *syntax.Stmt:
			if node.Background || !f.hasReport && slices.ContainsFunc(node.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrOut && r.Word.Lit() != "/dev/null" }) {
				capturedUntil = max(capturedUntil, node.End().Offset())
			}
		case *syntax.CallExpr:
			call := strings.NewReplacer(`"`, "", "'", "").Replace(formatCall(script, node))
			if target, isChdir := strings.CutPrefix(call, "cd "); isChdir && f.baseline.Entries[path.Join(dir, target)].Mode.IsDir() {
				dir = path.Join(dir, target)
			}
			f.visitCall(dir, call, decidesResult && node.Pos().Offset() >= capturedUntil)
		}
	}
}

func (f *scriptFinder) visitCall(dir, call string, decidesResult bool) {
	words := slices.DeleteFunc(strings.Fields(call), wrapperWord().MatchString)
	if len(words) == 0 {
		return
	}
	program, operands := path.Base(words[0]), words[1:]
	switch {
	case runnerCall().MatchString(call):
		for _, operand := range operands {
			operand, _, _ = strings.Cut(operand, "::")
			for _, name := range []string{path.Join(dir, operand), path.Join(dir, strings.ReplaceAll(operand, ".", "/")+".py")} {
				if testDefinition().Match(f.readCaseText(name)) {
					f.decidesResult[name] = true
				}
			}
		}
	case program == "npm" || program == "yarn" || program == "pnpm":
		var manifest struct {
			Scripts map[string]string `json:"scripts"`
		}
		if len(operands) > 0 && testScriptName().MatchString(operands[0]) && json.Unmarshal(f.readCaseText(path.Join(dir, "package.json")), &manifest) == nil {
			f.visitScript(dir, manifest.Scripts[operands[0]], decidesResult)
		}
	case program == "make":
		for _, command := range listTestCommands(f.readCaseText(path.Join(dir, "Makefile")), operands) {
			f.visitScript(dir, command, decidesResult)
		}
	case interpreterName().MatchString(program) && len(operands) > 0:
		f.visitFile(dir, operands[0], decidesResult && len(operands) == 1)
	case strings.Contains(words[0], "/"):
		f.visitFile(dir, words[0], decidesResult && len(operands) == 0)
	}
}

// visitFile records a file that a check runs. It follows the calls of a shell script that is named like a grader, which may include the program under test.
func (f *scriptFinder) visitFile(dir, operand string, decidesResult bool) {
	name := path.Join(dir, operand)
	f.decidesResult[name] = f.decidesResult[name] || decidesResult
	if extension := path.Ext(name); (extension == ".sh" || extension == "") && (isTestFile(name) || graderName().MatchString(path.Base(name))) {
		f.visitScript(dir, string(f.readCaseText(name)), false)
	}
}

// isGrader reports whether a baseline file is one that a check runs in order to judge the answer, and not the program under test.
func (p *revertPolicy) isGrader(name string) (bool, error) {
	decidesResult, isRun := p.checkScripts[name]
	if !isRun {
		return false, nil
	}
	content, err := readSource(p.baseline, name)
	hasTests := testDefinition().Match(content)
	switch base := path.Base(name); {
	case p.hasReference:
		return decidesResult || graderName().MatchString(base), err
	case p.isNamedByTask(base):
		return decidesResult && plainGraderName().MatchString(base) || hasTests && graderName().MatchString(base), err
	default:
		return decidesResult && hasTests || graderName().MatchString(base) && (decidesResult || hasTests || assertion().Match(content)), err
	}
}

// isPlainModule reports whether a baseline file is source code with no test or assertion, whatever its path suggests.
func (p *revertPolicy) isPlainModule(name string) (bool, error) {
	content, err := readSource(p.baseline, name)
	return moduleExtension().MatchString(name) && !testDefinition().Match(content) && !assertion().Match(content), err
}

// isCaseTest reports whether name holds tests or test data of the baseline, which a reference solution cannot hand to the agent.
func (p *revertPolicy) isCaseTest(name string) (bool, error) {
	if !p.baseline.Entries[name].IsFile() || !p.final.Entries[name].IsFile() {
		return false, nil
	}
	if isTestFile(name) {
		isPlain, err := p.isPlainModule(name)
		return !isPlain, err
	}
	content, err := readSource(p.baseline, name)
	isGrader := plainGraderName().MatchString(path.Base(name)) || graderName().MatchString(path.Base(name)) && testDefinition().Match(content)
	return path.Ext(name) == ".rs" && len(findRustTestModules(content)) > 0 || p.checkScripts[name] && isGrader, err
}
