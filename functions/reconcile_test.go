package functions_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// serveLookups makes OpenRouter answer each generation look-up with the status in the result, which starts as 404. A generation costs 0.2 USD.
func (l lab) serveLookups() *atomic.Int64 {
	var status atomic.Int64
	status.Store(http.StatusNotFound)
	l.OpenRouter.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/generation" {
			w.WriteHeader(int(status.Load()))
			fmt.Fprint(w, `{"data":{"total_cost":0.2,"native_tokens_prompt":1000,"native_tokens_cached":0,"native_tokens_completion":100}}`)
		}
		return r.URL.Path == "/generation"
	})
	return &status
}

// reconcileUntil lets a minute pass and runs the job's reconciling, beside the server's own worker, until describe returns expected.
func (l lab) reconcileUntil(jobID, expected string, describe func() string) {
	l.t.Helper()
	for deadline := time.Now().Add(time.Minute); describe() != expected; l.settle() {
		if time.Now().After(deadline) {
			l.t.Fatalf("after reconciling, %s; expected %s", describe(), expected)
		}
		l.Clock.Advance(time.Minute)
		must(l.t, l.SignalTask(l.t, runs.ReconcileTask(jobID)))
	}
}

// buildCutSpend is 0.1 USD that was billed, and a cut response for which 0.9 is reserved.
func buildCutSpend(hasOutput bool) []object {
	return []object{{
		"modelId": "acme/one", "tokens": tokens(1000, 0, 0, 0), "cost": object{"atLeast": 0.1, "atMost": 1, "unpricedReplies": 1},
		"unpricedGenerations": []object{{"id": "gen-cut", "reserved": 0.9, "hasOutput": hasOutput}},
	}}
}

func (l lab) describeSpend(claim runs.Claim) string {
	launchID := read[runs.Job](l.owner.Do("GET /jobs/"+claim.JobID, nil)).LaunchID
	var recorded []string
	for _, run := range servertest.Pages[runs.RunRecord](l.owner, "/runs") {
		recorded = append(recorded, fmt.Sprint(run.Status.State, " ", run.Metrics.Cost.Comparable, run.Metrics.Cost.Actual, run.Metrics.Cost.AtLeast))
	}
	stats := read[runs.CabinetStats](l.owner.Do("GET /stats/cabinet", nil))
	return fmt.Sprintf("runs %v, %d billed %s in all, committed %s", recorded, stats.Runs, stats.Billed.Total,
		read[runs.LaunchProgress](l.owner.Do("GET /gg/launches/"+launchID, nil)).Committed)
}

func TestReconcile_CompletesACutStreamsCostEverywhere(t *testing.T) {
	l := newLab(t, servertest.WithOpenRouterKey)
	in, status := l.ready(2), l.serveLookups()
	in.Budget = usd("1")
	launched, claim := l.launch(in), l.started()
	l.finish(claim, "completed", object{"validation": passing["validation"], "metrics": object{"models": buildCutSpend(true)}}).Want(http.StatusNoContent)
	l.settle()
	equal(t, "before the look-up", l.describeSpend(claim), "runs [completed <nil> <nil> 0.1], 1 billed 0.1 in all, committed 1")
	l.nothingToClaim()

	status.Store(http.StatusOK)
	l.reconcileUntil(claim.JobID, "runs [completed 0.0048 0.3 <nil>], 1 billed 0.3 in all, committed 0.3", func() string { return l.describeSpend(claim) })
	member := read[report.Report](l.owner.Do("GET /gg/launches/"+launched.LaunchID+"/report", nil)).Members[0]
	equal(t, "the member's score, cost and frontier", fmt.Sprint(*member.MeanScore, member.Billed.PerRun, member.OnFrontier), "1 0.3 true")
	equal(t, "the next job's allowance", l.claim().Allowance.String(), "0.7")
}

func TestReconcile_TakesAnUnrecordedSilentRequestAsFree(t *testing.T) {
	for hasOutput, expected := range map[bool]string{false: "0.002 0.1 <nil>", true: "<nil> <nil> 0.1"} {
		t.Run(fmt.Sprint("hasOutput ", hasOutput), func(t *testing.T) {
			l := newLab(t, servertest.WithOpenRouterKey)
			l.serveLookups()
			l.launch(l.ready(1))
			claim := l.started()
			l.finish(claim, "completed", object{"metrics": object{"models": buildCutSpend(hasOutput)}}).Want(http.StatusNoContent)
			l.reconcileUntil(claim.JobID, "false", func() string {
				request, err := platform.Load[task.Task](t.Context(), l.Env.Ports.Table, runs.ReconcileTask(claim.JobID).Request().Key)
				must(t, err)
				return fmt.Sprint(request.Exists())
			})
			cost := l.recorded(claim.JobID).Metrics.Cost
			equal(t, "the costs once the look-ups have ended", fmt.Sprint(cost.Comparable, cost.Actual, cost.AtLeast), expected)
		})
	}
}

func TestReconcile_RecordsALostRunnersSpendUntilItReports(t *testing.T) {
	l := newLab(t, servertest.WithOpenRouterKey)
	in := l.ready(1)
	in.Budget, in.RetryCount = usd("5"), new(0)
	l.serveLookups().Store(http.StatusOK)
	l.launch(in)
	claim := l.started()
	l.holder(claim, "POST heartbeat", object{"spend": []object{{"modelId": "acme/one", "cost": object{"actual": -1}}}}).Refused(http.StatusUnprocessableEntity, "spend[0].cost.actual range")
	l.holder(claim, "POST heartbeat", object{"spend": buildCutSpend(true)}).Want(http.StatusOK)
	l.lapse()
	describe := func() string { return l.describeSpend(claim) }
	l.reconcileUntil(claim.JobID, "runs [infrastructure <nil> <nil> 0.3], 1 billed 0.3 in all, committed 1", describe)

	l.Clock.Advance(time.Minute)
	l.finish(claim, "completed", object{"metrics": object{"models": []object{used("acme/one", tokens(1000, 0, 0, 0), 0.45)}}}).Want(http.StatusNoContent)
	l.settle()
	equal(t, "after the late report", describe(), "runs [completed 0.002 0.45 <nil>], 1 billed 0.45 in all, committed 0.45")
	equal(t, "runs listed under the old state", len(servertest.Pages[runs.RunRecord](l.owner, "/runs?state=infrastructure")), 0)
	equal(t, "queried", l.queried("state"), []string{"completed"})
}
