package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

func (a *app) studyRescore() *cobra.Command {
	var (
		options reportOptions
		request runs.RescoreRequest
		chosen  []string
	)
	cmd := a.online("rescore LAUNCH", "Score a launch's runs against newer checks, with no model call", func(ctx context.Context, args []string) error {
		if err := options.check(); err != nil {
			return err
		}
		for _, text := range chosen {
			slug, version, _ := strings.Cut(strings.TrimSpace(text), "@")
			request.Cases = append(request.Cases, runs.RescoreChoice{Slug: slug, Version: version})
		}
		labelled, err := a.newestLabelled(ctx, args[0])
		if err != nil {
			return err
		}
		if err := a.requireBaseline(ctx, options.baseline); err != nil {
			return err
		}
		plan, err := client.Post[runs.RescorePlan](ctx, a.api, client.Path("/gg/launches/%s/rescore", cmp.Or(labelled.ID, args[0])), request)
		if err != nil {
			return err
		}
		a.warnOfSkippedRuns(plan.Skipped)
		if request.DryRun {
			return a.show(plan, func() { a.printRescorePlan(plan) })
		}
		incomplete, err := a.awaitRescore(ctx, plan)
		if err != nil {
			return err
		}
		result, err := a.launchReport(ctx, plan.SourceLaunchID, options.baseline)
		if err != nil {
			return err
		}
		return cmp.Or(a.showReport(args[0], result, options), incomplete.toError(), options.gate(result))
	})
	cmd.Long = cmd.Short + `.
LAUNCH is an id or a label. Each stored workspace is scored against the newest
version of its case, which must have the same prompt, files, specs and init.
Repeating the command resumes it, and rescores no run twice.`
	cmd.Example = `  cabinet cases push cases/word-count && cabinet study rescore main
  cabinet study rescore main --case word-count@v2 --dry-run`
	cmd.Flags().StringArrayVar(&chosen, "case", nil, "rescore only this `SLUG[@VERSION]`; may be repeated")
	cmd.Flags().BoolVar(&request.Again, "again", false, "also rescore the runs whose score is already from that version")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "show what would be rescored; queue nothing")
	options.declare(cmd)
	return completing(cmd, a.fromServer(a.launchIDs))
}

// warnOfSkippedRuns prints one line for each cause.
func (a *app) warnOfSkippedRuns(skipped []runs.SkippedRun) {
	var messages []string
	runIDs := map[string][]string{}
	for _, run := range skipped {
		if runIDs[run.Message] = append(runIDs[run.Message], run.RunID); len(runIDs[run.Message]) == 1 {
			messages = append(messages, run.Message)
		}
	}
	for _, message := range messages {
		a.log.linef("warning: Not rescored: %s. %s", written.SomeOf(runIDs[message], 10), message)
	}
}

func (a *app) printRescorePlan(plan runs.RescorePlan) {
	rows := newTable("CASE", "AGAINST", "TO RESCORE", "UP TO DATE")
	for _, c := range plan.Cases {
		rows.add(caseLabel(c.Slug, c.FromVersion, c.Variant), c.ToVersion, c.Jobs, c.UpToDate)
	}
	a.out.table(rows)
	a.out.linef("This would rescore %s of launch %s, with no model call.", written.Count(plan.Jobs, "run"), plan.SourceLaunchID)
}

// failedRescores are the last attempts of a rescore that gave no score.
type failedRescores []runs.Job

// awaitRescore waits until the plan's launch, if it has one, has ended.
func (a *app) awaitRescore(ctx context.Context, plan runs.RescorePlan) (failedRescores, error) {
	switch {
	case plan.LaunchID == "" && len(plan.Skipped) > 0:
		a.log.linef("No other run needs a rescore, so nothing is queued.")
		return nil, nil
	case plan.LaunchID == "":
		a.log.linef("Every score is already from the chosen version of its case, so nothing is queued. To add a version: cabinet cases push DIR")
		return nil, nil
	case plan.InProgress:
		a.log.linef("Launch %s is already rescoring these runs, so nothing more is queued.", plan.LaunchID)
	default:
		a.log.linef("Queued the rescore of %s as launch %s. It calls no model.", written.Count(plan.Jobs, "run"), plan.LaunchID)
	}
	_, err := a.awaitLaunch(ctx, plan.LaunchID)
	if a.progress(""); err != nil {
		f := failureOf(err)
		f.Advice = append(f.Advice, "The rescore goes on. To resume, repeat the command. To stop it: cabinet jobs cancel --launch "+plan.LaunchID)
		return nil, f
	}
	jobs, _, err := a.listJobs(ctx, plan.LaunchID, false, 0)
	isScored := map[string]bool{}
	for _, job := range jobs {
		isScored[job.RescoreOf] = isScored[job.RescoreOf] || job.State == runs.Succeeded
	}
	return slices.DeleteFunc(jobs, func(job runs.Job) bool { return isScored[job.RescoreOf] || job.RetryJobID != "" }), err
}

func (failed failedRescores) toError() error {
	if len(failed) == 0 {
		return nil
	}
	f := &failure{Code: "incomplete", Message: fmt.Sprintf("The rescore of %s gave no result, and changed no score: %s.",
		written.Count(len(failed), "run"), written.SomeOf(each(failed, func(job runs.Job) string { return job.RescoreOf }), 10))}
	var causes []string
	runIDs := map[string][]string{}
	for _, job := range failed {
		firstLine, _, _ := strings.Cut(job.Detail, "\n")
		cause := job.TestCaseSlug + ": " + cmp.Or(firstLine, "the job's state is "+string(job.State))
		if runIDs[cause] = append(runIDs[cause], job.RescoreOf); len(runIDs[cause]) == 1 {
			causes = append(causes, cause)
		}
	}
	for _, cause := range causes {
		f.Advice = append(f.Advice, fmt.Sprintf("%s (%s)", cause, written.SomeOf(runIDs[cause], 3)))
	}
	f.Advice = append(f.Advice, "To try these again, repeat the command.")
	return f
}
