package runs

import (
	"context"
	"fmt"
	"time"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// CaseValidationAccess covers AcquireValidation and StoreValidation.
var CaseValidationAccess = CaseAccess.And(platform.Edits(JobTable), platform.WritesObjects(platform.DataBucket))

// failureTTL is how long a failed validation spares the jobs that were already queued from repeating it.
const failureTTL = 10 * time.Minute

// ValidationRequest identifies the environment in which a job is about to run.
type ValidationRequest struct {
	Fingerprint string `json:"fingerprint" doc:"A SHA-256, in lowercase hex, of the runner's environment and the variant's specs."`
}

// ValidationReport is the result of the validation that a job was assigned.
type ValidationReport struct {
	ValidationRequest
	Result cases.Validation `json:"result"`
}

// ValidationStatus has at most one of its fields. With neither, another job is validating: ask again.
type ValidationStatus struct {
	Result     *cases.Validation `json:"result,omitzero"`
	Assignment *JobChecks        `json:"assignment,omitzero" doc:"The job must validate its case with these, and store the result."`
}

// validationRow is a validation in progress or, once it has a Result, its outcome.
type validationRow struct {
	JobID    string                              `json:"jobId"`
	LaunchID string                              `json:"launchId"`
	Result   *platform.Stashed[cases.Validation] `json:"result,omitzero"`
	// FailedAt is zero unless the result is a failure.
	FailedAt time.Time `json:"failedAt,omitzero"`
}

// hasResultFor reports whether job can use the stored result. A job that was launched after a failure validates again.
func (v validationRow) hasResultFor(job Job, now time.Time) bool {
	wasQueued := job.LaunchID == v.LaunchID || job.LaunchedAt.Before(v.FailedAt)
	return v.Result != nil && (v.FailedAt.IsZero() || wasQueued && now.Sub(v.FailedAt) < failureTTL)
}

// AcquireValidation returns the validation of the job's case in an environment. If there is none, and no live job is
// producing one, it assigns that to this job. It is a Conflict unless the job is Starting, since no agent exists then.
func (q Queue) AcquireValidation(ctx context.Context, hold Hold, in ValidationRequest, defects defect.List) (ValidationStatus, error) {
	return platform.Update(ctx, func() (ValidationStatus, error) {
		job, row, err := q.loadValidation(ctx, hold, in, defects)
		if err != nil {
			return ValidationStatus{}, err
		}
		if row.Value.hasResultFor(job, q.now()) {
			result, err := row.Value.Result.Open(ctx, q.ports.Objects)
			return ValidationStatus{Result: &result}, err
		}
		if row.Exists() && row.Value.Result == nil && row.Value.JobID != job.ID {
			owner, err := q.load(ctx, row.Value.JobID)
			if err != nil || owner.Value.Job.State == Starting && owner.Value.Job.LeaseExpiresAt.After(q.now()) {
				return ValidationStatus{}, err
			}
		}
		if err := q.ports.Table.Commit(ctx, row.Replace(validationRow{JobID: job.ID, LaunchID: job.LaunchID})); err != nil {
			return ValidationStatus{}, err
		}
		assignment, err := q.loadChecks(ctx, job, true)
		return ValidationStatus{Assignment: &assignment}, err
	})
}

// StoreValidation stores the result of an assigned validation. It changes nothing if the
// result is stored already, or if the assignment has passed to another job.
func (q Queue) StoreValidation(ctx context.Context, hold Hold, in ValidationReport, defects defect.List) error {
	_, err := platform.Update(ctx, func() (done struct{}, err error) {
		job, row, err := q.loadValidation(ctx, hold, in.ValidationRequest, defects)
		if err != nil || row.Value.JobID != job.ID || row.Value.Result != nil {
			return done, err
		}
		next := row.Value
		if in.Result.Failure = shortDetail(in.Result.Failure); in.Result.Failure != "" {
			next.FailedAt = q.now()
		}
		result, err := platform.Stash(ctx, q.ports.Objects, "validations/"+job.TestCaseSlug, in.Result)
		if err != nil {
			return done, err
		}
		next.Result = &result
		return done, q.ports.Table.Commit(ctx, row.Replace(next))
	})
	return err
}

func (q Queue) loadValidation(ctx context.Context, hold Hold, in ValidationRequest, defects defect.List) (job Job, row platform.Row[validationRow], err error) {
	held, err := q.held(ctx, hold)
	if err != nil {
		return job, row, err
	}
	if !platform.IsDigest(in.Fingerprint) {
		defects.AddFirst(defect.Defect{Locus: "fingerprint", Code: "pattern", Found: defect.Excerpt(in.Fingerprint), Message: "Expected 64 lowercase hex digits."})
	}
	if err := defects.Err(defect.BadRequest, "The validation"); err != nil {
		return job, row, err
	}
	if job = held.Value.Job; job.State != Starting {
		return job, row, defect.Errorf(defect.Conflict, "Job %s is %s; a case is validated only while its job is starting.", job.ID, job.State)
	}
	// A version that was deleted can be pushed again with other content.
	contentDigest, err := cases.NewStore(q.ports).GetContentDigest(ctx, job.TestCaseSlug, job.TestCaseVersion)
	if err != nil {
		return job, row, err
	}
	row, err = platform.Load[validationRow](ctx, q.ports.Table, JobTable.Key("validation/"+job.TestCaseSlug, contentDigest+"/"+in.Fingerprint))
	if err != nil {
		return job, row, fmt.Errorf("reading the validation of %s: %w", job.TestCaseSlug, err)
	}
	return job, row, nil
}
