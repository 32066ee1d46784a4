package verifier

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
)

var (
	// selectsPrograms matches a script that may install a program, or do without it.
	selectsPrograms   = compileLazily(`\binstall\b|\b(command -v|which|type|hash|alias) `)
	exitsOnError      = compileLazily(`(?m)^\s*set -[a-z]*e`)
	shellProgram      = compileLazily(`^(/usr)?(/bin/)?(ba)?sh$`)
	shellShebang      = compileLazily(`^#!\s*(?:/usr)?/bin/(?:env )?((?:ba)?sh)\b`)
	programName       = compileLazily(`^\w[\w.+-]*$`)
	pytestModuleCall  = compileLazily(`^(python[\d.]*)(?: -[A-Za-z]+)* -m pytest\b`)
	shellSyntaxError  = compileLazily(`(?m)^(\S+): (?:line )?\d+: (?:[Ss]yntax error[: ](?:[^i]|$)|unexpected EOF)`)
	pytestOptionError = compileLazily(`(?m)^[^:\n]+: error: (?:unrecognized arguments:|argument) (-[\w-]+)`)
	pytestPathError   = compileLazily(`(?m)^ERROR: file or directory not found: ([^\s:]+)`)
	localEnvironment  = compileLazily(`venv|\b(uv|poetry|tox|make)\b`)
)

// shellScript is a check's command, or a script of the case that the command runs.
type shellScript struct{ name, shell, text string }

// findCheckDefects sets the defect of each execution, for a case without a solution.
func (p *revertPolicy) findCheckDefects(ctx context.Context, w *workspace.Workspace, executions []execution) error {
	for i := range executions {
		e := &executions[i]
		if p.hasReference || e.result.Passed || e.result.ExitCode == nil {
			continue
		}
		scripts, err := p.listShellScripts(ctx, p.Checks[i])
		if err == nil {
			e.defect, err = findScriptDefect(ctx, w.Box, scripts, e.result.Output)
		}
		const pytestUsageExitCode = 4
		if err == nil && e.defect == "" && *e.result.ExitCode == pytestUsageExitCode && len(e.tests.tests) == 0 {
			e.defect, err = p.findPytestUsageDefect(p.Checks[i], e.result.Output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// listShellScripts returns the check's command, followed by the shell scripts that it runs and that the agent cannot change.
func (p *revertPolicy) listShellScripts(ctx context.Context, check cases.Check) ([]shellScript, error) {
	scripts := []shellScript{{text: check.Command}}
	for _, call := range listRequiredCalls(check.Command) {
		script := shellScript{name: call.Args[0].Lit()}
		if shellProgram().MatchString(script.name) && len(call.Args) > 1 {
			script.shell, script.name = script.name, call.Args[1].Lit()
		}
		name := path.Clean(script.name)
		var content []byte
		var err error
		if file, exists := check.Files[name]; exists {
			content, err = readCaseFile(ctx, p.Case, file)
		} else if isTestFile(name) && !isEditable(p.Editable, name) {
			content, err = readSource(p.baseline, name)
		}
		if err != nil {
			return nil, err
		}
		if match := shellShebang().FindSubmatch(content); match != nil && script.shell == "" {
			script.shell = string(match[1])
		}
		if script.text = string(content); script.shell != "" && script.text != "" {
			scripts = append(scripts, script)
		}
	}
	return scripts, nil
}

// listRequiredCalls returns the calls without which script cannot succeed, and the other stages of their pipelines.
func listRequiredCalls(script string) (calls []*syntax.CallExpr) {
	var visit func(statements ...*syntax.Stmt)
	checksEveryStatement := exitsOnError().MatchString(script) && !strings.Contains(script, "set +")
	visit = func(statements ...*syntax.Stmt) {
		for i, statement := range statements {
			if statement.Negated || statement.Background || i < len(statements)-1 && !checksEveryStatement {
				continue
			}
			switch command := statement.Cmd.(type) {
			case *syntax.BinaryCmd:
				if command.Op != syntax.OrStmt {
					visit(command.X)
					visit(command.Y)
				}
			case *syntax.Subshell:
				visit(command.Stmts...)
			case *syntax.Block:
				visit(command.Stmts...)
			case *syntax.CallExpr:
				if len(command.Args) > 0 {
					calls = append(calls, command)
				}
			}
		}
	}
	if file := parseCommand(script); file != nil {
		visit(file.Stmts...)
	}
	return calls
}

// findScriptDefect looks for a syntax error or a missing program. It queries the box's shell, since
// a guard or a redirection may have kept the error out of output. scripts[0] is the check's command.
func findScriptDefect(ctx context.Context, box *sandbox.Box, scripts []shellScript, output string) (defect string, err error) {
	isRejected := func(args ...string) bool {
		result := box.Run(ctx, sandbox.Command{Args: args, Timeout: time.Minute})
		if result.Err != nil {
			err = result.Err
		}
		return result.ExitCode > 0
	}
	command := scripts[0].text
	if isRejected(sandbox.Shell("set -n\n" + command)...) {
		return "has a shell syntax error in its command", err
	}
	for _, script := range scripts {
		for _, match := range shellSyntaxError().FindAllStringSubmatch(output, -1) {
			if match[1] == script.name {
				return "has a shell syntax error in " + script.name, err
			}
		}
		text := command + "\n" + script.text
		if program := findMissingProgram(text, output, true); program != "" && !selectsPrograms().MatchString(text) && !definesFunction(text, program) {
			return describeMissingProgram(program), err
		} else if definesCommands().MatchString(text) || selectsPrograms().MatchString(text) {
			continue
		}
		for _, call := range listRequiredCalls(script.text) {
			program := call.Args[0].Lit()
			if !programName().MatchString(program) || definesFunction(text, program) {
				continue
			}
			args := sandbox.Shell("command -v " + program)
			if script.shell != "" {
				args = []string{script.shell, "-c", "command -v " + program}
			}
			if isRejected(args...) {
				return describeMissingProgram(program), err
			}
			if pytestModuleCall().MatchString(formatCall(script.text, call)) && isRejected(program, "-c", "import pytest") {
				return describeMissingProgram("pytest"), err
			}
		}
	}
	return "", err
}

func describeMissingProgram(program string) string {
	return fmt.Sprintf("needs %s, which is not installed", program)
}

func definesFunction(script, name string) bool {
	if file := parseCommand(script); file != nil {
		for node := range syntax.Preorder(file) {
			if function, ok := node.(*syntax.FuncDecl); ok && function.Name != nil && function.Name.Value == name {
				return true
			}
		}
	}
	return false
}

// findPytestUsageDefect returns an option or a path that pytest has rejected, unless the agent may be meant to supply it.
func (p *revertPolicy) findPytestUsageDefect(check cases.Check, output string) (string, error) {
	task := joinTaskText(p.Case)
	if match := pytestOptionError().FindStringSubmatch(output); match != nil {
		mayBeAdded := strings.Contains(task, match[1]) || strings.Contains(task, "conftest") || strings.Contains(task, "plugin") ||
			isEditable(p.Editable, "conftest.py") || isEditable(p.Editable, "tests/conftest.py") || localEnvironment().MatchString(check.Command)
		if !mayBeAdded && strings.Contains(output, "[file_or_dir]") {
			return fmt.Sprintf("passes %s to pytest, which rejects it", match[1]), nil
		}
	}
	match := pytestPathError().FindStringSubmatch(output)
	if match == nil || !analyzeCommand(check.Command).isRunnerOnly || !p.hasOwnTests {
		return "", nil
	}
	name := path.Clean(match[1])
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	suppliesUnusedTest := slices.ContainsFunc(slices.Collect(maps.Keys(check.Files)), func(file string) bool {
		return strings.HasPrefix(path.Base(file), "test") && path.Ext(file) == ".py" && !strings.Contains(check.Command, path.Base(file))
	})
	if !strings.Contains(name, "test") || isEditable(p.Editable, name) || containsWord([]byte(task), stem) ||
		!suppliesUnusedTest && strings.Contains(strings.ToLower(task), "test") {
		return "", nil
	}
	for file := range p.baseline.Entries {
		if isThirdParty(strings.ToLower(file)) {
			continue
		} else if content, err := readSource(p.baseline, file); err != nil || containsWord(content, stem) {
			return "", err
		}
	}
	return fmt.Sprintf("passes %s to pytest, which does not exist and which the task does not name", name), nil
}
