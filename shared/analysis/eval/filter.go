package eval

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/parquet"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/tcq"
)

// condition is a filter as one segment has to evaluate it.
type condition struct {
	// With a test, the condition is about field. Without, it is true when all its clauses are.
	field   string
	test    test
	clauses []condition
	negated bool
}

func (c condition) not() condition {
	c.negated = !c.negated
	return c
}

func constant(value bool) condition { return condition{negated: !value} }

func (c condition) is(value bool) bool {
	return c.test == nil && len(c.clauses) == 0 && c.negated != value
}

func allOf(clauses []condition) condition {
	if slices.ContainsFunc(clauses, func(c condition) bool { return c.is(false) }) {
		return constant(false)
	}
	if clauses = slices.DeleteFunc(clauses, func(c condition) bool { return c.is(true) }); len(clauses) == 1 {
		return clauses[0]
	}
	return condition{clauses: clauses}
}

func anyOf(clauses []condition) condition {
	for i, clause := range clauses {
		clauses[i] = clause.not()
	}
	return allOf(clauses).not()
}

// outline is what is known of a segment short of its columns.
type outline struct {
	*segment.Segment
	// census is read only for a filter that searches.
	census [][]tcq.TopValue
}

func searches(f *tcq.Filter) bool {
	return f != nil && (f.Kind == tcq.Text || searches(f.Clause) || slices.ContainsFunc(f.Clauses, func(clause tcq.Filter) bool { return searches(&clause) }))
}

// planner settles what a segment's outline can, so that those columns are never read.
type planner func(s outline) condition

func plan(f *tcq.Filter) planner {
	if f == nil {
		return joined(allOf)
	}
	switch f.Kind {
	case tcq.And, tcq.Or:
		clauses := make([]planner, len(f.Clauses))
		for i := range clauses {
			clauses[i] = plan(&f.Clauses[i])
		}
		if f.Kind == tcq.Or {
			return joined(anyOf, clauses...)
		}
		return joined(allOf, clauses...)
	case tcq.Not:
		clause := plan(f.Clause)
		return func(s outline) condition { return clause(s).not() }
	case tcq.Text:
		return planText(strings.ToLower(f.Text))
	case tcq.OneOf:
		return planTest(f.Field, equalToAny(f.Values...))
	case tcq.Compare:
		return planCompare(f.Field, f.Op, f.Value)
	}
	var ends []planner
	if !f.From.IsZero() {
		ends = append(ends, planCompare(f.Field, tcq.Gte, f.From))
	}
	if !f.To.IsZero() {
		ends = append(ends, planCompare(f.Field, tcq.Lte, f.To))
	}
	if ends == nil { // Exists, or a range without ends.
		return func(s outline) condition { return exists(s, f.Field) }
	}
	return joined(allOf, ends...)
}

func joined(join func([]condition) condition, clauses ...planner) planner {
	return func(s outline) condition {
		planned := make([]condition, len(clauses))
		for i, clause := range clauses {
			planned[i] = clause(s)
		}
		return join(planned)
	}
}

func exists(s outline, field string) condition {
	if f := s.Field(field); !tcq.IsTestField(field) && (f == nil || f.Present == s.Rows) {
		return constant(f != nil)
	}
	return condition{field: field, test: present}
}

func planTest(field string, t test) planner {
	return func(s outline) condition {
		if s.Field(field) == nil && !tcq.IsTestField(field) {
			return constant(false)
		}
		return condition{field: field, test: t}
	}
}

func planCompare(field string, op tcq.Op, literal tcq.Value) planner {
	switch op {
	case tcq.Eq:
		return planTest(field, equalToAny(literal))
	case tcq.Ne:
		return planTest(field, unequal(literal))
	}
	undecided := planTest(field, ordered(op, literal))
	number, numeric := asNumber(literal)
	return func(s outline) condition {
		f := s.Field(field)
		if !numeric || f == nil || f.Type != parquet.Double && f.Type != parquet.Timestamp {
			return undecided(s)
		}
		switch least, most := holds(op, cmp.Compare(f.Least, number)), holds(op, cmp.Compare(f.Most, number)); {
		case least != most:
			return undecided(s)
		case least:
			return exists(s, field)
		}
		return constant(false)
	}
}

// planText passes over the fields whose values the census lists, and shows to lack the text. Those are nearly all.
func planText(lowered string) planner {
	t := containing(lowered)
	has := func(v tcq.TopValue) bool { return strings.Contains(strings.ToLower(v.Value.String()), lowered) }
	return func(s outline) condition {
		var clauses []condition
		for i, f := range s.Fields() {
			if (f.Type == parquet.Text || f.Type == parquet.Mixed) && !testlist.IsPacked(f.Name) && (!f.Narrow() || slices.ContainsFunc(s.census[i], has)) {
				clauses = append(clauses, condition{field: f.Name, test: t})
			}
		}
		return anyOf(clauses)
	}
}

func (c condition) appendFields(fields []string) []string {
	if c.test != nil {
		return append(fields, c.field)
	}
	for _, clause := range c.clauses {
		fields = clause.appendFields(fields)
	}
	return fields
}

var spareVerdicts = sync.Pool{New: func() any { return new(verdicts) }}

// apply clears the rows that the condition is false of. It gives up, with rows in any state, once ctx ends.
func (c condition) apply(ctx context.Context, columns map[string]*column.Column, rows bitmap) {
	switch {
	case ctx.Err() != nil:
	case c.test != nil:
		c.applyTest(columns[c.field], rows)
	case c.negated:
		passed := slices.Clone(rows)
		c.not().apply(ctx, columns, passed)
		rows.remove(passed)
	default:
		for _, clause := range c.clauses {
			clause.apply(ctx, columns, rows)
		}
	}
}

func (c condition) applyTest(of *column.Column, rows bitmap) {
	v := spareVerdicts.Get().(*verdicts)
	defer spareVerdicts.Put(v)
	used := v[:1+of.Len()]
	clear(used)
	c.test(&of.Dictionary, v)
	switch none := bytes.IndexByte(used, 1) < 0; {
	case none && c.negated:
	case none:
		clear(rows)
	case c.negated:
		passed := slices.Clone(rows)
		passed.keep(of.Codes, v)
		rows.remove(passed)
	default:
		rows.keep(of.Codes, v)
	}
}
