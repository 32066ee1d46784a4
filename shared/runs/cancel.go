package runs

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

func (q Queue) canceled(job jobRow, reason cancelReason) jobRow {
	job.Awaited, job.HeardUntil = job.Job.State.held() && job.Record == nil, job.Job.LeaseExpiresAt
	job.Job.State, job.Job.EndedAt, job.Job.LeaseExpiresAt = Canceled, q.now(), time.Time{}
	job.Job.Detail, job.Job.StoppedByBudget = reason.Detail, reason.ByBudget
	return job
}

func canceledBy(caller auth.Caller) string { return "Canceled by " + caller.Account + "." }

func errNotOwner(owner string) error {
	return defect.Errorf(defect.Forbidden, "Only %s, who launched this, or an admin can cancel it.", owner)
}

// Cancel cancels one job; doing so again succeeds. It fails with NotFound,
// Forbidden, or Conflict for a job that has finished.
func (q Queue) Cancel(ctx context.Context, caller auth.Caller, id string) (Job, error) {
	return q.change(ctx, id, func(row platform.Row[jobRow], next *jobRow) ([]platform.Write, error) {
		switch job := next.Job; {
		case !caller.Manages(job.Account):
			return nil, errNotOwner(job.Account)
		case job.State == Canceled:
			return nil, nil
		case job.State.Ended():
			return nil, defect.Errorf(defect.Conflict, "The job has already %s.", job.State)
		}
		*next = q.canceled(*next, cancelReason{Detail: canceledBy(caller)})
		return move(row, *next), nil
	})
}

// Cancellation says what a bulk cancel covers and, as a result, what it did.
type Cancellation struct {
	Canceled        int  `json:"canceled"`
	IncludedWaiting bool `json:"includedWaiting"`
	IncludedActive  bool `json:"includedActive"`
}

// CancelLaunch cancels every unfinished job of a launch. It fails with NotFound or Forbidden.
func (q Queue) CancelLaunch(ctx context.Context, caller auth.Caller, id string) (Cancellation, error) {
	launch, err := q.launch(ctx, id)
	if err != nil {
		return Cancellation{}, err
	}
	if !caller.Manages(launch.Account) {
		return Cancellation{}, errNotOwner(launch.Account)
	}
	return q.cancelWhere(ctx, canceledBy(caller), Cancellation{IncludedWaiting: true, IncludedActive: true}, id, anyEntry)
}

// CancelMany cancels the caller's own jobs or, for an admin who asks, everyone's.
func (q Queue) CancelMany(ctx context.Context, caller auth.Caller, scope Cancellation, everyone bool) (Cancellation, error) {
	if !everyone {
		return q.cancelWhere(ctx, canceledBy(caller), scope, "", func(s span) bool { return s.Account == caller.Account })
	}
	if caller.Role != auth.Admin {
		return Cancellation{}, defect.Errorf(defect.Forbidden, "Only an admin can cancel everyone's jobs.")
	}
	return q.cancelWhere(ctx, canceledBy(caller), scope, "", anyEntry)
}

func anyEntry(span) bool { return true }

// cancelWhere cancels the chosen entries of one launch or, for "", of any.
func (q Queue) cancelWhere(ctx context.Context, detail string, scope Cancellation, launch string, chosen func(span) bool) (Cancellation, error) {
	var partitions []string
	switch {
	case scope.IncludedWaiting && scope.IncludedActive:
		// Twice, to catch a retry that was queued between the first two passes.
		partitions = []string{waiting, leased, waiting, leased}
	case scope.IncludedWaiting:
		partitions = []string{waiting}
	default:
		partitions = []string{leased}
	}
	var total atomic.Int64
	for _, partition := range partitions {
		keys, err := q.entriesOf(ctx, partition, launch, chosen)
		if err != nil {
			return scope, err
		}
		err = inParallel(keys, func(key platform.Key) error {
			count, err := platform.Update(ctx, func() (int, error) {
				entry, err := platform.Load[span](ctx, q.ports.Table, key)
				if err != nil || !entry.Exists() {
					return 0, err
				}
				return q.cancelEntry(ctx, entry, cancelReason{Detail: detail})
			})
			total.Add(int64(count))
			return err
		})
		if err != nil {
			return scope, err
		}
	}
	if scope.Canceled = int(total.Load()); scope.Canceled > 0 {
		q.wake(ctx, launch)
	}
	return scope, nil
}

func (q Queue) entriesOf(ctx context.Context, partition, launch string, chosen func(span) bool) (keys []platform.Key, err error) {
	for item, err := range platform.Items(ctx, q.ports.Table, platform.Range{Table: QueueTable, Partition: partition, After: launch, Limit: 200}) {
		if err != nil {
			return nil, fmt.Errorf("reading the queue: %w", err)
		}
		if !strings.HasPrefix(item.Key.Sort, launch) {
			break
		}
		entry, err := platform.Decode[span](item)
		if err != nil {
			return nil, err
		}
		if chosen(entry.Value) {
			keys = append(keys, entry.Key)
		}
	}
	return keys, nil
}

// cancelEntry cancels the jobs of one waiting or leased entry, provided that the
// guards hold, and counts them. The rest of a launch takes one write, whatever its size.
func (q Queue) cancelEntry(ctx context.Context, entry platform.Row[span], reason cancelReason, guards ...platform.Write) (int, error) {
	next := entry.Value.Next
	if entry.Key != restKey(next.Launch) {
		row, err := q.load(ctx, next.id())
		if state := row.Value.Job.State; err != nil || state.Ended() || state.held() != (entry.Key.Partition == leased) {
			return 0, err
		}
		if err := q.ports.Table.Commit(ctx, append(guards, move(row, q.canceled(row.Value, reason))...)...); err != nil {
			return 0, err
		}
		platform.Notify(ctx, q.ports.Signals, SettleTask(next.id()).Signal())
		return 1, nil
	}
	launch, err := q.launch(ctx, next.Launch)
	if err != nil {
		return 0, err
	}
	singly, err := q.canceledSingly(ctx, next)
	if err != nil {
		return 0, err
	}
	writes := append(sweep{Launch: launch.ID, Stopped: true, From: next.Index}.announce(launch, SettleTask(next.id())), guards...)
	if err := q.ports.Table.Commit(ctx, append(writes, entry.Remove(), platform.Put(stopKey(launch.ID), stop{q.now(), reason}))...); err != nil {
		return 0, err
	}
	platform.Notify(ctx, q.ports.Signals, SettleTask(next.id()).Signal())
	return entry.Value.End - next.Index - len(singly), nil
}

// canceledSingly numbers the jobs that have a row, from the first that the queue has not reached.
func (q Queue) canceledSingly(ctx context.Context, unreached ref) (indexes []int, err error) {
	rows, _, err := platform.LoadRange[jobRow](ctx, q.ports.Table,
		platform.Range{Table: JobTable, Partition: jobsOf(unreached.Launch), After: strings.TrimSuffix(unreached.order(), ".00")})
	for _, row := range rows {
		indexes = append(indexes, row.Value.Job.ref().Index)
	}
	return indexes, err
}
