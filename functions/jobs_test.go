package functions_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/runs"
)

func (l lab) claim() runs.Claim {
	l.t.Helper()
	return read[runs.Claim](l.runner.Do("POST /jobs/next", nil).Want(http.StatusOK))
}

func (l lab) nothingToClaim() {
	l.t.Helper()
	l.runner.Do("POST /jobs/next", nil).Want(http.StatusNoContent)
}

// report sends a state, and a record with that outcome and billed cost if one is given.
func (l lab) report(claim runs.Claim, state string, record ...any) servertest.Reply {
	l.t.Helper()
	body := object{"state": state}
	if len(record) > 0 {
		body["record"] = l.record(record[0], object{"metrics": object{"cost": object{"actual": record[1]}}})
	}
	return l.runner.With(claim.JobToken).Do("POST /jobs/"+claim.JobID+"/status", body)
}

// record is the least record with that outcome, finished now, plus the given keys.
func (l lab) record(outcome any, more object) object {
	record := object{"startedAt": l.Clock.Now().Add(-time.Minute), "finishedAt": l.Clock.Now(), "status": object{"state": outcome}}
	maps.Copy(record, more)
	return record
}

// states lists every job as "number[-attempt]:state", with * for one that has a record.
func (l lab) states(query string) string {
	l.t.Helper()
	var states []string
	for _, job := range servertest.Pages[runs.Job](l.owner, "/jobs"+query) {
		_, number, _ := strings.Cut(job.ID, "-")
		states = append(states, number+":"+string(job.State)+strings.Repeat("*", min(1, len(job.RecordID))))
	}
	return strings.Join(states, " ")
}

func (l lab) lapse() {
	l.Clock.Advance(runs.LeaseTime)
	l.schedule("sweeper")
}

func TestAJobGoesForwardOnly(t *testing.T) {
	l := newLab(t)
	l.launch(l.ready(2))
	claim, other := l.claim(), l.claim()
	l.report(runs.Claim{JobID: claim.JobID, JobToken: other.JobToken}, "starting").Refused(http.StatusUnauthorized)
	for _, state := range []string{"starting", "running", "starting"} {
		l.report(claim, state).Want(http.StatusNoContent)
	}
	equal(t, "after a late report", l.states("/active"), "0:running 1:dispatched")
	l.report(claim, "queued").Refused(http.StatusUnprocessableEntity, "state unknown")
	l.report(claim, "succeeded").Refused(http.StatusUnprocessableEntity, "record missing")
	l.report(claim, "succeeded", "completed", "free").Refused(http.StatusUnprocessableEntity, "record.metrics.cost.actual type")
	l.report(claim, "succeeded", "completed", 0.1).Want(http.StatusNoContent)
	l.report(claim, "failed").Want(http.StatusNoContent)
	equal(t, "at the end", l.states(""), "0:succeeded* 1:dispatched")
	l.owner.Do("POST /jobs/"+claim.JobID+"/cancel", nil).Refused(http.StatusConflict)
}

func TestEachJobIsClaimedOnceOldestFirst(t *testing.T) {
	l := newLab(t)
	in := l.ready(30)
	first, second := l.launch(in), l.launch(in)
	equal(t, "the first claim", l.claim().JobID, first.JobIDs[0])
	var claimed sync.Map
	var runners sync.WaitGroup
	for range 10 {
		runners.Go(func() {
			for range 5 {
				if id, taken := claimed.LoadOrStore(l.claim().JobID, true); taken {
					t.Errorf("%v was claimed twice", id)
				}
			}
		})
	}
	runners.Wait()
	equal(t, "the next claim", l.claim().JobID, second.JobIDs[21])
	equal(t, "unfinished", len(servertest.Pages[runs.Job](l.owner, "/jobs/active?limit=7")), 60)
	all := servertest.Pages[runs.Job](l.owner, "/jobs?limit=7")
	equal(t, "the list's ends", []any{len(all), all[0].ID, all[59].ID}, []any{60, second.JobIDs[0], first.JobIDs[29]})
}

func TestARepeatedClaimReturnsTheSameJob(t *testing.T) {
	l := newLab(t)
	l.launch(l.ready(2))
	request := runs.ClaimInput{ClaimID: "a-long-random-claim-id"}
	first, again := read[runs.Claim](l.runner.Do("POST /jobs/next", request)), read[runs.Claim](l.runner.Do("POST /jobs/next", request))
	equal(t, "the job", again.JobID, first.JobID)
	l.lapse()
	l.runner.Do("POST /jobs/next", request).Want(http.StatusNoContent)

	request.ClaimID += "-2"
	first, again = read[runs.Claim](l.runner.Do("POST /jobs/next", request)), read[runs.Claim](l.runner.Do("POST /jobs/next", request))
	l.report(again, "starting").Want(http.StatusNoContent)
	l.report(first, "running").Want(http.StatusNoContent)
	equal(t, "states", l.states(""), "0:running 1:queued")
}

func TestALapsedClaimIsFenced(t *testing.T) {
	l := newLab(t)
	l.launch(l.ready(3))
	silent, renewed := l.claim(), l.claim()
	l.Clock.Advance(time.Minute)
	l.runner.Do("POST /jobs/leases", runs.RenewalInput{JobIDs: []string{renewed.JobID, "unknown"}}).Want(http.StatusNoContent)
	l.Clock.Advance(time.Minute)
	l.schedule("sweeper")
	equal(t, "states", l.states("/active?limit=1"), "0:queued 1:dispatched 2:queued")
	heir := l.claim()
	equal(t, "the next claim", heir.JobID, silent.JobID)
	l.report(silent, "starting").Refused(http.StatusUnauthorized)
	l.report(heir, "starting").Want(http.StatusNoContent)
}

func TestALostJobIsRetriedUnlessItsResultArrives(t *testing.T) {
	l := newLab(t)
	l.launch(l.ready(3))
	late, storing, dead := l.claim(), l.claim(), l.claim()
	l.report(late, "running")
	l.report(storing, "storing", "completed", 0.1)
	l.report(dead, "running")
	l.lapse()
	equal(t, "after the lapse", l.states(""), "0:failed 0-1:queued 1:succeeded* 2:failed 2-1:queued")
	l.report(late, "succeeded", "completed", 0.1).Want(http.StatusNoContent)
	l.report(l.claim(), "failed", "hung", nil).Want(http.StatusNoContent)
	equal(t, "at the end", l.states(""), "0:succeeded* 0-1:canceled 1:succeeded* 2:failed 2-1:failed*")
	l.nothingToClaim()
}

func TestOnlyInfrastructureFailuresAreRetried(t *testing.T) {
	l := newLab(t)
	in := l.ready(1)
	for outcome, retried := range map[string]bool{
		"completed": false, "limit_exceeded": false, "timed_out": false, "catastrophic": false, "harness_error": false, "hung": false, "infrastructure": true,
	} {
		l.launch(in)
		claim := l.claim()
		l.report(claim, "failed", outcome, nil).Want(http.StatusNoContent)
		equal(t, outcome, read[runs.Job](l.owner.Do("GET /jobs/"+claim.JobID, nil)).RetryJobID != "", retried)
		l.owner.Do("POST /jobs/cancel-all", nil).Want(http.StatusOK)
	}
}

func TestCancel(t *testing.T) {
	l := newLab(t)
	launched := l.launch(l.ready(6))
	cancel := func(as servertest.Client, number int) servertest.Reply {
		return as.Do("POST /jobs/"+launched.JobIDs[number]+"/cancel", nil)
	}
	count := func(as servertest.Client, route string) int {
		return read[runs.Cancellation](as.Do("POST "+route, nil)).Canceled
	}
	cancel(l.other, 1).Refused(http.StatusForbidden)
	l.other.Do("POST /gg/launches/"+launched.LaunchID+"/cancel", nil).Refused(http.StatusForbidden)
	l.other.Do("POST /jobs/cancel-all?everyone=true", nil).Refused(http.StatusForbidden)
	equal(t, "another account's bulk cancel", count(l.other, "/jobs/cancel-all"), 0)
	cancel(l.owner, 1).Want(http.StatusOK)
	cancel(l.owner, 1).Want(http.StatusOK)
	cancel(l.As(t, "admin", auth.Admin), 4).Want(http.StatusOK)

	running := l.claim()
	equal(t, "the claim after a canceled job", l.claim().JobID, launched.JobIDs[2])
	equal(t, "waiting", count(l.owner, "/jobs/cancel-waiting"), 2)
	equal(t, "states", l.states(""), "0:dispatched 1:canceled 2:dispatched 3:canceled 4:canceled 5:canceled")
	l.nothingToClaim()
	equal(t, "active", count(l.As(t, "admin", auth.Admin), "/jobs/cancel-active?everyone=true"), 2)
	l.report(running, "storing", "completed", 1).Want(http.StatusNoContent)
	equal(t, "after an ignored report", l.states("")[:11], "0:canceled ")
	l.report(running, "canceled", "canceled", 1).Want(http.StatusNoContent)
	equal(t, "after the last report", l.states("")[:11], "0:canceled*")
	equal(t, "counts", read[runs.LaunchProgress](l.other.Do("GET /gg/launches/"+launched.LaunchID, nil)).States, map[runs.State]int{runs.Canceled: 6})
}

func TestAJobWhoseCancelFreedItsBudgetCannotStart(t *testing.T) {
	l := newLab(t)
	in := l.ready(2)
	in.Budget = usd("1")
	l.launch(in)
	canceled := l.claim()
	l.owner.Do("POST /jobs/"+canceled.JobID+"/cancel", nil).Want(http.StatusOK)
	l.started()
	l.report(canceled, "starting").Refused(http.StatusConflict)
	l.report(canceled, "running").Refused(http.StatusConflict)
	l.report(canceled, "canceled").Want(http.StatusNoContent)
	equal(t, "the jobs", l.states(""), "0:canceled 1:running")
}

func TestABudgetAdmitsOnlyWhatFits(t *testing.T) {
	l := newLab(t)
	in := l.ready(10)
	in.Budget = usd("2.5")
	launched := l.launch(in)
	committed := func() string {
		return fmt.Sprint(read[runs.LaunchProgress](l.owner.Do("GET /gg/launches/"+launched.LaunchID, nil)).Committed)
	}
	cheap, unknown := l.claim(), l.claim()
	l.nothingToClaim()
	in.Budget, in.Runs = nil, 1
	behind := l.launch(in)
	equal(t, "a launch behind a full budget", l.claim().JobID, behind.JobIDs[0])

	l.report(cheap, "succeeded", "completed", 0.25)
	equal(t, "after a cheap run", committed(), "1.25")
	third := l.claim()
	l.report(unknown, "running")
	l.report(unknown, "failed")
	equal(t, "after a run whose cost is unknown", committed(), "2.25")
	l.nothingToClaim()
	l.report(third, "succeeded", "completed", 0.3)
	last := l.claim()
	equal(t, "the allowance of the last run", fmt.Sprint(cheap.Allowance, last.Allowance), "<nil> 0.95")
	l.nothingToClaim()
	record := l.record("canceled", object{"metrics": object{"cost": object{"actual": 0.9}}})
	record["status"] = object{"state": "canceled", "stoppedByBudget": true}
	l.holder(last, "POST status", object{"state": "canceled", "record": record}).Want(http.StatusNoContent)
	l.nothingToClaim()
	equal(t, "jobs that the budget stopped", read[runs.LaunchProgress](l.owner.Do("GET /gg/launches/"+launched.LaunchID, nil)).StoppedByBudget, 8)
	equal(t, "at the end", committed()+" "+l.states("?limit=3&launch=" + launched.LaunchID)[:57], "2.45 0:succeeded* 1:failed 1-1:canceled* 2:succeeded* 3:cancel")
}
