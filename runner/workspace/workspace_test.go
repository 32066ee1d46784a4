package workspace_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform/platformtest"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

var must = platformtest.Must

func seedWorkspace(t *testing.T, files cases.Files, init string) *workspace.Workspace {
	w, err := workspace.Seed(t.Context(), sandboxtest.Box(t, nil), workspace.Start{Layers: []cases.Files{files}, Init: init})
	must(t, err)
	t.Cleanup(func() { must(t, w.Close()) })
	return w
}

func takeSnapshot(t *testing.T, w *workspace.Workspace) *workspace.Snapshot {
	snapshot, err := w.TakeSnapshot(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, snapshot.Close()) })
	return snapshot
}

func computeDiff(t *testing.T, w *workspace.Workspace) string {
	var diff strings.Builder
	must(t, w.WriteDiff(takeSnapshot(t, w), &diff))
	return diff.String()
}

func TestWriteDiff_IgnoresChangesToGit(t *testing.T) {
	for _, tamper := range []string{
		"rm -rf .git", "rm -rf .git; echo garbage > .git", "chmod 0 .git", "echo '*' > .gitignore", "echo '*' > .git/info/exclude",
		"echo '* -diff' > .gitattributes", "git update-index --assume-unchanged a.txt", "git init -q sub",
		"git config filter.x.clean true; echo '* filter=x' > .gitattributes", "git commit -qam new --amend --allow-empty; git reflog expire --expire=now --all; git gc -q --prune=now",
	} {
		for _, actor := range []string{"init", "agent"} {
			t.Run(actor+" "+tamper, func(t *testing.T) {
				scripts := map[string]string{actor: tamper}
				w := seedWorkspace(t, cases.Files{"a.txt": {Text: "old\n"}}, scripts["init"])
				must(t, w.RunScript(t.Context(), "agent", scripts["agent"]+"\necho new > a.txt; mkdir -p sub; echo added > sub/b.txt; chmod 0 sub/b.txt sub"))
				if diff := computeDiff(t, w); !strings.Contains(diff, "-old\n+new\n") || !strings.Contains(diff, "+added\n") || strings.Contains(diff, "/.git/") {
					t.Errorf("diff = %q, expected both changes and nothing of .git", diff)
				}
			})
		}
	}
}

func TestWriteDiff_OmitsWhatTheCaseIgnores(t *testing.T) {
	w := seedWorkspace(t, cases.Files{"app/.gitignore": {Text: "build/\n*.log\n"}, "app/tracked.log": {Text: "old\n"}}, "")
	must(t, w.RunScript(t.Context(), "agent", "mkdir app/build; echo new | tee app/build/out app/run.log app/tracked.log top.log .gg/state; truncate -s 20M large"))
	diff := computeDiff(t, w)
	if strings.Count(diff, "diff --git") != 3 || !strings.Contains(diff, "b/app/tracked.log") || !strings.Contains(diff, "b/top.log") || !strings.Contains(diff, "and b/large differ") {
		t.Errorf("diff = %.2000q, expected app/tracked.log, top.log and the name of large", diff)
	}
}

func TestSeed_HistoryStartsAfterInit(t *testing.T) {
	for _, afterStub := range []string{"", "git commit -qam stub", "git branch before; git stash; git stash apply", "git checkout -q --orphan fresh"} {
		w := seedWorkspace(t, cases.Files{"a.txt": {Text: "the answer\n"}}, "echo stub > a.txt; "+afterStub)
		isLeaked, err := w.ContainsText(t.Context(), "the answer")
		must(t, err)
		if must(t, w.RunScript(t.Context(), "git", `test -z "$(git status --porcelain)" && test "$(git rev-list --all)" = `+w.SeedCommit)); isLeaked {
			t.Errorf("after %q, the repository holds what init removed", afterStub)
		}
	}
}

// generateChanges returns a script that creates, replaces and removes files of each type, with awkward names.
func generateChanges(random *rand.Rand) string {
	names := []string{"a", "a b", "é", "quote\"", "new\nline", "-dash", "d/a", "d/e/" + strings.Repeat("long", 40)}
	lines := []string{"set -e"}
	for range 12 {
		name := "'./" + names[random.IntN(len(names))] + "'"
		lines = append(lines, "mkdir -p d/e; rm -f "+name)
		create := []string{
			"true %s", ": > %s", "ln -s target %s", "printf 'no newline' > %s", `printf '\377\r\n' > %s`, "echo x > %[1]s; chmod +x %[1]s", "echo y > %[1]s; ln -f %[1]s hardlink",
			fmt.Sprintf("seq %d 3 90 > %%s", random.IntN(9)), fmt.Sprintf("seq %d | gzip -n > %%s", random.IntN(300)),
		}
		lines = append(lines, fmt.Sprintf(create[random.IntN(len(create))], name))
	}
	return strings.Join(lines, "\n")
}

func TestWriteDiff_GitApplyReproducesTheWorkspace(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		init := generateChanges(random)
		changed, patched := seedWorkspace(t, nil, init), seedWorkspace(t, nil, init)
		must(t, changed.RunScript(t.Context(), "agent", generateChanges(random)))
		diff := computeDiff(t, changed)
		if result := patched.Box.Run(t.Context(), sandbox.Command{Args: []string{"git", "apply"}, Stdin: strings.NewReader(diff)}); result.ExitCode != 0 {
			t.Fatalf("seed %d: git apply failed: %s\n%s", seed, result.Stderr.Tail, diff)
		}
		final := takeSnapshot(t, changed)
		if names := takeSnapshot(t, patched).ListChanges(final); len(names) > 0 {
			t.Errorf("seed %d: %q differ after git apply of\n%s", seed, names, diff)
		}

		must(t, changed.RestorePaths(t.Context(), final.ListChanges(changed.Baseline)))
		if names := takeSnapshot(t, changed).ListChanges(changed.Baseline); len(names) > 0 {
			t.Errorf("seed %d: %q differ after RestorePaths", seed, names)
		}
		var archive bytes.Buffer
		must(t, final.WriteArchive(&archive))
		must(t, changed.ReplaceContent(t.Context(), &archive))
		if names := takeSnapshot(t, changed).ListChanges(final); len(names) > 0 {
			t.Errorf("seed %d: %q differ after ReplaceContent", seed, names)
		}
	}
}
