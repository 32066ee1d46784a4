package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// scratchFolder holds the cut, which may be too large for an answer.
const scratchFolder = "transfer"

// longestHold is below the ten seconds for which a write waits, so none fails.
const longestHold = 7 * time.Second

// Cut fixes the moment of the export. It returns the address of a JSON array of
// the rows that may have changed since the export began, as they were then.
func (n Installation) Cut(ctx context.Context, id string) (platform.SignedRequest, error) {
	row, err := n.held(ctx, id, copying)
	if err != nil { // Otherwise this is a repeat.
		if row.Value.Cut, err = n.cut(ctx, id); err != nil {
			return platform.SignedRequest{}, err
		}
	}
	return n.Ports.Objects.SignGet(ctx, platform.DataBucket, row.Value.Cut, signedFor)
}

// cut returns its object's key. That follows from the content, so a repeat that overlaps it cannot replace it.
func (n Installation) cut(ctx context.Context, id string) (string, error) {
	if err := n.change(ctx, id, func(s *state) { s.HeldUntil = n.Ports.Now().Add(longestHold) }, scanning); err != nil {
		return "", err
	}
	items, err := platform.Update(ctx, func() ([]platform.Item, error) { return n.changed(ctx, id) })
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(rowsOf(items))
	if err != nil {
		return "", err
	}
	key := scratchFolder + "/" + id + "-" + platform.Digest(data) + ".json"
	if err := n.Ports.Objects.Put(ctx, platform.DataBucket, key, data); err != nil {
		return "", err
	}
	return key, n.change(ctx, id, func(s *state) { s.Phase, s.HeldUntil, s.Cut = copying, time.Time{}, key }, scanning)
}

// changed reads the journal's keys twice, between two readings of the journal. If
// nothing differs, there was a moment when they all held those values and no other
// row had changed. Otherwise it fails with ErrStale. The hold only hastens that moment.
func (n Installation) changed(ctx context.Context, id string) ([]platform.Item, error) {
	keys, err := n.journaled(ctx, id)
	if err != nil {
		return nil, err
	}
	first, err := n.Ports.Table.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	second, err := n.Ports.Table.Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	later, err := n.journaled(ctx, id)
	if err == nil && (len(later) != len(keys) || !slices.EqualFunc(first, second, func(a, b platform.Item) bool { return a.Rev == b.Rev })) {
		err = platform.ErrStale
	}
	return first, err
}

func (n Installation) journaled(ctx context.Context, id string) (keys []platform.Key, err error) {
	entries, _, err := platform.LoadRange[[]platform.Key](ctx, n.Ports.Table, Table.Partition(journal))
	if err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	seen := map[platform.Key]bool{}
	for _, entry := range entries {
		for _, key := range entry.Value {
			if strings.HasPrefix(entry.Key.Sort, id+"/") && !seen[key] {
				seen[key], keys = true, append(keys, key)
			}
		}
	}
	return keys, nil
}

// ClearTask removes what exports and imports have left behind.
var ClearTask = task.Task{Kind: "clear-exports"}

// Clear is the body of ClearTask. It leaves everything to a transfer that is under way, whose end asks again.
func Clear(ctx context.Context, ports platform.Ports) error {
	objects, err := ports.Objects.List(ctx, platform.DataBucket, scratchFolder+"/")
	if err != nil {
		return err
	}
	for {
		// What was read before no export was seen belongs to one that is over.
		var entries []platform.Row[jsontext.Value]
		for _, partition := range []string{journal, createdObjects} {
			page, _, err := platform.LoadRange[jsontext.Value](ctx, ports.Table, platform.Range{Table: Table, Partition: partition, Limit: platform.MaxCommitWrites / 2})
			if err != nil {
				return err
			}
			entries = append(entries, page...)
		}
		if row, err := platform.Load[state](ctx, ports.Table, stateKey); err != nil || row.Value.at(ports.Now()).ID != "" {
			return err
		}
		if len(entries) == 0 {
			return ports.Objects.Delete(exempt(ctx), platform.DataBucket, objects...)
		}
		writes := make([]platform.Write, len(entries))
		for i, entry := range entries {
			writes[i] = platform.Delete(entry.Key)
		}
		if err := ports.Table.Commit(ctx, writes...); err != nil {
			return err
		}
	}
}
