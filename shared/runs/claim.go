package runs

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
)

// LeaseTime is how long a claim lasts after the last renewal or report.
const LeaseTime = 2 * time.Minute

// Claim is a job handed to a runner.
type Claim struct {
	JobID          string     `json:"jobId"`
	JobToken       string     `json:"jobToken" doc:"The bearer token for this job's reports. It is not stored, and is never shown again."`
	LeaseExpiresAt time.Time  `json:"leaseExpiresAt"`
	Request        JobRequest `json:"request"`
	Allowance      *money.USD `json:"allowance,omitzero" doc:"Set where the budget has less left than the run's maxCost: the USD that the run may spend. A run that needs more is reported as canceled, with stoppedByBudget."`
}

// ClaimInput asks for a job.
type ClaimInput struct {
	ClaimID string    `json:"claimId,omitzero" doc:"Random text of 16 to 200 characters. Repeating a claim with it returns the same job, for as long as that claim holds."`
	Kinds   []JobKind `json:"kinds,omitempty" enum:"run,rescore" doc:"The kinds of job that the runner takes. The default is run alone."`
}

func claimKey(claimID string) platform.Key { return QueueTable.Key("claim/"+claimID, "job") }

// Claim hands out the oldest job that its launch's budget has room for. It
// returns nil if there is none, or a pause blocks it.
func (q Queue) Claim(ctx context.Context, in ClaimInput) (*Claim, error) {
	if len(in.Kinds) == 0 {
		in.Kinds = []JobKind{RunJob}
	}
	var claimID string
	if in.ClaimID != "" {
		// Knowing the id yields a token for the job, so it must not be guessable.
		if len(in.ClaimID) < 16 || len(in.ClaimID) > 200 {
			return nil, defect.List{{Locus: "claimId", Code: "range", Message: "Use 16 to 200 random characters."}}.Err(defect.BadRequest, "The claim")
		}
		claimID = platform.Digest([]byte(in.ClaimID))
	}
	return platform.Update(ctx, func() (*Claim, error) {
		if claimID != "" {
			earlier, err := platform.Load[string](ctx, q.ports.Table, claimKey(claimID))
			if err != nil {
				return nil, fmt.Errorf("reading a claim: %w", err)
			}
			if earlier.Exists() {
				return q.claimAgain(ctx, earlier.Value, claimID)
			}
		}
		status, err := q.Status(ctx)
		if err != nil || !slices.ContainsFunc(in.Kinds, func(kind JobKind) bool { return !status.Paused.blocks(kind) }) {
			return nil, err
		}
		for item, err := range platform.Items(ctx, q.ports.Table, platform.Range{Table: QueueTable, Partition: waiting, Limit: 8}) {
			if err != nil {
				return nil, fmt.Errorf("reading the queue: %w", err)
			}
			entry, err := platform.Decode[span](item)
			if err != nil {
				return nil, err
			}
			if kind := entry.Value.getJobKind(); !slices.Contains(in.Kinds, kind) || status.Paused.blocks(kind) {
				continue
			}
			if claim, err := q.claimFrom(ctx, entry, claimID); claim != nil || err != nil {
				return claim, err
			}
		}
		return nil, nil
	})
}

// claimFrom takes the next job of one queue entry, if it has one that may start.
func (q Queue) claimFrom(ctx context.Context, entry platform.Row[span], claimID string) (*Claim, error) {
	launch, err := q.launch(ctx, entry.Value.Next.Launch)
	if err != nil {
		return nil, err
	}
	for entry.Value.Next.Index < entry.Value.End {
		at := entry.Value.Next
		row, err := platform.Load[jobRow](ctx, q.ports.Table, at.key())
		if err != nil {
			return nil, fmt.Errorf("reading job %s: %w", at.id(), err)
		}
		if !row.Exists() {
			row.Value = launch.queued(at.Index)
		}
		before, advance := entry, entry.Remove()
		if entry.Value.Next.Index++; entry.Value.Next.Index < entry.Value.End {
			advance = entry.Replace(entry.Value)
		}
		if row.Value.Job.State != Queued { // It was canceled before its turn.
			if err := q.ports.Table.Commit(ctx, advance); err != nil {
				return nil, err
			}
			entry.Rev = advance.Rev
			continue
		}

		writes, admitted, err := q.reserve(ctx, launch, before, &row.Value)
		if err != nil || !admitted {
			return nil, err
		}
		writes = append(writes, advance, platform.Put(at.leasedKey(), row.Value.Job.span()))
		if claimID != "" {
			writes = append(writes, platform.Put(claimKey(claimID), at.id()).If(platform.Absent))
		}
		row.Value.Job.State, row.Value.ClaimID = Dispatched, claimID
		return q.handOver(ctx, launch, row, writes)
	}
	return nil, nil
}

// claimAgain answers a repeated claim. The first token stays good, because it is
// not known which of the answers reached the runner.
func (q Queue) claimAgain(ctx context.Context, jobID, claimID string) (*Claim, error) {
	const mostTokens = 20
	row, err := q.load(ctx, jobID)
	if err != nil || !row.Value.Job.State.held() || row.Value.ClaimID != claimID {
		return nil, err
	}
	launch, err := q.launch(ctx, row.Value.Job.LaunchID)
	if err != nil {
		return nil, err
	}
	row.Value.TokenDigests = row.Value.TokenDigests[max(0, len(row.Value.TokenDigests)-mostTokens):]
	return q.handOver(ctx, launch, row, nil)
}

// handOver commits the job with a new token and lease. The request is read
// first, so that a failure leaves the job as it was.
func (q Queue) handOver(ctx context.Context, launch LaunchRecord, row platform.Row[jobRow], writes []platform.Write) (*Claim, error) {
	request, err := q.request(ctx, launch, row.Value.Job.ref())
	if err != nil {
		return nil, err
	}
	claim := &Claim{JobID: row.Value.Job.ID, JobToken: rand.Text(), LeaseExpiresAt: q.now().Add(LeaseTime), Request: request}
	if charged := row.Value.Charged; charged != nil && charged.Cmp(orZero(row.Value.Job.MaxCost)) < 0 {
		claim.Allowance = charged
	}
	row.Value.Job.LeaseExpiresAt = claim.LeaseExpiresAt
	row.Value.TokenDigests = append(row.Value.TokenDigests, platform.Digest([]byte(claim.JobToken)))
	if err := q.ports.Table.Commit(ctx, append(writes, row.Replace(row.Value))...); err != nil {
		return nil, err
	}
	return claim, nil
}
