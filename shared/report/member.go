package report

import (
	"cmp"
	"math/big"
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/stats"
)

func (s sample) member(identity Identity) MemberFigures {
	member := MemberFigures{Identity: identity}
	scores := s.scores()
	var means []float64
	for i, records := range s {
		if len(records) == 0 {
			continue
		}
		cell := CellFigures{Case: i, Runs: len(records), Comparable: sample{records}.cost(comparableOf, nil).PerRun}
		cell.Billed = sample{records}.cost(billedOf, nil).PerRun
		cell.BilledDiffers = BilledDiffers(cell.Comparable, cell.Billed)
		for _, record := range records {
			if cell.RunIDs = append(cell.RunIDs, record.ID); record.Score != nil && *record.Score == 1 {
				cell.Solved++
			}
		}
		if len(scores[i]) > 0 {
			cell.MeanScore = new(stats.Mean(scores[i]))
			means = append(means, *cell.MeanScore)
		}
		member.Runs, member.Cells = member.Runs+cell.Runs, append(member.Cells, cell)
	}
	if len(means) > 0 {
		member.MeanScore, member.PassAtK = new(stats.Mean(means)), passAtK(member.Cells)
	}
	if len(means) == 1 {
		means = scores[member.Cells[0].Case]
	}
	if len(means) > 1 {
		member.Interval = stats.MeanInterval(means).Within(0, 1)
	}
	member.Comparable, member.Billed = s.cost(comparableOf, member.Cells), s.cost(billedOf, member.Cells)
	member.BilledDiffers = member.Billed.differsFrom(member.Comparable.PerRun)
	member.Mixtures = slices.Concat(
		s.mixture("fingerprint", func(r runs.RunSubject) string { return r.Fingerprint }),
		s.mixture("harnessVersion", func(r runs.RunSubject) string { return r.HarnessVersion }))
	return member
}

// passAtK goes up to the fewest runs that a case has, past which no estimate is unbiased.
func passAtK(cells []CellFigures) (rates []PassAtK) {
	most := slices.MinFunc(cells, func(a, b CellFigures) int { return cmp.Compare(a.Runs, b.Runs) }).Runs
	for k := 1; k <= most; k++ {
		if k != most && !slices.Contains([]int{1, 2, 3, 5, 10, 20, 50, 100}, k) {
			continue
		}
		byCase := make([]float64, len(cells))
		for i, cell := range cells {
			byCase[i] = stats.PassAtK(cell.Runs, cell.Solved, k)
		}
		rates = append(rates, PassAtK{k, stats.Mean(byCase)})
	}
	return rates
}

// A costOf gives a run's whole cost or, failing that, its known part.
type costOf func(runs.RunCost) (whole, part *money.USD)

func comparableOf(cost runs.RunCost) (whole, part *money.USD) { return cost.Comparable, nil }
func billedOf(cost runs.RunCost) (whole, part *money.USD)     { return cost.Actual, cost.AtLeast }

// cost divides in fractions and rounds once, so that with equal repeats the cost
// per solved case is exactly the total over the number solved.
func (s sample) cost(of costOf, cells []CellFigures) (cost MemberCost) {
	var spent, solved, cases big.Rat
	for _, records := range s {
		if len(records) == 0 {
			continue
		}
		var sum money.USD
		for _, record := range records {
			whole, part := of(record.Metrics.Cost)
			if whole == nil {
				cost.UnknownRuns++
			}
			sum = sum.Add(*cmp.Or(whole, part, &money.USD{}))
		}
		spent.Add(&spent, new(big.Rat).Quo(sum.Rat(), big.NewRat(int64(len(records)), 1)))
		cases.Add(&cases, big.NewRat(1, 1))
	}
	for _, cell := range cells {
		solved.Add(&solved, big.NewRat(int64(cell.Solved), int64(cell.Runs)))
	}
	per := func(divisor *big.Rat) *money.USD {
		if divisor.Sign() == 0 {
			return nil
		}
		return new(money.FromRat(new(big.Rat).Quo(&spent, divisor)))
	}
	if cost.UnknownRuns == 0 {
		cost.PerRun, cost.PerSolved = per(&cases), per(&solved)
	} else if spent.Sign() > 0 {
		cost.AtLeast = per(&cases)
	}
	return cost
}

// mixture returns nothing if every run that states the variable agrees on it.
func (s sample) mixture(variable string, valueOf func(runs.RunSubject) string) []Mixture {
	var values []MixtureValue
	places := map[string]int{}
	for _, record := range slices.Concat(s...) {
		value := valueOf(record.Subject)
		if value == "" {
			continue
		}
		if _, seen := places[value]; !seen {
			places[value], values = len(values), append(values, MixtureValue{Value: value, RunID: record.ID})
		}
		values[places[value]].Runs++
	}
	if len(values) < 2 {
		return nil
	}
	slices.SortStableFunc(values, func(a, b MixtureValue) int { return cmp.Compare(b.Runs, a.Runs) })
	return []Mixture{{variable, values}}
}
