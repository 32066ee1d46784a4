package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"git.example/cabinet.git/runner/verifier"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/runs"
)

// rescore fills in the record of a job that scores a stored workspace. An error means that there is no score.
func (j *job) rescore(ctx context.Context) error {
	return j.stage("validation", &j.record.Metrics.ValidationSeconds, func() error {
		var jobCase runs.JobCase
		if err := j.api.call(ctx, http.MethodGet, j.path("case"), nil, &jobCase); err != nil {
			j.noRetry = refusedWith(err, http.StatusNotFound) // The run or its workspace has been deleted.
			return err
		}
		environment := j.buildEnvironment(jobCase)
		box, err := j.sandbox.Open(environment.Spec)
		if err != nil {
			return err
		}
		limitMB := box.GetDiskLimitMB()
		validation, err := j.validateCase(ctx, box, environment, jobCase)
		if err := errors.Join(err, box.Close()); err != nil {
			return err
		}
		if err := j.enter(ctx, runs.Validating); err != nil {
			return err
		}
		var hidden runs.JobChecks
		if err := j.api.call(ctx, http.MethodGet, j.path("checks"), nil, &hidden); err != nil {
			return j.explainConflict(ctx, err)
		}
		verifierCase := buildVerifierCase(jobCase, hidden, j.uploads("checks", hidden.Downloads))
		compressed, sizeMB, err := downloadWorkspace(ctx, environment.Start.Uploads, jobCase.Workspace.SHA256)
		if err != nil {
			return fmt.Errorf("downloading %s: %w", runs.WorkspaceArtifact, err)
		}
		defer compressed.Close()
		// The checks of a run that ended over its limit had that much space again. The bound is for sparse files, which unpack in full.
		const maxOverrunFactor = 4
		if sizeMB > limitMB*maxOverrunFactor {
			j.noRetry = true
			return fmt.Errorf("the stored workspace takes %d MiB, over %d times resources.diskMb (%d)", sizeMB, maxOverrunFactor, limitMB)
		} else if sizeMB >= limitMB {
			environment.Spec.Resources.DiskMB = sizeMB + limitMB
		}
		return environment.WithWorkspace(ctx, func(w *workspace.Workspace) error {
			archive, err := scratch()
			if err != nil {
				return err
			}
			defer archive.Close()
			if err := relocateArchive(io.NewOffsetWriter(archive, 0), compressed, w.Box.Workspace()); err != nil {
				return fmt.Errorf("reading %s: %w", runs.WorkspaceArtifact, err)
			}
			result, err := verifier.ScoreArchive(ctx, w, archive, verifierCase, validation)
			if err == nil {
				err = j.verifyBaseline(ctx, environment, w.Baseline, jobCase, result.Reverted)
			}
			if err != nil {
				return err
			}
			j.record.Validation = result
			j.harness.key.redactValidation(&j.record.Validation)
			j.record.Status.State = runs.Completed
			return nil
		})
	})
}
