package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"git.example/cabinet.git/shared/platform"
)

// PauseReason is why the queue hands out no jobs.
type PauseReason string

// The reasons. A runner reports the first two.
const (
	KeyRefused   PauseReason = "key_refused"
	NoCredit     PauseReason = "no_credit"
	PausedByHand PauseReason = "by_hand"
)

// QueuePause is why and since when the queue stands still.
type QueuePause struct {
	Reason  PauseReason `json:"reason" enum:"key_refused,no_credit,by_hand"`
	Message string      `json:"message"`
	Since   time.Time   `json:"since"`
	JobID   string      `json:"jobId,omitzero" doc:"The job that was refused."`
}

// QueueStatus says whether jobs are being handed out.
type QueueStatus struct {
	Paused *QueuePause `json:"paused" doc:"Null while jobs are handed out."`
}

// PauseInput pauses the queue by hand.
type PauseInput struct {
	Note string `json:"note,omitzero" doc:"Shown on every waiting job. Kept to 200 characters."`
}

var pauseKey = QueueTable.Key("pause", "queue")

// Status reads whether the queue is paused.
func (q Queue) Status(ctx context.Context) (QueueStatus, error) {
	row, err := platform.Load[*QueuePause](ctx, q.ports.Table, pauseKey)
	if err != nil {
		err = fmt.Errorf("reading whether the queue is paused: %w", err)
	}
	return QueueStatus{row.Value}, err
}

// Pause stops claims, and leaves running jobs alone. An earlier pause stands, with its reason.
func (q Queue) Pause(ctx context.Context, account string, in PauseInput) (QueueStatus, error) {
	return platform.Update(ctx, func() (QueueStatus, error) {
		status, err := q.Status(ctx)
		if err != nil || status.Paused != nil {
			return status, err
		}
		message := fmt.Sprintf("The queue was paused by %s: %.200s", account, cmp.Or(in.Note, "no reason was given."))
		status.Paused = &QueuePause{Reason: PausedByHand, Message: message, Since: q.now()}
		return status, q.ports.Table.Commit(ctx, platform.Put(pauseKey, status.Paused).If(platform.Absent))
	})
}

// Resume lets jobs be claimed again.
func (q Queue) Resume(ctx context.Context) error {
	if err := q.ports.Table.Commit(ctx, platform.Delete(pauseKey)); err != nil {
		return err
	}
	q.wake(ctx, "")
	return nil
}

func (q Queue) pauseFor(reason PauseReason, jobID string) platform.Write {
	message := "The queue is paused: OpenRouter refused the runner's key. Replace the key, then resume the queue."
	if reason == NoCredit {
		message = "The queue is paused: the OpenRouter account is out of credit. Add credit, then resume the queue."
	}
	return platform.Put(pauseKey, QueuePause{Reason: reason, Message: message, Since: q.now(), JobID: jobID})
}

// showPause turns the queued ones of the jobs into Pending, if the queue is paused.
func (q Queue) showPause(ctx context.Context, jobs []Job) error {
	if !slices.ContainsFunc(jobs, func(job Job) bool { return job.State == Queued }) {
		return nil
	}
	status, err := q.Status(ctx)
	for i := range jobs {
		if jobs[i].State == Queued && status.Paused.blocks(jobs[i].span().getJobKind()) {
			jobs[i].State, jobs[i].Detail = Pending, status.Paused.Message
		}
	}
	return err
}
