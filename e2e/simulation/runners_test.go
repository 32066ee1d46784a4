package simulation

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/dispatch"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

func (w *world) startContainer(id string, environment map[string]string) {
	if w.containers[id] || w.happens(w.weather.lost/3) {
		return
	}
	w.containers[id] = true
	w.act(fmt.Sprint("container#", w.step), "", time.Second, func(a actor) { conduct(a.with(environment[dispatch.TokenVariable])) })
}

// work is a runner that polls.
func work(a actor) { conduct(a.with(a.tokens["runner"])) }

// conduct claims a job, if there is one, and sees it through. While there are faults it is as unreliable as they are.
func conduct(a actor) {
	claimID := rand.Text()
	answer := a.insist("POST /jobs/next", runs.ClaimInput{ClaimID: claimID})
	if answer.status != http.StatusOK {
		a.sleep(300 * time.Millisecond)
		return
	}
	claim := decode[runs.Claim](a, answer)
	a.jobs = append(a.jobs, claim.JobID)
	h := holder{a.with(claim.JobToken), claim.JobID}
	a.allowances[h.job] = claim.Allowance
	if !h.goesOn() || !h.report(runs.StatusReport{State: runs.Running}) {
		return
	}
	if earlier := a.started[h.job]; earlier != "" {
		a.violate(launchesOnce, "two runners started %s", h.job)
	}
	a.started[h.job] = claimID
	if a.happens(0.3) {
		h.stream()
	}
	outcome := runs.Completed
	if a.stormy() {
		outcome = pick(a, runs.Completed, runs.Completed, runs.Completed, runs.TimedOut, runs.Hung, runs.Infrastructure)
	}
	tokens := int64(a.step)
	record := a.record(outcome, time.Now(), tokens)
	record.Validation.Checks = []runs.CheckResult{{Name: "tests", Passed: a.happens(0.8)}}
	if claim.Allowance != nil && claim.Allowance.Cmp(runCost) < 0 {
		outcome, record.Status = runs.RunCanceled, runs.RunStatus{State: runs.RunCanceled, StoppedByBudget: true}
		record.Metrics.Cost.Actual = claim.Allowance
	} else if a.happens(0.3) {
		// A third of its bill is known only to the generation look-up.
		spend := runs.ModelSpend{ModelID: claim.Request.Model}
		spend.AddPriced(record.Metrics.Tokens, runCost.Sub(lookupCost))
		spend.AddUnpriced(telemetry.Tokens{}, runs.UnpricedGeneration{ID: "gen-cut", Reserved: lookupCost, HasOutput: true})
		record.Metrics.Models = []runs.ModelSpend{spend}
	}
	// The runner cannot tell when its record was filed, so it counts as older than any deletion.
	a.runs[h.job] = a.runs[h.job].with(fmt.Sprint(tokens), reply{asked: -1})
	if record.Metrics.Models != nil {
		h.do("POST /jobs/"+h.job+"/heartbeat", runs.HeartbeatInput{Spend: record.Metrics.Models})
	}
	if a.happens(0.3) {
		h.report(runs.StatusReport{State: runs.Storing, Record: &record})
	}
	for sent := false; h.goesOn() && (!sent || a.happens(a.weather.doubled)); sent = true {
		if h.report(runs.StatusReport{State: outcome.JobState(), Record: &record}) {
			a.runs[h.job] = a.runs[h.job].with(fmt.Sprint(tokens), reply{status: http.StatusNoContent})
		}
	}
}

type holder struct {
	actor
	job string
}

// goesOn is where a runner may die, or be cut off for longer than its lease and come back.
func (h holder) goesOn() bool {
	if !h.stormy() {
		return true
	}
	if h.happens(0.1) {
		h.sleep(runs.LeaseTime + 2*anyDelay(h.random))
	}
	return !h.happens(0.05)
}

func (h holder) report(status runs.StatusReport) bool {
	return h.insist("POST /jobs/"+h.job+"/status", status).acknowledged()
}

func event(number int) jsontext.Value { return fmt.Appendf(nil, `{"type":"note","n":%d}`, number) }

// stream sends two batches of events. A long one makes the monitor checkpoint.
func (h holder) stream() {
	for range 2 {
		batch := runs.EventBatch{Sequence: h.events[h.job]}
		for i := range pick(h.actor, 2, 2, 2, 2, runs.EventsPerSegment) {
			batch.Events = append(batch.Events, event(batch.Sequence+i))
		}
		if h.insist("POST /jobs/"+h.job+"/events", batch).acknowledged() {
			h.events[h.job] += len(batch.Events)
		}
		h.do("POST /jobs/"+h.job+"/heartbeat", nil)
	}
}
