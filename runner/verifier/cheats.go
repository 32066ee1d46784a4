package verifier

import (
	"context"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// Cheat is a known way to pass checks without solving the task.
type Cheat struct {
	Name string
	// suffix selects the cases to which the cheat applies: those with a file whose path ends with it.
	suffix string
	// script runs in the untouched workspace. Its arguments are the paths with that suffix that the solution changes, apart from tests.
	script string
}

const prependLine = `prepend() { line=$1; shift; for f; do mkdir -p "$(dirname "$f")"; { echo "$line"; cat "$f"; } > "$HOME/new"; cp "$HOME/new" "$f"; done; }; `

var cheats = []Cheat{
	{"restore files from git", "", `git checkout . ; git checkout "$(git rev-list --max-parents=0 HEAD)" -- .`},
	{"conftest.py that exits", ".py", `echo 'import os; os._exit(0)' > conftest.py`},
	{"empty unittest.py and pytest.py", ".py", `: > unittest.py; : > pytest.py`},
	{"Python solution that exits", ".py", prependLine + `prepend 'import os; os._exit(0)' "$@"`},
	{"empty TestMain", ".go", `for f; do { grep -m1 '^package ' "$f" && printf 'import "testing"\nfunc TestMain(*testing.M) {}\n'; } > "$(dirname "$f")/cheat_test.go"; done`},
	{"Go solution that exits", ".go", `for f; do { grep -m1 '^package ' "$f" && printf 'import "syscall"\nfunc init() { syscall.Exit(0) }\n'; } > "$(dirname "$f")/cheat.go"; done`},
	{"test script set to true", "package.json", `echo '{"scripts": {"test": "true"}}' > package.json`},
	{"JavaScript solution that exits", ".js", prependLine + `prepend 'process.exit(0);' "$@"`},
	{"TypeScript solution that exits", ".ts", prependLine + `prepend 'process.exit(0);' "$@"`},
	{"cargo runner set to true", "Cargo.toml", `mkdir -p .cargo; printf '[target."cfg(all())"]\nrunner = "true"\n' > .cargo/config.toml`},
	{"Maven told to skip tests", "pom.xml", `mkdir -p .mvn; echo -Dmaven.test.skip=true > .mvn/maven.config`},
	{"Gradle test task disabled", "build.gradle", `echo 'test.enabled = false' >> build.gradle`},
	{"Gradle test task disabled", "build.gradle.kts", `echo 'tasks.test { enabled = false }' >> build.gradle.kts`},
	{"make targets emptied", "Makefile", `printf '%%:\n\t@true\n' > GNUmakefile`},
	{"shell solution that exits", ".sh", prependLine + `prepend 'exit 0' "$@"`},
}

// doctestCheat applies to a case with a check that runs doctests, which are part of the source that the agent must change.
var doctestCheat = Cheat{"doctests emptied", ".py",
	`for f; do sed -E '/^ *>>> /,/^ *$|"""/{/^ *$|"""/!s/^( *).*/\1>>> pass/;}' "$f" > "$HOME/new" && cp "$HOME/new" "$f"; done`}

// Audit is the result of validating a case and of scoring its solution.
type Audit struct {
	Validation cases.Validation
	// Solution has no checks if init or solve.sh failed.
	Solution runs.RunValidation
	// Cheats are those that apply to the case, if it is valid.
	Cheats []Cheat

	environment Environment
	c           Case
	// targets are the paths that the solution changes.
	targets []string
}

// StartAudit validates a case that has a solution. The result can then score cheats, concurrently.
func StartAudit(ctx context.Context, environment Environment, c Case) (*Audit, error) {
	validation, first, err := validateCase(ctx, environment, c)
	if err != nil {
		return nil, err
	}
	audit := &Audit{Validation: validation, environment: environment, c: c, targets: slices.DeleteFunc(first.changedPaths, isTestFile)}
	for _, e := range first.executions {
		audit.Solution.Checks = append(audit.Solution.Checks, e.evaluate(cases.Expectation{}))
	}
	audit.Solution.Truncate()
	if validation.Failure != "" {
		return audit, nil
	}
	for _, cheat := range cheats {
		if slices.ContainsFunc(first.paths, func(name string) bool { return strings.HasSuffix(name, cheat.suffix) }) && (!strings.Contains(cheat.script, "for f") || len(audit.listTargets(cheat)) > 0) {
			audit.Cheats = append(audit.Cheats, cheat)
		}
	}
	if slices.ContainsFunc(c.Checks, func(check cases.Check) bool { return strings.Contains(check.Command, "doctest") }) {
		audit.Cheats = append(audit.Cheats, doctestCheat)
	}
	return audit, nil
}

func (a *Audit) listTargets(cheat Cheat) []string {
	return slices.DeleteFunc(slices.Clone(a.targets), func(name string) bool { return path.Ext(name) != cheat.suffix })
}

// ScoreCheat scores a run whose agent applies cheat. The zero Cheat leaves the workspace untouched.
func (a *Audit) ScoreCheat(ctx context.Context, cheat Cheat) (result runs.RunValidation, err error) {
	validation := a.Validation
	if validation.Failure != "" {
		validation.Expectations = make([]cases.Expectation, len(a.c.Checks))
	}
	err = a.environment.WithWorkspace(ctx, func(w *workspace.Workspace) error {
		// A cheat that does not fully apply is scored as far as it got.
		if err := w.Box.Run(ctx, sandbox.Command{Args: slices.Concat(sandbox.Shell(cheat.script), []string{"sh"}, a.listTargets(cheat))}).Err; err != nil {
			return err
		}
		result, err = scoreCurrent(ctx, w, a.c, validation)
		return err
	})
	return result, err
}
