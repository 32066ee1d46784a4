package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/runs"
)

// jobs lists them by itself too.
func (a *app) jobs() *cobra.Command {
	cmd := a.jobsList("jobs", "List, watch, cancel and pause jobs")
	cmd.Args = onlySubcommands
	cmd.AddCommand(a.jobsList("list", "List jobs, newest launch first"), a.jobsShow(), a.jobsWatch(), a.jobsCancel(), a.jobsPause(), a.jobsResume())
	return cmd
}

func (a *app) jobsList(use, short string) *cobra.Command {
	var (
		launchID string
		active   bool
		limit    int
	)
	cmd := a.online(use, short, func(ctx context.Context, _ []string) error {
		jobs, more, err := a.listJobs(ctx, launchID, active, limit)
		if err != nil {
			return err
		}
		defer a.warnOfPause(jobs)
		if more {
			defer a.log.linef("These are the first %s. --limit 0 shows all.", limit)
		}
		return showList(a, jobs, "No jobs.", newTable("ID", "STATE", "CASE", "CONFIGURATION", "MODEL", "LAUNCHED", "LABEL"), func(j runs.Job) []any {
			return []any{j.ID, j.State, caseLabel(j.TestCaseSlug, j.TestCaseVersion, j.Variant), j.Preset, j.ModelID, moment(j.LaunchedAt), j.Label}
		})
	})
	cmd.Flags().StringVar(&launchID, "launch", "", "only the jobs of the launch with this `ID`")
	cmd.Flags().BoolVar(&active, "active", false, "only unfinished jobs, in queue order")
	countFlag(cmd, &limit, "limit", 50, 0, "show at most `N` jobs; 0 shows all")
	completeFlag(cmd, "launch", a.fromServer(a.launchIDs))
	return cmd
}

const largestPage = 1000

func (a *app) listJobs(ctx context.Context, launchID string, active bool, limit int) (jobs []runs.Job, more bool, err error) {
	if limit == 0 {
		limit = math.MaxInt
	}
	path := client.Path("/jobs?launch=%s&limit=%s", launchID, fmt.Sprint(min(limit, largestPage-1)+1))
	if active && launchID == "" {
		path = fmt.Sprintf("/jobs/active?limit=%d", min(limit, largestPage-1)+1)
	}
	err = client.Pages(ctx, a.api, path, func(page []runs.Job) bool {
		for _, job := range page {
			if !active || !job.State.Ended() {
				jobs = append(jobs, job)
			}
		}
		return len(jobs) <= limit
	})
	return jobs[:min(len(jobs), limit)], len(jobs) > limit, err
}

func (a *app) jobsShow() *cobra.Command {
	return completing(a.online("show ID", "Show a job and what it was pinned to", func(ctx context.Context, args []string) error {
		job, err := client.Get[runs.Job](ctx, a.api, client.Path("/jobs/%s", args[0]))
		if err != nil {
			return err
		}
		request, err := client.Get[runs.JobRequest](ctx, a.api, client.Path("/jobs/%s/request", job.ID))
		if err != nil {
			return err
		}
		return a.show(struct {
			runs.Job
			Request runs.JobRequest `json:"request"`
		}{job, request}, func() { a.printJob(job, request) })
	}), a.fromServer(a.jobIDs))
}

func (a *app) printJob(job runs.Job, request runs.JobRequest) {
	var fields table
	fields.field("Job", job.ID)
	fields.field("State", job.State)
	fields.field("Detail", job.Detail)
	fields.field("Case", caseLabel(job.TestCaseSlug, job.TestCaseVersion, job.Variant))
	fields.field("Configuration", job.Preset)
	fields.field("Fingerprint", job.Fingerprint)
	fields.field("Max cost", dollars(job.MaxCost))
	fields.field("Time limit", fmt.Sprint(request.MaxRuntimeSeconds, " s"))
	fields.field("Launch", job.LaunchID)
	fields.field("Label", job.Label)
	fields.field("Run", fmt.Sprintf("%d, attempt %d", job.Repeat+1, job.Attempt+1))
	fields.field("Retries allowed", request.RetryCount)
	fields.field("Launched", moment(job.LaunchedAt)+" by "+job.Account)
	fields.field("Started", moment(job.StartedAt))
	fields.field("Ended", moment(job.EndedAt))
	if job.StoppedByBudget {
		fields.add("Stopped by", "the launch's budget")
	}
	fields.field("Retried as", job.RetryJobID)
	fields.field("Record", job.RecordID)
	fields.field("Rescore of", job.RescoreOf)
	if a.out.table(fields); job.RescoreOf != "" { // It has no pin.
		return
	}

	agents := newTable("AGENT", "TYPE", "MODEL", "CAPABILITIES")
	for _, agent := range request.CapabilitySet.Agents {
		agents.add(agent.Slug, agent.Type(), agent.ModelID, commas(enabled(agent)))
	}
	a.out.linef("")
	a.out.table(agents)
	a.printPins([]runs.Pin{request.Pin}, math.MaxInt)
}

func enabled(agent capset.Profile) (ids []string) {
	for _, capability := range agent.Capabilities {
		if capability.Enabled {
			ids = append(ids, capability.ID)
		}
	}
	return ids
}
