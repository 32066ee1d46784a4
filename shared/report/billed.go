package report

import (
	"cmp"
	"strings"

	"git.example/cabinet.git/shared/money"
)

// BilledDiffers reports whether billed is more than a tenth of comparableCost away from it, in which case a
// headline or chart that shows the one also shows the other. It is false if either is unknown.
func BilledDiffers(comparableCost, billed *money.USD) bool {
	if comparableCost == nil || billed == nil {
		return false
	}
	return billed.Times(10).Cmp(comparableCost.Times(11)) > 0 || billed.Times(10).Cmp(comparableCost.Times(9)) < 0
}

// differsFrom is BilledDiffers for a bill of which only a lower bound may be known.
func (c MemberCost) differsFrom(comparableCost *money.USD) bool {
	if c.PerRun == nil && compareCosts(c.AtLeast, comparableCost) <= 0 {
		return false
	}
	return BilledDiffers(comparableCost, cmp.Or(c.PerRun, c.AtLeast))
}

// describeCost is the summary's clause on the member's cost per run, or "" if that is unknown.
func (m MemberFigures) describeCost() string {
	if m.Comparable.PerRun == nil {
		return ""
	}
	format := func(cost *money.USD) string { return "$" + strings.TrimPrefix(cost.Rounded(), "≈") }
	clause := ", at " + format(m.Comparable.PerRun) + " a run"
	switch {
	case !m.BilledDiffers:
		return clause
	case m.Billed.PerRun == nil:
		return clause + " at list prices and at least " + format(m.Billed.AtLeast) + " as billed"
	}
	return clause + " at list prices and " + format(m.Billed.PerRun) + " as billed"
}
