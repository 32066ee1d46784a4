package runs

import (
	"context"
	"maps"
	"slices"
	"sync"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// Downloads gives, by SHA-256, where to fetch each upload that the files name, for 15 minutes.
type Downloads map[string]platform.SignedRequest

// JobCase is a job's variant of its case, without the checks.
type JobCase struct {
	Prompt        string          `json:"prompt"`
	Files         cases.Files     `json:"files" doc:"The starting workspace."`
	Specs         cases.Files     `json:"specs" doc:"The case's, with the variant's laid over them."`
	Init          string          `json:"init,omitzero"`
	Network       bool            `json:"network"`
	KeepProcesses bool            `json:"keepProcesses,omitzero"`
	Resources     cases.Resources `json:"resources,omitzero"`
	Workspace     *Artifact       `json:"workspace,omitzero" doc:"For a rescore, the stored workspace, which is among the downloads."`
	Diff          *Artifact       `json:"diff,omitzero" doc:"For a rescore, the run's changes.diff, which is among the downloads."`
	Reverted      []string        `json:"reverted,omitempty" doc:"For a rescore, the paths that were reverted for the run's first score."`
	Downloads     Downloads       `json:"downloads"`
}

// JobChecks are the checks of a job's case. Every weight and timeout is filled in.
type JobChecks struct {
	Checks    []cases.Check `json:"checks"`
	Editable  []string      `json:"editable,omitempty"`
	Solution  cases.Files   `json:"solution,omitempty" doc:"Only in the assignment of a validation."`
	Downloads Downloads     `json:"downloads"`
}

// Case returns what the job's workspace starts from, or a Conflict once the holder has made its last report.
func (q Queue) Case(ctx context.Context, hold Hold) (JobCase, error) {
	row, err := q.held(ctx, hold)
	if err != nil {
		return JobCase{}, err
	}
	if !row.Value.listening() {
		return JobCase{}, errClosed
	}
	job := row.Value.Job
	whole, err := cases.NewStore(q.ports).Get(ctx, job.TestCaseSlug, job.TestCaseVersion)
	if err != nil {
		return JobCase{}, err
	}
	posed := JobCase{Files: whole.Files, Init: whole.Init, Network: whole.Network, KeepProcesses: whole.KeepProcesses, Resources: whole.Resources}
	posed.Prompt, posed.Specs = whole.Pose(job.Variant)
	posed.Downloads, err = q.downloads(ctx, posed.Files, posed.Specs)
	if err == nil && job.RescoreOf != "" {
		err = q.addStoredWorkspace(ctx, job.RescoreOf, &posed)
	}
	return posed, err
}

// Checks returns the checks while the job is Validating, and otherwise a Conflict.
func (q Queue) Checks(ctx context.Context, hold Hold) (JobChecks, error) {
	row, err := q.held(ctx, hold)
	if err != nil {
		return JobChecks{}, err
	}
	job := row.Value.Job
	if job.State != Validating {
		return JobChecks{}, defect.Errorf(defect.Conflict, "The checks are given out only while a job is validating, and this one is %s.", job.State)
	}
	return q.loadChecks(ctx, job, false)
}

func (q Queue) loadChecks(ctx context.Context, job Job, withSolution bool) (JobChecks, error) {
	whole, err := cases.NewStore(q.ports).Get(ctx, job.TestCaseSlug, job.TestCaseVersion)
	if err != nil {
		return JobChecks{}, err
	}
	hidden := JobChecks{Checks: whole.Checks, Editable: whole.Editable}
	if withSolution {
		hidden.Solution = whole.Solution
	}
	files := []cases.Files{hidden.Solution}
	for _, check := range whole.Checks {
		files = append(files, check.Files)
	}
	hidden.Downloads, err = q.downloads(ctx, files...)
	return hidden, err
}

func (q Queue) downloads(ctx context.Context, folders ...cases.Files) (Downloads, error) {
	downloads := Downloads{}
	for _, files := range folders {
		for _, file := range files {
			if file.Upload != nil {
				downloads[file.Upload.SHA256] = platform.SignedRequest{}
			}
		}
	}
	var mu sync.Mutex
	err := inParallel(slices.Collect(maps.Keys(downloads)), func(digest string) error {
		signed, err := cases.NewStore(q.ports).Download(ctx, digest)
		mu.Lock()
		defer mu.Unlock()
		downloads[digest] = signed
		return err
	})
	return downloads, err
}
