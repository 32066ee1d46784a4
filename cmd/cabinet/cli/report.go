package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// reportOptions are the flags that every command with a report takes.
type reportOptions struct {
	baseline, markdown, junit      string
	failOnRegression, allowDropped bool
}

func (o *reportOptions) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.baseline, "baseline", "", "compare with your newest other launch of this `LABEL`, or with a launch by its id")
	flags.BoolVar(&o.failOnRegression, "fail-on-regression", false, "fail if a member scores below the baseline by more than chance explains")
	flags.BoolVar(&o.allowDropped, "allow-dropped", false, "let --fail-on-regression pass although cases or members of the baseline were not run")
	o.declareFiles(cmd)
}

func (o *reportOptions) declareFiles(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.markdown, "markdown", "", "also write the report as Markdown to `FILE`")
	flags.StringVar(&o.junit, "junit", "", "also write the report as JUnit XML to `FILE`")
}

func (o reportOptions) check() error {
	if o.failOnRegression && o.baseline == "" {
		return errors.New("--fail-on-regression needs --baseline")
	}
	return nil
}

// gate fails on a regression, and also where none could have been seen.
func (o reportOptions) gate(r report.Report) error {
	if !o.failOnRegression {
		return nil
	}
	verdicts := map[report.Verdict]int{}
	for _, m := range r.Baseline.Members {
		verdicts[m.Verdict]++
	}
	switch {
	case verdicts[report.Regressed] > 0:
		return &failure{Code: "regression", Message: written.Count(verdicts[report.Regressed], "member") + " regressed."}
	case verdicts[report.TooFewRuns] > 0:
		return &failure{Code: "inconclusive", Message: "There are too few runs for a regression to show. Add cases or repeats, or run again what gave no result."}
	case verdicts[report.NotCompared] == len(r.Members):
		return &failure{Code: "inconclusive", Message: "No member could be compared with the baseline."}
	case !o.allowDropped && len(listDropped(r.Baseline)) > 0:
		return &failure{
			Code: "inconclusive", Message: describeDropped(r.Baseline),
			Advice: []string{"If they were removed or renamed on purpose, add --allow-dropped."},
		}
	}
	return nil
}

// listDropped names the baseline's cases and members that have no counterpart.
func listDropped(baseline *report.Baseline) []string {
	return append(each(baseline.DroppedCases, report.CaseVariant.String), baseline.DroppedMembers...)
}

func describeDropped(baseline *report.Baseline) string {
	return "Only the baseline has these, so a regression on them could not show: " + written.SomeOf(listDropped(baseline), 10) + "."
}

// shortfall fails if the launch has ended without a result for every run.
func shortfall(launch runs.LaunchRecord, r report.Report) error {
	missing := launch.Size() - r.Counted
	for _, out := range r.LeftOut {
		if out.Reason == report.Unscored {
			missing -= out.Runs
		}
	}
	if missing == 0 {
		return nil
	}
	f := &failure{
		Code: "incomplete", Message: fmt.Sprintf("%d of %s gave no result.", missing, written.Count(launch.Size(), "run")),
		Advice: []string{"To see why: cabinet jobs watch " + launch.ID},
	}
	if r.BudgetStop != nil {
		f.Message += " " + r.BudgetStop.Sentence
	}
	return f
}

// newestLabelled returns the account's newest launch with the label, or one with no ID.
func (a *app) newestLabelled(ctx context.Context, label string) (runs.LaunchRecord, error) {
	newest, err := client.Get[[]runs.LaunchRecord](ctx, a.api, client.Path("/gg/launches?limit=1&label=%s", label))
	if err != nil || len(newest) == 0 {
		return runs.LaunchRecord{}, err
	}
	return newest[0], nil
}

func (a *app) launchReport(ctx context.Context, id, baseline string) (report.Report, error) {
	return client.Get[report.Report](ctx, a.api, client.Path("/gg/launches/%s/report?baseline=%s", id, baseline))
}

func (a *app) studyReport() *cobra.Command {
	var options reportOptions
	cmd := a.online("report LAUNCH", "Say what a launch's runs show, given its id or label", func(ctx context.Context, args []string) error {
		if err := options.check(); err != nil {
			return err
		}
		labelled, err := a.newestLabelled(ctx, args[0])
		if err != nil {
			return err
		}
		result, err := a.launchReport(ctx, cmp.Or(labelled.ID, args[0]), options.baseline)
		if err != nil {
			return err
		}
		return cmp.Or(a.showReport(args[0], result, options), options.gate(result))
	})
	options.declare(cmd)
	return completing(cmd, a.fromServer(a.launchIDs))
}

func (s studyShelf) reportCommand() *cobra.Command {
	var options reportOptions
	cmd := s.about("report NAME", "Say what its runs show", func(ctx context.Context, path string) error {
		it, err := client.Get[stored](ctx, s.api, path)
		if err != nil {
			return err
		}
		result, err := client.Get[report.Report](ctx, s.api, path+"/report")
		if err != nil {
			return err
		}
		return s.showReport(it.Name, result, options)
	})
	options.declareFiles(cmd)
	return cmd
}

// showReport prints the report, and writes the files that were asked for.
func (a *app) showReport(title string, r report.Report, options reportOptions) error {
	err := a.show(r, func() { a.printReport(r) })
	write := func(path string, render func(string, report.Report) []byte) {
		if path != "" {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, render(title, r), 0o666))
		}
	}
	write(options.markdown, markdownReport)
	write(options.junit, func(title string, r report.Report) []byte { return junitReport(title, r, options.allowDropped) })
	return err
}
