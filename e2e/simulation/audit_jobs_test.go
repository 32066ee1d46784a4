package simulation

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/runs"
)

// chainOf names the run that a job is an attempt at.
func chainOf(job string) string { return strings.Join(strings.SplitN(job, "-", 3)[:2], "-") }

func auditJobs(a actor, jobs []runs.Job, records []runs.RunRecord) {
	results := map[string]string{}
	for _, r := range records {
		if r.Counted && r.LaunchID != "" {
			if earlier := results[chainOf(r.ID)]; earlier != "" {
				a.violate(countsOnce, "%s and %s both count", earlier, r.ID)
			}
			results[chainOf(r.ID)] = r.ID
		}
	}
	states := map[string]runs.State{}
	for _, job := range jobs {
		states[job.ID] = job.State
		// Cabinet itself cancels only for a budget, a halt, or an attempt that reports after all.
		unasked := job.Attempt == 0 && job.Label != budgetedKey && (job.Origin == "" || len(a.halted) == 0)
		switch {
		case !job.State.Ended():
			a.violate(keepsJobs, "%s is still %s", job.ID, job.State)
		case job.State == runs.Canceled && unasked && !a.mayCancel[""] && !a.mayCancel[job.LaunchID] && !a.mayCancel[job.ID]:
			a.violate(keepsJobs, "nobody canceled %s: %s", job.ID, job.Detail)
		case job.State != runs.Canceled && a.canceled[job.ID]:
			a.violate(keepsWrites, "%s was canceled, and has %s", job.ID, job.State)
		}
	}
	for _, id := range a.jobs {
		if states[id] == "" {
			a.violate(keepsJobs, "%s is not listed", id)
		}
	}
}

func auditLaunches(a actor, jobs []runs.Job, records []runs.RunRecord) {
	made := map[string]string{}
	for _, l := range get[[]runs.LaunchRecord](a, "/gg/launches") {
		if l.Origin != "" {
			continue
		}
		if made[l.Label] != "" {
			a.violate(launchesOnce, "%s made both %s and %s", l.Label, made[l.Label], l.ID)
		}
		if made[l.Label] = l.ID; l.Budget != nil {
			auditBudget(a, l, jobs, records)
		}
	}
	for key, id := range a.launches {
		a.expect(keepsJobs, "the launch of "+key, made[key], id)
	}
}

func auditBudget(a actor, l runs.LaunchRecord, jobs []runs.Job, records []runs.RunRecord) {
	// A job that started counts at its bill, or at its allowance if its runner sent no record. A deleted run hides which.
	var least, most money.USD
	for _, job := range jobs {
		recorded := slices.ContainsFunc(records, func(r runs.RunRecord) bool { return r.ID == job.ID && !r.Metrics.Cost.RunnerLost })
		allowance := *cmp.Or(a.allowances[job.ID], &maxCost)
		bill := slices.MinFunc([]money.USD{runCost, allowance}, money.USD.Cmp)
		switch {
		case job.LaunchID != l.ID:
		case recorded:
			least, most = least.Add(bill), most.Add(bill)
		case !job.StartedAt.IsZero():
			least, most = least.Add(bill), most.Add(allowance)
		case a.runs[job.ID] != nil:
			most = most.Add(bill)
		}
	}
	committed := *cmp.Or(get[runs.LaunchProgress](a, "/gg/launches/"+l.ID).Committed, &money.USD{})
	if committed.Cmp(least) < 0 || committed.Cmp(most) > 0 {
		a.violate(recounts, "%s has committed %s, want from %s to %s", l.ID, committed, least, most)
	}
	if committed.Cmp(*l.Budget) > 0 {
		a.violate(keepsBudget, "%s has committed %s of %s", l.ID, committed, l.Budget)
	}
}

func auditPlans(a actor, records []runs.RunRecord) {
	counted := map[string]int{}
	for _, r := range records {
		if r.Counted {
			counted[r.Subject.TestCaseSlug+" "+r.Subject.ModelID]++
		}
	}
	deleted := slices.ContainsFunc(slices.Collect(maps.Values(a.runs)), register.mayBeDeleted)
	for _, plan := range a.plans {
		if len(a.jobs) == 0 && !a.filled[plan] {
			continue
		}
		m := get[plans.CoverageMatrix](a, plan+"/coverage")
		for _, cell := range m.Cells {
			name := m.Cases[cell.Case].Slug + " " + m.Members[cell.Member].Model
			a.expect(recounts, "the runs and jobs of the cell "+name, []int{cell.Counted, cell.InFlight}, []int{min(counted[name], runsPerCell), 0})
			// A run that is deleted after a plan has finished does not start it again.
			if (m.Filling || a.filled[plan] && !a.halted[plan] && !deleted) && !cell.Filled && !cell.Blocked {
				a.violate(follows, "%s has left the cell %s with %d runs", plan, name, cell.Counted)
			}
		}
		if m.Filling && m.CellsFilled == m.CellsTotal {
			a.violate(follows, "%s is full, and still filling", plan)
		}
	}
}

func auditLadder(a actor) {
	if !a.filled[a.ladder] {
		return
	}
	if dispatch := get[plans.LadderProgress](a, a.ladder+"/progress").Dispatch; dispatch == nil || dispatch.Status == "running" {
		a.violate(follows, "the ladder was run and has no job left, and its dispatch is %+v", dispatch)
	}
}
