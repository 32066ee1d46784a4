package runner_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// countValidations counts the validations that runners store.
func (l *lab) countValidations() *atomic.Int32 {
	var count atomic.Int32
	l.intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/validation") {
			count.Add(1)
		}
		pass.ServeHTTP(w, r)
	})
	return &count
}

func TestValidation_SharedAmongRunnersAndHiddenFromAgent(t *testing.T) {
	script, listRequests := standin.ByTurn(shell("grep -rs 'only-in-the-[s]olution' /tmp ~ .."), fix, finish).Recorded()
	l := newLab(t, script)
	l.task.Solution = cases.Files{"solve.sh": l.upload(`cp "$(dirname "$0")/data" answer.txt # only-in-the-solution`), "data": {Text: "right\n"}}
	l.fanOut.Runs = 3
	validationCount := l.countValidations()
	l.launch()
	for _, wait := range []func(){l.start(), l.start(), l.start()} {
		wait()
	}
	equal(t, "results", l.verdicts(), []string{"completed 1 counted", "completed 1 counted", "completed 1 counted"})
	equal(t, "validation count", validationCount.Load(), 1)
	for _, request := range listRequests() {
		if strings.Contains(string(request.Body), "only-in-the-solution") {
			t.Fatal("the agent read the solution")
		}
	}
}

func TestValidation_InvalidCaseStopsItsJobs(t *testing.T) {
	for _, tt := range []struct {
		name, command  string
		solution       cases.Files
		expectedDetail string
	}{
		{"missing program", "no-such-runner --all", nil, "needs no-such-runner, which is not installed"},
		{"failing solution", "cat answer.txt; false", cases.Files{"answer.txt": {Text: "almost"}}, "fails with the reference solution\nalmost"},
		{"failing solve.sh", "true", cases.Files{"solve.sh": {Text: "echo no patch; exit 3"}}, "solve.sh failed: exit code 3: no patch"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			script, listRequests := standin.ByTurn(finish).Recorded()
			l := newLab(t, script)
			l.task.Checks, l.task.Solution = []cases.Check{{Name: "suite", Command: tt.command}}, tt.solution
			l.fanOut.Runs, l.fanOut.RetryCount = 2, new(3)
			validationCount := l.countValidations()
			l.launch()
			for range 2 {
				record := l.once()
				equal(t, "result", verdict(record), "infrastructure")
				holds(t, "detail", record.Status.Detail, tt.expectedDetail)
				equal(t, "retry", l.job(record.ID).RetryJobID, "")
			}
			equal(t, "validation count", validationCount.Load(), 1)
			l.Clock.Advance(time.Second)
			l.run()
			equal(t, "validation count after a new launch", validationCount.Load(), 2)
			equal(t, "model request count", len(listRequests()), 0)
		})
	}
}

func TestValidation_PassesToAnotherJobAndClosesAfterStarting(t *testing.T) {
	l := newLab(t, standin.ByTurn(finish))
	l.task.Solution, l.fanOut.Runs = cases.Files{"answer.txt": {Text: "right\n"}}, 2
	l.launch()
	request := runs.ValidationRequest{Fingerprint: strings.Repeat("a", 64)}
	var claims [2]runs.Claim
	send := func(i int, method, route string, body any) runs.ValidationStatus {
		reply := l.owner.With(claims[i].JobToken).Do(method+" /jobs/"+claims[i].JobID+route, body)
		if reply.Status == http.StatusNoContent {
			return runs.ValidationStatus{}
		}
		return read[runs.ValidationStatus](reply.Want(http.StatusOK))
	}
	for i := range claims {
		claims[i] = read[runs.Claim](l.owner.With(l.options.Token).Do("POST /jobs/next", nil))
		send(i, "POST", "/status", runs.StatusReport{State: runs.Starting})
	}
	equal(t, "the first job's solution", send(0, "POST", "/validation", request).Assignment.Solution, l.task.Solution)
	send(1, "PUT", "/validation", runs.ValidationReport{ValidationRequest: request, Result: cases.Validation{Failure: "not assigned"}})
	equal(t, "the second job's status", send(1, "POST", "/validation", request), runs.ValidationStatus{})
	l.Clock.Advance(runs.LeaseTime + time.Second)
	equal(t, "the second job's solution", send(1, "POST", "/validation", request).Assignment.Solution, l.task.Solution)

	holder := l.owner.With(claims[1].JobToken)
	holder.Do("POST /jobs/"+claims[1].JobID+"/validation", runs.ValidationRequest{Fingerprint: "../x"}).Want(http.StatusBadRequest)
	send(1, "POST", "/status", runs.StatusReport{State: runs.Running})
	holder.Do("POST /jobs/"+claims[1].JobID+"/validation", request).Want(http.StatusConflict)
}

func TestKeepProcesses_LeavesServicesForTheChecks(t *testing.T) {
	for keepProcesses, expected := range map[bool]string{true: "completed 1 counted", false: "completed 0 counted"} {
		t.Run(expected, func(t *testing.T) {
			l := newLab(t, standin.ByTurn(shell("touch ~/planted; mkfifo socket; (while :; do sh -c 'echo pong > socket'; done) >/dev/null 2>&1 &"), finish))
			check := cases.Check{Name: "first", Command: "test ! -e ~/planted && grep -q pong socket", TimeoutSecs: new(20)}
			if !keepProcesses {
				check.TimeoutSecs = new(1)
			}
			l.task.KeepProcesses, l.task.Checks = keepProcesses, []cases.Check{check, check}
			l.task.Checks[1].Name = "second"
			equal(t, "result", verdict(l.run()), expected)
		})
	}
}
