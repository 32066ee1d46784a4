package runner

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/verifier"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// validateCase returns the validation of the job's case in this environment. The first job to ask produces it
// while the others wait. The error wraps errCaseInvalid if the case cannot be solved here.
func (j *job) validateCase(ctx context.Context, box *sandbox.Box, environment verifier.Environment, jobCase runs.JobCase) (cases.Validation, error) {
	fingerprint, err := j.computeFingerprint(ctx, box, environment.Spec, jobCase)
	if err != nil {
		return cases.Validation{}, err
	}
	request := runs.ValidationRequest{Fingerprint: fingerprint}
	var status runs.ValidationStatus
	for pause := j.timing.Poll / 100; status.Result == nil; pause = min(pause*3/2, j.timing.Poll) {
		if err := j.api.call(ctx, http.MethodPost, j.path("validation"), request, &status); err != nil {
			return cases.Validation{}, j.explainConflict(ctx, err)
		}
		if status.Assignment != nil {
			if status.Result, err = j.produceValidation(ctx, request, environment, jobCase, *status.Assignment); err != nil {
				return cases.Validation{}, j.explainConflict(ctx, err)
			}
		} else if status.Result == nil {
			select {
			case <-ctx.Done():
				return cases.Validation{}, context.Cause(ctx)
			case <-time.After(pause):
			}
		}
	}
	if failure := status.Result.Failure; failure != "" {
		return cases.Validation{}, fmt.Errorf("%w: %s", errCaseInvalid, failure)
	}
	return *status.Result, nil
}

func (j *job) produceValidation(ctx context.Context, request runs.ValidationRequest, environment verifier.Environment, jobCase runs.JobCase, hidden runs.JobChecks) (*cases.Validation, error) {
	uploads := j.newUploads(hidden.Downloads, func(ctx context.Context) (runs.Downloads, error) {
		var status runs.ValidationStatus
		if err := j.api.once(ctx, http.MethodPost, j.path("validation"), request, &status); err != nil {
			return nil, err
		} else if status.Assignment == nil {
			return nil, refused{message: "the validation has passed to another job"}
		}
		return status.Assignment.Downloads, nil
	})
	result, err := verifier.Validate(ctx, environment, buildVerifierCase(jobCase, hidden, uploads))
	if err != nil {
		return nil, fmt.Errorf("validating the case: %w", err)
	}
	return &result, j.api.call(ctx, http.MethodPut, j.path("validation"), runs.ValidationReport{ValidationRequest: request, Result: result}, nil)
}

// computeFingerprint identifies what a validation depends on besides the case version. Installing, upgrading or
// removing a program changes the modification time of its directory on the PATH, which replicas of one image share.
func (j *job) computeFingerprint(ctx context.Context, box *sandbox.Box, spec sandbox.Spec, jobCase runs.JobCase) (string, error) {
	var searchPath strings.Builder
	if err := box.Run(ctx, sandbox.Command{Args: sandbox.Shell(`printf %s "$PATH"`), Stdout: &searchPath}).Err; err != nil {
		return "", fmt.Errorf("reading the run's PATH: %w", err)
	}
	parts := []any{verifier.Version, j.record.Subject.HarnessVersion, j.record.Environment, spec, jobCase.Specs}
	for _, dir := range filepath.SplitList(searchPath.String()) {
		if info, err := os.Stat(dir); err == nil {
			parts = append(parts, dir, info.ModTime().UnixNano())
		}
	}
	return platform.Digest(written.JSON(parts)), nil
}

// explainConflict returns err. A conflict means that the job has ended meanwhile, and a heartbeat learns how.
func (j *job) explainConflict(ctx context.Context, err error) error {
	if refusedWith(err, http.StatusConflict) {
		_ = j.heartbeat(ctx) // If it fails, err is reported as it is.
	}
	return err
}
