// Package transfer moves a whole installation out of its stores and into others.
//
// A scan is no snapshot, so while an export reads, every commit first notes its
// keys in a journal. The export ends with a cut: writes wait for a moment, and the
// journal's keys are read again. The scan, corrected by the cut, is what the tables
// held at that moment. No object is deleted until the export is over.
package transfer

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// GuardAccess returns what guarded ports need besides access.
func GuardAccess(access platform.Access) (needed platform.Access) {
	for _, grant := range access {
		switch {
		case grant.Verb == platform.WriteTable || grant.Verb == platform.WriteBucket:
			return platform.Edits(Table)
		case grant.Verb == platform.ReadTable && needed == nil && closes(platform.TableName(grant.Resource)):
			needed = platform.Reads(Table)
		}
	}
	return needed
}

// Guard returns ports that respect a transfer. They may take up to lag to learn of one that other
// ports began, which saves them a read; 0 says that there are no other ports on these stores.
// Their table is Patient, which is how a write waits out a cut.
func Guard(ports platform.Ports, lag time.Duration, now func() time.Time) platform.Ports {
	g := &guard{table: ports.Table, lag: lag, now: now, turn: make(chan struct{}, 1)}
	ports.Table, ports.Objects = platform.Patient(guardedTable{ports.Table, g}), guardedObjects{ports.Objects, g}
	return ports
}

type guard struct {
	table platform.Table
	lag   time.Duration
	now   func() time.Time
	last  atomic.Pointer[sighting]
	// changes counts the commits of the state through these ports.
	changes atomic.Int64
	turn    chan struct{}
}

type sighting struct {
	state
	asked   time.Time
	changes int64
}

func (g *guard) current(ctx context.Context) (state, error) {
	if seen := g.last.Load(); g.lag > 0 && (seen == nil || seen.ID == "") && !g.knownIdle() {
		// Calls that begin together take turns, so that the first one's read serves them all if it finds no transfer.
		select {
		case g.turn <- struct{}{}:
			defer func() { <-g.turn }()
		case <-ctx.Done():
			return state{}, context.Cause(ctx)
		}
	}
	return g.ask(ctx)
}

// knownIdle reports whether there was no transfer a moment ago. Only that is remembered, so that a transfer's end shows at once.
func (g *guard) knownIdle() bool {
	seen := g.last.Load()
	return seen != nil && seen.ID == "" && seen.changes == g.changes.Load() && (g.lag == 0 || g.now().Sub(seen.asked) < g.lag)
}

func (g *guard) ask(ctx context.Context) (state, error) {
	if g.knownIdle() {
		return state{}, nil
	}
	now, changes := g.now(), g.changes.Load()
	row, err := platform.Load[state](ctx, g.table, stateKey)
	if err != nil {
		return state{}, fmt.Errorf("reading whether a transfer is under way: %w", err)
	}
	seen := &sighting{row.Value.at(now), now, changes}
	g.last.Store(seen)
	return seen.state, nil
}

type exemption struct{}

// exempt marks the transfer's own writes.
func exempt(ctx context.Context) context.Context { return context.WithValue(ctx, exemption{}, true) }

// frozen reports whether the table's writes are journaled by an export and refused by an import.
// A token can always be minted or revoked.
func frozen(table platform.TableName) bool { return table != Table && table != auth.Table }

// inUseFromTheStart reports whether a table may have rows in an installation that is otherwise
// empty. Every model also has rows in another.
func inUseFromTheStart(table platform.TableName) bool {
	return !frozen(table) || table == task.Table || table == catalog.ModelTable || table == runs.QueueTable
}

// closes reports whether an import also refuses reads of the table, since a figure from half of it would be wrong.
func closes(table platform.TableName) bool { return !inUseFromTheStart(table) }

// ErrImporting is in the error of whatever has to wait for the end of an import.
var ErrImporting = defect.Errorf(defect.Unavailable, "An import has not ended, so this Cabinet holds only part of its data. If it was interrupted, run `cabinet import` again. "+givingUp)

// givingUp loses nothing, since an import begins only where there is no data.
const givingUp = "To give it up, run `cabinet import --abort`."

func errImporting() error { return fmt.Errorf("%w (%w)", ErrImporting, task.ErrLater) }

type guardedTable struct {
	platform.Table
	*guard
}

func (t guardedTable) Get(ctx context.Context, keys ...platform.Key) ([]platform.Item, error) {
	if slices.ContainsFunc(keys, func(key platform.Key) bool { return closes(key.Table) }) {
		if err := t.whole(ctx); err != nil {
			return nil, err
		}
	}
	return t.Table.Get(ctx, keys...)
}

func (t guardedTable) Query(ctx context.Context, r platform.Range) (platform.Page, error) {
	if closes(r.Table) {
		if err := t.whole(ctx); err != nil {
			return platform.Page{}, err
		}
	}
	return t.Table.Query(ctx, r)
}

func (g *guard) whole(ctx context.Context) error {
	s, err := g.current(ctx)
	if s.Phase == importing {
		return errImporting()
	}
	return err
}

func (t guardedTable) Commit(ctx context.Context, writes ...platform.Write) error {
	var keys []platform.Key
	if slices.ContainsFunc(writes, func(write platform.Write) bool { return write.Key == stateKey }) {
		defer t.changes.Add(1)
	}
	for _, write := range writes {
		if write.Action != platform.CheckItem && frozen(write.Key.Table) {
			keys = append(keys, write.Key)
		}
	}
	if len(keys) == 0 || ctx.Value(exemption{}) != nil {
		return t.Table.Commit(ctx, writes...)
	}
	before, err := t.current(ctx)
	switch {
	case err != nil:
		return err
	case before.Phase == importing:
		return errImporting()
	case t.now().Before(before.HeldUntil):
		return fmt.Errorf("%w: an export is being cut", platform.ErrBusy)
	}
	if err := t.note(ctx, before, keys); err != nil {
		return err
	}
	err = t.Table.Commit(ctx, writes...)
	// An export may have begun while the commit was on its way. Its outcome stands either way.
	ctx = context.WithoutCancel(ctx)
	if after, _ := t.current(ctx); after.ID != before.ID {
		_ = t.note(ctx, after, keys)
	}
	return err
}

func (g *guard) note(ctx context.Context, s state, keys []platform.Key) error {
	if s.Phase != scanning {
		return nil
	}
	return g.table.Commit(ctx, platform.Put(Table.Key(journal, s.ID+"/"+rand.Text()), keys))
}

type guardedObjects struct {
	platform.Objects
	*guard
}

func (o guardedObjects) Delete(ctx context.Context, bucket platform.Bucket, keys ...string) error {
	if bucket == platform.DataBucket && len(keys) > 0 && ctx.Value(exemption{}) == nil {
		if s, err := o.current(ctx); err != nil {
			return err
		} else if s.ID != "" {
			return fmt.Errorf("%w: no object is deleted during a transfer; %w", platform.ErrBusy, task.ErrLater)
		}
	}
	return o.Objects.Delete(ctx, bucket, keys...)
}
