package cli_test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/cases"
)

func (u *user) runGit(line string) {
	u.Helper()
	if output, err := exec.Command("git", strings.Fields(line)...).CombinedOutput(); err != nil {
		u.Fatalf("git %s: %v\n%s", line, err, output)
	}
}

// assertStoredFiles compares the starting files of the newest version, apart from the example's own.
func (u *user) assertStoredFiles(expected ...string) {
	u.Helper()
	files := decode[cases.CaseVersion](u.run(0, "cases show word-count --json")).Files
	delete(files, "top.sh")
	if actual := slices.Sorted(maps.Keys(files)); !slices.Equal(actual, expected) {
		u.Errorf("files = %q, expected %q", actual, expected)
	}
}

func TestCasesPush_SkipsWhatGitIgnores(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	u.runGit("init -q .")
	u.runGit("init -q case/files/nested")
	for name, content := range map[string]string{
		".gitignore": ".env\n*.log\nnode_modules/\n", ".git/info/exclude": "local.txt\n", "case/files/.gitignore": "!kept.log\n", "case/files/nested/.gitignore": "token\n",
	} {
		u.write(name, content)
	}
	for name := range strings.FieldsSeq(".env kept.log tracked.log local.txt node_modules/a/b.js node_modules/c.js nested/token nested/code ünï\"code.log") {
		u.write("case/files/"+name, "x")
	}
	u.write("case/checks/ties/.env", "x")
	u.runGit("add -f case/files/tracked.log")
	u.run(0, "cases push case").says("created", "skipped what git ignores: case/files/.env, case/files/local.txt,",
		"case/files/nested/token, case/files/node_modules/,", "case/checks/ties/.env")
	u.assertStoredFiles(".gitignore", "kept.log", "nested/.gitignore", "nested/code", "tracked.log")

	// In the pulled copy tracked.log is untracked, and must not be dropped.
	u.run(0, "cases pull word-count")
	u.run(0, "cases push word-count").says("unchanged")

	u.edit("case/case.yaml", "version: v1", "version: v2\nincludeIgnored: true")
	u.run(0, "cases push case")
	u.run(0, "cases show word-count").says("Files .env,")
}

func TestCasesPush_HonorsGitignoreOutsideRepository(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	u.write("case/files/.gitignore", ".env\n")
	u.write("case/files/deep/.env", "x")
	u.run(0, "cases push case").says("case/files/deep/.env")
	u.assertStoredFiles(".gitignore")

	u.Setenv("PATH", "")
	u.run(1, "cases push case").says("Git could not list the ignored files", "includeIgnored")
}

func TestCasesPush_RejectsIgnoredCase(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	u.runGit("init -q .")
	u.write(".gitignore", "/case\n")
	u.run(1, "cases push case").says("case/case.yaml: Git ignores this case")
}

func TestCasesDelete(t *testing.T) {
	u := signedIn(t)
	u.copyExampleCase()
	u.run(0, "cases push case")
	u.run(1, "cases delete word-count").says("is not SLUG@VERSION")
	u.become("second", auth.Member)
	u.run(1, "cases delete word-count@v1").says("Only first")
	u.become("first", auth.Member)
	u.run(0, "cases delete word-count@v1").says("Deleted word-count@v1")
	u.run(0, "cases list").says("no test case")
	u.write("case/prompt.md", "Another.")
	u.run(1, "cases push case").says("was deleted by first", "new version")
}

func TestExport_KeepsExistingFile(t *testing.T) {
	u := signedIn(t)
	u.write("backup.zip", "earlier")
	u.run(1, "export backup.zip").says("backup.zip exists already", "--force")
	if actual := u.read("backup.zip"); actual != "earlier" {
		t.Errorf("backup.zip = %.20q, expected it unchanged", actual)
	}
	u.run(0, "export backup.zip --force")
	u.run(0, "import backup.zip")
	u.run(1, "import --abort").says("nothing to abort")
	u.run(1, "import --abort backup.zip").says("either a FILE or --abort")
}
