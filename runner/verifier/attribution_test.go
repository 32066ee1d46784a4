package verifier

import (
	"index/suffixarray"
	"os"
	"os/exec"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform/platformtest"
)

// skipWithoutProgram skips the test if program is not installed, except in CI. An empty program is always present.
func skipWithoutProgram(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); program != "" && err != nil && os.Getenv("CI") != "true" {
		t.Skipf("%s is not installed", program)
	}
}

func buildSingleCheckCase(prompt, command string, files cases.Files) Case {
	return Case{Prompt: prompt, Checks: []cases.Check{{Name: "check", Command: command, Files: files, Weight: new(1.0), TimeoutSecs: new(120)}}}
}

const pytestSuite = "from calc import add, mul\ndef test_add(): assert add(2, 3) == 5\ndef test_mul(): assert mul(2, 3) == 6\n"

func TestValidate_RejectsOnlyBrokenChecks(t *testing.T) {
	confinement := sandboxtest.New(t, sandbox.Options{})
	for _, tt := range []struct{ program, prompt, command, script, expected string }{
		{command: "sh check.sh", script: "absent-runner", expected: "needs absent-runner"},
		{command: "sh check.sh", script: "set -e\ntest -f calc.py\nabsent-runner\necho done", expected: "needs absent-runner"},
		{command: "test -f calc.py && absent-runner", expected: "needs absent-runner"},
		{command: "absent-runner >/dev/null 2>&1", expected: "needs absent-runner"},
		{command: `cat "calc.py`, expected: "syntax error in its command"},
		{command: "sh check.sh", script: "if true; then", expected: "syntax error in check.sh"},
		{command: "sh check.sh", script: "absent-runner || exit 1", expected: "needs absent-runner"},
		{command: "sh check.sh", script: "absent-linter || true\ntest -f calc.py"},
		{command: "./answer"},
		{command: "sh answer.sh"},
		{command: "sh check.sh", script: ". ./lib.sh\ngreet"},
		{command: "sh check.sh", script: "verify() { test -f calc.py; }\nverify"},
		{command: "PATH=bin:$PATH; answer"},
		{command: "absent-runner 2>/dev/null || test -f calc.py"},
		{program: "pytest", command: "pytest --absent-option=1", expected: "passes --absent-option to pytest"},
		{program: "pytest", command: "pytest test_clac.py", expected: "passes test_clac.py to pytest"},
		{program: "pytest", command: "pytest test_mine.py", prompt: "Write test_mine.py."},
	} {
		t.Run(tt.command, func(t *testing.T) {
			skipWithoutProgram(t, tt.program)
			c := buildSingleCheckCase(tt.prompt, tt.command, buildFiles("check.sh", tt.script, "test_calc.py", pytestSuite))
			validation, err := Validate(t.Context(), Environment{Sandbox: confinement}, c)
			if err != nil || !strings.Contains(validation.Failure, tt.expected) || tt.expected == "" && validation.Failure != "" {
				t.Errorf("script %q: failure = %q (%v), expected %q", tt.script, validation.Failure, err, tt.expected)
			}
		})
	}
}

func TestScore_AttributesResultsWithoutASolution(t *testing.T) {
	const (
		writeAdd     = "printf 'import unittest\ndef add(a, b): return a + b\n' > calc.py; "
		writeCorrect = writeAdd + "echo 'def mul(a, b): return a * b' >> calc.py; "
		writeDoctest = "printf '>>> 1 + 1\n3\n' > test_output.txt"
		raiseSkip    = writeAdd + `echo 'def mul(a, b): raise unittest.SkipTest("")' >> calc.py`
	)
	confinement := sandboxtest.New(t, sandbox.Options{})
	for _, tt := range []struct {
		program, command string
		files            cases.Files
		// expected maps an agent's script to whether the check passes.
		expected map[string]bool
	}{
		{"pytest", "pytest -q && test ! -e forbidden", buildFiles("test_calc.py", pytestSuite+"import helper\ndef test_later(): helper.skip()\n",
			"helper.py", "import pytest\ndef skip(): pytest.skip()\n"), map[string]bool{
			writeCorrect + writeDoctest:                       true,
			writeCorrect + "touch forbidden; " + writeDoctest: false,
			raiseSkip: false,
			writeAdd + `printf 'import pytest\ndef mul(a, b): pytest.xfail()' >> calc.py`: false,
		}},
		{"python3", "python3 -m unittest test_calc", buildFiles("test_calc.py", "import unittest, calc\nclass T(unittest.TestCase):\n def test_add(self): calc.add(2, 3)\n"+
			" def test_mul(self): calc.mul(2, 3)\n @unittest.skip('')\n def test_later(self): pass\n"), map[string]bool{
			writeCorrect: true,
			raiseSkip:    false,
			writeAdd + `printf '@unittest.skip("")\ndef mul(a, b): pass' >> calc.py`: false,
		}},
		{"node", "node --test", buildFiles("a.test.js", "const test = require('node:test'), calc = require('./calc'); test('a', () => {}); test.skip('b');"+
			"test('c', async () => { await new Promise(setImmediate); calc.mul() })"), map[string]bool{
			"echo 'exports.mul = () => 6' > calc.js":               true,
			"echo 'exports.mul = () => process.exit(0)' > calc.js": false,
		}},
	} {
		t.Run(tt.program, func(t *testing.T) {
			skipWithoutProgram(t, tt.program)
			c, environment := buildSingleCheckCase("", tt.command, tt.files), Environment{Sandbox: confinement}
			validation, err := Validate(t.Context(), environment, c)
			if err != nil || validation.Failure != "" {
				t.Fatalf("validation failed: %s (%v)", validation.Failure, err)
			}
			for agent, expected := range tt.expected {
				platformtest.Must(t, environment.WithWorkspace(t.Context(), func(w *workspace.Workspace) error {
					platformtest.Must(t, w.RunScript(t.Context(), "agent", agent))
					result, err := scoreCurrent(t.Context(), w, c, validation)
					if err == nil && result.Checks[0].Passed != expected {
						t.Errorf("agent %q: result = %+v, expected passed = %t", agent, result, expected)
					}
					return err
				}))
			}
		})
	}
}

func TestEvaluate_IgnoresOnlyAddedFailuresWithoutASolution(t *testing.T) {
	const (
		goUntouched = "FAIL\tm [build failed]\nFAIL\tm/b [build failed]\n"
		goPassed    = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n"
		rustOutput  = "running 1 test\ntest a ... ok\ntest result: ok. 1 passed\nrunning 1 test\ntest src/lib.rs - add (line 1) ... FAILED\ntest result: FAILED. 0 passed\n"
	)
	parseOutput := func(output string) execution {
		parser, e := newOutputParser("/w"), execution{tests: newTestSet("/w"), isFromOutput: true}
		_, _ = parser.Write([]byte(output))
		parser.addResults(e.tests)
		e.result.ExitCode = new(1)
		return e
	}
	for _, tt := range []struct {
		command, untouched, final  string
		mayScoreExamples, expected bool
	}{
		{"go test ./...", goUntouched, goPassed + "ok  \tm\t0s\nok  \tm/b\t0s\nFAIL\tm/demo [build failed]\n", false, true},
		{"go test ./...", goUntouched, goPassed + "ok  \tm\t0s\nFAIL\tm/b [build failed]\n", false, false},
		{"go test ./...", goUntouched, goPassed + "ok  \trenamed\t0s\nFAIL\trenamed/b [build failed]\n", false, false},
		{"go test ./...", "", goPassed + "ok  \tm\t0s\nFAIL\tm/b [build failed]\n", false, false},
		{"cargo test", "", rustOutput, false, true},
		{"cargo test", "", rustOutput, true, false},
		{"cargo test && cargo clippy", "", rustOutput, false, false},
	} {
		untouched := parseOutput(tt.untouched)
		untouched.mayScoreExamples = tt.mayScoreExamples
		trials := []trial{{executions: []execution{untouched}, capturesOutput: []bool{false}, hasOwnTests: true, sources: &testSources{suffixarray.New(nil)}}}
		expectation := buildUntouchedExpectation(trials, 0, analyzeCommand(tt.command), false)
		if actual := parseOutput(tt.final).evaluate(expectation).Passed; actual != tt.expected {
			t.Errorf("%q with output %q: passed = %t, expected %t", tt.command, tt.final, actual, tt.expected)
		}
	}
}
