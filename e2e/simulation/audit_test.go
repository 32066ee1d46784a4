package simulation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/probes"
	"git.example/cabinet.git/shared/runs"
)

// audit reads a settled world through the API, and holds it to the ledger and to itself.
func audit(a actor) {
	auditModels(a)
	records, jobs := get[[]runs.RunRecord](a, "/runs?limit=1000"), get[[]runs.Job](a, "/jobs?limit=1000")
	auditRuns(a, records)
	auditFigures(a, records)
	auditJobs(a, jobs, records)
	auditLaunches(a, jobs, records)
	auditPlans(a, records)
	auditLadder(a)
	auditProbes(a)
}

func (a actor) expect(kept promise, what string, got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		a.violate(kept, "%s: got %v, want %v", what, got, want)
	}
}

func auditModels(a actor) {
	describe := func(models []catalog.Model) (lines []string) {
		for _, m := range models {
			lines = append(lines, fmt.Sprint(m.Slug, m.Aliases, *cmp.Or(m.Description, new("")), cmp.Or(m.ListPrice, &money.Rate{}).UncachedInput))
		}
		return lines
	}
	listed := get[catalog.ModelList](a.with(""), "/models").Models
	a.expect(follows, "the snapshot", describe(a.watchSnapshot()), describe(listed))
	descriptions, owners := map[string]string{}, map[string]string{}
	for _, model := range listed {
		descriptions[model.Slug] = *cmp.Or(model.Description, new(""))
		for _, alias := range model.Aliases {
			owners[alias.Slug] = model.Slug
		}
	}
	for slug, writes := range a.models {
		if !writes.allows(descriptions[slug]) {
			a.violate(keepsWrites, "the model %s is %q after %v", slug, descriptions[slug], writes)
		}
	}
	for _, alias := range []string{"claude-x", "claude-y", "claude-z"}[:min(3, 3*len(a.models))] {
		var owner string
		if answer := a.do("GET /models/lookup?id="+alias, nil); !answer.refused() {
			owner = decode[catalog.Model](a, answer).Slug
		}
		a.expect(oneOwner, "who is found by "+alias, owner, owners[alias])
	}
}

func auditRuns(a actor, records []runs.RunRecord) {
	tokens := map[string]string{}
	for _, card := range records {
		if tokens[card.ID] != "" {
			a.violate(countsOnce, "%s is listed twice", card.ID)
		}
		tokens[card.ID] = fmt.Sprint(card.Metrics.Tokens.Total())
		whole, err := runs.NewArchive(a.direct()).Record(context.Background(), card.ID)
		a.expect(keepsWrites, "the record of "+card.ID, fmt.Sprint(whole.Metrics.Tokens.Total(), err), fmt.Sprint(card.Metrics.Tokens.Total(), nil))
		if a.runs[card.ID] == nil {
			a.violate(keepsWrites, "%s exists, and was never sent or always refused", card.ID)
		}
	}
	for id, writes := range a.runs {
		if !writes.allows(tokens[id]) {
			a.violate(keepsWrites, "the run %s has the tokens %q after %v", id, tokens[id], writes)
		}
	}
	a.expect(recounts, "the runs that a query finds", a.queried(a.do("POST /gg/query", object{"text": ""})), slices.Sorted(maps.Keys(tokens)))
	for _, job := range slices.Sorted(maps.Keys(a.events)) {
		if a.runs[job].mayBeDeleted() {
			continue // They go with a deleted run.
		}
		stored := get[runs.EventPage](a, "/jobs/"+job+"/events").Events
		for i := range max(len(stored), a.events[job]) {
			if i >= len(stored) || string(stored[i]) != string(event(i)) {
				a.violate(keepsWrites, "event %d of %s is missing or wrong", i, job)
				break
			}
		}
	}
}

func auditFigures(a actor, records []runs.RunRecord) {
	var counted, tokens int64
	var billed money.USD
	cases, models := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		if r.Counted {
			counted++
		}
		cost := r.Metrics.Cost
		a.expect(follows, "the unpriced replies of "+r.ID, cost.UnpricedReplies, 0)
		tokens, billed = tokens+r.Metrics.Tokens.Total(), billed.Add(*cmp.Or(cost.Actual, cost.AtLeast))
		cases[r.Subject.TestCaseSlug], models[r.Subject.ModelID] = true, true
	}
	stats := get[runs.CabinetStats](a, "/stats/cabinet")
	a.expect(recounts, "runs, counted runs, tokens, spend, cases and models",
		[]any{stats.Runs, stats.CountedRuns, stats.Tokens.Total, stats.Billed.Total, stats.TestCases, stats.Models},
		[]any{len(records), counted, tokens, billed, len(cases), len(models)})
	covered := map[string]bool{}
	for _, model := range get[catalog.ModelList](a, "/models").Models {
		for _, id := range model.CoveredModelIDs {
			covered[id] = true
		}
	}
	a.expect(recounts, "the model ids that runs name", covered, models)
}

func auditProbes(a actor) {
	if a.paidCalls == 0 && len(a.probes) == 0 {
		return
	}
	var ended, unpriced, counted int64
	var spend money.USD
	listed := map[string]bool{}
	for _, p := range get[probes.ProbeList](a, "/models/one/probes").Probes {
		if listed[p.ID] = true; p.Status == probes.Running {
			a.violate(follows, "the probe %s is still running", p.ID)
		}
		ended, unpriced, spend = ended+p.Ended(), unpriced+int64(p.UnpricedCalls), spend.Add(*cmp.Or(p.Spend, &money.USD{}))
	}
	for _, id := range a.probes {
		a.expect(keepsWrites, "the probe "+id+" is listed", listed[id], true)
	}
	if billed := callCost.Times(a.paidCalls); billed.Cmp(spend) < 0 || billed.Cmp(spend.Add(callCost.Times(unpriced))) > 0 {
		a.violate(recounts, "OpenRouter billed %s, and the probes tell of %s and %d unpriced calls", billed, spend, unpriced)
	}
	for _, provider := range get[runs.ProviderStats](a, "/stats/providers").Probes {
		counted += provider.Ended()
	}
	a.expect(recounts, "the probes' calls", counted, ended)
}
