// Package eval answers compiled queries over segments, a column at a time.
package eval

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/tcq"
)

// Part is a segment, less the rows that have been deleted or replaced since it was written.
type Part struct {
	*segment.Segment
	Dropped []int
}

func (p Part) live() bitmap {
	rows := allRows(p.Rows)
	for _, row := range p.Dropped {
		rows[row/64] &^= 1 << (row % 64)
	}
	return rows
}

// Ask is a query that has passed its Check, and the rows that are wanted of it. Its Limit plays no part.
type Ask struct {
	tcq.Query
	Most int
	// Skip leaves out the first buckets.
	Skip int
	// After leaves out the documents up to a position.
	After *Position
}

// Answer has Buckets for a query with stats, and otherwise Documents.
type Answer struct {
	// Matches counts the runs that pass the filter.
	Matches int
	// Rows counts the buckets or documents that were not left out, of which the first Most are given.
	Rows      int
	Buckets   []tcq.Bucket
	Documents []Listed
}

// match is the rows of one segment that pass a filter, with the columns that its query names.
type match struct {
	*segment.Segment
	columns map[string]*column.Column
	rows    bitmap
	count   int
}

// Room is how much memory the columns of a Run may take.
type Room struct {
	// Query is the most for one query, past which it is refused.
	Query int
	// Together is the most that several queries read at once. Release is called before each further lot.
	Together int
	Release  func()
}

// planned is a query with, for each part, its condition and the columns that it needs.
type planned struct {
	Ask
	conditions []condition
	fields     [][]string
	bytes      int
}

func outlines(ctx context.Context, parts []Part, asks []Ask) ([]outline, error) {
	all := make([]outline, len(parts))
	for p, part := range parts {
		all[p].Segment = part.Segment
	}
	if !slices.ContainsFunc(asks, func(ask Ask) bool { return searches(ask.Filter) }) {
		return all, nil
	}
	return all, Each(len(all), func(p int) (err error) {
		all[p].census, err = all[p].Census(ctx)
		return err
	})
}

func planAsk(parts []outline, ask Ask) planned {
	q, conditionFor := planned{Ask: ask, conditions: make([]condition, len(parts)), fields: make([][]string, len(parts))}, plan(ask.Filter)
	for p, part := range parts {
		if q.conditions[p] = conditionFor(part); q.conditions[p].is(false) {
			continue
		}
		q.fields[p] = q.conditions[p].appendFields(ask.fields())
		slices.Sort(q.fields[p])
		q.fields[p] = slices.Compact(q.fields[p])
		for _, name := range q.fields[p] {
			if f := part.Field(name); f != nil {
				q.bytes += 2*part.Rows + f.DataAt
			}
		}
	}
	return q
}

// Run answers the queries over the same parts. Those that fit the room together share their reads.
func Run(ctx context.Context, parts []Part, asks []Ask, room Room) ([]Answer, error) {
	outlined, err := outlines(ctx, parts, asks)
	if err != nil {
		return nil, err
	}
	queries, answers := make([]planned, len(asks)), make([]Answer, len(asks))
	for i, ask := range asks {
		if queries[i] = planAsk(outlined, ask); queries[i].bytes > room.Query {
			return nil, defect.Errorf(defect.BadRequest,
				"A query's fields would take %d MB, and the most is %d. Name fewer, or filter on `started`.", queries[i].bytes>>20, room.Query>>20)
		}
	}
	for first := 0; first < len(queries); {
		if first > 0 {
			room.Release()
		}
		if queries[first].isTestQuery() {
			if answers[first], err = runTestQuery(ctx, parts, outlined, queries[first], room.Query); err != nil {
				return nil, err
			}
			first++
			continue
		}
		past := first + 1
		for bytes := queries[first].bytes; past < len(queries) && !queries[past].isTestQuery() && bytes+queries[past].bytes <= room.Together; past++ {
			bytes += queries[past].bytes
		}
		if err := runTogether(ctx, parts, queries[first:past], answers[first:past]); err != nil {
			return nil, err
		}
		first = past
	}
	return answers, nil
}

func runTogether(ctx context.Context, parts []Part, queries []planned, answers []Answer) error {
	matches := make([][]match, len(queries))
	for q := range queries {
		matches[q] = make([]match, len(parts))
	}
	err := Each(len(parts), func(p int) error {
		var fields []string
		for _, query := range queries {
			fields = append(fields, query.fields[p]...)
		}
		columns, err := parts[p].Columns(ctx, fields...)
		if err != nil {
			return err
		}
		for q, query := range queries {
			rows := parts[p].live()
			query.conditions[p].apply(ctx, columns, rows)
			matches[q][p] = match{parts[p].Segment, columns, rows, rows.count()}
		}
		return ctx.Err()
	})
	for q := 0; err == nil && q < len(queries); q++ {
		matched := slices.DeleteFunc(matches[q], func(m match) bool { return m.count == 0 })
		for _, m := range matched {
			answers[q].Matches += m.count
		}
		switch err = ctx.Err(); {
		case err != nil, len(matched) == 0:
		case queries[q].Stats != nil:
			err = aggregate(matched, queries[q].Ask, &answers[q])
		default:
			err = list(ctx, matched, queries[q].Ask, &answers[q])
		}
	}
	return err
}

// fields lists the columns that the query needs after its filter.
func (a Ask) fields() (fields []string) {
	if a.Stats == nil {
		for _, order := range a.Sort {
			fields = append(fields, order.Field)
		}
		return fields
	}
	for _, key := range a.Stats.Keys() {
		fields = append(fields, key.Field)
	}
	for _, agg := range a.Stats.Aggs {
		if agg.Func != tcq.Count {
			fields = append(fields, agg.Field)
		}
	}
	return fields
}

// partsAtOnce hides the object store's latency, and bounds the memory of what is being read.
const partsAtOnce = 16

// Each calls do with each index below n, several at a time, and returns the first error.
func Each(n int, do func(i int) error) error {
	if n == 1 {
		return do(0)
	}
	var calls errgroup.Group
	calls.SetLimit(partsAtOnce)
	for i := range n {
		calls.Go(func() error { return do(i) })
	}
	return calls.Wait()
}

// inLanes calls do with each index below n, all at once.
func inLanes(n int, do func(lane int)) {
	var others sync.WaitGroup
	for lane := 1; lane < n; lane++ {
		others.Go(func() { do(lane) })
	}
	do(0)
	others.Wait()
}
