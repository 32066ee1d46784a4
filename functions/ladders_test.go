package functions_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

var failing = object{"validation": object{"checks": []object{{"name": "ok", "passed": false}}}, "metrics": object{"cost": object{"actual": 0.25}}}

func (l studyLab) ladder(runsPerCell int, more object) string {
	l.t.Helper()
	l.addCase("third")
	path := l.add("/ladders", object{"runsPerCell": runsPerCell, "rungs": casesNamed("first", "second", "third"), "combos": []any{l.one, l.two}})
	l.edit(path, more)
	return path
}

// climbers writes the dispatch's status, and then each climber's with its slots'.
func (l lab) climbers(ladder string) string {
	l.t.Helper()
	progress := read[plans.LadderProgress](l.owner.Do("GET "+ladder+"/progress", nil))
	shown := []string{progress.Dispatch.Status}
	for _, climber := range progress.Climbers {
		text := climber.Status
		if climber.Blocked != nil {
			text += "(" + climber.Blocked.Kind + ")"
		}
		words := []string{text}
		for _, slot := range climber.Slots {
			words = append(words, slot.Status)
		}
		shown = append(shown, strings.Join(words, " "))
	}
	return strings.Join(shown, " | ")
}

func TestClimbersGoUpUntilTheyFail(t *testing.T) {
	l := newStudyLab(t)
	ladder := l.ladder(2, nil)
	l.launch(launch.FanOut{Cases: casesNamed("first"), Members: []launch.MemberChoice{l.one}, Runs: 2})
	l.conduct("completed", "timed_out")
	l.owner.Do("POST "+ladder+"/stop", nil).Refused(http.StatusConflict)
	l.do(ladder+"/run", nil)
	l.owner.Do("POST "+ladder+"/run", nil).Refused(http.StatusConflict)
	equal(t, "at the start", l.climbers(ladder), "running | running passed running pending | running running pending pending")

	rungs := read[plans.Ladder](l.owner.Do("GET "+ladder, nil)).Rungs
	l.owner.Do("POST "+ladder+"/rungs/order", object{"rungIds": []string{rungs[0].ID, rungs[0].ID, rungs[1].ID}}).Refused(http.StatusBadRequest, "rungIds invalid")
	l.do(ladder+"/rungs/order", object{"rungIds": []string{rungs[1].ID, rungs[0].ID, rungs[2].ID}})
	jobs := l.drain(func(claim runs.Claim) (string, object) {
		if claim.Request.Model == "acme/two" && claim.Request.TestCase == "second" {
			return "completed", failing
		}
		return "completed", passing
	})
	equal(t, "at the end", fmt.Sprint(jobs, " ", l.climbers(ladder)), "8 finished | completed passed passed passed | failed passed failed skipped")
	equal(t, "runs", read[plans.LadderProgress](l.owner.Do("GET "+ladder+"/progress", nil)).Dispatch.Runs, plans.DispatchRuns{Total: 12, Done: 12})
	l.do(ladder+"/run", nil)
	equal(t, "again, in the new order", l.states("/active")+l.climbers(ladder), "finished | completed passed passed passed | failed failed skipped skipped")
}

func TestAnEarlyVerdictCancelsTheRest(t *testing.T) {
	l := newStudyLab(t)
	ladder := l.ladder(4, object{"gate": object{"earlyStop": true, "threshold": object{"kind": "fraction", "fraction": 0.5}}, "combos": []any{l.one}})
	l.do(ladder+"/run", nil)
	jobs := l.drain(func(claim runs.Claim) (string, object) {
		return "completed", map[bool]object{true: passing, false: failing}[claim.Request.TestCase == "first"]
	})
	equal(t, "at the end", fmt.Sprint(jobs, " ", l.climbers(ladder)), "5 finished | failed passed failed skipped")
}

func TestABlockedClimberSaysWhy(t *testing.T) {
	l := newStudyLab(t)
	doomed := member(l.addConfig(solo("Doomed", usd("1"))).ID, "acme/one")
	ladder := l.ladder(1, object{"combos": []any{l.one, l.two, doomed}, "retryCount": 0, "budget": 5})
	l.do(ladder+"/run", nil)
	l.conduct("infrastructure")
	l.finish(l.started(), "completed", object{"metrics": passing["metrics"]})
	l.owner.Do("DELETE /gg/configs/"+doomed.ConfigID, nil).Want(http.StatusNoContent)
	l.conduct("completed")
	equal(t, "blocked", l.climbers(ladder),
		"needsAttention | blocked(failing) blocked pending pending | blocked(unrated) blocked pending pending | blocked(unlaunchable) passed blocked pending")
	l.edit(ladder, object{"budget": 1})
	l.do(ladder+"/climbers/retry", object{"combination": l.one})
	equal(t, "jobs that the budget had room for", l.drain(allPass), 1)
	equal(t, "over the budget", strings.Split(l.climbers(ladder), " | ")[1], "blocked(budget) passed blocked pending")
	l.edit(ladder, object{"budget": 5})
	l.settle()
	equal(t, "canceled", read[runs.Cancellation](l.do(ladder+"/stop", nil)).Canceled, 1)
	equal(t, "stopped", strings.Split(l.climbers(ladder), " | ")[:2], []string{"stopped", "stopped passed skipped skipped"})
}

func TestTwoLaddersDoNotTakeTurnsAtAFailingCell(t *testing.T) {
	l := newStudyLab(t)
	document := object{"runsPerCell": 1, "rungs": casesNamed("first"), "combos": []any{l.one}, "retryCount": 0}
	first, second := l.add("/ladders", document), l.add("/ladders", document)
	l.do(first+"/run", nil)
	l.do(second+"/run", nil)
	l.conduct("infrastructure")
	l.nothingToClaim()
	equal(t, "both", l.climbers(first)+", "+l.climbers(second), "needsAttention | blocked(failing) blocked, needsAttention | blocked(failing) blocked")

	l.Clock.Advance(time.Second)
	l.do(l.add("/ladders", document)+"/run", nil)
	equal(t, "jobs of a later dispatch", l.drain(allPass), 1)
	equal(t, "the first, at the end", l.climbers(first), "finished | completed passed")
}

func TestAClimberThatIsMendedWaitsForARetry(t *testing.T) {
	l := newStudyLab(t)
	unbounded := member(l.addConfig(solo("Unbounded", nil)).ID, "acme/one")
	ladder := l.ladder(1, object{"combos": []any{unbounded}, "budget": 5})
	l.do(ladder+"/run", nil)
	l.editConfig(unbounded.ConfigID, "Bounded", "1")
	equal(t, "once it has a maxCost", l.climbers(ladder), "needsAttention | blocked(unlaunchable) blocked pending pending")
	l.do(ladder+"/climbers/retry", object{})
	equal(t, "jobs", l.drain(allPass), 3)
}

func TestAComparisonLaunchesItsShortfallAndMeasuresItsArms(t *testing.T) {
	l := newStudyLab(t)
	dearer := member(l.addConfig(solo("Dearer", usd("2"))).ID, "acme/two")
	comparison := l.add("/comparisons", object{"config": object{"controls": object{"caseSlug": "first", "version": "v1"}, "arms": []any{l.one, dearer}, "n": 3}})
	l.settle()
	equal(t, "enqueued", l.enqueued(comparison+"/launch"), 6)
	equal(t, "enqueued again", l.enqueued(comparison+"/launch"), 0)
	output := 0
	l.drain(func(runs.Claim) (string, object) {
		output += 125_000 // 1 USD more each time.
		return "completed", object{
			"validation": map[bool]object{true: passing, false: failing}[output > 125_000]["validation"], "subject": object{"ggSummary": object{"toolCalls": 4}},
			"metrics": object{"sessionSeconds": 60, "tokens": tokens(0, 0, output, 0)},
		}
	})
	c := read[plans.Comparison](l.owner.Do("GET "+comparison, nil))
	a, b := c.Arms[0], c.Arms[1]
	equal(t, "the figures", fmt.Sprint(c.Complete, a.Cost.Median, b.Cost.Median, a.Tokens.Max, *c.Ratios.SessionDuration, a.Score.Points, b.PassRate.Passed, *a.Diagnostics.ToolCalls),
		"true 3 4 625000 1 [0 1 1] 3 12")
	equal(t, "the difference", fmt.Sprintf("%s %s", b.Arm.Label, b.Differences),
		`Dearer on acme/two [{capabilitySet.agents[root].modelId "acme/one" "acme/two"} {capabilitySet.limits.maxCost 1 2}]`)
	shown := read[report.Report](l.owner.Do("GET "+comparison+"/report", nil))
	equal(t, "the report", []any{shown.Counted, shown.Members[1].Name}, []any{6, "Dearer on acme/two"})

	l.editConfig(l.configID, "Solo", "3")
	l.owner.Do("DELETE /runs/"+a.RunIDs[0], nil).Want(http.StatusNoContent)
	l.do(comparison+"/launch", nil)
	l.conduct("completed")
	a = read[plans.Comparison](l.owner.Do("GET "+comparison, nil)).Arms[0]
	equal(t, "a confound", fmt.Sprint(a.Confounds[0].Variable, len(a.Makes), a.Cost.N), "fingerprint2 2")
	l.do(comparison+"/cells/restart", object{"combination": l.one})
	equal(t, "enqueued after a restart", l.enqueued(comparison+"/launch"), 2)
}
