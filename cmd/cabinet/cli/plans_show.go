package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/written"
)

func planState(t plans.CoverageTotals) string {
	switch {
	case t.Paused:
		return "paused"
	case t.NeedsAttention:
		return "needs attention"
	case t.Filling:
		return "filling"
	case t.CellsOutdated > 0:
		return "outdated"
	case t.CellsTotal > 0 && t.CellsFilled == t.CellsTotal:
		return "filled"
	}
	return "not filling"
}

// moving reports whether a cell has jobs that will end unaided.
func moving(cell plans.CoverageCell) bool { return cell.InFlight > cell.Pending }

func (a *app) showPlan(ctx context.Context, path string, watch bool) error {
	m, err := follow(ctx, a, path+"/coverage", watch, func(m plans.CoverageMatrix) (string, bool) {
		launching := m.Filling && !m.Paused && !m.NeedsAttention && m.RunsPending == 0 && m.Trouble == "" && limitText(m.InFlightLimit) != "0"
		return fmt.Sprintf("%s runs, %d in flight", outOf(m.RunsDone, m.RunsTotal), m.RunsInFlight), launching || slices.ContainsFunc(m.Cells, moving)
	})
	if err != nil {
		return err
	}
	err = a.show(m, func() { a.printMatrix(m) })
	if lacking := m.RunsTotal - m.RunsDone; watch && lacking > 0 {
		return cmp.Or[error](err, &failure{Code: "incomplete", Message: "The plan lacks " + written.Count(lacking, "run") + "."})
	}
	return err
}

func (a *app) printMatrix(m plans.CoverageMatrix) {
	var about, members table
	about.field("Plan", m.Name)
	about.field("State", planState(m.CoverageTotals))
	about.field("Runs", fmt.Sprintf("%s, with %d in flight and %d to launch", outOf(m.RunsDone, m.RunsTotal), m.RunsInFlight, m.RunsMissing))
	about.field("Budget", budgetText(m.BudgetUse))
	about.field("Trouble", m.Trouble)
	matrix := newTable("CASE")
	for i, member := range m.Members {
		matrix[0] = append(matrix[0], fmt.Sprint("#", i+1))
		members.add(fmt.Sprint("#", i+1), memberTitle(member))
	}
	for i, c := range m.Cases {
		row := []any{caseTitle(c.CoverageCase)}
		if c.Stale {
			row[0] = fmt.Sprintf("%s (now %s)", row[0], c.LatestVersion)
		}
		for _, cell := range m.Cells[i*len(m.Members):][:len(m.Members)] {
			row = append(row, cellSummary(cell))
		}
		matrix.add(row...)
	}
	a.out.table(about)
	for _, rows := range []table{members, matrix} {
		a.out.linef("")
		a.out.table(rows)
	}
	var notes []string
	for _, cell := range m.Cells {
		var note string
		switch {
		case cell.Stuck == nil && cell.Mixed:
			note = "Mixed cells hold runs that differ. To see how: cabinet plans cells " + shellWord(m.Name)
		case cell.Stuck == nil && cell.Outdated:
			note = "Outdated cells hold runs from before their configuration was edited. To measure the current one: cabinet plans restart " + shellWord(m.Name)
		case cell.Stuck == nil:
		case cell.Stuck.Kind == "unlaunchable":
			note = fmt.Sprintf("#%d: %s", cell.Member+1, cell.Stuck.Message)
		case cell.Stuck.Kind == "blocked":
			note = fmt.Sprintf("#%d on %s: %s (%s)", cell.Member+1, caseTitle(m.Cases[cell.Case].CoverageCase), cell.Stuck.Message, cell.Stuck.JobID)
		default:
			note = cell.Stuck.Message
		}
		if note != "" && len(notes) < 20 && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	a.printRemarks(notes)
}

func (a *app) printRemarks(notes []string) {
	for i, note := range notes {
		if i == 0 {
			a.out.linef("")
		}
		a.out.linef("%s", note)
	}
}

func budgetText(use plans.BudgetUse) string {
	if use.Budget == nil {
		return ""
	}
	return dollars(use.Committed) + " of " + dollars(use.Budget) + " is spent or held"
}
