package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// Access is what OfLaunch and Study.Explained need.
var Access = runs.ListAccess.And(runs.RecordAccess)

// OfLaunch reports on a launch, or fails with NotFound. baseline is "", a launch's
// id, or a label of the account's other launches.
func OfLaunch(ctx context.Context, ports platform.Ports, id, account, baseline string) (Report, error) {
	queue := runs.NewQueue(ports)
	results, err := queue.Results(ctx, id)
	if err != nil {
		return Report{}, err
	}
	study := studyOf(results)
	report, err := study.Explained(ctx, ports)
	if known, complete := sumSpend(results); complete {
		report.Spent = &known
	} else {
		report.SpentAtLeast = &known
	}
	if err != nil || baseline == "" {
		return report, err
	}
	candidates, err := queue.FindLaunches(ctx, account, baseline, results.Launch.ID)
	if err != nil {
		return Report{}, err
	}
	earlier, err := firstEnded(ctx, queue, candidates)
	if err != nil {
		return Report{}, err
	}
	before := studyOf(earlier)
	report.Baseline = new(study.Against(before))
	report.Baseline.LaunchID, report.Baseline.Label = earlier.Launch.ID, earlier.Launch.Label
	_, rescoreNotes := before.describeRescores()
	for _, note := range rescoreNotes {
		report.Baseline.Notes = append(report.Baseline.Notes, "In the baseline: "+note)
	}
	if len(candidates) > 1 && earlier.Launch.ID != candidates[0] {
		report.Notes = append(report.Notes, fmt.Sprintf("The baseline is launch %s, since the newer %s is unfinished or has no result.", earlier.Launch.ID, candidates[0]))
	}
	if before.Unfinished > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("The baseline has %s still to finish.", written.Count(before.Unfinished, "run")))
	}
	return report, nil
}

// firstEnded reads the first of the launches that has ended with a counted run or, failing that, the first.
func firstEnded(ctx context.Context, queue runs.Queue, ids []string) (first runs.LaunchResults, err error) {
	for i, id := range ids {
		results, err := queue.Results(ctx, id)
		if s := studyOf(results); err != nil || s.Unfinished == 0 && slices.ContainsFunc(s.Runs, func(run Run) bool { return run.Counted }) {
			return results, err
		}
		if i == 0 {
			first = results
		}
	}
	return first, nil
}

func studyOf(results runs.LaunchResults) Study {
	study := Study{RunsPerCell: results.Launch.Runs, Missing: map[Reason]int{}, StoppedByBudget: map[Cell]int{}}
	for _, c := range results.Launch.Cases {
		study.Cases = append(study.Cases, CaseVariant{c.Slug, c.Version, c.Variant})
	}
	for i, member := range results.Launch.Members {
		identity := Identity{ConfigID: member.ConfigID, Preset: member.Preset}
		for _, model := range capset.BoundModels(results.Sets[i]) {
			identity.Models = append(identity.Models, model.ID)
		}
		study.Members = append(study.Members, identity)
	}
	for _, attempt := range results.Attempts {
		if attempt.StoppedByBudget {
			study.StoppedByBudget[Cell{attempt.Member, attempt.Case}]++
		}
		switch {
		case attempt.Card != nil:
			study.Runs = append(study.Runs, Run{attempt.Member, attempt.Case, attempt.Card})
		case attempt.Deleted:
			study.Missing[Deleted]++
		case !attempt.State.Ended():
			study.Unfinished++
		case attempt.StoppedByBudget:
			study.Missing[Budget]++
		case attempt.State == runs.Canceled:
			study.Missing[Canceled]++
		default:
			study.Missing[Infrastructure]++
		}
	}
	study.applyRescores()
	return study
}

// sumSpend adds up the known bills of all attempts, counted or not. complete is false if one that has started has no whole bill.
func sumSpend(results runs.LaunchResults) (known money.USD, complete bool) {
	complete = true
	for _, attempt := range results.Attempts {
		switch card := attempt.Card; {
		case card == nil:
			complete = complete && !attempt.Started
		case card.Metrics.Cost.Actual != nil:
			known = known.Add(*card.Metrics.Cost.Actual)
		case !card.Counted && card.Metrics.Spend == (runs.Spend{}): // It ended before any reply.
		default:
			known, complete = known.Add(*cmp.Or(card.Metrics.Cost.AtLeast, &money.USD{})), false
		}
	}
	return known, complete
}
