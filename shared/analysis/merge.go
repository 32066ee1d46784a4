package analysis

import (
	"context"
	"maps"
	"slices"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/tcq"
)

// The most that a segment holds, which bounds the memory of a compaction.
const (
	maxSegmentFields = 4 * MaxFields
	maxSegmentCells  = 64 << 20
	maxSegmentBytes  = 64 << 20
)

func fitsSegment(rows, fields int) bool {
	return rows <= column.MaxRows && fields <= maxSegmentFields && rows*fields <= maxSegmentCells
}

// tablesOf puts the documents in the default order, and into as few tables as will hold them.
func tablesOf(documents []tcq.Document) (tables []column.Table) {
	type keyed struct {
		segment.Key
		tcq.Document
	}
	sorted := make([]keyed, len(documents))
	for i, document := range documents {
		sorted[i] = keyed{segment.KeyOf(document), document}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return a.Order(b.Key) })
	var batch []tcq.Document
	names, packedBytes := map[string]bool{}, 0
	for i, next := range sorted {
		batch = append(batch, next.Document)
		for name, value := range next.Fields {
			if names[name] = true; testlist.IsPacked(name) {
				packedBytes += len(value.String())
			}
		}
		if i+1 == len(sorted) || packedBytes > maxSegmentBytes || !fitsSegment(len(batch)+1, len(names)+len(sorted[i+1].Fields)) {
			tables, batch, packedBytes = append(tables, column.Build(batch)), nil, 0
			clear(names)
		}
	}
	slices.Reverse(tables)
	return tables
}

// New runs take in the latest segment while that is small, or not much larger than they
// are. So there are few segments that are not full, and a run is rewritten only a few times.
const (
	smallRows   = 1024
	mergeFactor = 4
)

// add returns the files with the table's runs added.
func (r *round) add(ctx context.Context, files []stored, table column.Table) ([]stored, error) {
	tables, dropped := []column.Table{table}, [][]int{nil}
	rows, bytes, names := table.Rows, 0, maps.Clone(table.Columns)
	for len(files) > 0 {
		last := files[len(files)-1]
		if last.Rows > max(smallRows, mergeFactor*rows) || !fitsSegment(rows+last.Rows, len(names)) || bytes+last.Bytes > maxSegmentBytes {
			break
		}
		opened, err := r.open(ctx, last, &segment.Memory{})
		if err != nil {
			return nil, err
		}
		for _, f := range opened.Fields() {
			names[f.Name] = nil
		}
		if rows, bytes = rows+last.Rows, bytes+last.Bytes; !fitsSegment(rows, len(names)) {
			break
		}
		older, err := opened.Table(ctx)
		if err != nil {
			return nil, err
		}
		tables, dropped, files = append(tables, older), append(dropped, r.dropped[last.Name]), files[:len(files)-1]
	}
	if len(tables) > 1 {
		table = merge(tables, dropped)
	}
	file, err := r.write(ctx, table)
	return append(files, file), err
}

// rewrite returns the files without their dropped rows.
func (r *round) rewrite(ctx context.Context, files []stored) (kept []stored, err error) {
	for _, file := range files {
		switch dropped := r.dropped[file.Name]; len(dropped) {
		case file.Rows:
			continue
		case 0:
		default:
			opened, err := r.open(ctx, file, &segment.Memory{})
			if err != nil {
				return nil, err
			}
			table, err := opened.Table(ctx)
			if err != nil {
				return nil, err
			}
			if file, err = r.write(ctx, merge([]column.Table{table}, [][]int{dropped})); err != nil {
				return nil, err
			}
		}
		kept = append(kept, file)
	}
	return kept, nil
}

// merge returns the rows of the tables that are not dropped, in the default order.
func merge(tables []column.Table, dropped [][]int) column.Table {
	var rows []column.Place
	keys := make([][]segment.Key, len(tables))
	for t, table := range tables {
		keyAt, gone := segment.Keys(table.Columns), make([]bool, table.Rows)
		for _, row := range dropped[t] {
			gone[row] = true
		}
		for row := range table.Rows {
			if keys[t] = append(keys[t], keyAt(row)); !gone[row] {
				rows = append(rows, column.Place{Table: t, Row: row})
			}
		}
	}
	slices.SortFunc(rows, func(a, b column.Place) int { return keys[a.Table][a.Row].Order(keys[b.Table][b.Row]) })
	return column.Pick(tables, rows)
}

func (r *round) write(ctx context.Context, table column.Table) (stored, error) {
	data, header := segment.Encode(table)
	name := platform.NewID(r.ports.Now()) + ".parquet"
	r.files = append(r.files, Folder+name)
	return stored{name, header}, r.ports.Objects.Put(ctx, platform.DataBucket, Folder+name, data)
}
