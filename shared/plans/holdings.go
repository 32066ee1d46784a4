package plans

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/runs"
)

// PlanRuns returns the runs that a plan's cells hold, in cell order, and the next page's start.
// A page ends with a whole cell, so it may go past limit.
func (s Service) PlanRuns(ctx context.Context, id, after string, limit int) (held []runs.CellRun, next string, err error) {
	st, err := get(ctx, s.plans, id, s.planStudy)
	if err != nil {
		return nil, "", err
	}
	first, err := strconv.Atoi(cmp.Or(after, "0"))
	if err != nil || first < 0 {
		return nil, "", defect.Errorf(defect.BadRequest, "The cursor is not one that this list returned.")
	}
	slots := st.allSlots()[min(first, st.size()):]
	r := reading{study: st, cells: map[int]runs.CellState{}}
	for i, total := 0, 0; i < len(slots); i++ {
		if _, known := r.cells[slots[i]]; !known {
			// Each read doubles the cells in hand, so a sparse plan takes few and a full one wastes little.
			more, err := s.readCells(ctx, st.grid, slots[i:min(len(slots), 2*i+limit/max(1, st.desired[0])+1)])
			if err != nil {
				return nil, "", err
			}
			maps.Copy(r.cells, more)
		}
		counted := r.count(slots[i], r.cells[slots[i]].Cell).counted
		if total >= limit && counted > 0 {
			slots, next = slots[:i], strconv.Itoa(slots[i])
		}
		total += counted
	}
	byCell := make([][]runs.CellRun, len(slots))
	err = each(len(slots), func(i int) (err error) {
		byCell[i], err = s.held(ctx, r, slots[i])
		return err
	})
	return slices.Concat(byCell...), next, err
}

// Holdings are all the runs of a study's cells, sorted by what they count for.
type Holdings struct {
	Name    string
	Cases   []CoverageCase
	Members []CoverageMember
	// Labels has an entry for each member of a comparison.
	Labels []string
	Cells  []Holding
	// Sets has what a launch of each member would run now.
	Sets []capset.Set
}

// Holding is one cell's part of Holdings.
type Holding struct {
	CoverageCell
	// Held are the cell's results, and Uncounted its attempts that are no result.
	Held, Uncounted []runs.CellRun
	// Surplus counts the results beyond those desired, and SetAside the runs from before a restart.
	Surplus, SetAside int
}

// Holdings reads every run of a study's cells, or fails with NotFound.
func (s Service) Holdings(ctx context.Context, kind Kind, id string) (Holdings, error) {
	st, err := s.studyOf(ctx, kind.owner(id))
	if err != nil {
		return Holdings{}, err
	}
	r, err := s.read(ctx, st, st.allSlots())
	if err != nil {
		return Holdings{}, err
	}
	all := Holdings{st.name, st.cases, st.shownMembers(), st.labels, make([]Holding, st.size()), nil}
	for _, m := range st.members {
		all.Sets = append(all.Sets, m.set)
	}
	return all, each(st.size(), func(slot int) error {
		h, cell := &all.Cells[slot], r.cells[slot]
		if h.CoverageCell = r.show(slot); cell.Cleared == "" { // Nothing was ever launched in it.
			return nil
		}
		for run, err := range s.cells.Runs(ctx, h.ID, 0) {
			switch {
			case err != nil:
				return err
			case cell.Restart.SetsAside(run.LaunchID, run.Subject.Fingerprint):
				h.SetAside++
			case !run.Counted:
				h.Uncounted = append(h.Uncounted, run)
			case len(h.Held) < h.Desired:
				h.Held = append(h.Held, run)
			default:
				h.Surplus++
			}
		}
		return nil
	})
}
