package plans

import (
	"cmp"
	"math/big"
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/stats"
)

// measure fills in an arm's figures from the runs that it holds.
func (a *ArmResult) measure(detail CellDetail) {
	var fingerprints, versions []string
	for _, run := range detail.Runs {
		point := ArmRunPoint{RunID: run.ID, State: run.Status.State, Score: run.Score, Cost: run.Metrics.Cost.Comparable, SessionSeconds: run.Metrics.SessionSeconds}
		point.Billed = run.Metrics.Cost.Actual
		if total := run.Metrics.Tokens.Total(); total > 0 && run.Metrics.Cost.UnpricedReplies == 0 {
			point.Tokens = &total
		}
		a.RunIDs, a.RunPoints = append(a.RunIDs, run.ID), append(a.RunPoints, point)
		if a.Diagnostics.Tokens = a.Diagnostics.Tokens.Add(run.Metrics.Tokens); run.ToolCalls != nil {
			a.Diagnostics.ToolCalls = new(*cmp.Or(a.Diagnostics.ToolCalls, new(0)) + *run.ToolCalls)
		}
		fingerprints, versions = append(fingerprints, run.Subject.Fingerprint), append(versions, run.Subject.HarnessVersion)
	}
	slices.SortFunc(a.RunPoints, func(p, q ArmRunPoint) int { return cmp.Compare(p.RunID, q.RunID) })
	var costs, bills, tokens, seconds []float64
	for _, point := range a.RunPoints {
		if point.Cost != nil {
			costs = append(costs, point.Cost.Float())
		}
		if point.Billed != nil {
			bills = append(bills, point.Billed.Float())
		}
		if point.Tokens != nil {
			tokens = append(tokens, float64(*point.Tokens))
		}
		if point.SessionSeconds != nil {
			seconds = append(seconds, *point.SessionSeconds)
		}
	}
	a.Cost, a.Tokens, a.SessionDuration = stats.Summarize(costs, a.RunIDs), stats.Summarize(tokens, a.RunIDs), stats.Summarize(seconds, a.RunIDs)
	if a.Billed = stats.Summarize(bills, a.RunIDs); a.Billed != nil && a.Cost != nil {
		a.BilledDiffers = report.BilledDiffers(convertMedian(a.Cost), convertMedian(a.Billed))
	}
	a.Makes = detail.Makes
	a.score()
	for _, c := range []ArmConfound{{"fingerprint", fingerprints}, {"harnessVersion", versions}} {
		if c.Values = slices.Compact(slices.Sorted(slices.Values(c.Values))); len(c.Values) > 1 {
			a.Confounds = append(a.Confounds, c)
		}
	}
}

func convertMedian(costs *stats.SampleSummary) *money.USD {
	return new(money.FromRat(new(big.Rat).SetFloat64(costs.Median)))
}

func (a *ArmResult) score() {
	if !slices.ContainsFunc(a.RunPoints, func(point ArmRunPoint) bool { return point.Score != nil }) {
		return
	}
	var scores []float64
	full := 0
	for _, point := range a.RunPoints {
		if point.Score != nil || point.State != runs.Completed {
			score := *cmp.Or(point.Score, new(0.0))
			scores, full = append(scores, score), full+one(score == 1)
		}
	}
	a.Score = &ArmScore{len(scores), stats.Mean(scores), scores}
	a.PassRate = &ArmPassRate{N: len(scores), Passed: full, Rate: float64(full) / float64(len(scores))}
	a.PassRate.WilsonLow, a.PassRate.WilsonHigh = stats.Wilson(full, len(scores))
}
