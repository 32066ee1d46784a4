package report

import (
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/stats"
	"git.example/cabinet.git/shared/written"
)

// Bounds are a figure's values with every missing run at the score, 0 or 1, that lowers or raises it most.
type Bounds struct {
	MissingRuns int     `json:"missingRuns"`
	Low         float64 `json:"low"`
	High        float64 `json:"high"`
}

// MissingRuns says whether the runs that were asked for and have no result could change the summary.
type MissingRuns struct {
	Runs               int    `json:"runs" doc:"A run whose failed attempt was retried and then counted is not missing."`
	CouldChangeVerdict bool   `json:"couldChangeVerdict" doc:"With other scores for them, another member could lead, or be told apart from the leader or no longer. Always true if only one member is ranked."`
	Sentence           string `json:"sentence"`
}

// scoreSheet is one member's scores and its number of missing runs, each by case index.
type scoreSheet struct {
	scores  [][]float64
	missing []int
}

// buildScoreSheet counts what each case lacks of runsPerCell. A case whose runs have no score has no checks, and lacks nothing.
func (s Study) buildScoreSheet(member sample, unscored []bool) scoreSheet {
	sheet := scoreSheet{member.scores(), make([]int, len(member))}
	for i, scores := range sheet.scores {
		if !unscored[i] {
			sheet.missing[i] = max(0, s.RunsPerCell-len(scores))
		}
	}
	return sheet
}

func (s Study) buildScoreSheets(samples []sample, scored map[CaseVariant]bool) []scoreSheet {
	unscored, sheets := make([]bool, len(s.Cases)), make([]scoreSheet, len(samples))
	for _, run := range s.Runs {
		if run.Counted && run.Status.State == runs.Completed && !scored[s.Cases[run.Case]] {
			unscored[run.Case] = true
		}
	}
	for i, member := range samples {
		sheets[i] = s.buildScoreSheet(member, unscored)
	}
	return sheets
}

func (s scoreSheet) countMissing() (total int) {
	for _, count := range s.missing {
		total += count
	}
	return total
}

// impute returns the scores with every missing run at score.
func (s scoreSheet) impute(score float64) [][]float64 {
	imputed := make([][]float64, len(s.scores))
	for i, scores := range s.scores {
		imputed[i] = slices.Concat(scores, slices.Repeat([]float64{score}, s.missing[i]))
	}
	return imputed
}

// computeBounds bounds the mean score. It returns nil if no run is missing.
func (s scoreSheet) computeBounds() *Bounds {
	if s.countMissing() == 0 {
		return nil
	}
	meanWith := func(score float64) float64 {
		var means []float64
		for _, scores := range s.impute(score) {
			if len(scores) > 0 {
				means = append(means, stats.Mean(scores))
			}
		}
		return stats.Mean(means)
	}
	return &Bounds{s.countMissing(), meanWith(0), meanWith(1)}
}

// pairExtremes pairs a with b once for each way of putting each side's missing runs all at 0 or all at 1.
// The first is a's worst and the last its best. Both results are nil if no run is missing or no case is shared.
func pairExtremes(a, b scoreSheet) ([]pairing, *Bounds) {
	missing := a.countMissing() + b.countMissing()
	if missing == 0 {
		return nil, nil
	}
	lowA, highA, lowB, highB := a.impute(0), a.impute(1), b.impute(0), b.impute(1)
	extremes := []pairing{pair(lowA, highB), pair(lowA, lowB), pair(highA, highB), pair(highA, lowB)}
	if len(extremes[0]) == 0 {
		return nil, nil
	}
	return extremes, &Bounds{missing, *extremes[0].difference().Points, *extremes[3].difference().Points}
}

// describeBounds is the sentence that follows a verdict that the missing runs could change.
func (d Difference) describeBounds() string {
	return fmt.Sprintf(" The %s left out could change this: the difference could be from %s to %s points.",
		written.Count(d.Bounds.MissingRuns, "run"), hundredths(d.Bounds.Low), hundredths(d.Bounds.High))
}

// assessMissingRuns takes the ranking of the members that have a score. It returns nil if there is none, or if no run is missing.
func (r Report) assessMissingRuns(scored []int) *MissingRuns {
	var result MissingRuns
	for _, member := range r.Members {
		if member.Bounds != nil {
			result.Runs += member.Bounds.MissingRuns
		}
	}
	if result.Runs == 0 || len(scored) == 0 {
		return nil
	}
	leader := scored[0]
	leaderLow, _ := r.Members[leader].getScoreRange()
	affected := make([]bool, len(r.Members))
	for _, d := range r.Differences {
		if d.CouldChangeVerdict && (d.A == leader || d.B == leader) {
			affected[d.A], affected[d.B] = true, true
		}
	}
	var ranges []string
	for _, i := range r.Ranking {
		member := r.Members[i]
		low, high := member.getScoreRange()
		uncertain := member.Bounds != nil || r.Members[leader].Bounds != nil
		couldLead := i != leader && uncertain && compareScores(high, leaderLow) >= 0
		if couldLead || affected[i] || len(scored) == 1 || !r.Members[leader].Complete {
			result.CouldChangeVerdict = true
		} else if i != leader {
			continue
		}
		ranges = append(ranges, member.Name+" "+formatScoreRange(low, high))
	}
	subject := "The " + written.Count(result.Runs, "run") + " left out"
	result.Sentence = subject + " could not change this verdict, at the worst score or the best."
	if result.CouldChangeVerdict {
		result.Sentence = fmt.Sprintf("%s could change this verdict. From the worst score to the best, the means would be: %s.", subject, someOf(ranges, "and"))
	}
	return &result
}

// getScoreRange returns the bounds of the member's mean score, which are equal if no run is missing.
func (m MemberFigures) getScoreRange() (low, high float64) {
	switch {
	case m.Bounds != nil:
		return m.Bounds.Low, m.Bounds.High
	case m.MeanScore != nil:
		return *m.MeanScore, *m.MeanScore
	}
	return 0, 0
}

func formatScoreRange(low, high float64) string {
	return strings.Join(slices.Compact([]string{hundredths(low) + "%", hundredths(high) + "%"}), " to ")
}
