package functions_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/runs"
)

var passing = object{"validation": object{"checks": []object{{"name": "ok", "passed": true}}}, "metrics": object{"cost": object{"actual": 0.25}}}

// verdicts lists a launch's records as "number[-attempt]:state", with ! for a counted one.
func (l lab) verdicts() string {
	l.t.Helper()
	var verdicts []string
	for _, job := range servertest.Pages[runs.Job](l.owner, "/jobs") {
		if job.RecordID != "" {
			run := l.recorded(job.RecordID)
			_, number, _ := strings.Cut(job.ID, "-")
			verdicts = append(verdicts, number+":"+string(run.Status.State)+map[bool]string{true: "!"}[run.Counted])
			equal(l.t, job.ID+" has a score and a spend", []any{run.Score != nil, costs(run.Metrics.Cost)}, []any{run.Counted, "<nil> 0.25"})
		}
	}
	return strings.Join(verdicts, " ")
}

func TestAChainHasOneCountedResult(t *testing.T) {
	// In a script, "lose" starts the next attempt and lets its lease lapse, "start" only starts
	// it, "cancel" cancels the latest, and "N=state" is attempt N's report.
	for script, want := range map[string]string{
		"start 0=hung": "0:hung!",
		"start 0=infrastructure start 1=infrastructure start 2=infrastructure": "0:infrastructure 0-1:infrastructure 0-2:infrastructure",
		"start 0=infrastructure start 1=timed_out":                             "0:infrastructure 0-1:timed_out!",
		"lose start 1=completed 0=completed":                                   "0:completed 0-1:completed!",
		"lose start 0=completed 1=completed":                                   "0:completed! 0-1:canceled",
		"lose lose 0=completed 1=completed":                                    "0:completed! 0-1:completed",
		"lose lose lose 2=infrastructure 1=timed_out":                          "0-1:timed_out! 0-2:infrastructure",
		"lose 0=harness_error":                                                 "0:harness_error!",
		"lose start cancel 1=completed 0=limit_exceeded":                       "0:limit_exceeded! 0-1:canceled",
	} {
		t.Run(script, func(t *testing.T) {
			l := newLab(t)
			in := l.ready(1)
			in.RetryCount = new(2)
			l.launch(in)
			var claims []runs.Claim
			for step := range strings.FieldsSeq(script) {
				switch step {
				case "start", "lose":
					if claims = append(claims, l.started()); step == "lose" {
						l.lapse()
					}
				case "cancel":
					l.owner.Do("POST /jobs/cancel-all", nil).Want(http.StatusOK)
				default:
					l.finish(claims[step[0]-'0'], step[2:], passing).Want(http.StatusNoContent)
				}
			}
			equal(t, "the records", l.verdicts(), want)
			equal(t, "unfinished", l.states("/active"), "")
		})
	}
}

func TestNoOrderOfReportsCountsARunTwiceOrLosesIt(t *testing.T) {
	l := newLab(t)
	random := rand.New(rand.NewPCG(5, 5))
	in := l.ready(40)
	in.RetryCount = new(3)
	l.launch(in)
	outcomes := []string{"completed", "timed_out", "hung", "harness_error", "infrastructure"}
	var open []runs.Claim
	for idle := false; !idle || len(open) > 0; {
		reply := l.runner.Do("POST /jobs/next", nil)
		if idle = reply.Status == http.StatusNoContent; !idle {
			open = append(open, read[runs.Claim](reply))
			l.report(open[len(open)-1], "running")
		}
		if len(open) == 0 {
			continue
		}
		switch i, move := random.IntN(len(open)), random.IntN(20); {
		case move < 3:
			l.lapse()
		case move == 3:
			l.owner.Do("POST /jobs/"+open[i].JobID+"/cancel", nil)
		case move < 14:
			l.finish(open[i], outcomes[random.IntN(len(outcomes))], passing).Want(http.StatusNoContent)
			open, idle = append(open[:i], open[i+1:]...), false
		}
	}
	counted, owed := map[int]int{}, map[int]int{}
	for _, job := range servertest.Pages[runs.Job](l.owner, "/jobs") {
		if job.RecordID == "" {
			continue
		}
		run := l.recorded(job.RecordID)
		if run.Counted {
			counted[job.Repeat]++
		}
		if run.Status.State.ByModel() {
			owed[job.Repeat] = 1
		}
	}
	equal(t, "counted results by run", counted, owed)
	equal(t, "unfinished", l.states("/active"), "")
}

func TestAnEmptyAccountPausesTheQueueAndLosesNothing(t *testing.T) {
	l := newLab(t)
	in := l.ready(2)
	in.RetryCount, in.Budget = new(0), usd("1.25")
	launched := l.launch(in)
	for _, refusal := range []string{"no_credit", "key_refused"} {
		claim := l.started()
		l.holder(claim, "POST status", object{"state": "running", "refusal": refusal}).Refused(http.StatusUnprocessableEntity, "refusal invalid")
		report := object{"state": "failed", "refusal": refusal, "record": l.record("harness_error", nil)}
		l.holder(claim, "POST status", report).Want(http.StatusNoContent)
		l.nothingToClaim()

		run, pause := l.recorded(claim.JobID), read[runs.QueueStatus](l.owner.Do("POST /jobs/pause", nil)).Paused
		waiting := read[runs.Job](l.other.Do("GET /jobs/"+launched.JobIDs[1], nil))
		progress := read[runs.LaunchProgress](l.other.Do("GET /gg/launches/"+launched.LaunchID, nil))
		equal(t, "the pause", fmt.Sprintf("%s %t %s %s %d %s", run.Status.State, run.Counted, pause.Reason, waiting.State, progress.States[runs.Pending], progress.Committed),
			"infrastructure false "+refusal+" pending 2 0")
		equal(t, "the reason shown", waiting.Detail, pause.Message)

		l.other.Do("POST /jobs/resume", nil).Want(http.StatusOK)
		l.holder(claim, "POST status", report).Want(http.StatusNoContent)
		equal(t, "after a repeated report", read[runs.QueueStatus](l.runner.Do("GET /jobs/queue", nil)).Paused, nil)
	}
	l.finish(l.started(), "hung", passing)
	equal(t, "states", l.states(""), "0:failed* 0-1:failed* 0-2:failed* 1:queued")
	equal(t, "the last attempt counts", l.recorded(launched.JobIDs[0]+"-2").Counted, true)

	l.owner.Do("POST /jobs/pause", runs.PauseInput{Note: "moving house"}).Want(http.StatusOK)
	equal(t, "paused by hand", l.states("/active"), "1:pending")
	equal(t, "a launch's warning", l.launch(in).Warnings[0].Message, "The queue was paused by owner: moving house")
}

func TestACancelKeepsAHeldRecordsSpend(t *testing.T) {
	l := newLab(t)
	l.launch(l.ready(1))
	claim := l.started()
	l.holder(claim, "POST status", object{"state": "storing", "record": l.record("completed", passing)}).Want(http.StatusNoContent)
	equal(t, "while it is held", l.runIDs(""), nil)
	l.owner.Do("POST /jobs/cancel-all", nil).Want(http.StatusOK)
	l.finish(claim, "completed", passing).Want(http.StatusNoContent)
	equal(t, "the records", l.verdicts(), "0:canceled")
}
