package plans

import (
	"context"
	"fmt"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// CoverageCell is how far one member has got on one case.
type CoverageCell struct {
	ID        runs.CellID `json:"id,omitzero" doc:"Absent for a member that would share another's cells."`
	Case      int         `json:"case" doc:"An index into cases, or a ladder's rungs."`
	Member    int         `json:"member" doc:"An index into members, or a ladder's climbers."`
	Desired   int         `json:"desired"`
	Counted   int         `json:"counted"`
	InFlight  int         `json:"inFlight" doc:"Unfinished jobs of any launch, up to what the cell lacks."`
	Running   int         `json:"running" doc:"Those of them that a runner has."`
	Pending   int         `json:"pending" doc:"Those of them that a paused queue holds back."`
	Remaining int         `json:"remaining" doc:"Runs that are yet to be launched."`
	Filled    bool        `json:"filled"`
	Blocked   bool        `json:"blocked"`
	MeanScore *float64    `json:"meanScore" doc:"Of the runs that it holds. A model's failure without a score is a 0."`
	Mixed     bool        `json:"mixed,omitzero" doc:"Its runs differ in fingerprint or harness version."`
	Outdated  bool        `json:"outdated,omitzero" doc:"Some of its runs lack the member's current fingerprint."`
	Stuck     *CellStuck  `json:"stuck,omitzero"`
}

// CellStuck is why a cell is not moving.
type CellStuck struct {
	Kind    string `json:"kind" enum:"unlaunchable,blocked,budget,queuePaused,paused"`
	Message string `json:"message"`
	JobID   string `json:"jobId,omitzero" doc:"For blocked: the job that ran out of retries."`
}

// BudgetUse is a budget and how much of it is taken.
type BudgetUse struct {
	Budget    *money.USD `json:"budget,omitzero" doc:"USD."`
	Committed *money.USD `json:"committed,omitzero" doc:"With a budget: the billed spend plus the allowance of every running job."`
}

// reading is the cells of a study with what explains them.
type reading struct {
	study
	cells   map[int]runs.CellState
	running map[runs.CellID]int
	queue   runs.QueueStatus
	balance runs.Balance
}

func (s Service) read(ctx context.Context, st study, slots []int) (r reading, err error) {
	r.study = st.awaitingRetry()
	reads := []func() error{
		func() (err error) { r.cells, err = s.readCells(ctx, st.grid, slots); return err },
		func() (err error) { r.running, err = s.cells.Running(ctx); return err },
		func() (err error) { r.queue, err = s.queue.Status(ctx); return err },
		func() (err error) { r.balance, err = s.balanceOf(ctx, st); return err },
	}
	err = each(len(reads), func(i int) error { return reads[i]() })
	return r, err
}

func (r reading) budgetUse() BudgetUse {
	if r.Budget == nil {
		return BudgetUse{}
	}
	return BudgetUse{r.Budget, &r.balance.Committed}
}

func (r reading) ownInFlight() (count int) {
	for _, cell := range r.cells {
		count += cell.InFlightOf(r.owner)
	}
	return count
}

func (r reading) show(slot int) CoverageCell {
	cell, m := r.cells[slot].Cell, r.member(slot)
	c := r.count(slot, cell)
	shown := CoverageCell{
		ID: r.cell(slot), Desired: c.desired, Counted: c.counted, InFlight: c.inFlight, Remaining: c.remaining,
		Filled: c.counted == c.desired, Blocked: c.blocker != nil, MeanScore: meanScore(cell, c.counted),
	}
	shown.Case, shown.Member = r.split(slot)
	if shown.Running = min(r.running[shown.ID], c.inFlight); r.queue.Paused != nil {
		shown.Pending = c.inFlight - shown.Running
	}
	for i, made := range cell.Makes {
		if made.First < c.counted {
			shown.Mixed = i > 0
			shown.Outdated = shown.Outdated || m.Fingerprint != "" && made.Fingerprint != m.Fingerprint
		}
	}
	switch {
	case shown.Pending > 0:
		shown.Stuck = &CellStuck{Kind: "queuePaused", Message: r.queue.Paused.Message}
	case c.remaining == 0:
	case m.Unlaunchable != "":
		shown.Stuck = &CellStuck{Kind: "unlaunchable", Message: m.Unlaunchable}
	case c.blocker != nil:
		shown.Stuck = &CellStuck{"blocked", fmt.Sprintf("A job ended without a result on attempt %d, its last. %s", c.blocker.Attempts, c.blocker.Detail), c.blocker.JobID}
	case r.balance.Running == 0 && !r.balance.Fits(m.sketch.MaxCost, r.Budget):
		shown.Stuck = &CellStuck{Kind: "budget", Message: r.balance.Exhausted(*r.Budget)}
	case r.row.Value.Active && r.row.Value.Paused:
		shown.Stuck = &CellStuck{Kind: "paused", Message: "The plan is paused."}
	}
	return shown
}

// meanScore is nil unless one of the runs has a score.
func meanScore(cell runs.Cell, counted int) *float64 {
	sum, count, scored := 0.0, 0, false
	for i, score := range cell.Scores[:counted] {
		if score != runs.Unscored {
			sum, count, scored = sum+score, count+1, true
		} else if !cell.Completed(i) {
			count++
		}
	}
	if !scored {
		return nil
	}
	return new(sum / float64(count))
}
