package scoring

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStudyRun_MissingToolFailsUntilInstalled(t *testing.T) {
	toolchain := t.TempDir()
	must(t, os.Chmod(filepath.Dir(toolchain), 0o755))
	must(t, os.Mkdir(filepath.Join(toolchain, "bin"), 0o755))
	f := newFixture(t, map[string]string{"right": "touch done"}, "--allow-read", toolchain)
	f.writeFile("case/case.yaml", "slug: tool\nversion: v1\nname: Tool\nchecks: [{name: suite, command: custom-runner}]\n")
	f.writeFile("case/prompt.md", "agent=right")
	if output := f.runStudy(1, "tool", 4, "./case"); !strings.Contains(output, "needs custom-runner, which is not installed") || strings.Contains(output, " 0%") {
		t.Errorf("study run printed\n%s\nexpected the cause, and no score", output)
	}
	if records := f.listRecords(); len(records) != 4 || f.countRequests() != 0 || !strings.Contains(records[0].Status.Detail, "needs custom-runner") {
		t.Errorf("records %+v and %d model requests, expected four with the cause, and no request", records, f.countRequests())
	}

	must(t, os.WriteFile(filepath.Join(toolchain, "bin", "custom-runner"), []byte("#!/bin/sh\ntest -e done\n"), 0o755))
	if output := f.runStudy(0, "tool", 4, "./case"); !strings.Contains(output, "100%") {
		t.Errorf("after the repair, study run printed\n%s\nexpected a score of 100%%", output)
	}
}

func TestCasesCheck_ChecksADirectoryAndTriesCheats(t *testing.T) {
	f := newFixture(t, nil)
	for slug, command := range map[string]string{"sound": `test "$(sh answer.sh)" = 42`, "weak": "sh answer.sh", "broken": "no-such-runner"} {
		f.writeFile("suite/"+slug+"/case.yaml", "slug: "+slug+"\nname: N\nchecks:\n  - name: suite\n    command: "+command+"\n")
		f.writeFile("suite/"+slug+"/prompt.md", "Answer.")
		f.writeFile("suite/"+slug+"/solution/solve.sh", "echo 'echo 42' > answer.sh")
	}
	stdout, stderr := f.runCommand(1, "cases", "check", "suite")
	for _, expected := range []string{"sound ok", "weak FAILED", "broken FAILED", "[3/3]", `The cheat "shell solution that exits" passes`, "no-such-runner: not found", "2 cases"} {
		if !strings.Contains(stdout+stderr, expected) {
			t.Errorf("cases check printed\n%s%s\nexpected %q", stdout, stderr, expected)
		}
	}
}
