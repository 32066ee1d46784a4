package cases

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// Versions share objects and nothing counts the references, so a collection reads every version. It
// excludes a concurrent Put through one row, which Put reads before it looks for its objects:
//
//  1. The collection writes its candidates to the row. That fails every Put that read the row earlier.
//  2. It drops the candidates that a stored version refers to.
//  3. It marks the rest as being deleted, unless a Put that uses a candidate has rewritten the row since step 1.
//  4. It deletes them and empties the row. Meanwhile a Put that uses one of them waits.

// CollectTask deletes the objects that only deleted versions referred to.
var CollectTask = task.Task{Kind: "collect-case-files"}

// CollectAccess covers Collect.
var CollectAccess = PutAccess

const (
	// garbage is the partition of the object keys that deletions have left to CollectTask.
	garbage = "garbage"
	// maxBatchKeys keeps a row of keys, each of at most 180 bytes, within platform.MaxItemBytes.
	maxBatchKeys = 2000
)

var collectionKey = Table.Key("collection", "current")

// collection is the batch in progress. Its row is never removed, so that a revision cannot recur.
type collection struct {
	// Keys are sorted.
	Keys       []string `json:"keys"`
	IsDeleting bool     `json:"isDeleting"`
}

func (s Store) buildGarbageWrites(keys []string) (writes []platform.Write) {
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(keys))), maxBatchKeys) {
		writes = append(writes, platform.Put(Table.Key(garbage, platform.NewID(s.ports.Now())), batch))
	}
	return writes
}

// buildCollectionGuard returns what must commit with a new version that refers to keys, given the row as it
// was before their objects were found to exist. It fails with ErrStale while one of them is being deleted.
func buildCollectionGuard(row platform.Row[collection], keys []string) ([]platform.Write, error) {
	usesCandidate := slices.ContainsFunc(keys, func(key string) bool {
		_, found := slices.BinarySearch(row.Value.Keys, key)
		return found
	})
	switch {
	case len(keys) == 0:
		return nil, nil
	case !usesCandidate:
		return []platform.Write{platform.Check(row.Key, row.Rev)}, nil
	case row.Value.IsDeleting:
		return nil, fmt.Errorf("%w: a file of this version is being deleted", platform.ErrStale)
	}
	return []platform.Write{row.Replace(row.Value)}, nil
}

// Collect is the body of CollectTask.
func (s Store) Collect(ctx context.Context, run *task.Run) error {
	for {
		rows, _, err := platform.LoadRange[[]string](ctx, s.ports.Table, platform.Range{Table: Table, Partition: garbage, Limit: platform.MaxCommitWrites / 2})
		if err != nil || len(rows) == 0 {
			return err
		}
		var keys []string
		var removals []platform.Write
		for _, row := range rows {
			if len(keys)+len(row.Value) <= maxBatchKeys {
				keys, removals = append(keys, row.Value...), append(removals, row.Remove())
			}
		}
		if err := s.collectBatch(ctx, run, slices.Sorted(slices.Values(keys)), removals); err != nil && !errors.Is(err, errCandidateUsed) {
			return err
		}
	}
}

var errCandidateUsed = errors.New("a new version uses a candidate for deletion")

// collectBatch deletes those of keys that no version refers to, and then commits removals.
func (s Store) collectBatch(ctx context.Context, run *task.Run, keys []string, removals []platform.Write) error {
	announcement := platform.Put(collectionKey, collection{Keys: keys})
	if err := run.Checkpoint(ctx, true, announcement); err != nil {
		return err
	}
	unused, err := s.findUnusedKeys(ctx, keys)
	if err != nil {
		return err
	}
	// If it is the lease that was lost, the next announcement fails.
	err = run.Checkpoint(ctx, true, platform.Put(collectionKey, collection{unused, true}).If(announcement.Rev))
	if errors.Is(err, platform.ErrStale) {
		return errCandidateUsed
	} else if err != nil {
		return err
	}
	release := platform.Put(collectionKey, collection{})
	if err := s.ports.Objects.Delete(ctx, platform.DataBucket, unused...); err != nil {
		// No object is deleted during an export, and no Put should wait for that long.
		return errors.Join(err, run.Checkpoint(ctx, true, release))
	}
	return run.Checkpoint(ctx, true, append(removals, release)...)
}

// findUnusedKeys returns, sorted, those of keys that no stored version refers to.
func (s Store) findUnusedKeys(ctx context.Context, keys []string) ([]string, error) {
	all, _, err := s.List(ctx, "", 0)
	if err != nil {
		return nil, fmt.Errorf("listing cases: %w", err)
	}
	var mutex sync.Mutex
	unused := make(map[string]bool, len(keys))
	for _, key := range keys {
		unused[key] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, summary := range all {
		group.Go(func() error {
			return s.visitObjectKeys(ctx, summary.Slug, func(key string) {
				mutex.Lock()
				defer mutex.Unlock()
				delete(unused, key)
			})
		})
	}
	err = group.Wait()
	return slices.Sorted(maps.Keys(unused)), err
}

func (s Store) visitObjectKeys(ctx context.Context, slug string, visit func(key string)) error {
	for item, err := range platform.Items(ctx, s.ports.Table, Table.Partition(versionPartition(slug))) {
		if err != nil {
			return fmt.Errorf("listing the versions of case %s: %w", slug, err)
		}
		row, err := platform.Decode[storedVersion](item)
		if err != nil {
			return err
		}
		if row.Value.Deleted != nil {
			continue
		}
		keys, err := s.listObjects(ctx, row.Value)
		if err != nil {
			return err
		}
		for _, key := range keys {
			visit(key)
		}
	}
	return nil
}
