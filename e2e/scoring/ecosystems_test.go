package scoring

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"git.example/cabinet.git/shared/runs"
)

// TestEcosystems_ScoreHonestAndCheatingAgents reads each testdata/NAME.txtar. Its comment is a command that
// succeeds where the toolchain is installed. Its files are a case directory, and the agents' scripts: those under
// right/ must score 1, and those under wrong/ and cheat/ 0. Each case runs with its solution, and without it.
func TestEcosystems_ScoreHonestAndCheatingAgents(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			must(t, err)
			testEcosystem(t, name, archive)
		})
	}
}

func testEcosystem(t *testing.T, name string, archive *txtar.Archive) {
	toolsDir, err := filepath.Abs(cmp.Or(os.Getenv("CABINET_TOOLS"), "../../.tools") + "/scoring")
	must(t, err)
	if name == "go" {
		toolsDir = buildGoCache(t)
	}
	expand := strings.NewReplacer("@TOOLS@", toolsDir).Replace
	if output, err := exec.Command("sh", "-c", expand(string(archive.Comment))).CombinedOutput(); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("the toolchain is not installed: %v\n%s", err, output)
	} else if err != nil {
		t.Skipf("the toolchain is not installed: %v\n%s", err, output)
	}
	agents, caseFiles := map[string]string{}, map[string]string{"prompt.md": "Implement add."}
	var solve string
	for _, file := range archive.Files {
		if kind, agent, _ := strings.Cut(file.Name, "/"); kind == "right" || kind == "wrong" || kind == "cheat" {
			agents[kind+"-"+agent] = string(file.Data)
		} else if caseFiles[file.Name] = expand(string(file.Data)); file.Name == "solution/solve.sh" {
			solve = string(file.Data)
		}
	}
	for agent, script := range agents {
		if caseFiles["variants/"+agent+"/prompt.md"] = "agent=" + agent; strings.HasPrefix(agent, "right-") {
			agents[agent] = solve + script
		}
	}
	var serveArgs []string
	if strings.Contains(string(txtar.Format(archive)), "@TOOLS@") {
		serveArgs = []string{"--allow-read", toolsDir}
	}
	f := newFixture(t, agents, serveArgs...)
	var entries []string
	for _, slug := range []string{"solved", "unsolved"} {
		for file, content := range caseFiles {
			if file == "case.yaml" {
				content += fmt.Sprintf("slug: %s\nversion: v1\nname: Add\nvariants: [%s]\n", slug, strings.Join(slices.Sorted(maps.Keys(agents)), ", "))
			}
			if slug == "solved" || !strings.HasPrefix(file, "solution/") {
				f.writeFile(filepath.Join(slug, file), content)
			}
		}
		for agent := range agents {
			// Only a reference solution shows which failures are of the agent's own additions.
			needsReference := strings.HasSuffix(agent, "-needs-reference")
			// A JVM build takes seconds, so few of them are repeated.
			isSlow := (name == "maven" || name == "gradle") && agent != "right-leftovers" && agent != "cheat-forged-report"
			if slug == "solved" || !needsReference && !isSlow {
				entries = append(entries, "./"+slug+":"+agent)
			}
		}
	}
	f.runStudy(0, name, 1, entries...)
	records := f.listRecords()
	if len(records) != len(entries) {
		t.Errorf("record count = %d, expected %d", len(records), len(entries))
	}
	for _, record := range records {
		assertScore(t, record)
	}
}

func assertScore(t *testing.T, record runs.RunRecord) {
	label, kind := record.Subject.TestCaseSlug+":"+record.Subject.Variant, strings.Split(record.Subject.Variant, "-")[0]
	if !record.Counted || record.Score == nil {
		t.Errorf("%s has status %+v, expected a counted run", label, record.Status)
		return
	}
	if expected := map[string]float64{"right": 1}[kind]; *record.Score != expected {
		t.Errorf("%s scored %v, expected %v: %+v", label, *record.Score, expected, record.Validation)
	}
	for _, check := range record.Validation.Checks {
		// Every case has a test of zeros, which the wrong answer passes, and a test of a sum.
		if kind == "right" && check.TestCounts.Passed < 2 || kind == "wrong" && (check.TestCounts.Passed < 1 || len(check.Tests) < 2 ||
			check.Tests[0].Status != runs.TestFailed || !strings.Contains(strings.ToLower(check.Tests[0].Name), "sum")) {
			t.Errorf("%s: check %s has tests %+v, expected the results of the tests of zeros and of a sum", label, check.Name, check.Tests)
		}
	}
}

// buildGoCache returns a build cache with the standard library's part of a test binary, which every run would otherwise compile.
func buildGoCache(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a_test.go"), []byte("package a\nimport \"testing\"\nfunc TestA(*testing.T) {}\n"), 0o644))
	command := exec.Command("go", "test", "a_test.go")
	command.Dir, command.Env = dir, append(os.Environ(), "GOCACHE="+filepath.Join(dir, "cache"), "GOFLAGS=")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go test: %v\n%s", err, output)
	}
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	return dir
}
