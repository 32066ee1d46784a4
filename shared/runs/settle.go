package runs

import (
	"context"

	"git.example/cabinet.git/shared/counter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// SettleAccess is what Settle needs.
var SettleAccess = RecordAccess.And(DeleteAccess, platform.Edits(EventTable), platform.WritesObjects(platform.DataBucket), counter.AddAccess)

// SettleTask follows the end of a job, an import or a deletion. Each run has its
// own, so that requesting it touches no shared row.
func SettleTask(folder string) task.Task { return task.Task{Kind: "settle-run", Key: folder} }

// Settle is the body of SettleTask. It counts a new run and seals its events, or
// takes a deleted one out of the counters and the stores.
func (a Archive) Settle(ctx context.Context, folder string) error {
	if err := NewQueue(a.ports).foldCellOf(ctx, folder); err != nil {
		return err
	}
	stored, err := platform.Update(ctx, func() (platform.Row[storedRun], error) { return a.count(ctx, folder) })
	if err != nil {
		return err
	}
	if stored.Exists() {
		if err := a.ports.Table.Commit(ctx, counter.FoldTask.Request(), CompactTask.Request()); err != nil {
			return err
		}
		platform.Notify(ctx, a.ports.Signals, counter.FoldTask.Signal(), CompactTask.Signal())
	}
	if !stored.Value.Deleted {
		return a.seal(ctx, folder)
	}
	if err := a.removeRescores(ctx, stored.Value.Card.Rescores); err != nil {
		return err
	}
	if err := a.dropEvents(ctx, folder); err != nil {
		return err
	}
	if err := platform.DeleteFolder(ctx, a.ports.Objects, platform.DataBucket, objectsOf(folder)); err != nil {
		return err
	}
	return a.ports.Table.Commit(ctx, platform.Delete(stored.Key))
}

// count hands the counters a run's tally, takes exactly that tally back, or both for a replaced record. The
// run's row changes in the same transaction, so neither can happen twice.
func (a Archive) count(ctx context.Context, folder string) (platform.Row[storedRun], error) {
	row, err := platform.Load[storedRun](ctx, a.ports.Table, storedKey(folder))
	next := row.Value
	if err != nil || !row.Exists() || next.Card.RescoreOf != "" || next.Deleted == (next.Tally == nil) && !next.TallyStale {
		return row, err
	}
	var writes []platform.Write
	if next.Tally != nil {
		changes, err := next.Tally.Open(ctx, a.ports.Objects)
		if err != nil {
			return row, err
		}
		writes, next.Tally, next.TallyStale = counter.Add(a.ports.Now(), counter.Undo(changes)), nil, false
	}
	if !next.Deleted {
		record, err := next.open(ctx, a.ports.Objects)
		if err != nil {
			return row, err
		}
		changes := tally(record)
		stashed, err := platform.Stash(ctx, a.ports.Objects, objectsOf(folder), changes)
		if err != nil {
			return row, err
		}
		writes, next.Tally = append(writes, counter.Add(a.ports.Now(), changes)...), &stashed
	}
	return row, a.ports.Table.Commit(ctx, append(writes, row.Replace(next))...)
}
