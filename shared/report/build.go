package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

// allPairsUpTo is the most members whose every pair is compared.
const allPairsUpTo = 16

// Report works out the study's figures. It does no I/O, so mixtures come without their differences.
func (s Study) Report() Report {
	scoredByCase := scoredCases(s)
	samples, leftOut := s.samples(scoredByCase)
	r := Report{Cases: s.Cases, Unfinished: s.Unfinished, LeftOut: listLeftOut(leftOut)}
	sheets, covered := s.buildScoreSheets(samples, scoredByCase), map[int]bool{}
	for i, identity := range named(s.Members) {
		member := samples[i].member(identity)
		if len(scoredByCase) > 0 {
			member.Bounds = sheets[i].computeBounds()
		}
		if s.Current != nil {
			member.markOutdated(samples[i], s.Current[i])
		}
		r.Members, r.Counted = append(r.Members, member), r.Counted+member.Runs
		for _, cell := range member.Cells {
			covered[cell.Case] = true
		}
	}
	for i, member := range r.Members {
		r.Members[i].Complete = member.Runs > 0 && len(member.Cells) == len(covered)
	}
	r.markFrontier()
	r.Ranking = r.rank()
	scored := slices.DeleteFunc(slices.Clone(r.Ranking), func(i int) bool { return r.Members[i].MeanScore == nil })
	for place, a := range scored {
		if place > 0 && len(scored) > allPairsUpTo {
			break
		}
		for _, b := range scored[place+1:] {
			r.Differences = append(r.Differences, between(r.Members, sheets, a, b))
		}
	}
	r.Missing, r.BudgetStop = r.assessMissingRuns(scored), s.summarizeBudgetStop(r.Members)
	r.Summary, r.Notes = r.describeOutdated()+r.summary(scored), r.notes(len(covered))
	if r.Missing != nil && r.Missing.CouldChangeVerdict {
		r.Summary += " " + r.Missing.Sentence
	}
	sentence, notes := s.describeRescores()
	r.Rescored, r.Summary, r.Notes = s.rescored, r.Summary+sentence, append(r.Notes, notes...)
	return r
}

func (r Report) rank() []int {
	order := make([]int, len(r.Members))
	for i := range order {
		order[i] = i
	}
	merit := func(m MemberFigures) float64 {
		score := *cmp.Or(m.MeanScore, new(-1.0))
		if m.Complete {
			return score + 3
		}
		return score
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := r.Members[i], r.Members[j]
		return cmp.Or(compareScores(merit(b), merit(a)), compareCosts(a.Comparable.PerRun, b.Comparable.PerRun))
	})
	return order
}

// compareScores takes scores that differ only by rounding as equal.
func compareScores(a, b float64) int { return cmp.Compare(int64(a*1e9+0.5), int64(b*1e9+0.5)) }

// compareCosts puts an unknown cost last.
func compareCosts(a, b *money.USD) int {
	switch {
	case a != nil && b != nil:
		return a.Cmp(*b)
	case a != nil:
		return -1
	case b != nil:
		return 1
	}
	return 0
}

func (r *Report) markFrontier() {
	placed := func(m MemberFigures) bool { return m.Complete && m.MeanScore != nil && m.Comparable.PerRun != nil }
	for i, m := range r.Members {
		r.Members[i].OnFrontier = placed(m) && !slices.ContainsFunc(r.Members, func(other MemberFigures) bool {
			if !placed(other) {
				return false
			}
			better, cheaper := compareScores(*other.MeanScore, *m.MeanScore), m.Comparable.PerRun.Cmp(*other.Comparable.PerRun)
			return better >= 0 && cheaper >= 0 && better+cheaper > 0
		})
	}
}

// summary takes the ranking of the members that have a score.
func (r Report) summary(scored []int) string {
	switch {
	case r.Counted == 0:
		return "There are no counted runs."
	case len(scored) == 0:
		return "No run has a score, so only costs can be compared."
	case !r.Members[scored[0]].Complete:
		return "No member has runs on every case, so none is ranked."
	}
	best := r.Members[scored[0]]
	figures := hundredths(*best.MeanScore) + "%" + best.describeCost()
	if len(scored) == 1 {
		return fmt.Sprintf("%s scores %s.", best.Name, figures)
	}
	var rivals []string
	for _, d := range r.Differences[:len(scored)-1] {
		if d.A != scored[0] {
			rivals = append(rivals, r.Members[d.A].Name)
		} else if !d.Apart {
			rivals = append(rivals, r.Members[d.B].Name)
		}
	}
	verdict := "The runs tell it apart from every other member."
	if len(rivals) > 0 {
		verdict = "The runs do not show that it is better than " + someOf(rivals, "or") + "."
	}
	lead := "has the highest mean score"
	if next := r.Members[scored[1]]; next.Complete && compareScores(*next.MeanScore, *best.MeanScore) == 0 {
		lead = "shares the highest mean score"
	}
	return fmt.Sprintf("%s %s: %s. %s", best.Name, lead, figures, verdict)
}

// someOf joins up to three names, and counts the rest.
func someOf(names []string, conjunction string) string {
	if len(names) > 3 {
		names = append(names[:3:3], written.Count(len(names)-3, "other"))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " " + conjunction + " " + names[last]
	}
	return names[0]
}
