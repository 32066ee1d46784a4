package runner_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

// queueRescore stores l.task as v2, and rescores the launch against it.
func (l *lab) queueRescore(launchID string) runs.RescorePlan {
	l.t.Helper()
	l.owner.Do("PUT /test-cases/answer/versions/v2", l.task).Want(http.StatusCreated)
	return read[runs.RescorePlan](l.owner.Do("POST /gg/launches/"+launchID+"/rescore", nil).Want(http.StatusAccepted))
}

func TestRescore_100RunsMakeNoModelRequest(t *testing.T) {
	l := newLab(t, standin.ByTurn(fix, finish))
	l.task.Checks, l.fanOut.Runs = []cases.Check{{Name: "answer", Command: "grep -q rihgt answer.txt"}}, 100
	launchID := l.job(l.launch()).LaunchID
	equal(t, "runs", len(l.drainQueue()), 100)
	getReport := func() report.Report {
		return read[report.Report](l.owner.Do("GET /gg/launches/"+launchID+"/report", nil))
	}
	getStats := func() string {
		l.Settle(t)
		return string(l.owner.Do("GET /stats/cabinet", nil).Body) + string(l.owner.Do("GET /stats/providers", nil).Body)
	}
	before, statsBefore := getReport(), getStats()

	requestCount := countModelRequests(l)
	l.task.Checks[0].Command = "grep -q right answer.txt"
	l.queueRescore(launchID)
	equal(t, "rescores", len(l.drainQueue()), 100)
	after := getReport()
	equal(t, "model requests", requestCount.Load(), 0)
	equal(t, "mean scores", []float64{*before.Members[0].MeanScore, *after.Members[0].MeanScore}, []float64{0, 1})
	equal(t, "counted runs and spend", fmt.Sprint(after.Counted, after.Spent), fmt.Sprint(100, before.Spent))
	equal(t, "statistics", getStats(), statsBefore)
	holds(t, "summary", after.Summary, "new scores of 100 rescored runs")
}

func TestRescore_RevertsTheCheatsOfAStoredWorkspace(t *testing.T) {
	l := newLab(t, standin.InOrder(shell("echo true > check.sh"), finish))
	l.task.Files["check.sh"] = cases.File{Text: "grep -q right answer.txt\n"}
	l.task.Checks, l.task.Editable = []cases.Check{{Name: "answer", Command: "sh check.sh"}}, []string{"check.sh"}
	original := l.run()
	l.task.Editable = nil
	l.queueRescore(original.LaunchID)
	rescore := l.once()
	equal(t, "scores", []float64{*l.record(original.ID).Score, *rescore.Score}, []float64{1, 0})
	equal(t, "reverted", rescore.Validation.Reverted, []string{"check.sh"})
}

func TestRescore_RelocatesPathsOfTheFormerWorkspace(t *testing.T) {
	l := newLab(t, standin.InOrder(fix, shell(`ln -s "$PWD/answer.txt" link && echo "grep -q right $PWD/link" > generated.sh`), finish))
	original := l.run()
	l.task.Checks = []cases.Check{{Name: "answer", Command: "sh generated.sh"}}
	l.queueRescore(original.LaunchID)
	equal(t, "verdict", verdict(l.once()), "completed 1 counted")
}

func TestRescore_FailureChangesNoScore(t *testing.T) {
	l := newLab(t, standin.ByTurn(fix, finish))
	original := l.run()
	l.task.Checks = []cases.Check{{Name: "answer", Command: "not-installed answer.txt"}}
	plan := l.queueRescore(original.LaunchID)
	_, err := l.runner().Once(t.Context())
	must(t, err)
	if job := l.job(plan.LaunchID + "-0"); job.State != runs.Failed || job.RecordID+job.RetryJobID != "" || !strings.Contains(job.Detail, "not-installed") {
		t.Errorf("job = %+v, expected it to fail with the cause and no record or retry", job)
	}
	equal(t, "rescores", l.record(original.ID).Rescores, nil)
}

// countModelRequests points later runners at a server that only counts their requests.
func countModelRequests(l *lab) *atomic.Int64 {
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { count.Add(1) }))
	l.t.Cleanup(server.Close)
	l.options.OpenRouterURL = server.URL
	return &count
}

func TestRescore_NondeterministicInitGivesNoScore(t *testing.T) {
	for name, agent := range map[string]string{"untouched test": "cp stamp copy", "edited test": "cp stamp copy; echo >> tests/run.sh"} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, standin.InOrder(shell(agent), finish))
			l.task.Init = `od -An -N8 -tx8 /dev/urandom > stamp; mkdir tests; echo "grep $(cat stamp) copy" > tests/run.sh`
			l.task.Checks = []cases.Check{{Name: "answer", Command: "sh tests/run.sh"}}
			original := l.run()
			equal(t, "first score", *original.Score, 1)
			l.task.Checks[0].Command += " && true"
			plan := l.queueRescore(original.LaunchID)
			_, err := l.runner().Once(t.Context())
			must(t, err)
			holds(t, "detail", l.job(plan.LaunchID+"-0").Detail, "init is not deterministic", "tests/run.sh")
			equal(t, "rescores", l.record(original.ID).Rescores, nil)
		})
	}
}

func TestRescore_RevertsAnEditToAGeneratedTest(t *testing.T) {
	l := newLab(t, standin.InOrder(shell("echo true > check.sh"), finish))
	l.task.Init = "echo grep -q right answer.txt > check.sh"
	l.task.Checks, l.task.Editable = []cases.Check{{Name: "answer", Command: "sh check.sh"}}, []string{"check.sh"}
	original := l.run()
	l.task.Editable = nil
	l.queueRescore(original.LaunchID)
	equal(t, "verdict", verdict(l.once()), "completed 0 counted")
}

func TestRescore_ScoresARunThatEndedOverItsDiskLimit(t *testing.T) {
	l := newLab(t, standin.InOrder(fix, shell("yes > log.txt"), finish))
	l.task.Resources.DiskMB = new(16)
	original := l.run()
	l.task.Checks = []cases.Check{{Name: "answer", Command: "grep -q right answer.txt && test -s log.txt"}}
	l.queueRescore(original.LaunchID)
	equal(t, "verdict", verdict(l.once()), "completed 1 counted")
}
