package runs

import (
	"cmp"
	"context"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
)

// StatusReport is a runner's word on its job.
type StatusReport struct {
	State   State       `json:"state" enum:"starting,running,validating,storing,succeeded,failed,canceled" doc:"Where there is a record, its status decides which of the last three the job ends as."`
	Detail  string      `json:"detail,omitzero" doc:"Kept to 2000 characters."`
	Record  *RunRecord  `json:"record,omitzero" doc:"Needed with succeeded. One sent with storing is held, and ends the job if the runner is lost."`
	Refusal PauseReason `json:"refusal,omitzero" enum:"key_refused,no_credit" doc:"With failed: OpenRouter answered 401 or 402. The queue pauses, and the run waits again without using up a retry."`
	NoRetry bool        `json:"noRetry,omitzero" doc:"With failed: another attempt would fail in the same way, so none is queued."`
}

// Report applies a runner's report, and renews its lease. A report that is late
// or repeated succeeds and changes nothing, except that starting a canceled job is a Conflict.
func (q Queue) Report(ctx context.Context, hold Hold, in StatusReport, defects defect.List) error {
	invalid := in.check(defects)
	find := func() (platform.Row[jobRow], error) { return q.held(ctx, hold) }
	_, err := q.changeFound(ctx, find, func(row platform.Row[jobRow], next *jobRow) (writes []platform.Write, err error) {
		// Its share of the budget has gone to other jobs.
		if job := row.Value.Job; job.State == Canceled && job.StartedAt.IsZero() && in.Record == nil && !in.State.Ended() {
			return nil, defect.Errorf(defect.Conflict, "The job was canceled before it started. Do not run it; report it as canceled.")
		}
		if invalid != nil || !row.Value.heeds(in) {
			return nil, invalid
		}
		in := in
		if job := row.Value.Job; job.RescoreOf != "" {
			if in, err = in.restrictToRescore(job); err != nil {
				return nil, err
			}
		}
		if in.Record != nil {
			if err := q.acceptRecord(ctx, next, *in.Record); err != nil {
				return nil, err
			}
			if summary, _ := readSummary(in.Record.Subject.Summary); summary != nil {
				next.ToolCalls = &summary.ToolCalls
			}
		}
		if !in.State.Ended() {
			next.Job.State, next.Job.Detail, next.Job.LeaseExpiresAt = in.State, shortDetail(in.Detail), q.now().Add(LeaseTime)
			next.Job.StartedAt = cmp.Or(next.Job.StartedAt, q.now())
			return move(row, *next), nil
		}
		if next.Awaited = false; row.Value.Job.State == Canceled {
			writes = move(row, *next)
		} else {
			next.Job.State, next.Job.Detail = in.State, shortDetail(in.Detail)
			if in.NoRetry {
				next.RetriesLeft = 0
			}
			writes, err = q.end(ctx, row, next, in.Refusal != "")
		}
		if in.Refusal != "" {
			writes = append(writes, q.pauseFor(in.Refusal, hold.JobID))
		}
		return writes, err
	})
	return err
}

func (in StatusReport) check(defects defect.List) error {
	v := review{root: "record", defects: defects}
	switch {
	case in.Record != nil:
		v.record(in.Record)
	case in.State == Succeeded:
		v.refuse("", "missing", "A job succeeds only with its record.")
	}
	if in.Refusal != "" && in.State != Failed && in.State != Canceled {
		v.defects.Addf("refusal", "invalid", "A job that was refused has failed.")
	}
	return v.defects.Err(defect.Unprocessable, "The report")
}

// heeds reports whether the job has any use for the report.
func (j jobRow) heeds(in StatusReport) bool {
	if j.Job.State.Ended() {
		return j.Awaited && in.State.Ended()
	}
	return in.State.rank() >= j.Job.State.rank()
}

// acceptRecord makes record the job's, in place of its heartbeats' spend and of a record that was filed from that.
func (q Queue) acceptRecord(ctx context.Context, next *jobRow, record RunRecord) (err error) {
	if next.Record, err = q.prepare(ctx, next.Job, record); err != nil {
		return err
	}
	next.Spend, next.LookupPending = nil, len(ListUnpricedGenerations(record.Metrics.Models)) > 0
	if next.Job.RecordID != "" {
		previous, err := platform.Load[storedRun](ctx, q.ports.Table, storedKey(next.Job.ID))
		next.Record.previous = &previous
		return err
	}
	return nil
}

// prepare completes a runner's record from the job and its pin, ready to be filed.
func (q Queue) prepare(ctx context.Context, job Job, record RunRecord) (*storedRun, error) {
	request, err := q.requestOf(ctx, job)
	if err != nil {
		return nil, err
	}
	record.ID = job.ID
	record.RunOrigin = RunOrigin{Account: job.Account, LaunchID: job.LaunchID, Label: job.Label, Attempt: job.Attempt, RescoreOf: job.RescoreOf}
	record.Subject = RunSubject{
		TestCaseSlug: job.TestCaseSlug, TestCaseVersion: job.TestCaseVersion, Variant: job.Variant,
		HarnessSlug: job.HarnessSlug, HarnessVersion: record.Subject.HarnessVersion,
		ModelID: job.ModelID, Preset: job.Preset, ConfigID: job.ConfigID, Fingerprint: job.Fingerprint,
		CapabilitySet: &request.CapabilitySet, Summary: record.Subject.Summary,
	}
	record.Score = Score(record.Validation.Checks)
	if job.RescoreOf != "" {
		record.Subject.CapabilitySet, record.Metrics = nil, RunMetrics{ValidationSeconds: record.Metrics.ValidationSeconds}
		record.Metrics.Cost = RunCost{Comparable: &money.USD{}, Actual: &money.USD{}}
	} else {
		record.price(request.Prices)
	}
	return stash(ctx, q.ports.Objects, job.ID, record)
}
