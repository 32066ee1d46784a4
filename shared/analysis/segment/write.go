// Package segment is the file that holds up to column.MaxRows runs, in their default order.
//
// It is a Parquet file with one row group. Between that and the footer, where
// other readers do not look, lie three parts that spare a query from reading the rest:
//
//	rows       each run but for its packed tests, in blocks, so that a list does not read every column
//	census     the values and counts of the narrow fields, and where the blocks lie
//	directory  each field's chunk, checksum and bounds
package segment

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/parquet"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/tcq"
)

// Span is a checked part of a file.
type Span struct {
	Offset   int    `json:"offset"`
	Size     int    `json:"size"`
	Checksum uint32 `json:"checksum"`
}

// Header is what a reader must be told of a segment.
type Header struct {
	Rows  int `json:"rows"`
	Bytes int `json:"bytes"`
	// Newest and Oldest bound the runs' finished times.
	Newest    int64 `json:"newest"`
	Oldest    int64 `json:"oldest"`
	Directory Span  `json:"directory"`
}

// Field is an entry of the directory.
type Field struct {
	Name string
	parquet.Chunk
	// Present counts the rows that have the field.
	Present int
	// Least and Most bound a field of type Double or Timestamp.
	Least, Most float64
	checksum    uint32
}

// Narrow reports whether the field has so few values that the census lists them.
func (f *Field) Narrow() bool { return f.Values < 256 && !testlist.IsPacked(f.Name) }

const blockRows = 32

// Encode returns the file of a table that is in the default order and not empty.
func Encode(table column.Table) ([]byte, Header) {
	names := table.Names()
	fields, columns := make([]Field, len(names)), make([]*column.Column, len(names))
	for i, name := range names {
		columns[i] = table.Columns[name]
		fields[i] = Field{Name: name, Chunk: parquet.Chunk{Type: parquet.TypeOf(name, &columns[i].Dictionary)}}
	}
	file := writeColumns(fields, columns)
	add := func(part []byte) Span {
		file.Bytes = append(file.Bytes, part...)
		return Span{len(file.Bytes) - len(part), len(part), crc32.ChecksumIEEE(part)}
	}
	var census, block, directory []byte
	for first := 0; first < table.Rows; first += blockRows {
		block = appendRows(block[:0], fields, columns, first, min(first+blockRows, table.Rows))
		census = appendSpan(census, add(block))
	}
	for i, f := range fields {
		c, counts := columns[i], columns[i].Counts()
		for code := 1; f.Narrow() && code <= f.Values; code++ {
			census = appendInts(appendValue(census, c.Value(code)), counts[code])
		}
		checksum := crc32.ChecksumIEEE(file.Bytes[f.Offset:][:f.Size])
		directory = appendInts(appendText(directory, f.Name), int(f.Type), f.Offset, f.Size, f.Values, f.DictionaryAt, f.DataAt, table.Rows-counts[0], int(checksum))
		numerics := c.Numerics()
		directory = appendValue(appendValue(directory, tcq.Number(numerics[min(1, len(numerics)-1)])), tcq.Number(numerics[len(numerics)-1]))
	}
	keyAt := Keys(table.Columns)
	header := Header{Rows: table.Rows, Newest: keyAt(0).Finished, Oldest: keyAt(table.Rows - 1).Finished}
	header.Directory = add(append(appendInts(appendSpan(nil, add(census)), len(fields)), directory...))
	data := file.Finish()
	header.Bytes = len(data)
	return data, header
}

func appendSpan(to []byte, s Span) []byte { return appendInts(to, s.Offset, s.Size, int(s.Checksum)) }

func (w *wire) span() Span { return Span{w.int(), w.int(), uint32(w.uint())} }

// writeColumns fills in the fields' chunks. It lays them out by type, so that one read serves a text search.
func writeColumns(fields []Field, columns []*column.Column) *parquet.File {
	order, names := make([]int, len(fields)), sqlNames(fields)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(fields[a].Type, fields[b].Type) })
	schema, ordered := make([]parquet.Field, len(order)), make([]*column.Column, len(order))
	for place, i := range order {
		schema[place], ordered[place] = parquet.Field{Name: names[i], Type: fields[i].Type}, columns[i]
	}
	file := parquet.NewFile(schema)
	for place, chunk := range file.AddGroup(ordered) {
		fields[order[place]].Chunk = chunk
	}
	return file
}

// SQLName is a field's name in Parquet. Athena is safe with only letters, digits and underscores.
func SQLName(field string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, field)
}

// sqlNames adds a checksum to the names that SQL would take for the same.
func sqlNames(fields []Field) []string {
	names, uses := make([]string, len(fields)), map[string]int{}
	for i, f := range fields {
		names[i] = SQLName(f.Name)
		uses[strings.ToLower(names[i])]++
	}
	for i, f := range fields {
		if uses[strings.ToLower(names[i])] > 1 {
			names[i] += fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(f.Name)))
		}
	}
	return names
}
