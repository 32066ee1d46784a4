package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/shared/monitor"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

func (a *app) runsShow() *cobra.Command {
	var allTests bool
	cmd := a.onRun("show ID", "Show a run's result, costs, checks and tests", func(ctx context.Context, r runs.RunRecord, _ []string) (err error) {
		var overview monitor.RunOverview
		if r.LaunchID != "" && !a.asJSON {
			if overview, err = a.overview(ctx, r.ID); err != nil {
				return err
			}
		}
		return a.show(r, func() {
			a.printRun(r)
			a.printSpend(r.Metrics.Models)
			a.printProfiles(overview.Profiles)
			a.printValidation(r.Validation, allTests)
		})
	})
	cmd.Flags().BoolVar(&allTests, "all-tests", false, "list every recorded test and reverted path, not only the first failures")
	return cmd
}

func (a *app) printRun(r runs.RunRecord) {
	s := r.Subject
	var fields table
	fields.field("Run", r.ID)
	fields.field("State", outcome(r))
	fields.field("Score", percent(r.Score))
	fields.field("Case", caseLabel(s.TestCaseSlug, s.TestCaseVersion, s.Variant))
	fields.field("Rescore of", r.RescoreOf)
	for _, link := range r.Rescores {
		fields.add("Rescore", fmt.Sprintf("%s against %s (%s)", percent(&link.Score), link.TestCaseVersion, link.ID))
	}
	fields.field("Configuration", s.Preset)
	fields.field("Fingerprint", s.Fingerprint)
	fields.field("Model", s.ModelID)
	fields.field("Harness", strings.TrimSpace(s.HarnessSlug+" "+s.HarnessVersion))
	fields.add("List cost", dollars(r.Metrics.Cost.Comparable))
	fields.add("Billed", bill(r.Metrics.Cost, dollars))
	if unpriced := r.Metrics.Cost.UnpricedReplies; unpriced > 0 {
		fields.add("Unpriced replies", unpriced)
	}
	if count := runs.CountPendingCosts(r.Metrics.Models); count > 0 {
		fields.add("Cost look-ups", written.Count(count, "request")+" not priced yet")
	}
	if r.Metrics.Cost.RunnerLost {
		fields.add("Runner lost", "tokens and cost are those of its last heartbeat")
	}
	fields.field("Run time", duration(r.Metrics.RunTimeSeconds))
	fields.field("Finished", moment(r.FinishedAt))
	fields.field("Account", r.Account)
	fields.field("Launch", r.LaunchID)
	fields.field("Label", r.Label)
	fields.field("Artifacts", commas(each(r.Artifacts, func(kept runs.Artifact) string { return fmt.Sprintf("%s (%d bytes)", kept.Name, kept.Size) })))
	a.out.table(fields)
	for _, detail := range []string{r.Status.Detail, r.Validation.Detail} {
		if detail != "" {
			a.out.linef("")
			a.out.block("", detail)
		}
	}
}

func (a *app) printSpend(models []runs.ModelSpend) {
	if len(models) == 0 {
		return
	}
	rows := newTable("MODEL", "INPUT", "CACHED", "OUTPUT", "REASONING", "LIST COST", "BILLED")
	for _, m := range models {
		t := m.Tokens
		input := fmt.Sprint(orNone(t.UncachedInput))
		if t.CacheWrite != nil && *t.CacheWrite > 0 {
			input += fmt.Sprintf(" (incl. %d cache write)", *t.CacheWrite)
		}
		rows.add(m.ModelID, input, orNone(t.CachedInput), orNone(t.Output), orNone(t.Reasoning), spent(m.Cost.Comparable), bill(m.Cost, spent))
	}
	a.out.linef("")
	a.out.table(rows)
}
