package report

import (
	"fmt"
	"math"
	"slices"

	"git.example/cabinet.git/shared/stats"
	"git.example/cabinet.git/shared/written"
)

// caseGroup lists some cases by their indexes in a study and, in the same order, in its baseline.
type caseGroup struct{ current, earlier []int }

func (g *caseGroup) add(current, earlier int) {
	g.current, g.earlier = append(g.current, current), append(g.earlier, earlier)
}

func (s scoreSheet) selectCases(indexes []int) (selected scoreSheet) {
	for _, i := range indexes {
		selected.scores, selected.missing = append(selected.scores, s.scores[i]), append(selected.missing, s.missing[i])
	}
	return selected
}

// regressionTest compares one member with its counterpart.
type regressionTest struct {
	name             string
	current, earlier scoreSheet
	cases            []CaseVariant
	scored           map[CaseVariant]bool
	// threshold is the p-value below which a change is more than chance.
	threshold float64
}

// evaluate returns the verdict on a group of cases. qualifier follows their number in the sentence.
func (t regressionTest) evaluate(group caseGroup, qualifier string) BaselineMember {
	current, earlier := t.current.selectCases(group.current), t.earlier.selectCases(group.earlier)
	paired := pair(current.scores, earlier.scores)
	result := BaselineMember{Verdict: paired.verdict(t.threshold), Difference: paired.difference()}
	scope := written.Count(result.Cases, "case") + qualifier
	if qualifier == "" && result.Cases < len(t.cases) {
		scope = fmt.Sprintf("%d of its %d cases", result.Cases, len(t.cases))
	}
	result.Sentence = result.describe(t.name, scope)

	extremes, bounds := pairExtremes(current, earlier)
	result.Bounds = bounds
	couldRegress := false
	for _, extreme := range extremes {
		verdict := extreme.verdict(t.threshold)
		result.CouldChangeVerdict = result.CouldChangeVerdict || verdict != result.Verdict
		couldRegress = couldRegress || verdict == Regressed
	}
	emptyCases := 0
	for i, index := range group.current {
		if t.scored[t.cases[index]] && (len(current.scores[i]) == 0 || len(earlier.scores[i]) == 0) {
			emptyCases++
		}
	}
	switch {
	case result.Verdict == Regressed:
	case emptyCases > 0:
		result.Verdict = TooFewRuns
		result.Sentence = fmt.Sprintf("%s lacks runs on %s, here or in the baseline, so a regression could be hidden.", t.name, written.Count(emptyCases, "case"))
	case couldRegress:
		result.Verdict = TooFewRuns
		result.Sentence = fmt.Sprintf("%s shows no regression on %s, but one could be hidden.", t.name, scope)
	}
	if result.CouldChangeVerdict {
		result.Sentence += result.describeBounds()
	}
	return result
}

// getSeverity is above 0 for the verdicts that fail a gate.
func (v Verdict) getSeverity() int { return slices.Index([]Verdict{TooFewRuns, Regressed}, v) + 1 }

func (p pairing) verdict(threshold float64) Verdict {
	if len(p) == 0 {
		return NotCompared
	}
	collapse := make(pairing, len(p))
	for i, s := range p {
		collapse[i] = stats.Stratum{A: slices.Repeat([]float64{1}, len(s.A)), B: make([]float64, len(s.B))}
	}
	change := *p.difference().Points
	switch {
	case change < 0 && stats.ChanceOfLead(p.swapped()) < threshold:
		return Regressed
	case change > 0 && stats.ChanceOfLead(p) < threshold:
		return Improved
	case stats.ChanceOfLead(collapse) >= threshold:
		return TooFewRuns
	}
	return NoChange
}

func (m BaselineMember) describe(name, scope string) string {
	if m.Verdict == NotCompared {
		return name + " has no scored case in common with the baseline."
	}
	size := points(math.Abs(*m.Points))
	switch m.Verdict {
	case Regressed:
		return fmt.Sprintf("%s has regressed: it scores %s below the baseline on %s.", name, size, scope)
	case Improved:
		return fmt.Sprintf("%s has improved: it scores %s above the baseline on %s.", name, size, scope)
	case TooFewRuns:
		return fmt.Sprintf("%s has too few runs on %s for any regression to show.", name, scope)
	}
	return fmt.Sprintf("%s differs from the baseline by %s on %s, which chance can explain.", name, points(*m.Points), scope)
}
