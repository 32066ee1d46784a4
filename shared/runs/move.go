package runs

import (
	"context"
	"time"

	"git.example/cabinet.git/shared/platform"
)

// decision changes next, a copy of the job in row, and returns the writes that
// store it. No writes means nothing to do.
type decision func(row platform.Row[jobRow], next *jobRow) ([]platform.Write, error)

// change runs decide on a job until its writes commit, and returns the job as decide left it.
func (q Queue) change(ctx context.Context, id string, decide decision) (Job, error) {
	return q.changeFound(ctx, func() (platform.Row[jobRow], error) { return q.load(ctx, id) }, decide)
}

func (q Queue) changeFound(ctx context.Context, find func() (platform.Row[jobRow], error), decide decision) (Job, error) {
	return platform.Update(ctx, func() (Job, error) {
		row, err := find()
		if err != nil {
			return Job{}, err
		}
		next := row.Value
		writes, err := decide(row, &next)
		if err != nil || len(writes) == 0 {
			return next.Job, err
		}
		if err := q.ports.Table.Commit(ctx, writes...); err != nil {
			return Job{}, err
		}
		if row.Value.Job.State != Queued && !next.Job.State.held() {
			signals := []platform.Signal{wakeSignal(next.Job.LaunchID), SettleTask(next.Job.ID).Signal()}
			if next.needsReconciling() {
				signals = append(signals, ReconcileTask(next.Job.ID).Signal())
			}
			platform.Notify(ctx, q.ports.Signals, signals...)
		} else if next.Job.State.Ended() {
			platform.Notify(ctx, q.ports.Signals, SettleTask(next.Job.ID).Signal())
		}
		return next.Job, nil
	})
}

// move returns the writes that replace a job, and keep the queue's entries, the
// budget and its cell in step with it. A job that ends files its record with them.
func move(row platform.Row[jobRow], next jobRow) []platform.Write {
	at, from, to := next.Job.ref(), row.Value.Job.State, next.Job.State
	if !to.held() {
		next.Job.LeaseExpiresAt = time.Time{}
	}
	writes := recharge(row.Value, &next)
	writes = append(writes, next.requestReconciling()...)
	switch {
	case from == Queued && row.Exists():
		writes = append(writes, platform.Delete(at.waitingKey()))
	case from == Queued: // A stop of its launch has canceled it already.
		writes = append(writes, platform.Check(stopKey(at.Launch), platform.Absent))
	case from.held() && !to.held():
		writes = append(writes, platform.Delete(at.leasedKey()))
	}
	if to == Queued {
		writes = append(writes, platform.Put(at.waitingKey(), next.Job.span()))
	}
	if to.Ended() && (from != Queued || next.Job.Binding != "") {
		writes = append(writes, SettleTask(at.id()).Request())
	}
	var filed *RunRecord
	if to.Ended() && next.Record != nil {
		run := *next.Record
		if to == Canceled && run.Card.Status.State != RunCanceled {
			run.Card.Status = RunStatus{State: RunCanceled, Detail: next.Job.Detail}
		}
		writes = append(writes, run.file(at.id())...)
		if old := run.previous; old != nil && next.Job.Binding != "" && !old.Value.Card.FinishedAt.Equal(run.Card.FinishedAt) {
			writes = append(writes, platform.Delete(next.Job.cellRunKey(old.Value.Card)))
		}
		next.Job.RecordID, next.Record, filed = at.id(), nil, &run.Card
	}
	return append(append(writes, noteInCell(row.Value, next, filed)...), row.Replace(next))
}
