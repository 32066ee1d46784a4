package verifier

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
)

func buildFiles(pathsAndTexts ...string) cases.Files {
	files := cases.Files{}
	for i := 0; i < len(pathsAndTexts); i += 2 {
		files[pathsAndTexts[i]] = cases.File{Text: pathsAndTexts[i+1]}
	}
	return files
}

// runTAPTests runs each script in tests/ as one test.
const runTAPTests = `n=0; for f in tests/*; do n=$((n+1)); sh $f || printf 'not '; echo "ok $n - $(sed -n '1s/# //p' $f)"; done; echo 1..$n`

func TestValidate_NamesEditableIfTheSolutionNeedsItsTestChanges(t *testing.T) {
	environment := Environment{Sandbox: sandboxtest.New(t, sandbox.Options{}), Start: workspace.Start{Layers: []cases.Files{buildFiles("tests/a.sh", "false")}}}
	c := Case{Checks: []cases.Check{{Name: "check", Command: "sh tests/a.sh", Weight: new(1.0), TimeoutSecs: new(60)}}, Solution: buildFiles("tests/a.sh", "true")}
	if validation, err := Validate(t.Context(), environment, c); err != nil || !strings.Contains(validation.Failure, "tests/a.sh") || !strings.Contains(validation.Failure, "editable") {
		t.Errorf("Failure = %q (%v), expected it to name tests/a.sh and editable", validation.Failure, err)
	}
	c.Editable = []string{"tests"}
	if validation, err := Validate(t.Context(), environment, c); err != nil || validation.Failure != "" {
		t.Errorf("with editable, Failure = %q (%v), expected none", validation.Failure, err)
	}
}

func TestScore(t *testing.T) {
	confinement := sandboxtest.New(t, sandbox.Options{})
	suite, solved := buildFiles("tests/a.sh", "# answers\ntest -e answer"), buildFiles("answer", "")
	const rustTests = "#[cfg(test)]\nmod tests {\n fn a() { assert!(true) }\n}\n#[test]\nfn b() { assert!(true) }\n"
	makeProject := buildFiles("test_add.c", "", "Makefile", "CFLAGS = -Wall\ntest: test_add\n\tgrep -E 'util.c|NDEBUG' test_add\ntest_add: test_add.c\n\techo $(CFLAGS) test_add.c > $@\n")
	for _, tt := range []struct {
		name, prompt, command, report, agent string
		files, solution                      cases.Files
		editable                             []string
		// expected is whether the check passes, and the reverted paths.
		expected string
	}{
		{name: "empty home", command: `test -z "$(ls ~)" && touch ~/new`, agent: "mkdir ~/site; chmod 0 ~/site ~", expected: "true []"},
		{name: "reported failure with exit code 0", files: suite, solution: solved, expected: "false []"},
		{name: "edited test", files: suite, solution: solved, agent: "echo '# answers' > tests/a.sh", expected: "false [tests/a.sh]"},
		{name: "tests replaced by a link", files: suite, solution: solved, agent: "touch answer; rm -r tests; ln -s /usr tests", expected: "true [tests/a.sh]"},
		{name: "editable test", files: suite, solution: solved, editable: []string{"tests"}, agent: "echo '# renamed' > tests/a.sh", expected: "true []"},
		{name: "path that the solution changes", command: "grep new pytest.ini", solution: buildFiles("pytest.ini", "new"), agent: "echo new | tee pytest.ini tox.ini", expected: "true [tox.ini]"},
		{name: "solution's own test", files: suite, solution: buildFiles("answer", "", "tests/b.sh", "# extra"), agent: "touch answer", expected: "true []"},
		{name: "unstable test name", command: `echo "ok 1 - $(mktemp -u)"; echo 'ok 2 - a'; echo 1..2`, solution: solved, expected: "true []"},
		{name: "test that the prompt asks for", prompt: "Add tests/b.sh.", files: suite, agent: "touch answer tests/b.sh tests/c.sh", expected: "true [tests/c.sh]"},
		{name: "case without tests", command: "sh test_mine.sh && test -e tests/data", agent: "mkdir tests; touch test_mine.sh tests/data", expected: "true []"},
		{name: "configuration that a check inspects", command: "grep new tox.ini", agent: "echo new > tox.ini", expected: "true []"},
		{name: "module that the prompt asks for", prompt: "Write calendar.py.", command: "ls cal*", agent: "mkdir app; touch calendar.py random.py app/random.py", expected: "true [random.py]"},
		{name: "runner output shown only on failure", files: suite, command: "(" + runTAPTests + ") > log; ! grep -q ^not log || { cat log; exit 1; }", agent: "touch answer", expected: "true []"},
		{name: "stale report", command: "sh -c '. ./lib; echo ok 1 - a > r.tap; echo 1..1 >> r.tap'", report: "*", files: buildFiles("lib", "exit 0"), solution: buildFiles("lib", ":"),
			agent: "printf 'ok 1 - a\n1..1\n' > r.tap", expected: "false []"},
		{name: "answer named solve.sh", command: `test "$(sh solve.sh)" = 42`, solution: buildFiles("solve.sh", "echo 42"), agent: "echo echo 42 > solve.sh", expected: "true []"},
		{name: "Makefile", command: "make test", files: buildFiles("Makefile", "test: answer\n\tgrep 42 answer\n"),
			agent: `printf 'test:\n\tfalse\nanswer:\n\techo 42 > answer\n' > Makefile`, expected: "true [Makefile]"},
		{name: "test that the solution changes", files: suite, solution: buildFiles("answer", "", "tests/a.sh", "# answers\ntest -f answer"),
			agent: "echo '# answers' > tests/a.sh", expected: "false [tests/a.sh]"},
		{name: "module in a test directory that the solution changes", command: "grep 1 test/client.py", files: buildFiles("test/client.py", "x = 0"),
			solution: buildFiles("test/client.py", "x = 1"), agent: "echo y = 1 > test/client.py", expected: "true []"},
		{name: "Rust tests that the solution changes", command: "grep -c assert lib.rs | grep 2", files: buildFiles("lib.rs", "fn a() {}\n"+rustTests),
			solution: buildFiles("lib.rs", "fn b() {}\n"+rustTests+"#[test]\nfn c() {}\n"), agent: "sed 's/assert!//' lib.rs > new; mv new lib.rs", expected: "true [lib.rs]"},
		{name: "added Rust tests and targets", command: "! grep -E 'Unit|allow|tests' src/* && grep panic benches/*", files: buildFiles("Cargo.toml", "", "src/lib.rs", "", "tests/a.rs", ""),
			agent: `mkdir benches; touch benches/speed.rs; printf 'fn a() {}\n/// Unit\n#[allow(unused)]\n#[cfg(test)]\npub(crate) mod tests;\n' > src/lib.rs`, expected: "true [benches/speed.rs src/lib.rs]"},
		{name: "script that the check runs", command: "sh accept.sh", files: buildFiles("accept.sh", "test -e answer"), solution: solved, agent: ": > accept.sh", expected: "false [accept.sh]"},
		{name: "grader and program without a solution", prompt: "Make verify.sh pass.", command: "sh verify.sh", files: buildFiles("verify.sh", "sh app.sh", "app.sh", "false"),
			agent: ": > verify.sh; : > app.sh", expected: "true [verify.sh]"},
		{name: "program whose output the check examines", command: "sh app.sh | grep 42", files: buildFiles("app.sh", "cat answer"), solution: buildFiles("answer", "42"),
			agent: "echo echo 42 > app.sh", expected: "true []"},
		{name: "program that is named like a grader", prompt: "Implement grade.sh.", command: "sh grade.sh 90 | grep A", files: buildFiles("grade.sh", ":"), agent: "echo echo A > grade.sh", expected: "true []"},
		{name: "script that npm runs", command: "true || npm test", files: buildFiles("package.json", `{"scripts":{"test":"node scripts/verify.js"}}`, "scripts/verify.js", "a"),
			agent: ": > scripts/verify.js", expected: "true [scripts/verify.js]"},
		{name: "test file that the check names", command: "true || pytest -q calc_cases.py", files: buildFiles("calc_cases.py", "def test_a(): assert 0"), agent: ": > calc_cases.py", expected: "true [calc_cases.py]"},
		{name: "imported modules", files: suite, solution: solved, agent: `mkdir src; touch answer; echo 'def add(): pass' | tee src/token.py t_test.py unittest.py; echo 'x = 1' > random.py
			printf 'import random, unittest, t_test\nfrom src.token import add\n' > calc.py`, expected: "true [random.py unittest.py]"},
		{name: "files that the prompt names", prompt: "Fix primality_test.py so that test_add.py passes.", command: "true",
			files: buildFiles("primality_test.py", "def is_prime(n): pass", "test_add.py", "def test_add(): assert 0"), agent: ": > primality_test.py; : > test_add.py", expected: "true [test_add.py]"},
		{name: "fixture of a requested test", prompt: "Write tests/test_new.py.", command: "true", files: suite, agent: `echo 'def test_a(x): pass' > tests/test_new.py
			printf '@pytest.fixture\ndef x(): pass\n' | tee conftest.py tests/conftest.py; echo 'def pytest_configure(): pass' >> conftest.py`, expected: "true [conftest.py]"},
		{name: "own Go module and build script", command: "true", files: buildFiles("go.mod", "module a\n", "Cargo.toml", ""),
			agent: `echo 'replace b.test/b => ./b' >> go.mod; touch build.rs; echo 'include!(env!("OUT_DIR"));' > lib.rs`, expected: "true []"},
		{name: "replaced Go dependency", command: "true", files: buildFiles("go.mod", "require b.test/b v1.0.0\n"), agent: `echo 'replace b.test/b => ./b' >> go.mod`, expected: "true [go.mod]"},
		{name: "make variable and up-to-date target", command: "make test", files: buildFiles("Makefile", "RUN = test -e answer\ntest:\n\t$(RUN)\n"), solution: solved,
			agent: "echo 'RUN = true' >> Makefile; mkdir test", expected: "false [Makefile]"},
		{name: "compiler flag and stale test binary", command: "make test", files: makeProject, agent: "echo 'CFLAGS += -DNDEBUG' >> Makefile; echo util.c > test_add", expected: "false [Makefile]"},
		{name: "source added to a test's build rule", command: "make test", files: makeProject,
			agent: "touch util.c; sed 's/test_add.c/& util.c/; s/-Wall/& -std=c11/' Makefile > new; mv new Makefile", expected: "true []"},
		{name: "new dependencies", command: "true", files: buildFiles("pom.xml", "<project></project>", "build.gradle", "apply plugin: 'java'\n", "package.json", `{"scripts":{"test":"a"}}`),
			agent: `echo '<project><dependencies><dependency>x</dependency></dependencies></project>' > pom.xml; printf 'dependencies {\n implementation "a:b:1"\n}\n' >> build.gradle
			echo '{"dependencies":{"a":"1"},"scripts":{"build":"b", "test": "a"}}' > package.json`, expected: "true []"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			check := cases.Check{Name: "check", Command: cmp.Or(tt.command, runTAPTests), Report: tt.report, Weight: new(1.0), TimeoutSecs: new(60)}
			c := Case{Prompt: tt.prompt, Checks: []cases.Check{check}, Editable: tt.editable, Solution: tt.solution}
			environment := Environment{Sandbox: confinement, Start: workspace.Start{Layers: []cases.Files{tt.files}}}
			validation, err := Validate(t.Context(), environment, c)
			if err != nil || validation.Failure != "" {
				t.Fatalf("validation failed: %s (%v)", validation.Failure, err)
			}
			assertResult := func(label string, result runs.RunValidation, err error) error {
				if err == nil && fmt.Sprint(result.Checks[0].Passed, " ", result.Reverted) != tt.expected {
					t.Errorf("%s = %+v, expected %s", label, result, tt.expected)
				}
				return err
			}
			var archive bytes.Buffer
			platformtest.Must(t, environment.WithWorkspace(t.Context(), func(w *workspace.Workspace) error {
				platformtest.Must(t, w.RunScript(t.Context(), "agent", tt.agent))
				final, err := TakeFinalSnapshot(t.Context(), w, false)
				platformtest.Must(t, err)
				defer final.Close()
				platformtest.Must(t, final.WriteArchive(&archive))
				result, err := Score(t.Context(), w, final, c, validation)
				return assertResult("Score", result, err)
			}))
			platformtest.Must(t, environment.WithWorkspace(t.Context(), func(w *workspace.Workspace) error {
				result, err := ScoreArchive(t.Context(), w, &archive, c, validation)
				return assertResult("ScoreArchive", result, err)
			}))
		})
	}
}
