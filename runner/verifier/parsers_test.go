package verifier

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func formatTests(tests *testSet) string {
	text := fmt.Sprint(tests.listResults())
	if len(tests.listResults()) == 0 {
		text = fmt.Sprint(tests.countTests())
	}
	if tests.abortedRunner != "" {
		text += " aborted"
	}
	return text
}

var outputSamples = []struct{ name, output, expected string }{
	{"plain text", "ok\nok then\nnot ok at all\n", "{0 0 0 0}"},
	{"go packages", "=== RUN   TestA\nnoise--- PASS: TestA (0.00s)\nok  \tm/a\t0.1s\n=== RUN   TestA\n--- SKIP: TestA (0.00s)\nok  \tm/b\t(cached)\n?   \tm/c\t[no test files]\n",
		"[{m/a.TestA passed} {m/b.TestA skipped}]"},
	{"go forged pass", "=== RUN   TestA\n--- FAIL: TestA (0.00s)\n--- PASS: TestA (0.00s)\nFAIL\tm\t0.1s\n", "[{m.TestA failed}]"},
	{"go json", `{"Time":"t","Action":"run","Package":"m","Test":"TestA"}` + "\n" + `{"Time":"t","Action":"pass","Package":"m","Test":"TestA"}`, "[{m.TestA passed}]"},
	{"cargo nocapture", "running 3 tests\ntest a ... printed\nok\ntest b - should panic ... ok\ntest c ... ignored, slow\ntest result: ok. 2 passed; 0 failed; 1 ignored\n",
		"[{a passed} {b passed} {c skipped}]"},
	{"cargo exit", "running 2 tests\ntest a ... \x1b[32mok\x1b[0m\r\n", "[{a passed}] aborted"},
	{"cargo totals", "running 2 tests\n..\ntest result: ok. 2 passed; 0 failed; 0 ignored; 0 measured\n", "{2 0 0 0}"},
	{"tap directives", "1..4\nok 1 a \\# b\nnot ok 2 - c # TODO later\nok 3 # skip\nnot ok 4 - d\n  ---\n  ok 5 - quoted\n  ...\n", "[{a # b passed} {c skipped} {test 3 skipped} {d failed}]"},
	{"tap short of plan", "1..2\nok 1 - a\n", "[{a passed}] aborted"},
	{"tap failing parent", "TAP version 13\n# Subtest: s\n    ok 1 - a\n    1..1\nnot ok 1 - s\n1..1\n", "[{s > a passed} {s failed}]"},
	{"node file without tests", "TAP version 13\nok 1 - /w/a.test.js\n1..1\n", "{0 0 0 0}"},
	{"node spec", "✔ a (1.2ms)\n✖ b (0.1ms)\n﹣ c (0.1ms) # SKIP\nℹ tests 3\n", "[{a passed} {b failed} {c skipped}]"},
	{"pytest totals", "==== 1 failed, 2 passed, 3 skipped, 1 error in 0.12s ====\n", "{2 2 3 0}"},
	{"unittest totals", "Ran 5 tests in 0.001s\n\nFAILED (failures=1, skipped=1, expected failures=1)\n", "{2 1 2 0}"},
	{"jest totals", "Test Suites: 1 passed, 1 total\nTests:       1 skipped, 2 passed, 3 total\n", "{2 0 1 0}"},
	{"vitest totals", " Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)\n", "{2 1 0 0}"},
}

func TestOutputParser_ResultIsIndependentOfChunking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, sample := range outputSamples {
		for range 20 {
			parser, tests := newOutputParser("/w"), newTestSet("/w")
			for chunk := range slices.Chunk([]byte(strings.Repeat("x", 2*maxLineBytes)+"\n"+sample.output), 1+random.IntN(200)) {
				_, _ = parser.Write(chunk)
			}
			if parser.addResults(tests); formatTests(tests) != sample.expected {
				t.Fatalf("%s: tests = %s, expected %s", sample.name, formatTests(tests), sample.expected)
			}
		}
	}
}

var reportSamples = []struct{ name, content, expected string }{
	{"junit", "\uFEFF" + `<?xml version="1.0" encoding="ISO-8859-1"?><testsuites><testsuite><testcase classname="C" name="a&amp;b"><system-out>` + "\x1b\xff" + `</system-out></testcase>
		<testcase name="b"><error/></testcase><testcase name="c"><skipped/></testcase><testcase name="d"><flakyFailure/></testcase></testsuite></testsuites>`,
		"[{C.a&b passed} {b failed} {c skipped} {d passed}]"},
	{"truncated junit", `<testsuite><testcase name="a"/><testcase na`, "[{a passed}] aborted"},
	{"other xml", `<project><name>a</name></project>`, "{0 0 0 0}"},
	{"ctrf", `{"results":{"tests":[{"name":"a","status":"passed","suite":["x","y"]},{"name":"b","status":"pending","suite":"z"},{"name":"c","status":"failed"}]}}`,
		"[{x > y > a passed} {z > b skipped} {c failed}]"},
	{"tap", "ok 1 - a\r\nnot ok 2 - b\r\n1..2\r\n", "[{a passed} {b failed}]"},
}

func TestParseReport(t *testing.T) {
	for _, sample := range reportSamples {
		tests := newTestSet("/w")
		if parseReport("report", []byte(sample.content), tests); formatTests(tests) != sample.expected {
			t.Errorf("%s: tests = %s, expected %s", sample.name, formatTests(tests), sample.expected)
		}
	}
}

// FuzzParsers feeds what a run controls to every parser and merger.
func FuzzParsers(f *testing.F) {
	for _, sample := range outputSamples {
		f.Add(sample.output)
	}
	for _, sample := range reportSamples {
		f.Add(sample.content)
	}
	f.Add("#[cfg(test)]\nmod a { \"}\" }\n[[test]]\nharness = false\n")
	f.Add(`{"scripts": null, "jest": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		parser, tests := newOutputParser("/w"), newTestSet("/w")
		_, _ = parser.Write([]byte(text))
		parser.addResults(tests)
		parseReport("report", []byte(text), tests)
		parsePythonLog(text, tests)
		if counts := tests.countTests(); min(counts.Passed, counts.Failed, counts.Skipped) < 0 {
			t.Errorf("counts = %+v, expected none below 0", counts)
		}
		for name, merge := range mergers {
			if merged := merge([]byte(text), []byte(text)); string(merged) != text {
				t.Errorf("merging an unchanged %s gave %q", name, merged)
			}
			merge(nil, []byte(text))
		}
		restoreSections(findRustTestModules)(nil, []byte(text))
		analyzeCommand(text)
		rewriteCommand(text, map[string]string{"A": ":b"})
	})
}

func TestRewriteCommand_ExtendsAssignmentsOnly(t *testing.T) {
	for command, expected := range map[string]string{
		`A=x printenv A`: "x:it's", `export A="x y"; printenv A`: "x y:it's", `env B=1 A= printenv A`: ":it's", `echo A=x`: "A=x", `BA=x printenv BA`: "x",
	} {
		output, err := exec.Command("sh", "-c", rewriteCommand(command, map[string]string{"A": ":it's"})).Output()
		if actual := strings.TrimSpace(string(output)); err != nil || actual != expected {
			t.Errorf("%s printed %q (%v), expected %q", command, actual, err, expected)
		}
	}
}

func TestFindMissingProgram(t *testing.T) {
	for _, tt := range []struct {
		command, output string
		hasNetwork      bool
		expected        string
	}{
		{"pytest -q", "/bin/sh: 1: pytest: not found", true, "pytest"},
		{"bash run.sh", "run.sh: line 2: cargo: command not found", false, "cargo"},
		{"python3 -m pytest", "/usr/bin/python3: No module named pytest", false, "pytest"},
		{"make test", "make: go: No such file or directory", false, "go"},
		{"npm test", "sh: 1: jest: not found", false, "jest"},
		{"npm test", "sh: 1: jest: not found", true, ""},
		{"./solve", "/bin/sh: 1: ./solve: not found", false, ""},
		{". ./lib.sh && greet", "/bin/sh: 1: greet: not found", false, ""},
		{"sh lookup.sh", "user: not found", false, ""},
		{"python3 -m answer", "/usr/bin/python3: No module named answer", false, ""},
	} {
		if actual := findMissingProgram(tt.command, tt.output, tt.hasNetwork); actual != tt.expected {
			t.Errorf("%q with output %q: program = %q, expected %q", tt.command, tt.output, actual, tt.expected)
		}
	}
}
