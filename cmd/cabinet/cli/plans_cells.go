package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// axes are the cases and the members of a plan, a ladder or a comparison.
type axes struct {
	cases   []plans.CoverageCase
	members []plans.Combination
}

type axesReader func(ctx context.Context, path string) (axes, error)

// cellFlags narrow a command to one case, one member or both.
type cellFlags struct {
	testCase string
	member   int
}

func (f *cellFlags) declare(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&f.testCase, "case", "", "only the case `SLUG[@VERSION][:VARIANT]`")
	countFlag(cmd, &f.member, "member", 0, 1, "only the member that show numbers `N`")
	return cmd
}

func (f *cellFlags) choice(of axes) (choice plans.CellChoice, err error) {
	if f.member > len(of.members) {
		return choice, fmt.Errorf("there is no member %d, only %d", f.member, len(of.members))
	} else if f.member > 0 {
		choice.Combination = &of.members[f.member-1]
	}
	if f.testCase == "" {
		return choice, nil
	}
	want := parseCase(f.testCase)
	matches := slices.DeleteFunc(slices.Clone(of.cases), func(c plans.CoverageCase) bool {
		return c.Slug != want.Slug || want.Version != "" && c.Version != want.Version || want.Variant != "" && c.Variant != want.Variant
	})
	if len(matches) != 1 {
		return choice, fmt.Errorf("--case must name exactly one of %s", written.SomeOf(each(of.cases, caseTitle), 10))
	}
	choice.Case = &matches[0]
	return choice, nil
}

// onCells returns a command whose action gets the cells that its flags choose.
func (s studyShelf) onCells(use, short string, read axesReader, run func(ctx context.Context, path string, choice plans.CellChoice) error) *cobra.Command {
	var flags cellFlags
	return flags.declare(s.about(use, short, func(ctx context.Context, path string) error {
		of, err := read(ctx, path)
		if err != nil {
			return err
		}
		choice, err := flags.choice(of)
		if err != nil {
			return err
		}
		return run(ctx, path, choice)
	}))
}

func (s studyShelf) retryCommand(route string, read axesReader) *cobra.Command {
	return s.onCells("retry NAME", "Give what is blocked or unlaunchable another try", read, func(ctx context.Context, path string, choice plans.CellChoice) error {
		if _, err := postOnce[endpoint.NoContent](ctx, s.app, path+route, choice); err != nil {
			return err
		}
		return s.show(choice, func() { s.out.linef("Cleared. The %s launches them if it is under way.", s.noun) })
	})
}

func (s studyShelf) restartCommand(read axesReader) *cobra.Command {
	var everything bool
	cmd := s.onCells("restart NAME", "Set aside the runs of earlier versions of the configurations", read, func(ctx context.Context, path string, choice plans.CellChoice) error {
		done, err := postOnce[plans.RestartedCells](ctx, s.app, path+"/cells/restart", plans.CellRestart{CellChoice: choice, Everything: everything})
		if err != nil {
			return err
		}
		return s.show(done, func() {
			s.out.linef("Restarted %s, and canceled %s. No run was deleted.", written.Count(done.Restarted, "cell"), written.Count(done.Canceled, "waiting job"))
		})
	})
	cmd.Flags().BoolVar(&everything, "everything", false, "set aside the runs of the current configuration too")
	return cmd
}

// endCommand returns halt or stop. request gives the route and the body.
func (s studyShelf) endCommand(verb string, request func(all bool) (string, any)) *cobra.Command {
	var all bool
	cmd := s.about(verb+" NAME", "Launch nothing more, and cancel its waiting jobs", func(ctx context.Context, path string) error {
		route, body := request(all)
		done, err := postOnce[runs.Cancellation](ctx, s.app, path+route, body)
		if err != nil {
			return err
		}
		return s.show(done, func() {
			s.out.linef("The %s launches nothing more. Canceled %s.", s.noun, written.Count(done.Canceled, "job"))
		})
	})
	cmd.Flags().BoolVar(&all, "all", false, "cancel its started jobs too")
	return cmd
}

func (a *app) plansCells() *cobra.Command {
	return a.planShelf().onCells("cells NAME", "Show cells with their runs, and how those differ", a.planAxes, func(ctx context.Context, path string, choice plans.CellChoice) error {
		matrix, err := client.Get[plans.CoverageMatrix](ctx, a.api, path+"/coverage")
		if err != nil {
			return err
		}
		cells := slices.DeleteFunc(matrix.Cells, func(cell plans.CoverageCell) bool {
			m := matrix.Members[cell.Member]
			return cell.ID == "" || choice.Case != nil && *choice.Case != matrix.Cases[cell.Case].CoverageCase ||
				choice.Combination != nil && (m.ConfigID != choice.Combination.ConfigID || !maps.Equal(m.SlotModels, choice.Combination.SlotModels))
		})
		if len(cells) > 250 {
			return errors.New("that is more than 250 cells: narrow it with --case or --member")
		}
		details := make([]plans.CellDetail, len(cells))
		err = a.inParallel(ctx, "Reading cells", len(cells), func(ctx context.Context, i int) (err error) {
			details[i], err = client.Get[plans.CellDetail](ctx, a.api, path+client.Path("/cells/%s", string(cells[i].ID)))
			return err
		})
		if err != nil {
			return err
		}
		return a.show(details, func() {
			for _, detail := range details {
				a.printCell(detail)
			}
		})
	})
}

func (a *app) printCell(cell plans.CellDetail) {
	a.out.linef("%s, #%s %s: %s", caseTitle(cell.TestCase), cell.Member+1, memberTitle(cell.Combination), cellSummary(cell.CoverageCell))
	if cell.Stuck != nil {
		a.out.linef("  %s", cell.Stuck.Message)
	}
	var rows table
	for _, run := range cell.Runs {
		rows.add("  "+run.ID, run.Status.State, percent(run.Score), dollars(run.Metrics.Cost.Comparable), "billed "+bill(run.Metrics.Cost, dollars), moment(run.FinishedAt))
	}
	a.out.table(rows)
	a.printMakes(cell.Makes)
	a.out.linef("")
}

// printMakes says how a cell's runs differ from each other and from the current configuration, if they do.
func (a *app) printMakes(makes []plans.CellMake) {
	for _, made := range makes {
		if len(makes) > 1 || len(made.Differences) > 0 {
			a.out.linef("%s had the fingerprint %s and the harness version %s.", written.Count(len(made.RunIDs), "run"), made.Fingerprint[:8], cmp.Or(made.HarnessVersion, none))
		}
		if len(made.Differences) > 0 {
			a.out.linef("Since then:")
			a.printDifferences(made.Differences)
		}
	}
}

func caseTitle(c plans.CoverageCase) string {
	if c.Variant == cases.BaseVariant {
		return c.Slug + "@" + c.Version
	}
	return c.Slug + "@" + c.Version + ":" + c.Variant
}

func memberTitle(m plans.CoverageMember) string {
	return m.ConfigName + " on " + strings.Join(m.Models, " + ")
}

func cellSummary(cell plans.CoverageCell) string {
	words := []string{fmt.Sprintf("%d/%d", cell.Counted, cell.Desired)}
	add := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	add(cell.InFlight > 0, fmt.Sprint("+", cell.InFlight))
	add(cell.MeanScore != nil, tenths(cell.MeanScore))
	add(cell.Mixed, "mixed")
	add(cell.Outdated && !cell.Mixed, "outdated")
	if cell.Stuck != nil {
		words = append(words, cell.Stuck.Kind)
	}
	return strings.Join(words, " ")
}
