package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

func (a *app) runs() *cobra.Command {
	return group("runs", "Read, import and delete finished runs",
		a.runsList(), a.runsShow(), a.runsAgents(), a.runsLogs(), a.runsDownload(), a.runsImport(), a.runsDelete())
}

func (a *app) runsList() *cobra.Command {
	var (
		filter runs.RunFilter
		limit  int
	)
	cmd := a.online("list", "List runs, the last to finish first", func(ctx context.Context, _ []string) error {
		if filter.Model != "" {
			if model, err := a.findModel(ctx, filter.Model); err == nil && model.Slug == filter.Model {
				filter.Model = cmp.Or(launchID(model.Model), model.Aliases[0].Slug)
				if len(model.Aliases) > 1 {
					a.log.linef("%s has several ids, and these are the runs of %s.", model.Slug, filter.Model)
				}
			}
		}
		found, more, err := a.listRuns(ctx, filter, limit)
		if err != nil {
			return err
		}
		if more {
			defer a.log.linef("These are the first %s. --limit 0 shows all.", limit)
		}
		rows := newTable("ID", "STATE", "SCORE", "LIST COST", "BILLED", "CASE", "CONFIGURATION", "MODEL", "FINISHED")
		return showList(a, found, "No runs.", rows, func(r runs.RunRecord) []any {
			s := r.Subject
			return []any{
				r.ID, outcome(r), formatScores(r), spent(r.Metrics.Cost.Comparable), bill(r.Metrics.Cost, spent),
				caseLabel(s.TestCaseSlug, s.TestCaseVersion, s.Variant), cmp.Or(s.Preset, "("+s.HarnessSlug+")"), s.ModelID, moment(r.FinishedAt),
			}
		})
	})
	flags := cmd.Flags()
	flags.StringVar(&filter.Case, "case", "", "only runs of the case with this `SLUG`")
	flags.StringVar(&filter.Model, "model", "", "only runs whose root agent had this model `ID`")
	choiceFlag(cmd, &filter.State, "state", "only runs that ended in this `STATE`",
		"completed", "catastrophic", "limit_exceeded", "harness_error", "timed_out", "hung", "infrastructure", "canceled")
	flags.StringVar(&filter.Launch, "launch", "", "only the runs of the launch with this `ID`")
	flags.StringVar(&filter.Harness, "harness", "", "only runs of this `HARNESS`")
	flags.StringVar(&filter.Account, "account", "", "only this `ACCOUNT`'s runs")
	countFlag(cmd, &limit, "limit", 50, 0, "show at most `N` runs; 0 shows all")
	completeFlag(cmd, "case", a.fromServer(a.caseNames))
	completeFlag(cmd, "model", a.fromServer(a.modelNames))
	completeFlag(cmd, "launch", a.fromServer(a.launchIDs))
	return cmd
}

func (a *app) listRuns(ctx context.Context, filter runs.RunFilter, limit int) (found []runs.RunRecord, more bool, err error) {
	limit = cmp.Or(limit, math.MaxInt)
	query := url.Values{"limit": {strconv.Itoa(min(limit, largestPage-1) + 1)}}
	for name, value := range map[string]string{
		"testCase": filter.Case, "model": filter.Model, "state": filter.State, "launch": filter.Launch, "harness": filter.Harness, "account": filter.Account,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	err = client.Pages(ctx, a.api, "/runs?"+query.Encode(), func(page []runs.RunRecord) bool {
		found = append(found, page...)
		return len(found) <= limit
	})
	return found[:min(len(found), limit)], len(found) > limit, err
}

func (a *app) runIDs(ctx context.Context, _ string) ([]string, error) {
	found, err := client.Get[[]runs.RunRecord](ctx, a.api, "/runs")
	return each(found, func(r runs.RunRecord) string { return r.ID }), err
}

// outcome marks a state that would otherwise pass for the model's result.
func outcome(r runs.RunRecord) string {
	if r.Status.StoppedByBudget {
		return string(r.Status.State) + " (stopped by budget)"
	}
	if !r.Counted && r.Status.State.ByModel() {
		return string(r.Status.State) + " (not counted)"
	}
	return string(r.Status.State)
}

// bill shows what was billed or, failing that, what is known of it.
func bill(cost runs.RunCost, format func(*money.USD) string) string {
	switch {
	case cost.AtLeast != nil && cost.AtMost != nil:
		return format(cost.AtLeast) + " to " + format(cost.AtMost)
	case cost.AtLeast != nil:
		return "at least " + format(cost.AtLeast)
	case cost.AtMost != nil:
		return "at most " + format(cost.AtMost)
	}
	return format(cost.Actual)
}

// spent is dollars for a table.
func spent(sum *money.USD) string {
	if sum == nil {
		return none
	}
	return strings.Replace("$"+sum.Rounded(), "$≈", "≈$", 1)
}

func duration(seconds *float64) string {
	if seconds == nil {
		return none
	}
	return time.Duration(*seconds * float64(time.Second)).Round(time.Millisecond).String()
}

// onRun is a command on the one run that its argument names.
func (a *app) onRun(use, short string, run func(ctx context.Context, r runs.RunRecord, rest []string) error) *cobra.Command {
	return completing(a.online(use, short, func(ctx context.Context, args []string) error {
		record, err := client.Get[runs.RunRecord](ctx, a.api, client.Path("/runs/%s", args[0]))
		if err != nil {
			return a.explainMissingRun(ctx, args[0], failureOf(err))
		}
		return run(ctx, record, args[1:])
	}), a.fromServer(a.runIDs))
}

func (a *app) explainMissingRun(ctx context.Context, id string, f *failure) error {
	if f.Code == defect.NotFound {
		if job, err := client.Get[runs.Job](ctx, a.api, client.Path("/jobs/%s", id)); err == nil {
			f.Advice = append(f.Advice, fmt.Sprintf("Its job is %s, and has no record. See: cabinet jobs show %s", job.State, job.ID))
		}
	}
	return f
}

func (a *app) runsDelete() *cobra.Command {
	return completing(a.online("delete ID...", "Delete runs, with their events and artifacts", func(ctx context.Context, ids []string) (err error) {
		var deleted []string
		for _, id := range ids {
			if err = client.Delete(ctx, a.api, client.Path("/runs/%s", id), ""); err != nil {
				break
			}
			deleted = append(deleted, id)
		}
		if len(deleted) == 0 {
			return err
		}
		return cmp.Or(a.show(map[string][]string{"deleted": deleted}, func() { a.out.linef("Deleted %s.", commas(deleted)) }), err)
	}), a.fromServer(a.runIDs))
}

// formatScores is a run's first score, with its latest if it has been rescored.
func formatScores(r runs.RunRecord) string {
	if latest, _ := r.GetLatestScore(); len(r.Rescores) > 0 {
		return percent(r.Score) + ", rescored " + percent(latest)
	}
	return percent(r.Score)
}
