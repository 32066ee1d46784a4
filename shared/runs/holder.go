package runs

import (
	"context"
	"slices"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// Hold is a job's id with the token that claiming it returned. A method that takes
// one fails with Unauthorized if the token is not the job's, as after a lapsed claim.
type Hold struct{ JobID, Token string }

var errNotHolder = defect.Errorf(defect.Unauthorized, "This token does not hold the job. Its claim may have lapsed.")

// held returns the job to its holder. Without a token, nobody learns which jobs exist.
func (q Queue) held(ctx context.Context, hold Hold) (platform.Row[jobRow], error) {
	row, err := q.load(ctx, hold.JobID)
	if defect.CodeOf(err) == defect.NotFound || err == nil && !slices.Contains(row.Value.TokenDigests, platform.Digest([]byte(hold.Token))) {
		err = errNotHolder
	}
	return row, err
}

// listening reports whether the holder may still send events, artifacts and a record.
func (j jobRow) listening() bool { return j.Job.State.held() || j.Awaited }

var errClosed = defect.Errorf(defect.Conflict, "The job has ended, and takes nothing more.")

// Heartbeat is what a holder learns of its job.
type Heartbeat struct {
	State          State     `json:"state" enum:"dispatched,starting,running,validating,storing,succeeded,failed,canceled" doc:"After canceled, or failed for a lapsed lease, wind the run down and report its record."`
	LeaseExpiresAt time.Time `json:"leaseExpiresAt,omitzero"`
}

// HeartbeatInput is what a holder reports of its job.
type HeartbeatInput struct {
	Spend []ModelSpend `json:"spend,omitempty" doc:"The run's spend so far, requests in flight included. It becomes a record if the runner is lost."`
}

// Heartbeat renews a job's lease, stores its spend so far, and returns its state.
func (q Queue) Heartbeat(ctx context.Context, hold Hold, in HeartbeatInput, defects defect.List) (Heartbeat, error) {
	v := review{defects: defects}
	v.validateModels("spend", in.Spend)
	return platform.Update(ctx, func() (Heartbeat, error) {
		row, err := q.held(ctx, hold)
		if err == nil {
			err = v.defects.Err(defect.Unprocessable, "The heartbeat")
		}
		if err != nil {
			return Heartbeat{}, err
		}
		next := row.Value
		if next.Job.State.held() {
			next.Job.LeaseExpiresAt = q.now().Add(LeaseTime)
		} else {
			next.HeardUntil = q.now().Add(LeaseTime)
		}
		if len(in.Spend) > 0 && next.Record == nil {
			next.Spend = in.Spend
		}
		if next.listening() {
			err = q.ports.Table.Commit(ctx, append(next.requestReconciling(), row.Replace(next))...)
		}
		return Heartbeat{next.Job.State, next.Job.LeaseExpiresAt}, err
	})
}
