package transfer

import (
	"context"
	"errors"
	"slices"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// Installation is all that one Cabinet stores.
type Installation struct {
	Ports platform.Ports
	// Tables are those that move.
	Tables []platform.TableName
	// Lag is that of every Guard on these stores.
	Lag time.Duration
}

// Moving returns, in order of name, the tables that move among those that access writes.
func Moving(access platform.Access) (tables []platform.TableName) {
	for _, grant := range access {
		if table := platform.TableName(grant.Resource); grant.Verb == platform.WriteTable && table != Table {
			tables = append(tables, table)
		}
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}

// StoredRow is an item on its way out or in.
type StoredRow struct {
	Table     platform.TableName `json:"table"`
	Partition string             `json:"partition"`
	Sort      string             `json:"sort"`
	Rev       platform.Rev       `json:"rev,omitzero" doc:"Absent for a row that has been deleted."`
	Data      string             `json:"data,omitzero"`
}

// Write returns what stores the row, or deletes it.
func (r StoredRow) Write() platform.Write {
	key := r.Table.Key(r.Partition, r.Sort)
	if r.Rev == platform.Absent {
		return platform.Delete(key)
	}
	return platform.Write{Item: platform.Item{Key: key, Rev: r.Rev, Data: []byte(r.Data)}}
}

func rowsOf(items []platform.Item) []StoredRow {
	rows := make([]StoredRow, len(items))
	for i, item := range items {
		rows[i] = StoredRow{item.Key.Table, item.Key.Partition, item.Key.Sort, item.Rev, string(item.Data)}
	}
	return rows
}

// SignedObject is where to get or put one object.
type SignedObject struct {
	Key string `json:"key"`
	platform.SignedRequest
}

const signedFor = time.Hour

// begin makes next the transfer that is under way, and waits until every writer knows.
func (n Installation) begin(ctx context.Context, next state) error {
	row, err := platform.Load[state](ctx, n.Ports.Table, stateKey)
	if err != nil {
		return err
	}
	switch current := row.Value.at(n.Ports.Now()); {
	case current.Phase == importing:
		return defect.Errorf(defect.Conflict, "The import of the export %s has not ended. Run `cabinet import` again with that file. %s", current.ID, givingUp)
	case current.ID != "":
		err = platform.ErrStale
	default:
		err = n.Ports.Table.Commit(ctx, row.Replace(next))
	}
	if errors.Is(err, platform.ErrStale) {
		return defect.Errorf(defect.Conflict, "An export is under way. One that was abandoned ends within two minutes.")
	}
	if err == nil {
		time.Sleep(n.Lag)
	}
	return err
}

// held reads the transfer, and fails with NotFound unless it is this one, in one of those phases.
// It fails with Conflict while an import is being aborted.
func (n Installation) held(ctx context.Context, id string, phases ...phase) (platform.Row[state], error) {
	row, err := platform.Load[state](ctx, n.Ports.Table, stateKey)
	if row.Value.IsAborting {
		return row, defect.Errorf(defect.Conflict, "The import of the export %s is being aborted. If that was interrupted, run `cabinet import --abort` again.", row.Value.ID)
	}
	// The margin keeps the journal whole where another machine's clock is ahead.
	if current := row.Value.at(n.Ports.Now().Add(10 * time.Second)); err == nil && (current.ID != id || !slices.Contains(phases, current.Phase)) {
		err = defect.Errorf(defect.NotFound, "No transfer `%s` is at this step. It may have lapsed; start again.", defect.Excerpt(id))
	}
	return row, err
}

func (n Installation) change(ctx context.Context, id string, edit func(*state), phases ...phase) error {
	_, err := platform.Update(ctx, func() (struct{}, error) {
		row, err := n.held(ctx, id, phases...)
		if err != nil {
			return struct{}{}, err
		}
		edit(&row.Value)
		return struct{}{}, n.Ports.Table.Commit(ctx, row.Replace(row.Value))
	})
	return err
}
