package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

func (a *app) studyCommands() []*cobra.Command {
	return []*cobra.Command{group("study", "Run a study from its files, and report on runs", a.studyRun(), a.studyReport(), a.studyRescore())}
}

func (a *app) studyRun() *cobra.Command {
	var (
		options       reportOptions
		label         string
		again, dryRun bool
	)
	cmd := a.online("run FILE", "Run a study from its files, and print its report", func(ctx context.Context, args []string) error {
		if err := options.check(); err != nil {
			return err
		}
		s, err := a.readStudy(ctx, args[0])
		if err != nil {
			return err
		}
		s.request.Label = cmp.Or(label, s.request.Label)
		if dryRun {
			return a.showStudyPlan(ctx, s, options.baseline)
		}
		id, err := a.startStudy(ctx, s, again, options.baseline)
		if err != nil {
			return err
		}
		progress, err := a.awaitLaunch(ctx, id)
		if a.progress(""); err != nil {
			f := failureOf(err)
			f.Advice = append(f.Advice, "The study goes on. To resume, repeat the command without --again. To stop it: cabinet jobs cancel --launch "+id)
			return f
		}
		result, err := a.launchReport(ctx, id, options.baseline)
		if err != nil {
			return err
		}
		return cmp.Or(a.showReport(s.request.Label, result, options), options.gate(result), a.describeShortfall(ctx, progress.LaunchRecord, result))
	})
	cmd.Long = cmd.Short + `. After an interrupt, the same command
resumes it. Once it has ended, the command prints the report again and spends
nothing, until a file changes or you pass --again.`
	cmd.Example = `  cabinet study run study.yaml
  cabinet study run study.yaml --label pr-12 --baseline main --fail-on-regression --markdown report.md --junit report.xml`
	cmd.Flags().StringVar(&label, "label", "", "the launch's `LABEL` (default the study's name)")
	cmd.Flags().BoolVar(&again, "again", false, "run it afresh, though nothing has changed")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "make every check of a real run and show the cost; save and queue nothing")
	options.declare(cmd)
	return completing(cmd, documentFiles())
}

// showStudyPlan is the dry run, which fails wherever startStudy would.
func (a *app) showStudyPlan(ctx context.Context, s *study, baseline string) error {
	if err := a.requireBaseline(ctx, baseline); err != nil {
		return err
	}
	plan, err := a.planStudy(ctx, s)
	if err != nil {
		return err
	}
	if additions := append(each(s.newCases, func(c newCase) string { return caseLabel(c.Slug, c.Version, "") }), plan.ModelsToImport...); len(additions) > 0 {
		a.log.linef("Nothing was saved. A real run would add these cases and models: %s.", written.SomeOf(additions, 20))
	}
	return a.show(plan, func() { a.printLaunch(ctx, plan, s.members) })
}

// startStudy returns the id of the study's launch: the newest of its label if that asked for the same, or else a new one.
func (a *app) startStudy(ctx context.Context, s *study, again bool, baseline string) (string, error) {
	previous, err := a.newestLabelled(ctx, s.request.Label)
	if err != nil {
		return "", err
	}
	if !again && s.launchedAs(previous) {
		if again, err = a.hasFailedWithoutSpend(ctx, previous.ID); err != nil {
			return "", err
		}
	}
	if !again && s.launchedAs(previous) {
		a.log.linef("This study is launch %s of %s, so nothing more is queued. To run it afresh, add --again.", previous.ID, moment(previous.CreatedAt))
		return previous.ID, nil
	}
	if err := a.requireBaseline(ctx, baseline); err != nil {
		return "", err
	}
	if err := a.warnOfUnfinished(ctx, previous.ID); err != nil {
		return "", err
	}
	// Two commands that start the same study at once get one launch.
	key := platform.Digest(fmt.Appendf(nil, "%q %q %v %v %d %d %s",
		s.request.Label, previous.ID, s.request.Cases, s.sketches(), s.request.Runs, *s.request.RetryCount, dollars(s.request.Budget)))
	result, err := a.launchStudy(ctx, s, key)
	if err != nil {
		return "", err
	}
	a.log.linef("Queued %s as launch %s. Worst case: %s.", written.Count(result.Jobs, "run"), result.LaunchID, worstCase(result.WorstCase))
	for _, warning := range result.Warnings {
		a.log.linef("warning: %s", warning)
	}
	made, err := client.Get[runs.LaunchProgress](ctx, a.api, client.Path("/gg/launches/%s", result.LaunchID))
	if err == nil && !s.launchedAs(made.LaunchRecord) {
		_, err = client.Post[runs.Cancellation](ctx, a.api, client.Path("/gg/launches/%s/cancel", result.LaunchID), nil)
		return "", cmp.Or(err, errChangedMeanwhile)
	}
	return result.LaunchID, err
}

var errChangedMeanwhile = errors.New("someone else changed a configuration as the study was launched, so the launch has been canceled; run it again")

// warnOfUnfinished points out that a new launch does not stop the last one from spending.
func (a *app) warnOfUnfinished(ctx context.Context, previousID string) error {
	if previousID == "" {
		return nil
	}
	progress, err := client.Get[runs.LaunchProgress](ctx, a.api, client.Path("/gg/launches/%s", previousID))
	if left := unfinishedOf(progress); left > 0 {
		a.log.linef("warning: The last launch with this label still has %s to finish. To stop it: cabinet jobs cancel --launch %s", written.Count(left, "run"), previousID)
	}
	return err
}

// requireBaseline fails before anything is spent, where the report would fail afterwards.
func (a *app) requireBaseline(ctx context.Context, baseline string) error {
	if baseline == "" {
		return nil
	}
	labelled, err := a.newestLabelled(ctx, baseline)
	if err != nil || labelled.ID != "" {
		return err
	}
	if _, err = client.Get[runs.LaunchProgress](ctx, a.api, client.Path("/gg/launches/%s", baseline)); defect.CodeOf(err) == defect.NotFound {
		return fmt.Errorf("you have no launch labelled `%s`, so nothing was queued; first run the study with --label %s and no --baseline", baseline, shellWord(baseline))
	}
	return err
}

// memberSketch tells a member from any that would run differently.
type memberSketch struct{ configID, name, fingerprint string }

func (s *study) sketches() []memberSketch {
	return each(s.members, func(m member) memberSketch {
		_, sketch, _ := launch.Preview(*m.config, m.models) // The launch reports any defect.
		return memberSketch{sketch.ConfigID, sketch.Preset, sketch.Fingerprint}
	})
}

// matchesLaunched accepts the id or the name, so that neither renaming a stored configuration nor pushing an inline one launches the study again.
func (m memberSketch) matchesLaunched(launched runs.MemberSketch) bool {
	return m.fingerprint == launched.Fingerprint && (m.configID == launched.ConfigID || m.name == launched.Preset)
}

func (s *study) launchedAs(l runs.LaunchRecord) bool {
	return l.Runs == s.request.Runs && l.RetryCount == min(*s.request.RetryCount, launch.MaxRetries) && dollars(l.Budget) == dollars(s.request.Budget) &&
		slices.Equal(s.request.Cases, each(l.Cases, func(c runs.PinnedCase) launch.CaseChoice {
			return launch.CaseChoice{Slug: c.Slug, Version: c.Version, Variant: c.Variant}
		})) &&
		s.matchesMembers(l.Members)
}

// matchesMembers ignores order, since stored configurations come before inline ones and a push turns one into the other.
func (s *study) matchesMembers(launched []runs.MemberSketch) bool {
	unmatched := slices.Clone(launched)
	for _, sketch := range s.sketches() {
		i := slices.IndexFunc(unmatched, sketch.matchesLaunched)
		if i < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, i, i+1)
	}
	return len(unmatched) == 0
}
