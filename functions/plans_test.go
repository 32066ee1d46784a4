package functions_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// studyLab has the models one and two, the cases first and second, and a configuration with a maxCost of 1.
type studyLab struct {
	lab
	configID string
	one, two launch.MemberChoice
}

func newStudyLab(t *testing.T) studyLab {
	l := newLab(t)
	one := l.ready(1).Members[0]
	l.save(form("two", "acme/two"))
	l.addCase("second")
	return studyLab{l, one.ConfigID, one, member(one.ConfigID, "acme/two")}
}

func casesNamed(slugs ...string) (cases []launch.CaseChoice) {
	for _, slug := range slugs {
		cases = append(cases, launch.CaseChoice{Slug: slug, Version: "v1"})
	}
	return cases
}

// add saves a document, and returns its path.
func (l lab) add(path string, document object) string {
	l.t.Helper()
	document["name"] = "Study"
	return fmt.Sprint(path, "/", read[object](l.owner.Do("POST "+path, document))["id"])
}

func (l lab) edit(path string, change object) {
	l.t.Helper()
	document := read[object](l.owner.Do("GET "+path, nil))
	maps.Copy(document, change)
	l.owner.Do("PUT "+path, document).Want(http.StatusOK)
}

// plan adds a plan of both members on both cases.
func (l studyLab) plan(runsPerCell int, more object) string {
	l.t.Helper()
	path := l.add("/coverage-plans", object{"runsPerCell": runsPerCell, "cases": casesNamed("first", "second"), "combos": []any{l.one, l.two}})
	l.edit(path, more)
	l.settle()
	return path
}

func bounded(runs int) object { return object{"kind": "bounded", "runs": runs} }

func (l lab) matrix(plan string) plans.CoverageMatrix {
	l.t.Helper()
	return read[plans.CoverageMatrix](l.owner.Do("GET "+plan+"/coverage", nil))
}

// cells writes each cell as counted+inFlight, with why it is stuck.
func (l lab) cells(plan string) string {
	l.t.Helper()
	var shown []string
	for _, cell := range l.matrix(plan).Cells {
		text := fmt.Sprintf("%d+%d", cell.Counted, cell.InFlight)
		if cell.Stuck != nil {
			text += ":" + cell.Stuck.Kind
		}
		shown = append(shown, text)
	}
	return strings.Join(shown, " ")
}

// do posts, and waits for the work that follows.
func (l lab) do(path string, body any) servertest.Reply {
	l.t.Helper()
	l.settle()
	reply := l.owner.Do("POST "+path, body)
	if l.settle(); reply.Status/100 != 2 {
		l.t.Fatalf("%s answered %d %s", path, reply.Status, reply.Body)
	}
	return reply
}

// enqueued is do for a request that launches. No worker gets a lease meanwhile, so the request's own pass launches everything.
func (l lab) enqueued(path string) int {
	l.t.Helper()
	l.settle()
	l.Faults.BeforeCommit(func(writes []platform.Write) error {
		if key := writes[0].Key; len(writes) == 1 && key.Table == task.Table && key.Partition == "state" && strings.HasPrefix(key.Sort, plans.TopUpKind) {
			return platform.ErrStale
		}
		return nil
	})
	pass := read[plans.TopUpPass](l.owner.Do("POST "+path, nil))
	l.Faults.BeforeCommit(nil)
	l.settle()
	return pass.Enqueued
}

// conduct ends the next jobs so, one after the other.
func (l lab) conduct(outcomes ...string) {
	l.t.Helper()
	for _, outcome := range outcomes {
		l.Clock.Advance(time.Second)
		l.finish(l.started(), outcome, passing).Want(http.StatusNoContent)
		l.settle()
	}
}

// drain ends every job as ending says, until none follows, and counts them.
func (l lab) drain(ending func(runs.Claim) (outcome string, record object)) (jobs int) {
	l.t.Helper()
	for ; ; jobs++ {
		l.settle()
		reply := l.runner.Do("POST /jobs/next", nil)
		if reply.Status == http.StatusNoContent {
			l.settle()
			return jobs
		}
		claim := read[runs.Claim](reply)
		outcome, record := ending(claim)
		l.Clock.Advance(time.Second)
		l.finish(claim, outcome, record).Want(http.StatusNoContent)
	}
}

func allPass(runs.Claim) (string, object) { return "completed", passing }

func (l lab) editConfig(id, name, maxCost string) {
	l.t.Helper()
	l.owner.Do("PUT /gg/configs/"+id, solo(name, usd(maxCost))).Want(http.StatusOK)
}

func TestAPlanFillsInOrderWithinItsLimit(t *testing.T) {
	for axis, want := range map[string]string{"case": "0+2 0+2 0+0 0+0", "combination": "0+2 0+0 0+2 0+0"} {
		t.Run(axis, func(t *testing.T) {
			l := newStudyLab(t)
			plan := l.plan(2, object{"outerAxis": axis, "inFlightLimit": bounded(3)})
			equal(t, "after saving", l.cells(plan), "0+0 0+0 0+0 0+0")
			l.do(plan+"/fill", nil)
			equal(t, "after a fill", l.cells(plan), want)
			equal(t, "a second fill", read[plans.TopUpPass](l.do(plan+"/fill", nil)).Enqueued, 0)
			l.editConfig(l.configID, "Renamed", "1")
			equal(t, "jobs", l.drain(allPass), 8)
			m := l.matrix(plan)
			equal(t, "at the end", fmt.Sprint(m.CellsFilled, m.RunsDone, m.CellsMixed, m.Filling, *m.Cells[0].MeanScore, " ", m.Members[0].ConfigName), "4 8 0 false 1 Renamed")
			equal(t, "its runs", len(servertest.Pages[runs.RunRecord](l.owner, plan+"/runs?limit=3")), 8)
		})
	}
}

func TestAHandLaunchFillsTheSameCell(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(3, nil)
	launched := l.launch(launch.FanOut{Cases: casesNamed("first"), Members: []launch.MemberChoice{l.one, l.two}, Runs: 4})
	equal(t, "at once", l.cells(plan), "0+3 0+3 0+0 0+0")
	l.conduct("completed", "timed_out", "completed")
	l.do("/jobs/"+launched.JobIDs[5]+"/cancel", nil)
	equal(t, "after one cancel", l.cells(plan), "2+1 1+2 0+0 0+0")
	l.owner.Do("POST /gg/launches/"+launched.LaunchID+"/cancel", nil).Want(http.StatusOK)
	equal(t, "after the launch's", l.cells(plan), "2+0 1+0 0+0 0+0")
	single := runOf("acme/one")
	single.CapabilitySet.PresetID = l.configID
	l.owner.Do("POST /gg/runs", single).Want(http.StatusAccepted)
	l.owner.Do("POST /gg/runs", runOf("acme/two")).Want(http.StatusAccepted)
	l.owner.Do("DELETE /runs/"+launched.JobIDs[0], nil).Want(http.StatusNoContent)
	equal(t, "after single runs and a deletion", l.cells(plan), "1+1 1+0 0+0 0+0")
	l.do(plan+"/fill", nil)
	equal(t, "jobs, the unattributed one among them", l.drain(allPass), 11)
	equal(t, "at the end", l.cells(plan), "3+0 3+0 3+0 3+0")
}

func TestACellThatRunsOutOfRetriesIsBlockedUntilRetried(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, object{"cases": casesNamed("first")})
	l.owner.Do("POST "+plan+"/cells/retry", object{}).Refused(http.StatusConflict)
	l.do(plan+"/fill", nil)
	l.conduct("infrastructure", "infrastructure", "infrastructure", "hung")
	m := l.matrix(plan)
	equal(t, "stuck", fmt.Sprint(l.cells(plan), " ", m.Filling, m.NeedsAttention, strings.HasSuffix(m.Cells[0].Stuck.JobID, "-0-1")), "0+0:blocked 1+0 true true true")
	l.nothingToClaim()
	l.owner.Do("POST "+plan+"/cells/retry", object{"combination": l.two}).Refused(http.StatusConflict)
	l.do(plan+"/cells/retry", object{"case": casesNamed("first")[0], "combination": l.one})
	l.conduct("completed")
	equal(t, "at the end", fmt.Sprint(l.cells(plan), " ", l.matrix(plan).Filling), "1+0 1+0 false")
}

func TestPausesHoldBackAndSaySo(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, object{"inFlightLimit": bounded(1)})
	l.do(plan+"/fill", nil)
	l.do(plan+"/pause", object{"paused": true})
	l.do("/jobs/pause", nil)
	equal(t, "both paused", l.cells(plan), "0+1:queuePaused 0+0:paused 0+0:paused 0+0:paused")
	l.do("/jobs/resume", nil)
	equal(t, "a fill", read[plans.TopUpPass](l.do(plan+"/fill", nil)).Skipped, "paused")
	equal(t, "jobs while paused", l.drain(allPass), 1)
	l.do(plan+"/pause", object{"paused": false})
	equal(t, "jobs afterwards", l.drain(allPass), 3)
}

func TestUnlaunchableMembersKeepTheirCells(t *testing.T) {
	l := newStudyLab(t)
	other := member(l.addConfig(solo("Doomed", nil)).ID, "acme/one")
	plan := l.plan(2, object{"cases": casesNamed("first"), "combos": []any{other, member(l.configID, "acme/three"), l.one}})
	l.launch(launch.FanOut{Cases: casesNamed("first"), Members: []launch.MemberChoice{other}, Runs: 1})
	l.conduct("completed")
	l.owner.Do("DELETE /gg/configs/"+other.ConfigID, nil).Want(http.StatusNoContent)
	l.edit(plan, object{"retryCount": 0})
	equal(t, "reported", len(read[plans.TopUpPass](l.do(plan+"/fill", nil)).Unlaunchable), 2)
	l.drain(allPass)
	m := l.matrix(plan)
	equal(t, "the cells", fmt.Sprint(l.cells(plan), " ", m.Filling, " ", m.Members[0].ConfigName), "1+0:unlaunchable 0+0:unlaunchable 2+0 false Doomed")
	if reason := m.Members[1].Unlaunchable; !strings.Contains(reason, "no entry") {
		t.Errorf("the reason is %q, want the catalog's", reason)
	}
	l.OpenRouter.Put(acme("acme/three"))
	l.save(form("three", "acme/three"))
	l.do(plan+"/fill", nil)
	equal(t, "once the model is added", l.cells(plan), "1+0:unlaunchable 0+2 2+0")
}

func TestABudgetHoldsAcrossTopUpsAndFills(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(3, object{"budget": 2})
	l.do(plan+"/fill", nil)
	first, second := l.started(), l.started()
	l.nothingToClaim()
	l.finish(first, "infrastructure", passing)
	l.finish(second, "completed", passing)
	// Each bills 0.25, and the last three start with less than their maxCost of 1.
	equal(t, "further jobs", l.drain(allPass), 6)
	m := l.matrix(plan)
	equal(t, "spent", fmt.Sprint(l.cells(plan), " ", m.Committed, " ", m.NeedsAttention), "3+0 3+0 1+0:budget 0+0:budget 2 true")
	l.do(plan+"/halt", nil)
	l.do(plan+"/fill", nil)
	equal(t, "jobs of another fill", l.drain(allPass), 0)
	l.edit(plan, object{"budget": 50})
	l.settle()
	l.conduct("completed")
	l.edit(plan, object{"budget": 2.5})
	equal(t, "jobs of those that waited when it was lowered", l.drain(allPass), 1)
	l.edit(plan, object{"budget": nil})
	equal(t, "jobs without a budget", l.drain(allPass), 3)
}

func TestAnOutageLeavesAPlanFillingAndSaysSo(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, nil)
	l.failOpenRouter(unavailable)
	equal(t, "the pass", read[plans.TopUpPass](l.owner.Do("POST "+plan+"/fill", nil)).Skipped, "failed")
	m := l.matrix(plan)
	equal(t, "the plan", []any{m.Filling, m.Trouble != "", m.CellsUnlaunchable}, []any{true, true, 0})
	l.OpenRouter.SetFault(func(http.ResponseWriter, *http.Request) bool { return false })
	for l.cells(plan) != "0+1 0+1 0+1 0+1" {
		l.Clock.Advance(time.Second)
		l.schedule("sweeper")
	}
	l.settle()
	equal(t, "the trouble", l.matrix(plan).Trouble, "")
}

func TestAMixedCellShowsItsDiffAndRestarts(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, object{"cases": casesNamed("first"), "combos": []any{l.one}})
	l.do(plan+"/fill", nil)
	l.conduct("completed")
	l.editConfig(l.configID, "Dearer", "2")
	cell := l.matrix(plan).Cells[0]
	equal(t, "mixed and outdated, after an edit", []bool{cell.Mixed, cell.Outdated}, []bool{false, true})
	l.edit(plan, object{"runsPerCell": 3})
	l.do(plan+"/fill", nil)
	l.conduct("completed", "completed")
	detail := read[plans.CellDetail](l.owner.Do("GET "+plan+"/cells/"+url.PathEscape(string(cell.ID)), nil))
	equal(t, "the makes", fmt.Sprintf("%t %s %t %d", detail.Mixed, detail.Makes[0].Differences, detail.Makes[1].Current, len(detail.Makes[1].RunIDs)),
		"true [{capabilitySet.limits.maxCost 1 2}] true 2")

	equal(t, "restarted", read[plans.RestartedCells](l.do(plan+"/cells/restart", object{})).Restarted, 1)
	equal(t, "after it", fmt.Sprint(l.cells(plan), " ", l.matrix(plan).CellsMixed), "2+0 0")
	shown := read[report.Report](l.owner.Do("GET "+plan+"/report", nil))
	equal(t, "the report", []any{shown.Counted, shown.LeftOut[0].Reason, shown.LeftOut[0].Runs}, []any{2, report.Restarted, 1})
	l.editConfig(l.configID, "As before", "1")
	l.do(plan+"/fill", nil)
	equal(t, "jobs, with the fingerprint that was set aside", l.drain(allPass), 1)
	l.do(plan+"/cells/restart", object{})
	equal(t, "restarted on the first fingerprint", l.cells(plan), "2+0")
	l.do(plan+"/cells/restart", object{"everything": true})
	equal(t, "with everything set aside", l.cells(plan), "0+0")
	l.do(plan+"/fill", nil)
	l.editConfig(l.configID, "Dearer", "2")
	equal(t, "a restart on a fingerprint from before that", read[plans.RestartedCells](l.do(plan+"/cells/restart", object{})), plans.RestartedCells{Restarted: 1, Canceled: 3})
	equal(t, "which brings nothing back", l.cells(plan), "0+3")
}

func TestGroupsAndSettingsApplyAtOnce(t *testing.T) {
	l := newStudyLab(t)
	group := l.add("/coverage-groups", object{"kind": "combo", "combos": []any{l.two}})
	id := strings.TrimPrefix(group, "/coverage-groups/")
	plan := l.plan(1, object{"comboGroupIds": []string{id}, "combos": []any{member("saved:"+l.configID, " acme/two ")}})
	l.edit("/coverage-settings", object{"inFlightLimit": bounded(0)})
	l.do(plan+"/fill", nil)
	equal(t, "with a limit of 0", l.cells(plan), "0+0 0+0")
	l.edit("/coverage-settings", object{"inFlightLimit": object{"kind": "unbounded"}})
	l.settle()
	equal(t, "without one", l.cells(plan), "0+1 0+1")
	l.edit(group, object{"combos": []any{l.one}})
	l.settle()
	equal(t, "with another member", l.cells(plan), "0+1 0+1 0+1 0+1")
	l.owner.Do("DELETE "+group, nil).Want(http.StatusNoContent)
	l.edit(plan, object{"retryCount": 99})
	equal(t, "without the group", fmt.Sprint(l.cells(plan), " ", *read[plans.CoveragePlan](l.owner.Do("GET "+plan, nil)).RetryCount), "0+1 0+1 10")
	l.owner.Do("DELETE "+plan, nil).Want(http.StatusNoContent)
	equal(t, "jobs after the plan is deleted", l.drain(allPass), 4)
}

func TestStudyDocumentsFollowTheConventions(t *testing.T) {
	l := newStudyLab(t)
	both := []any{l.one, l.two}
	for path, document := range map[string]object{
		"/coverage-groups": {"kind": "combo", "combos": both},
		"/coverage-plans":  {"runsPerCell": 1, "combos": both, "cases": casesNamed("first"), "budget": 3},
		"/ladders":         {"runsPerCell": 1, "combos": both, "rungs": casesNamed("first")},
		"/comparisons":     {"config": object{"controls": object{"caseSlug": "first", "version": "v1"}, "arms": both, "n": 1}, "budget": 3},
	} {
		one := l.add(path, document)
		stored := l.owner.Do("GET "+one, nil)
		tag := stored.Header.Get("ETag")
		equal(t, path+" sent back", l.owner.Do("PUT "+one, string(stored.Body), "If-Match", tag).Want(http.StatusOK).Header.Get("ETag"), tag)
		equal(t, path+" sent as at first", l.owner.Do("PUT "+one, document).Want(http.StatusOK).Header.Get("ETag"), tag)
		l.owner.Do("POST "+path+"?newName=true", document).Refused(http.StatusConflict)
		l.edit(one, object{"name": "Other"})
		l.owner.Do("PUT "+one, document, "If-Match", tag).Refused(http.StatusPreconditionFailed)
		l.owner.Do("DELETE "+one, nil, "If-Match", tag).Refused(http.StatusPreconditionFailed)
		l.other.Do("GET "+one, nil).Refused(http.StatusNotFound)
		l.other.Do("DELETE "+one, nil).Refused(http.StatusNotFound)
		equal(t, path+" listed", []int{len(servertest.Pages[object](l.owner, path+"?name=Other")), len(servertest.Pages[object](l.other, path))}, []int{1, 0})
		l.owner.Do("DELETE "+one, nil).Want(http.StatusNoContent)
		l.owner.Do("GET "+one, nil).Refused(http.StatusNotFound)
	}
	theirs := read[object](l.other.Do("POST /gg/configs", solo("Theirs", nil)))["id"].(string)
	l.owner.Do("POST /coverage-plans", object{
		"name": " ", "runsPerCell": 101, "budget": 0, "outerAxis": "rung", "inFlightLimit": object{"kind": "bounded"}, "caseGroupIds": []string{"x"},
		"combos": []any{member(theirs, "acme/one"), object{"ggConfigId": l.configID}}, "cases": []object{{"slug": "frist", "version": "v1"}, {"slug": "first", "version": "v1", "variant": "x"}},
	}).Refused(http.StatusBadRequest, "name invalid", "runsPerCell range", "budget range", "outerAxis unknown", "inFlightLimit.runs invalid", "caseGroupIds[0] unknown",
		"combos[0].ggConfigId unknown", "model unbound", "cases[0].slug unknown", "cases[1].variant unknown")
	l.owner.Do("POST /ladders", object{"name": "L", "runsPerCell": 2, "rungs": casesNamed("first", "first"), "gate": object{"minScore": 50, "threshold": object{"kind": "count", "runs": 3}}}).
		Refused(http.StatusBadRequest, "rungs[1] repeated", "gate.minScore range", "gate.threshold.runs range")
	l.owner.Do("POST /comparisons", object{"name": "C", "config": object{"controls": object{"caseSlug": "first", "version": "v9"}, "arms": []any{l.one, l.one}, "n": 51}}).
		Refused(http.StatusBadRequest, "config.n range", "config.controls.caseSlug unknown", "config.arms[1] repeated")
}

func TestAPageReadsItsConfigurationsOnceAndKeepsItsRowsApart(t *testing.T) {
	l := newStudyLab(t)
	const pairs = 10
	for range pairs {
		l.add("/coverage-groups", object{"kind": "combo", "combos": []any{l.one}})
		l.add("/coverage-groups", object{"kind": "combo", "combos": []any{l.two}})
	}
	l.settle()
	var groups []object
	fewest := 1000 // The server's workers read too, now and then.
	for range 10 {
		before := l.Faults.RoundTrips()
		groups = read[[]object](l.owner.Do("GET /coverage-groups", nil))
		fewest = min(fewest, l.Faults.RoundTrips()-before)
	}
	if len(groups) != 2*pairs || fewest >= pairs {
		t.Errorf("listing %d groups took %d round trips, want %d groups and under %d", len(groups), fewest, 2*pairs, pairs)
	}
	for _, group := range groups {
		equal(t, "a listed group", group, read[object](l.owner.Do(fmt.Sprint("GET /coverage-groups/", group["id"]), nil)))
	}
}
