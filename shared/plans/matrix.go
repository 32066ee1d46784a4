package plans

import (
	"context"

	"git.example/cabinet.git/shared/cases"
)

// CoverageTotals sum up a plan.
type CoverageTotals struct {
	CellsFilled       int    `json:"cellsFilled"`
	CellsTotal        int    `json:"cellsTotal"`
	CellsBlocked      int    `json:"cellsBlocked"`
	CellsUnlaunchable int    `json:"cellsUnlaunchable"`
	CellsMixed        int    `json:"cellsMixed"`
	CellsOutdated     int    `json:"cellsOutdated,omitzero" doc:"Those that hold runs of an earlier version of their configuration."`
	RunsDone          int    `json:"runsDone"`
	RunsTotal         int    `json:"runsTotal"`
	RunsInFlight      int    `json:"runsInFlight"`
	RunsPending       int    `json:"runsPending"`
	RunsMissing       int    `json:"runsMissing"`
	Filling           bool   `json:"filling"`
	Paused            bool   `json:"paused"`
	NeedsAttention    bool   `json:"needsAttention" doc:"It is filling and idle, and all that is left is blocked or over the budget."`
	Trouble           string `json:"trouble,omitzero" doc:"Why its last top-up failed."`
	BudgetUse
}

// PlanSummary is a plan's line in a list.
type PlanSummary struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	RunsPerCell int    `json:"runsPerCell"`
	CoverageTotals
}

// MatrixCase is a case of a plan.
type MatrixCase struct {
	CoverageCase
	LatestVersion string `json:"latestVersion"`
	Stale         bool   `json:"stale" doc:"The case has a newer version."`
}

// CoverageMatrix is every cell of a plan.
type CoverageMatrix struct {
	PlanSummary
	OuterAxis     string           `json:"outerAxis" enum:"case,combination"`
	InFlightLimit InFlightLimit    `json:"inFlightLimit"`
	Cases         []MatrixCase     `json:"cases"`
	Members       []CoverageMember `json:"members"`
	Cells         []CoverageCell   `json:"cells" doc:"Case by case: that of case c and member m is at c × members + m."`
}

func (s Service) matrix(ctx context.Context, it planItem) (m CoverageMatrix, err error) {
	st, err := s.planStudy(ctx, it)
	if err != nil {
		return m, err
	}
	r, err := s.read(ctx, st, st.allSlots())
	if err != nil {
		return m, err
	}
	m = CoverageMatrix{OuterAxis: it.Content.Input.OuterAxis, InFlightLimit: st.limit, Members: st.shownMembers(), Cells: make([]CoverageCell, st.size())}
	for slot := range m.Cells {
		m.Cells[slot] = r.show(slot)
	}
	for _, c := range st.cases {
		m.Cases = append(m.Cases, MatrixCase{CoverageCase: c})
	}
	m.PlanSummary = PlanSummary{it.ID(), st.name, it.Content.Input.RunsPerCell, r.totals(m.Cells)}
	return m, nil
}

func (g grid) shownMembers() (shown []CoverageMember) {
	for _, m := range g.members {
		shown = append(shown, m.CoverageMember)
	}
	return shown
}

func (r reading) totals(cells []CoverageCell) CoverageTotals {
	t := CoverageTotals{CellsTotal: len(cells), Filling: r.row.Value.Active, Paused: r.row.Value.Paused, Trouble: r.row.Value.Trouble, BudgetUse: r.budgetUse()}
	if r.tooLarge {
		t.Trouble = tooLarge
	}
	stuck, launchable := map[string]int{}, false
	for _, c := range cells {
		t.RunsDone, t.RunsTotal, t.RunsMissing = t.RunsDone+c.Counted, t.RunsTotal+c.Desired, t.RunsMissing+c.Remaining
		t.RunsInFlight, t.RunsPending = t.RunsInFlight+c.InFlight, t.RunsPending+c.Pending
		t.CellsFilled, t.CellsBlocked, t.CellsMixed = t.CellsFilled+one(c.Filled), t.CellsBlocked+one(c.Blocked), t.CellsMixed+one(c.Mixed)
		t.CellsOutdated += one(c.Outdated)
		if launchable = launchable || c.Remaining > 0 && c.Stuck == nil; c.Stuck != nil {
			stuck[c.Stuck.Kind]++
		}
	}
	t.CellsUnlaunchable = stuck["unlaunchable"]
	t.NeedsAttention = t.Filling && !t.Paused && !launchable && r.ownInFlight() == 0 && stuck["blocked"]+stuck["budget"] > 0
	return t
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Matrix returns every cell of a plan.
func (s Service) Matrix(ctx context.Context, id string) (CoverageMatrix, error) {
	m, err := get(ctx, s.plans, id, s.matrix)
	if err != nil {
		return m, err
	}
	slugs := make([]string, len(m.Cases))
	for i, c := range m.Cases {
		slugs[i] = c.Slug
	}
	known, err := cases.NewStore(s.ports).Summaries(ctx, slugs)
	for i, c := range m.Cases {
		if versions := known[c.Slug].Versions; len(versions) > 0 {
			latest := versions[len(versions)-1]
			m.Cases[i].LatestVersion, m.Cases[i].Stale = latest, latest != c.Version
		}
	}
	return m, err
}

// Summaries returns the totals of a page of the plans, and the next page's start.
func (s Service) Summaries(ctx context.Context, page Page) ([]PlanSummary, string, error) {
	return list(ctx, s.plans, page, func(ctx context.Context, it planItem) (PlanSummary, error) {
		m, err := s.matrix(ctx, it)
		return m.PlanSummary, err
	})
}
