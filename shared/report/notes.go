package report

import (
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

// notes takes the number of cases that any member has runs on.
func (r Report) notes(covered int) (notes []string) {
	add := func(format string, args ...any) { notes = append(notes, fmt.Sprintf(format, args...)) }
	about := func(format string, holds func(MemberFigures) bool) {
		var names []string
		for _, member := range r.Members {
			if holds(member) {
				names = append(names, member.Name)
			}
		}
		if len(names) > 0 {
			add(format, someOf(names, "and"))
		}
	}
	mixes := func(variable string) func(MemberFigures) bool {
		return func(m MemberFigures) bool {
			return slices.ContainsFunc(m.Mixtures, func(mixture Mixture) bool { return mixture.Variable == variable })
		}
	}
	if r.Unfinished > 0 {
		add("The figures will change, with %s still to finish.", written.Count(r.Unfinished, "run"))
	}
	if r.BudgetStop != nil {
		add("%s", r.BudgetStop.Sentence)
	}
	if r.Missing != nil && !r.Missing.CouldChangeVerdict { // Otherwise the summary has it.
		add("%s", r.Missing.Sentence)
	}
	if r.Counted == 0 {
		return notes
	}
	if covered < len(r.Cases) {
		add("The figures cover %d of the %d cases.", covered, len(r.Cases))
	}
	about("Not ranked, for want of runs on some cases: %s.", func(m MemberFigures) bool { return !m.Complete })
	about("To measure the current configuration, restart the cells of %s.", func(m MemberFigures) bool { return m.Outdated != nil })
	about("The runs of %s pool different versions of the configuration.", mixes("fingerprint"))
	about("The runs of %s pool different versions of the harness.", mixes("harnessVersion"))
	about("The cost of some runs of %s is unknown, and so is their mean.", func(m MemberFigures) bool {
		return m.Comparable.UnknownRuns+m.Billed.UnknownRuns > 0
	})
	if a, b, found := r.reversal(func(c MemberCost) *money.USD { return c.PerRun }); found {
		add("Comparable and billed cost rank the members differently: a run of %s costs less than one of %s at list prices, but was billed more.", a, b)
	} else if a, b, found := r.reversal(func(c MemberCost) *money.USD { return c.PerSolved }); found {
		add("Comparable and billed cost rank the members differently: %s solves a case for less than %s at list prices, but was billed more for it.", a, b)
	}
	if len(r.Differences) > 3 {
		add("Each of the %d intervals is 95%% on its own: of pairs that are equal, about 1 in 20 will seem apart.", len(r.Differences))
	}
	return notes
}

// reversal finds two members of which a is the cheaper at list prices and the dearer as billed.
func (r Report) reversal(figure func(MemberCost) *money.USD) (a, b string, found bool) {
	known := slices.DeleteFunc(slices.Clone(r.Members), func(m MemberFigures) bool {
		return !m.Complete || figure(m.Comparable) == nil || figure(m.Billed) == nil
	})
	for _, a := range known {
		for _, b := range known {
			if figure(a.Comparable).Cmp(*figure(b.Comparable)) < 0 && figure(a.Billed).Cmp(*figure(b.Billed)) > 0 {
				return a.Name, b.Name, true
			}
		}
	}
	return "", "", false
}
