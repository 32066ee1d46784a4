package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// Study is what a report is made from.
type Study struct {
	Cases []CaseVariant
	// Members need no names; one that is given is used.
	Members    []Identity
	Runs       []Run
	Unfinished int
	// RunsPerCell is how many runs were asked for of each member on each case.
	RunsPerCell int
	// StoppedByBudget counts the runs that have no result because the budget ran out.
	StoppedByBudget map[Cell]int
	// Current has an entry for each member, unless the study is a launch, whose members never change.
	Current []CurrentConfig
	// Missing counts what is left out without being in Runs.
	Missing map[Reason]int

	rescored []RescoredCase
}

// Run is a run, counted or not, and its place in the study.
type Run struct {
	Member, Case int
	*runs.RunRecord
}

// sample is one member's counted runs, by the index of their case.
type sample [][]*runs.RunRecord

// scoredCases are those that have checks, as a counted run's score shows.
func scoredCases(studies ...Study) map[CaseVariant]bool {
	scored := map[CaseVariant]bool{}
	for _, s := range studies {
		for _, run := range s.Runs {
			if run.Counted && run.Score != nil {
				scored[s.Cases[run.Case]] = true
			}
		}
	}
	return scored
}

// samples sorts the runs that enter the figures from those that do not. Where
// nothing has a score, unscored runs enter, for their costs.
func (s Study) samples(scored map[CaseVariant]bool) (samples []sample, leftOut map[Reason]int) {
	samples, leftOut = make([]sample, len(s.Members)), map[Reason]int{}
	for i := range samples {
		samples[i] = make(sample, len(s.Cases))
	}
	for reason, count := range s.Missing {
		leftOut[reason] += count
	}
	for _, run := range s.Runs {
		switch state := run.Status.State; {
		case state == runs.Infrastructure:
			leftOut[Infrastructure]++
		case run.Status.StoppedByBudget:
			leftOut[Budget]++
		case state == runs.RunCanceled:
			leftOut[Canceled]++
		case !run.Counted:
			leftOut[Retried]++
		case run.Score == nil && state != runs.Completed && scored[s.Cases[run.Case]]:
			// Leaving out a model's own failure would flatter it.
			failed := *run.RunRecord
			failed.Score = new(0.0)
			samples[run.Member][run.Case] = append(samples[run.Member][run.Case], &failed)
		case run.Score == nil && len(scored) > 0:
			leftOut[Unscored]++
		default:
			samples[run.Member][run.Case] = append(samples[run.Member][run.Case], run.RunRecord)
		}
	}
	return samples, leftOut
}

// scores holds a sample's scores by case; a case without any has none.
func (s sample) scores() [][]float64 {
	scores := make([][]float64, len(s))
	for i, records := range s {
		for _, record := range records {
			if record.Score != nil {
				scores[i] = append(scores[i], *record.Score)
			}
		}
	}
	return scores
}

// named gives each member the shortest name that tells it from the others.
func named(members []Identity) []Identity {
	members = slices.Clone(members)
	oneConfig := len(members) > 1 && !slices.ContainsFunc(members, func(m Identity) bool { return m.Preset != members[0].Preset })
	taken := map[string]bool{}
	for i, member := range members {
		name := strings.Join(member.Models, " + ")
		if !oneConfig && member.Preset != "" {
			name = strings.TrimSuffix(member.Preset+" on "+name, " on ")
		}
		name = cmp.Or(member.Name, name, "Member")
		members[i].Name = name
		for n := 2; taken[members[i].Name]; n++ {
			members[i].Name = fmt.Sprintf("%s (%d)", name, n)
		}
		taken[members[i].Name] = true
	}
	return members
}

func listLeftOut(counts map[Reason]int) (list []LeftOut) {
	for _, entry := range []LeftOut{
		{Reason: Infrastructure, Message: "failed for a reason that the model did not cause"},
		{Reason: Canceled, Message: "canceled"},
		{Reason: Budget, Message: "stopped by the budget"},
		{Reason: Retried, Message: "replaced by another attempt"},
		{Reason: Unscored, Message: "without a score"},
		{Reason: Surplus, Message: "beyond the number that a cell holds"},
		{Reason: Restarted, Message: "from before a restart"},
		{Reason: Deleted, Message: "deleted"},
	} {
		if entry.Runs = counts[entry.Reason]; entry.Runs > 0 {
			entry.Message = written.Count(entry.Runs, "run") + " " + entry.Message
			list = append(list, entry)
		}
	}
	return list
}
