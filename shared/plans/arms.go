package plans

import (
	"context"
	"slices"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/stats"
	"git.example/cabinet.git/shared/telemetry"
)

// Comparison is a stored comparison with what its arms hold. Its ETag covers what its author writes.
type Comparison struct {
	Stamp
	ComparisonInput
	Complete  bool          `json:"complete" doc:"Every arm has its n runs."`
	Committed *money.USD    `json:"committed,omitzero" doc:"With a budget: the billed spend plus the allowance of every running job."`
	Arms      []ArmResult   `json:"arms" doc:"In a list, they have their counts and no figures."`
	Ratios    *MedianRatios `json:"ratios,omitzero" doc:"For exactly two arms."`
}

// MedianRatios divide the higher of two arms' medians by the lower, where that is above 0.
type MedianRatios struct {
	Cost            *float64 `json:"cost"`
	SessionDuration *float64 `json:"sessionDuration"`
}

// ArmResult is what one arm holds. A summary leaves out the runs that lack its metric, and is absent if all do.
type ArmResult struct {
	Arm             Arm                   `json:"arm" doc:"With its label filled in."`
	NDesired        int                   `json:"nDesired"`
	NObserved       int                   `json:"nObserved"`
	InFlight        int                   `json:"inFlight"`
	Cell            CoverageCell          `json:"cell"`
	RunIDs          []string              `json:"runIds" doc:"By finish time."`
	Cost            *stats.SampleSummary  `json:"cost,omitzero" doc:"Comparable, in USD."`
	Billed          *stats.SampleSummary  `json:"billed,omitzero" doc:"In USD."`
	BilledDiffers   bool                  `json:"billedDiffers,omitzero" doc:"The median billed cost is more than a tenth away from the median comparable one."`
	Tokens          *stats.SampleSummary  `json:"tokens,omitzero"`
	SessionDuration *stats.SampleSummary  `json:"sessionDuration,omitzero" doc:"Seconds."`
	Score           *ArmScore             `json:"score,omitzero"`
	PassRate        *ArmPassRate          `json:"passRate,omitzero"`
	RunPoints       []ArmRunPoint         `json:"runPoints" doc:"By run id."`
	Diagnostics     ArmDiagnostics        `json:"diagnostics"`
	Confounds       []ArmConfound         `json:"confounds" doc:"What should be fixed and varies within the arm."`
	Makes           []CellMake            `json:"makes"`
	Differences     []portable.Difference `json:"differences" doc:"From the first arm's configuration to this one's: each as its runs had it, or without runs as it is now."`
}

// ArmScore is over the scored runs. Beside any, a model's failure without a score is a 0.
type ArmScore struct {
	N            int       `json:"n"`
	MeanFraction float64   `json:"meanFraction"`
	Points       []float64 `json:"points" doc:"Each run's score, by run id."`
}

// ArmPassRate counts the runs of ArmScore that have full marks, with the 95% Wilson interval.
type ArmPassRate struct {
	N          int     `json:"n"`
	Passed     int     `json:"passed"`
	Rate       float64 `json:"rate"`
	WilsonLow  float64 `json:"wilsonLow"`
	WilsonHigh float64 `json:"wilsonHigh"`
}

// ArmRunPoint is one run on the charts.
type ArmRunPoint struct {
	RunID          string       `json:"runId"`
	State          runs.Outcome `json:"state"`
	Score          *float64     `json:"score,omitzero"`
	Cost           *money.USD   `json:"cost,omitzero" doc:"Comparable."`
	Billed         *money.USD   `json:"billed,omitzero"`
	Tokens         *int64       `json:"tokens,omitzero" doc:"Absent where only a lower bound is known."`
	SessionSeconds *float64     `json:"sessionSeconds,omitzero"`
}

// ArmDiagnostics are sums over the runs that report them.
type ArmDiagnostics struct {
	Tokens    telemetry.Tokens `json:"tokens"`
	ToolCalls *int             `json:"toolCalls"`
}

// ArmConfound is a variable with the values that it took.
type ArmConfound struct {
	Variable string   `json:"variable" enum:"fingerprint,harnessVersion"`
	Values   []string `json:"values"`
}

// Comparison returns one comparison with its figures.
func (s Service) Comparison(ctx context.Context, id string) (Comparison, error) {
	return get(ctx, s.comparisons, id, func(ctx context.Context, it comparisonItem) (Comparison, error) {
		return s.showComparison(ctx, it, true)
	})
}

// Comparisons returns a page of the comparisons without their figures, and the next page's start.
func (s Service) Comparisons(ctx context.Context, page Page) ([]Comparison, string, error) {
	return list(ctx, s.comparisons, page, func(ctx context.Context, it comparisonItem) (Comparison, error) {
		return s.showComparison(ctx, it, false)
	})
}

func (s Service) showComparison(ctx context.Context, it comparisonItem, figures bool) (c Comparison, err error) {
	st, err := s.comparisonStudy(ctx, it)
	if err != nil {
		return c, err
	}
	r, err := s.read(ctx, st, st.allSlots())
	if err != nil {
		return c, err
	}
	c = Comparison{Stamp: stampOf(it), ComparisonInput: it.Content.Input, Complete: true, Committed: r.budgetUse().Committed}
	c.Config.Arms = slices.Clone(c.Config.Arms)
	for i, m := range st.members {
		cell, arm := r.show(i), &c.Config.Arms[i]
		arm.Combination, c.Complete = m.Combination, c.Complete && cell.Filled
		c.Arms = append(c.Arms, ArmResult{Arm: Arm{arm.ID, st.labels[i], m.Combination}, NDesired: cell.Desired, NObserved: cell.Counted, InFlight: cell.InFlight, Cell: cell})
	}
	if !figures {
		return c, nil
	}
	sets := make([]capset.Set, len(c.Arms))
	err = each(len(c.Arms), func(i int) (err error) {
		var detail CellDetail
		detail, sets[i], err = s.detail(ctx, r, i)
		c.Arms[i].measure(detail)
		return err
	})
	for i := range c.Arms {
		if len(sets[0].Agents) > 0 && len(sets[i].Agents) > 0 {
			c.Arms[i].Differences = portable.DiffSets(sets[0], sets[i])
		}
	}
	if a := c.Arms; len(a) == 2 {
		c.Ratios = &MedianRatios{ratio(a[0].Cost, a[1].Cost), ratio(a[0].SessionDuration, a[1].SessionDuration)}
	}
	return c, err
}

func ratio(a, b *stats.SampleSummary) *float64 {
	if a == nil || b == nil || min(a.Median, b.Median) <= 0 {
		return nil
	}
	return new(max(a.Median, b.Median) / min(a.Median, b.Median))
}
