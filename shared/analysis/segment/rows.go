package segment

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/tcq"
)

// appendRows writes a block. Each row is its length, its key, a bit for each field
// that it has, and then those fields: nothing for a field with one value, a code
// for another narrow one, and otherwise the value.
func appendRows(block []byte, fields []Field, columns []*column.Column, first, past int) []byte {
	var row []byte
	keyed := keyFields(fields)
	for r := first; r < past; r++ {
		row = appendValue(appendValue(row[:0], columns[keyed[0]].At(r)), columns[keyed[1]].At(r))
		has := len(row)
		row = append(row, make([]byte, (len(fields)+7)/8)...)
		for i, c := range columns {
			code := c.Codes[r]
			if code == 0 || testlist.IsPacked(fields[i].Name) {
				continue
			}
			switch row[has+i/8] |= 1 << (i % 8); {
			case fields[i].Values == 1, i == keyed[0], i == keyed[1]:
			case fields[i].Narrow():
				row = append(row, byte(code))
			default:
				row = appendValue(row, c.Value(int(code)))
			}
		}
		block = append(appendInts(block, len(row)), row...)
	}
	return block
}

func keyFields(fields []Field) [2]int { return [2]int{indexOf(fields, Finished), indexOf(fields, ID)} }

// Row is one run, still encoded.
type Row struct {
	census *census
	data   wire
}

// Key returns the run's key.
func (r Row) Key() Key { return newKey(r.data.value(), r.data.value()) }

// Fields yields the run's fields, by code point.
func (r Row) Fields() iter.Seq2[string, tcq.Value] {
	return func(yield func(string, tcq.Value) bool) {
		data, fields := r.data, r.census.fields
		finished, id, has := data.value(), data.value(), data.take((len(fields)+7)/8)
		for i := range fields {
			var value tcq.Value
			switch f := &fields[i]; {
			case has[i/8]>>(i%8)&1 == 0:
				continue
			case f.Name == Finished:
				value = finished
			case f.Name == ID:
				value = id
			case f.Values == 1:
				value = r.census.values[i][0].Value
			case f.Narrow():
				value = r.census.values[i][data.take(1)[0]-1].Value
			default:
				value = data.value()
			}
			if !yield(fields[i].Name, value) {
				return
			}
		}
	}
}

// Fetch reads whole rows, and returns them in the same order.
func (s *Segment) Fetch(ctx context.Context, rows []uint16) ([]Row, error) {
	c, err := s.loadCensus(ctx)
	if err != nil {
		return nil, err
	}
	blocks := make([]int, len(rows))
	for i, row := range rows {
		blocks[i] = int(row) / blockRows
	}
	blocks = slices.Compact(slices.Sorted(slices.Values(blocks)))
	spans, wanted := make([]Span, len(blocks)), make([][]int, len(blocks))
	for b, block := range blocks {
		spans[b] = c.blocks[block]
	}
	for i, row := range rows {
		b, _ := slices.BinarySearch(blocks, int(row)/blockRows)
		wanted[b] = append(wanted[b], i)
	}
	fetched := make([]Row, len(rows))
	return fetched, s.read(ctx, spans, func(b int, block []byte) error {
		for _, i := range wanted[b] {
			fetched[i] = Row{c, wire(rowOf(block, int(rows[i])%blockRows))}
		}
		return nil
	})
}

func rowOf(block []byte, index int) []byte {
	for ; ; index-- {
		size, n := binary.Uvarint(block)
		if block = block[n:]; index == 0 {
			return block[:size]
		}
		block = block[size:]
	}
}

type census struct {
	fields []Field
	blocks []Span
	// values has, for each narrow field, its values in their order.
	values [][]tcq.TopValue
}

func (s *Segment) loadCensus(ctx context.Context) (*census, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.census != nil {
		return s.census, nil
	}
	err := s.read(ctx, []Span{s.censusAt}, func(_ int, data []byte) error {
		w := wire(data)
		c := &census{s.fields, make([]Span, (s.Rows+blockRows-1)/blockRows), make([][]tcq.TopValue, len(s.fields))}
		for i := range c.blocks {
			c.blocks[i] = w.span()
		}
		for i, f := range s.fields {
			if f.Narrow() {
				c.values[i] = make([]tcq.TopValue, f.Values)
			}
			for v := range c.values[i] {
				c.values[i][v] = tcq.TopValue{Value: w.value(), Count: w.int()}
			}
		}
		s.census = c
		return nil
	})
	return s.census, err
}

// Census returns, for each of Fields that is narrow, its values in their order and how many rows have each.
func (s *Segment) Census(ctx context.Context) ([][]tcq.TopValue, error) {
	c, err := s.loadCensus(ctx)
	if err != nil {
		return nil, err
	}
	return c.values, nil
}
