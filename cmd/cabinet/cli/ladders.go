package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/document"
	"git.example/cabinet.git/shared/plans"
)

type ladderFile struct {
	TopUpKeys
	// Each rung is a case, or a rungFile.
	Rungs []jsontext.Value `json:"rungs"`
	Gate  plans.Gate       `json:"gate,omitzero"`
}

type rungFile struct {
	Case string `json:"case"`
	Runs *int   `json:"runs,omitzero"`
}

func (f ladderFile) request(ctx context.Context, r *resolver) any {
	in := plans.LadderInput{
		Name: f.Name, RunsPerCell: f.Runs, Spending: f.spending(), OuterAxis: f.outerAxis(), Gate: f.Gate,
		Combos: r.combos(ctx, f.MemberKeys), InFlightLimit: r.limit(f.InFlight),
	}
	var ofCases []string
	if in.ComboGroupIDs, ofCases = r.groups(ctx, f.Groups); len(ofCases) > 0 {
		r.defects.Addf("groups", "invalid", "A ladder takes groups of members only. List its cases under rungs.")
	}
	for i, written := range f.Rungs {
		at, rung := defect.Path("rungs").Index(i), rungFile{}
		var defects defect.List
		if json.Unmarshal(written, &rung.Case) != nil {
			rung, defects, _ = document.Decode[rungFile](written) // Its syntax has been checked.
		}
		for _, d := range defects {
			d.Locus = at.Join(d.Locus)
			r.defects.Add(d)
		}
		if len(defects) == 0 {
			in.Rungs = append(in.Rungs, plans.Rung{CoverageCase: r.testCase(ctx, at, rung.Case), Runs: rung.Runs})
		}
	}
	r.from("runsPerCell", "runs")
	return in
}

func (a *app) ladders() *cobra.Command {
	s := newStudyShelf[ladderFile](a, "ladder", "/ladders")
	var watch bool
	cmd := group("ladders", "See how far up a list of cases each member gets",
		listing(s, s.route, newTable("NAME", "STATE", "RUNGS", "ID"), func(l plans.Ladder) []any { return []any{l.Name, cmp.Or(l.Status, "never run"), len(l.Rungs), l.ID} }),
		s.pushCommand(),
		watchFlag(s.about("show NAME", "Show each climber on its rung", func(ctx context.Context, path string) error { return a.showLadder(ctx, path, watch) }), &watch),
		watchFlag(s.about("run NAME|FILE", "Start its climbers from the lowest rung", func(ctx context.Context, path string) error {
			if _, err := postOnce[plans.LadderProgress](ctx, a, path+"/run", nil); err != nil {
				return err
			}
			return a.showLadder(ctx, path, watch)
		}), &watch),
		s.endCommand("stop", func(all bool) (string, any) { return "/stop", plans.LadderStop{CancelRunning: all} }),
		s.retryCommand("/climbers/retry", a.ladderAxes), s.restartCommand(a.ladderAxes), s.deleteCommand())
	cmd.Example = `  # stairs.yaml
  name: Stairs
  rungs: [greeting, {case: version-sort, runs: 5}]
  configs: [Solo]
  models: [demo/atlas-large, demo/swift-mini]
  runs: 3
  gate: {minScore: 1, threshold: {kind: fraction, fraction: 0.6}, earlyStop: true}

  cabinet ladders run stairs.yaml --watch`
	return cmd
}

func (a *app) ladderAxes(ctx context.Context, path string) (axes, error) {
	p, err := client.Get[plans.LadderProgress](ctx, a.api, path+"/progress")
	return axes{
		each(p.Rungs, func(r plans.PlacedRung) plans.CoverageCase { return r.CoverageCase }),
		each(p.Climbers, func(c plans.Climber) plans.Combination { return c.Combination }),
	}, err
}

func (a *app) showLadder(ctx context.Context, path string, watch bool) error {
	p, err := follow(ctx, a, path+"/progress", watch, func(p plans.LadderProgress) (string, bool) {
		if p.Dispatch == nil {
			return "", false
		}
		var cells []plans.CoverageCell
		for _, c := range p.Climbers {
			if c.Status == "running" {
				cells = append(cells, *c.Slots[*c.CurrentRung].Cell)
			}
		}
		d, held := p.Dispatch, slices.ContainsFunc(cells, func(cell plans.CoverageCell) bool { return cell.Pending > 0 })
		return fmt.Sprintf("%s runs, %d in flight", outOf(d.Runs.Done, d.Runs.Total), d.Runs.InFlight),
			d.Status == "running" && (slices.ContainsFunc(cells, moving) || !held && d.Trouble == "" && limitText(d.InFlightLimit) != "0")
	})
	if err != nil {
		return err
	}
	err = a.show(p, func() { a.printLadder(p) })
	if watch && (p.Dispatch == nil || p.Dispatch.Status != "finished") {
		return cmp.Or[error](err, &failure{Code: "incomplete", Message: "The ladder has not finished."})
	}
	return err
}

func (a *app) printLadder(p plans.LadderProgress) {
	var about, climbers table
	about.field("Ladder", p.Name)
	if d := p.Dispatch; d == nil {
		about.field("State", "never run")
	} else {
		about.field("State", d.Status)
		about.field("Gate", fmt.Sprint("a run passes with a score of ", percent(d.Gate.MinScore), " or more"))
		about.field("Trouble", d.Trouble)
	}
	about.field("Budget", budgetText(p.BudgetUse))
	rungs := newTable("RUNG")
	var notes []string
	for i, c := range p.Climbers {
		rungs[0] = append(rungs[0], fmt.Sprint("#", i+1))
		climbers.add(fmt.Sprint("#", i+1), memberTitle(c.CoverageMember), c.Status, outOf(c.RungsPassed, len(p.Rungs))+" rungs")
		if slices.ContainsFunc(c.Slots, func(slot plans.LadderSlot) bool { return slot.Cell != nil && slot.Cell.Outdated }) {
			notes = append(notes, fmt.Sprintf("#%d has runs from before its configuration was edited. To measure the current one: cabinet ladders restart %s, and run it again.", i+1, shellWord(p.Name)))
		}
		if c.Blocked != nil {
			notes = append(notes, fmt.Sprintf("#%d: %s", i+1, c.Blocked.Reason))
		} else if c.Status == "running" && c.Slots[*c.CurrentRung].Cell.Stuck != nil {
			notes = append(notes, c.Slots[*c.CurrentRung].Cell.Stuck.Message)
		}
	}
	for _, rung := range p.Rungs {
		row := []any{fmt.Sprint(rung.Position+1, " ", caseTitle(rung.CoverageCase))}
		for _, c := range p.Climbers {
			row = append(row, slotText(c.Slots[rung.Position]))
		}
		rungs.add(row...)
	}
	a.out.table(about)
	for _, rows := range []table{climbers, rungs} {
		a.out.linef("")
		a.out.table(rows)
	}
	a.printRemarks(slices.Compact(notes))
}

func slotText(slot plans.LadderSlot) string {
	if slot.Tally == nil {
		return slot.Status
	}
	text := fmt.Sprintf("%s (%d/%d pass, needs %d)", slot.Status, slot.Tally.Passing, slot.Tally.Counted, slot.Tally.Required)
	if slot.Cell.Mixed {
		text += " mixed"
	}
	if slot.Cell.Outdated {
		text += " outdated"
	}
	return text
}
