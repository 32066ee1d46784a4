package report

import (
	"fmt"
	"slices"
)

// ChangedCase is a case that the baseline ran in another version.
type ChangedCase struct {
	Case            int    `json:"case" doc:"An index of cases."`
	BaselineVersion string `json:"baselineVersion"`
}

// matchCounterparts returns, for each of current, the index of its counterpart in earlier, or -1: the first
// free one that is equal or, where that leaves one with its key on each side, that one.
func matchCounterparts[T any, Key comparable](current, earlier []T, equal func(a, b T) bool, keyOf func(T) Key) []int {
	found, taken := make([]int, len(current)), make([]bool, len(earlier))
	ours, theirs := map[Key][]int{}, map[Key][]int{}
	for i, item := range current {
		found[i] = -1
		for at, other := range earlier {
			if !taken[at] && equal(item, other) {
				found[i], taken[at] = at, true
				break
			}
		}
		if found[i] < 0 {
			ours[keyOf(item)] = append(ours[keyOf(item)], i)
		}
	}
	for at, other := range earlier {
		if !taken[at] {
			theirs[keyOf(other)] = append(theirs[keyOf(other)], at)
		}
	}
	for key, left := range ours {
		if len(left) == 1 && len(theirs[key]) == 1 {
			found[left[0]] = theirs[key][0]
		}
	}
	return found
}

// matchMembers matches by configuration name and models, and then by name alone.
// Members that put the same models in different slots look alike, and are matched in order.
func matchMembers(members, earlier []Identity) []int {
	return matchCounterparts(members, earlier,
		func(a, b Identity) bool { return a.Preset == b.Preset && slices.Equal(a.Models, b.Models) },
		func(m Identity) string { return m.Preset })
}

// matchCases matches by slug, version and variant, and then by slug and variant alone.
func matchCases(cases, earlier []CaseVariant) []int {
	return matchCounterparts(cases, earlier,
		func(a, b CaseVariant) bool { return a == b },
		func(c CaseVariant) CaseVariant { return CaseVariant{Slug: c.Slug, Variant: c.Variant} })
}

// listUnmatched returns the items of earlier that no index in matches selects.
func listUnmatched[T any](earlier []T, matches []int) (unmatched []T) {
	for at, item := range earlier {
		if !slices.Contains(matches, at) {
			unmatched = append(unmatched, item)
		}
	}
	return unmatched
}

// describeMatching says, of each case and member that has no exact counterpart, what became of it.
func (b Baseline) describeMatching(cases []CaseVariant, caseMatches []int) (notes []string) {
	for _, changed := range b.ChangedCases {
		notes = append(notes, fmt.Sprintf("%s is compared with version %s of that case, which the baseline ran.", cases[changed.Case], changed.BaselineVersion))
	}
	for i, match := range caseMatches {
		if match < 0 {
			notes = append(notes, fmt.Sprintf("%s is not compared: the baseline lacks this case.", cases[i]))
		}
	}
	for _, dropped := range b.DroppedCases {
		notes = append(notes, fmt.Sprintf("%s is not compared: only the baseline has this case.", dropped))
	}
	for _, name := range b.DroppedMembers {
		notes = append(notes, name+" is not compared: only the baseline has this member.")
	}
	return notes
}
