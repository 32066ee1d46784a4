package cli

import (
	"context"
	"slices"
	"strings"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// describeShortfall is shortfall, with the first few causes of the jobs that failed before their agent started.
func (a *app) describeShortfall(ctx context.Context, launch runs.LaunchRecord, result report.Report) error {
	const maxCauses, maxCauseLength = 5, 300
	err := shortfall(launch, result)
	if err == nil {
		return nil
	}
	jobs, _, _ := a.listJobs(ctx, launch.ID, false, 0) // Without them, the advice still says where to look.
	var causes []string
	for _, job := range jobs {
		line, _, _ := strings.Cut(job.Detail, "\n")
		_, reason, isSetup := strings.Cut(line, "setup: ")
		cause := caseLabel(job.TestCaseSlug, job.TestCaseVersion, "") + ": " + written.Clip(reason, maxCauseLength)
		if isSetup && job.State == runs.Failed && job.RetryJobID == "" && len(causes) < maxCauses && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	f := failureOf(err)
	f.Advice = append(causes, f.Advice...)
	return f
}

// hasFailedWithoutSpend reports whether every job of a launch has failed with no result and no cost, so that repeating it loses nothing.
func (a *app) hasFailedWithoutSpend(ctx context.Context, launchID string) (bool, error) {
	progress, err := client.Get[runs.LaunchProgress](ctx, a.api, client.Path("/gg/launches/%s", launchID))
	if err != nil {
		return false, err
	}
	for state, count := range progress.States {
		if state != runs.Failed && count > 0 {
			return false, nil
		}
	}
	result, err := a.launchReport(ctx, launchID, "")
	return result.Counted == 0 && result.Spent != nil && result.Spent.Sign() == 0, err
}
