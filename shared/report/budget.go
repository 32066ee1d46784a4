package report

import (
	"fmt"

	"git.example/cabinet.git/shared/written"
)

// Cell addresses one member on one case.
type Cell struct {
	Member int `json:"member" doc:"An index of members."`
	Case   int `json:"case" doc:"An index of cases."`
}

// BudgetStop is the runs that have no result because the budget ran out.
type BudgetStop struct {
	Runs     int           `json:"runs" doc:"Those that were cut short, and those that never started."`
	Cells    []StoppedCell `json:"cells"`
	Sentence string        `json:"sentence"`
}

// StoppedCell is one cell's part of a BudgetStop.
type StoppedCell struct {
	Cell
	Runs int `json:"runs"`
}

// summarizeBudgetStop returns nil if the budget stopped nothing.
func (s Study) summarizeBudgetStop(members []MemberFigures) *BudgetStop {
	var stop BudgetStop
	var byMember, byCase []string
	caseRuns := make([]int, len(s.Cases))
	for i, member := range members {
		memberRuns := 0
		for testCase := range s.Cases {
			if count := s.StoppedByBudget[Cell{i, testCase}]; count > 0 {
				stop.Cells = append(stop.Cells, StoppedCell{Cell{i, testCase}, count})
				stop.Runs, memberRuns, caseRuns[testCase] = stop.Runs+count, memberRuns+count, caseRuns[testCase]+count
			}
		}
		if memberRuns > 0 {
			byMember = append(byMember, fmt.Sprintf("%d of %s", memberRuns, member.Name))
		}
	}
	if stop.Runs == 0 {
		return nil
	}
	for i, count := range caseRuns {
		if count > 0 {
			byCase = append(byCase, fmt.Sprintf("%d on %s", count, s.Cases[i]))
		}
	}
	stop.Sentence = fmt.Sprintf("The budget stopped %d of %s: %s; %s.",
		stop.Runs, written.Count(s.RunsPerCell*len(s.Cases)*len(members), "run"), someOf(byMember, "and"), someOf(byCase, "and"))
	return &stop
}
