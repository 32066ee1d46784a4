package transfer

import (
	"context"
	"errors"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// abortBatchSize is about how many rows and objects one call of AbortImport deletes, so that it ends within a request's timeout.
const abortBatchSize = 2000

// AbortProgress is the result of one step of aborting an import.
type AbortProgress struct {
	Rows    int  `json:"rows" doc:"How many rows this request deleted."`
	Objects int  `json:"objects" doc:"How many objects this request deleted, including any that were announced and never arrived."`
	Done    bool `json:"done" doc:"The Cabinet is empty and in service again. Until then, repeat the request."`
}

func (p AbortProgress) isBatchFull() bool { return p.Rows+p.Objects >= abortBatchSize }

// AbortImport deletes part of what the unfinished import has stored, and ends the import once nothing is left.
// From the first call on, the import cannot be resumed. It fails with NotFound if no import is unfinished.
func (n Installation) AbortImport(ctx context.Context) (progress AbortProgress, err error) {
	row, err := platform.Update(ctx, func() (platform.Row[state], error) { return n.markAborting(ctx) })
	if err != nil {
		return progress, err
	}
	ctx = exempt(ctx)
	if err := n.deleteImportedObjects(ctx, row.Value.ID, &progress); err != nil {
		return progress, err
	}
	for _, table := range n.Tables {
		// The Cabinet was empty but for its tokens, and a token that the export revoked may stay revoked.
		if table == auth.Table {
			continue
		}
		if err := n.deleteRows(ctx, table, platform.Check(row.Key, row.Rev), &progress); err != nil {
			return progress, err
		}
	}
	if progress.isBatchFull() {
		return progress, nil
	}
	progress.Done = true
	return progress, task.Snapshot.Start(ctx, n.Ports, row.Remove(), catalog.Replaced())
}

func (n Installation) markAborting(ctx context.Context) (platform.Row[state], error) {
	row, err := platform.Load[state](ctx, n.Ports.Table, stateKey)
	switch {
	case err != nil || row.Value.IsAborting:
		return row, err
	case row.Value.Phase != importing:
		return row, defect.Errorf(defect.NotFound, "No import is unfinished, so there is nothing to abort.")
	}
	row.Value.IsAborting = true
	write := row.Replace(row.Value)
	row.Rev = write.Rev
	return row, n.Ports.Table.Commit(ctx, write)
}

// deleteImportedObjects deletes only what the import created. On AWS the bucket may also serve tables with another prefix.
func (n Installation) deleteImportedObjects(ctx context.Context, id string, progress *AbortProgress) error {
	for item, err := range platform.Items(ctx, n.Ports.Table, platform.Range{Table: Table, Partition: createdObjects, After: id}) {
		if err != nil || progress.isBatchFull() || !strings.HasPrefix(item.Key.Sort, id+"/") {
			return err
		}
		entry, err := platform.Decode[[]string](item)
		if err != nil {
			return err
		}
		if err := n.Ports.Objects.Delete(ctx, platform.DataBucket, entry.Value...); err != nil {
			return err
		}
		if err := n.Ports.Table.Commit(ctx, platform.Delete(entry.Key)); err != nil {
			return err
		}
		progress.Objects += len(entry.Value)
	}
	return nil
}

// deleteRows commits each deletion with guard, so that a late request deletes nothing that was written after the abort.
func (n Installation) deleteRows(ctx context.Context, table platform.TableName, guard platform.Write, progress *AbortProgress) error {
	for after := (&platform.Key{Table: table}); after != nil; {
		items, next, err := n.Ports.Scanner.ScanTable(ctx, *after)
		if err != nil {
			return err
		}
		for batch := range slices.Chunk(items, platform.MaxCommitWrites-1) {
			if progress.isBatchFull() {
				return nil
			}
			writes := []platform.Write{guard}
			for _, item := range batch {
				writes = append(writes, platform.Delete(item.Key))
			}
			if err := n.Ports.Table.Commit(ctx, writes...); err != nil {
				return err
			}
			progress.Rows += len(batch)
		}
		after = next
	}
	return nil
}

// undoIfAborted deletes rows again if the import was aborted while they were being stored, since the abort may have missed them.
func (n Installation) undoIfAborted(ctx context.Context, id string, rows []StoredRow) error {
	_, cause := n.held(ctx, id, importing)
	if code := defect.CodeOf(cause); cause == nil || code != defect.NotFound && code != defect.Conflict {
		return cause
	}
	if ended, err := n.imported(ctx, id); err != nil || ended {
		return err
	}
	for _, row := range rows {
		if row.Table == auth.Table {
			continue
		}
		err := n.Ports.Table.Commit(exempt(ctx), platform.Delete(row.Write().Key).If(row.Rev))
		if err != nil && !errors.Is(err, platform.ErrStale) {
			return err
		}
	}
	return cause
}
