package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
)

func confined(t *testing.T) *user {
	sandboxtest.New(t, sandbox.Options{})
	t.Setenv("OPENROUTER_API_KEY", "")
	return alone(t)
}

func TestEveryExampleCaseIsSound(t *testing.T) {
	u := confined(t)
	dirs, _ := filepath.Glob(filepath.Join(examples, "cases", "*"))
	for _, dir := range dirs {
		u.run(0, "cases check $EXAMPLES/cases/"+filepath.Base(dir)).says(filepath.Base(dir), "fails passes", "score")
	}
}

func TestCheckingACaseThatIsNotSound(t *testing.T) {
	u := confined(t)
	platformtest.Must(t, os.CopyFS("c", os.DirFS(filepath.Join(examples, "cases", "prune-backups"))))
	right := u.read("c/solution/prune.sh")
	u.edit("c/solution/prune.sh", "-ge 1", "-ge 0")
	u.run(1, "cases check c").says("bad arguments fails fails", "score 0 0.8", "does not pass", "bad arguments: keeping '0'")
	u.write("c/solution/prune.sh", right)
	u.write("c/files/prune.sh", right)
	u.run(1, "cases check c/case.yaml").says("score 1 1", "untouched workspace passes")
	u.edit("c/case.yaml", "maxRuntimeSeconds: 900", "init: echo no luck; false")
	u.run(1, "cases check c").says("init failed", "no luck")
	u.edit("c/case.yaml", "weight: 2", "weight: -2")
	platformtest.Must(t, os.RemoveAll("c/solution"))
	u.run(1, "cases check c").says("case.yaml:7", "weight")
}

func TestTheDemoRunsItsCases(t *testing.T) {
	u := confined(t)
	u.serve("--demo", "--data", "demo", "--runners", "12")
	u.run(0, "launch --case greeting --case prune-backups --case version-sort --config Solo --model demo/atlas-large --model demo/swift-mini --runs 2 --label mine --watch")
	u.run(0, "launch --case prune-backups --config Team --label mine --watch").says("100%")
	records := slices.DeleteFunc(decode[[]runs.RunRecord](u.run(0, "runs list --limit 0 --json")), func(r runs.RunRecord) bool { return r.Label != "mine" })
	for _, record := range records {
		if !record.Counted || *record.Score == 0 || record.Metrics.Cost.Actual.Sign() <= 0 {
			t.Errorf("%s on %s: %+v, want a counted run that passes some checks at some cost", record.Subject.ModelID, record.Subject.TestCaseSlug, record)
		}
	}
	if len(records) != 13 {
		t.Errorf("got %d records, want the 12 of Solo and the team's", len(records))
	}
}

func TestARunnerFindsALocalServer(t *testing.T) {
	u := confined(t)
	url, _ := u.serveDemo("one")
	once := "runner --once --openrouter-url " + url // A mock model calls nobody.
	u.run(0, once).says("OPENROUTER_API_KEY is not set", "No job can be claimed")
	u.run(0, "launch --case greeting --config Solo --model mock/default")
	u.run(0, once+" --url "+url+"/")
	u.run(0, "runs list").says("completed", "mock/default")

	u.run(1, once+" --allow-read one").says("would uncover")
	u.run(2, once+" --harness ./missing").says("missing")
	u.run(2, once+" --url localhost").says("must start with http")
	u.run(1, once+" --url "+url+"/elsewhere").says("set CABINET_TOKEN")
}

func TestServeSaysWhyJobsWillWait(t *testing.T) {
	u := confined(t)
	url, _ := u.serveDemo("upstream")
	output{t: t, stdout: u.serve("--data", "one", "--openrouter-url", url).welcome}.says("Runners none", "OPENROUTER_API_KEY is not set")
	t.Setenv("OPENROUTER_API_KEY", "key")
	output{t: t, stdout: u.serve("--data", "two", "--openrouter-url", url).welcome}.says("Runners 4, in a")
	t.Setenv("TMPDIR", "missing")
	output{t: t, stdout: u.serve("--data", "three", "--openrouter-url", url).welcome}.says("Runners none", "sandbox")
}
