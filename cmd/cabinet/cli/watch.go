package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/runs"
)

func (a *app) jobsWatch() *cobra.Command {
	return completing(a.online("watch LAUNCH", "Wait for a launch, and show its results", func(ctx context.Context, args []string) error {
		results, err := a.watch(ctx, args[0])
		if err != nil {
			return err
		}
		return cmp.Or(a.show(results, func() { a.printResults(results) }), results.err())
	}), a.fromServer(a.launchIDs))
}

// watchLaunched is the rest of a launch with --watch.
func (a *app) watchLaunched(ctx context.Context, result launched, members []member) error {
	if !a.asJSON {
		a.printLaunch(ctx, result, members)
	}
	results, err := a.watch(ctx, result.LaunchID)
	if err != nil {
		return err
	}
	result.Results = &results
	return cmp.Or(a.show(result, func() {
		a.out.linef("")
		a.printResults(results)
	}), results.err())
}

// watch waits until every job of the launch has ended. It gives up when a pause is all that is left to wait for.
func (a *app) watch(ctx context.Context, id string) (results launchResults, err error) {
	progress, err := a.awaitLaunch(ctx, id)
	if a.progress(""); err != nil {
		f := failureOf(err)
		if progress.ID != "" {
			f.Advice = append(f.Advice, "The launch stands. To go on waiting: cabinet jobs watch "+id)
		}
		return results, f
	}
	jobs, _, err := a.listJobs(ctx, id, false, 0)
	if err != nil {
		return results, err
	}
	records, _, err := a.listRuns(ctx, runs.RunFilter{Launch: id}, 0)
	if err != nil {
		return results, err
	}
	results = launchResults{Launch: progress.LaunchRecord, Failures: failuresOf(jobs, records), StoppedByBudget: progress.StoppedByBudget}
	results.Report, err = a.launchReport(ctx, id, "")
	return results, err
}

// awaitLaunch returns the last progress that it saw, also with an error.
func (a *app) awaitLaunch(ctx context.Context, id string) (progress runs.LaunchProgress, err error) {
	for {
		seen, err := client.Get[runs.LaunchProgress](ctx, a.api, client.Path("/gg/launches/%s", id))
		if err != nil {
			return progress, err
		}
		progress = seen
		unfinished, states := unfinishedOf(progress), slices.Sorted(maps.Keys(progress.States))
		if unfinished == 0 {
			return progress, nil
		}
		if unfinished == progress.States[runs.Pending] && progress.Paused != nil {
			return progress, &failure{Code: "paused", Message: progress.Paused.Message, Advice: []string{"To resume it: cabinet jobs resume"}}
		}
		a.progress(commas(each(states, func(state runs.State) string {
			text := fmt.Sprint(progress.States[state], " ", visible(string(state)))
			if state == runs.Canceled && progress.StoppedByBudget > 0 {
				text += fmt.Sprintf(" (%d by the budget)", progress.StoppedByBudget)
			}
			return text
		})))
		// Each look reads every job that has started, so a large launch is asked less often.
		if err := pause(ctx, pollPause+time.Duration(progress.Size())*time.Millisecond); err != nil {
			return progress, err
		}
	}
}

func unfinishedOf(progress runs.LaunchProgress) (jobs int) {
	for state, count := range progress.States {
		if !state.Ended() {
			jobs += count
		}
	}
	return jobs
}
