package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/stats"
)

type comparisonFile struct {
	SpendingKeys
	Case        string `json:"case"`
	Description string `json:"description,omitzero"`
}

func (f comparisonFile) request(ctx context.Context, r *resolver) any {
	c := r.testCase(ctx, "case", f.Case)
	r.from("config.n", "runs")
	r.from("config.controls", "case")
	return plans.ComparisonInput{Name: f.Name, Description: f.Description, Spending: f.spending(), Config: plans.ComparisonConfig{
		Controls: plans.ComparisonControls{CaseSlug: c.Slug, Version: c.Version, Variant: c.Variant}, Arms: r.arms(ctx, "config.arms", f.MemberKeys), N: f.Runs,
	}}
}

func (a *app) compare() *cobra.Command {
	s := newStudyShelf[comparisonFile](a, "comparison", "/comparisons")
	var watch bool
	cmd := group("compare", "Set some members side by side on one case",
		listing(s, s.route, newTable("NAME", "CASE", "ARMS", "RUNS", "ID"), func(c plans.Comparison) []any {
			runCount := observed(c)
			if slices.ContainsFunc(c.Arms, func(arm plans.ArmResult) bool { return arm.Cell.Outdated }) {
				runCount += ", outdated"
			}
			return []any{c.Name, caseTitle(c.Config.Controls.Case()), len(c.Arms), runCount, c.ID}
		}),
		s.pushCommand(),
		watchFlag(s.about("show NAME", "Show each arm's figures, and how the arms differ", func(ctx context.Context, path string) error {
			return a.showComparison(ctx, path, watch)
		}), &watch),
		watchFlag(s.about("launch NAME|FILE", "Launch what its arms lack", func(ctx context.Context, path string) error {
			pass, err := client.Post[plans.TopUpPass](ctx, a.api, path+"/launch", nil)
			if err != nil {
				return err
			}
			if watch {
				return a.showComparison(ctx, path, true)
			}
			return a.showPass(pass, "To look: cabinet compare show NAME --watch")
		}), &watch),
		s.reportCommand(),
		s.restartCommand(func(ctx context.Context, path string) (axes, error) {
			c, err := client.Get[plans.Comparison](ctx, a.api, path)
			return axes{[]plans.CoverageCase{c.Config.Controls.Case()}, each(c.Config.Arms, func(arm plans.Arm) plans.Combination { return arm.Combination })}, err
		}), s.deleteCommand())
	cmd.Example = `  # duel.yaml
  name: Duel
  case: version-sort
  configs: [Solo]
  models: [demo/atlas-large, demo/swift-mini]
  runs: 10

  cabinet compare launch duel.yaml --watch`
	return cmd
}

func observed(c plans.Comparison) string {
	total := 0
	for _, arm := range c.Arms {
		total += arm.NObserved
	}
	return outOf(total, c.Config.N*len(c.Arms))
}

func (a *app) showComparison(ctx context.Context, path string, watch bool) error {
	c, err := follow(ctx, a, path, watch, func(c plans.Comparison) (string, bool) {
		return observed(c) + " runs", slices.ContainsFunc(c.Arms, func(arm plans.ArmResult) bool { return moving(arm.Cell) })
	})
	if err != nil {
		return err
	}
	if err = a.show(c, func() { a.printComparison(c) }); watch && !c.Complete {
		return cmp.Or[error](err, &failure{Code: "incomplete", Message: "The comparison has " + observed(c) + " runs."})
	}
	return err
}

func (a *app) printComparison(c plans.Comparison) {
	var about table
	about.field("Comparison", c.Name)
	about.field("Case", caseTitle(c.Config.Controls.Case()))
	about.field("Budget", budgetText(plans.BudgetUse{Budget: c.Budget, Committed: c.Committed}))
	a.out.table(about)
	a.out.linef("")
	rows := newTable("", "ARM", "RUNS", "SCORE", "FULL MARKS", "MEDIAN $", "MEDIAN TOKENS", "MEDIAN SECONDS")
	notes := []string{"In brackets: 95% intervals."}
	for i, arm := range c.Arms {
		cell, fullMarks := arm.Cell, none
		cell.MeanScore = nil
		if rate := arm.PassRate; rate != nil {
			fullMarks = fmt.Sprintf("%s (%s to %s)", tenths(&rate.Rate), tenths(&rate.WilsonLow), tenths(&rate.WilsonHigh))
		}
		cost := medianText("%.4f", arm.Cost)
		if arm.BilledDiffers {
			cost += fmt.Sprintf(", billed %.4f", arm.Billed.Median)
		}
		rows.add(fmt.Sprint("#", i+1), arm.Arm.Label, cellSummary(cell), tenths(arm.Cell.MeanScore), fullMarks,
			cost, medianText("%.0f", arm.Tokens), medianText("%.1f", arm.SessionDuration))
		if cell.Stuck != nil {
			notes = append(notes, fmt.Sprintf("#%d: %s", i+1, cell.Stuck.Message))
		}
	}
	a.out.table(rows)
	a.printRemarks(notes)
	for i, arm := range c.Arms {
		if len(arm.Differences) > 0 {
			a.out.linef("\nFrom #1 to #%s:", i+1)
			a.printDifferences(arm.Differences)
		}
		if arm.Cell.Mixed || arm.Cell.Outdated {
			a.out.linef("\nOf #%s:", i+1)
			a.printMakes(arm.Makes)
		}
	}
}

func medianText(format string, sample *stats.SampleSummary) string {
	if sample == nil {
		return none
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", sample.Median, sample.CILow, sample.CIHigh)
}
