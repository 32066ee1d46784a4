package cli_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

const soloLaunch = "launch --case word-count --config Solo --model demo/forge-coder --retries 0 --idempotency-key k "

// job is a claim that the test drives by hand.
type job struct {
	servertest.Client
	id string
}

func (u *user) claim() job {
	u.Helper()
	runner := u.As(u, "runner", auth.Runner)
	claim := servertest.Read[runs.Claim](runner.Do("POST /jobs/next", nil).Want(http.StatusOK))
	j := job{runner.With(claim.JobToken), claim.JobID}
	j.post("status", `{"state":"running"}`)
	return j
}

func (j job) post(route string, body any) servertest.Reply {
	return j.Do("POST /jobs/"+j.id+"/"+route, body)
}

// finish reports a run of a million input tokens, billed 0.25, with the given keys.
func (j job) finish(keys string) {
	j.post("status", `{"state":"failed","record":{"startedAt":"2030-03-04T12:00:00Z","finishedAt":"2030-03-04T12:00:09Z",
		"metrics":{"runTimeSeconds":9,"tokens":{"uncachedInput":1000000,"cachedInput":null,"output":0,"reasoning":null},"cost":{"actual":0.25}},`+keys+`}}`).Want(http.StatusNoContent)
}

const fullMarks = `"status":{"state":"completed"},"validation":{"checks":[{"name":"counts","passed":true}]}`

func TestWatchingALaunch(t *testing.T) {
	u := readyToLaunch(t)
	launched := decode[launch.FanOutResult](u.run(0, soloLaunch+"--runs 3 --json"))
	u.claim().finish(fullMarks)
	u.run(0, "jobs pause --note lunch").says("paused by first: lunch")
	u.run(0, "jobs").says("succeeded", "pending", "cabinet jobs resume")
	u.run(1, "jobs watch "+launched.LaunchID).says("lunch", "cabinet jobs resume", "cabinet jobs watch "+launched.LaunchID)
	u.run(0, "jobs resume").says("running")

	slow, broken := u.claim(), u.claim()
	var runner sync.WaitGroup
	runner.Go(func() {
		slow.finish(`"status":{"state":"timed_out"},"validation":{"checks":[{"name":"counts","passed":false}]}`)
		broken.finish(`"status":{"state":"infrastructure","detail":"every provider\nis down"}`)
	})
	u.run(1, soloLaunch+"--runs 3 --watch").says("Queued 3 jobs", "word-count@v2 Solo demo/forge-coder 2 of 3 1 50% $0.5",
		slow.id+" timed_out", broken.id+" infrastructure every provider is down", "retries included: $0.75", "2 of 3 runs did not complete")
	runner.Wait()
	u.run(2, soloLaunch+"--watch --dry-run")
}

func TestReadingARun(t *testing.T) {
	u := readyToLaunch(t)
	u.run(0, soloLaunch)
	j := u.claim()
	j.post("events", `{"sequence":0,"events":[{"type":"system","stage":"init_test_case","status":"started"},
		{"type":"agent","message":"Two\nlines \u001b[2J"},{"type":"gg","event":{"type":"turn_started"}}]}`).Want(http.StatusNoContent)
	u.run(0, "runs logs "+j.id).says("system init_test_case started", `agent Two lines \x1b[2J`)
	u.run(1, "runs show "+j.id).says("Its job is running")

	diff := fmt.Sprintf(`{"name":"changes.diff","size":4,"sha256":%q}`, platform.Digest([]byte("diff")))
	to := servertest.Read[platform.SignedRequest](j.post("artifacts", diff))
	j.With("").Do("PUT "+to.URL, "diff").Want(http.StatusOK)
	var runner sync.WaitGroup
	runner.Go(func() {
		j.post("events", `{"sequence":3,"events":[{"type":"command","command":"make"}]}`)
		j.finish(`"status":{"state":"completed"},"artifacts":[` + diff + `],"validation":{"checks":[{"name":"a","passed":true},{"name":"b","passed":false,"exitCode":3,"output":"want 4"}]}`)
	})
	if events := decode[[]map[string]any](u.run(0, "runs logs --follow --json "+j.id)); len(events) != 4 {
		t.Errorf("got the events %v, want 4", events)
	}
	runner.Wait()

	u.run(0, soloLaunch+"--watch --json").says(`"launchId"`, `"results"`, `"meanScore": 0.5`)
	u.run(0, "runs list --model demo-forge-coder --state completed").says(j.id + " completed 50% $0.5 $0.25 word-count@v2 Solo")
	u.run(0, "runs show "+j.id).says("Score 50%", "List cost $0.5 Billed $0.25", "demo/forge-coder 1000000 - 0 -", "b failed 1 3", "output of b ends: want 4")
	u.run(1, "runs download "+j.id+" workspace.tar.gz").says("only changes.diff")
	u.write("kept/changes.diff", "another run's")
	u.run(1, "runs download --dir kept "+j.id).says("kept/changes.diff exists already", "--force")
	u.run(0, "runs download --force --dir kept "+j.id)
	u.run(0, "runs download --dir kept "+j.id).says("unchanged")
	if got := u.read("kept/changes.diff"); got != "diff" {
		t.Errorf("the download is %q, want the diff", got)
	}
	u.run(1, "runs delete "+j.id+" none").says("Deleted "+j.id, "no run `none`")
	u.run(0, "runs list").says("No runs")
}

func TestImportingRuns(t *testing.T) {
	u := signedIn(t)
	u.write("good.yaml", `id: night-1
startedAt: 2030-03-01T00:00:00Z
finishedAt: 2030-03-01T00:10:00Z
subject: {testCaseSlug: pong, testCaseVersion: 1.10, harnessSlug: claude, modelId: private-1}
status: {state: completed}
score: 0.5
`)
	u.write("bad.yaml", u.read("good.yaml"))
	u.edit("bad.yaml", "score: 0.5", "score: 5")
	u.run(1, "runs import good.yaml bad.yaml").says("created run night-1", "bad.yaml:6:")
	u.run(0, "runs import good.yaml").says("unchanged run night-1")
	u.edit("bad.yaml", "score: 5", "score: 1")
	u.run(1, "runs import bad.yaml").says("bad.yaml:1:", "Another run has the id")
	u.run(0, "runs list --harness claude").says("night-1 completed 50% - - pong@1.10 (claude) private-1")
	u.run(0, "runs logs night-1 --follow --json").says("[]")
}
