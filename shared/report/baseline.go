package report

import "slices"

// Baseline holds each member to its counterpart in an earlier launch.
type Baseline struct {
	LaunchID       string           `json:"launchId"`
	Label          string           `json:"label,omitzero"`
	Members        []BaselineMember `json:"members" doc:"One for each member of the report."`
	ChangedCases   []ChangedCase    `json:"changedCases,omitempty" doc:"They are compared across versions."`
	DroppedCases   []CaseVariant    `json:"droppedCases,omitempty" doc:"The baseline's cases that have no counterpart here."`
	DroppedMembers []string         `json:"droppedMembers,omitempty" doc:"The names of the baseline's members that have no counterpart here."`
	Notes          []string         `json:"notes,omitempty" doc:"A sentence for each case that is changed, new or dropped, and for each dropped member."`
}

// BaselineMember is a member's score less its counterpart's.
type BaselineMember struct {
	Counterpart string  `json:"counterpart,omitzero"`
	Verdict     Verdict `json:"verdict" enum:"regressed,improved,no_change,too_few_runs,not_compared"`
	Difference
}

// Verdict is what became of a member on the cases that both launches ran.
type Verdict string

// The verdicts.
const (
	Regressed Verdict = "regressed"
	Improved  Verdict = "improved"
	// NoChange is no more change than repeats show by chance.
	NoChange Verdict = "no_change"
	// TooFewRuns means that a fall from full marks to none would not have shown, or that the missing runs could hide a regression.
	TooFewRuns Verdict = "too_few_runs"
	// NotCompared means that there is no counterpart, or no scored case in common with it.
	NotCompared Verdict = "not_compared"
)

// Against compares the study with an earlier one. A regression is a fall on these
// very cases, so it is tested against the spread of repeats and not that of cases.
// The members share one chance in 40 of a false alarm.
func (s Study) Against(earlier Study) Baseline {
	members, counterparts := named(s.Members), named(earlier.Members)
	memberMatches, caseMatches := matchMembers(members, counterparts), matchCases(s.Cases, earlier.Cases)
	baseline := Baseline{Members: make([]BaselineMember, len(members)), DroppedCases: listUnmatched(earlier.Cases, caseMatches)}
	for _, dropped := range listUnmatched(counterparts, memberMatches) {
		baseline.DroppedMembers = append(baseline.DroppedMembers, dropped.Name)
	}
	var all, sameVersion, otherVersion caseGroup
	earlier.Cases = slices.Clone(earlier.Cases)
	for i, match := range caseMatches {
		if match < 0 {
			continue
		}
		group := &sameVersion
		if version := earlier.Cases[match].Version; version != s.Cases[i].Version {
			group, baseline.ChangedCases = &otherVersion, append(baseline.ChangedCases, ChangedCase{i, version})
			earlier.Cases[match] = s.Cases[i] // So that a score in either version marks the case as scored.
		}
		all.add(i, match)
		group.add(i, match)
	}
	baseline.Notes = baseline.describeMatching(s.Cases, caseMatches)

	scored := scoredCases(s, earlier)
	now, _ := s.samples(scored)
	before, _ := earlier.samples(scored)
	sheets, earlierSheets := s.buildScoreSheets(now, scored), earlier.buildScoreSheets(before, scored)
	compared := 0
	for i, match := range memberMatches {
		if match >= 0 && len(pair(sheets[i].selectCases(all.current).scores, earlierSheets[match].selectCases(all.earlier).scores)) > 0 {
			compared++
		}
	}
	for i, match := range memberMatches {
		if match < 0 {
			baseline.Members[i] = BaselineMember{Verdict: NotCompared, Difference: Difference{Sentence: members[i].Name + " has no counterpart in the baseline."}}
			continue
		}
		test := regressionTest{members[i].Name, sheets[i], earlierSheets[match], s.Cases, scored, significance / float64(max(compared, 1))}
		result := test.evaluate(all, "")
		// A fall on the changed cases must not hide among the others, nor a rise on them hide a fall on the others.
		if len(otherVersion.current) > 0 && len(sameVersion.current) > 0 {
			for _, part := range []BaselineMember{test.evaluate(otherVersion, " whose version changed"), test.evaluate(sameVersion, " whose version is the same")} {
				if part.Verdict.getSeverity() > result.Verdict.getSeverity() {
					result = part
				}
			}
		}
		result.Counterpart = counterparts[match].Name
		baseline.Members[i] = result
	}
	return baseline
}
