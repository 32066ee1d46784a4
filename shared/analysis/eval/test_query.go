package eval

import (
	"context"
	"slices"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/tcq"
)

// MaxTestRows bounds the runs times the failing tests that one query evaluates.
const MaxTestRows = 2_000_000

func hasTestField(f *tcq.Filter) bool {
	return f != nil && (tcq.IsTestField(f.Field) || hasTestField(f.Clause) || slices.ContainsFunc(f.Clauses, func(clause tcq.Filter) bool { return hasTestField(&clause) }))
}

func (a Ask) isTestQuery() bool {
	return hasTestField(a.Filter) || a.Stats != nil && slices.ContainsFunc(a.fields(), tcq.IsTestField)
}

// listRunClauses returns the conjuncts of f that name no test field.
func listRunClauses(f *tcq.Filter) (clauses []tcq.Filter) {
	switch {
	case f == nil:
	case !hasTestField(f):
		clauses = append(clauses, *f)
	case f.Kind == tcq.And:
		for _, clause := range f.Clauses {
			clauses = append(clauses, listRunClauses(&clause)...)
		}
	}
	return clauses
}

// columnReader reads one query's columns, and fails once they exceed maxBytes.
type columnReader struct {
	maxBytes, totalBytes int
	counted              map[*segment.Field]bool
}

func (r *columnReader) readColumns(ctx context.Context, s *segment.Segment, names ...string) (map[string]*column.Column, error) {
	for _, name := range names {
		if f := s.Field(name); f != nil && !r.counted[f] {
			r.counted[f], r.totalBytes = true, r.totalBytes+2*s.Rows+f.DataAt
		}
	}
	if r.totalBytes > r.maxBytes {
		return nil, defect.Errorf(defect.BadRequest, "A query's fields and tests would take more than %d MB. Filter on `case`.", r.maxBytes>>20)
	}
	return s.Columns(ctx, names...)
}

// runTestQuery answers a query that names a test field. Its stats aggregate the matching
// tests. Without stats, it lists the runs that have a matching test.
func runTestQuery(ctx context.Context, parts []Part, outlined []outline, query planned, maxBytes int) (answer Answer, err error) {
	reader := &columnReader{maxBytes: maxBytes, counted: map[*segment.Field]bool{}}
	planRuns := plan(&tcq.Filter{Kind: tcq.And, Clauses: listRunClauses(query.Filter)})
	var candidates []match
	var conditions []condition
	for p, part := range parts {
		if query.conditions[p].is(false) {
			continue
		}
		runCondition, rows := planRuns(outlined[p]), part.live()
		fields := runCondition.appendFields(slices.Concat(query.fields[p], listCaseFields()))
		columns, err := reader.readColumns(ctx, part.Segment, fields...)
		if err != nil {
			return answer, err
		}
		if runCondition.apply(ctx, columns, rows); rows.count() == 0 {
			continue
		}
		if columns, err = reader.readColumns(ctx, part.Segment, append(fields, testlist.FailuresColumn, testlist.IndexColumn)...); err != nil {
			return answer, err
		}
		candidates, conditions = append(candidates, match{Segment: part.Segment, columns: columns, rows: rows}), append(conditions, query.conditions[p])
	}
	testsByCase, err := findFailingTests(ctx, parts, candidates, reader)
	if err != nil {
		return answer, err
	}
	var matchedRuns, matchedTests []match
	rowCount, runCount := 0, 0
	for i, m := range candidates {
		runRowsMatched := make(bitmap, len(m.rows))
		if err := expandTests(m, testsByCase, func(tests match, runRows []uint16) error {
			if rowCount += len(runRows); rowCount > MaxTestRows || 2*rowCount*len(tests.columns) > maxBytes {
				return defect.Errorf(defect.BadRequest,
					"The query's runs times their cases' failing tests are more than %d. Filter on `case`, `model` or `started`.", min(MaxTestRows, maxBytes/2/len(tests.columns)))
			}
			conditions[i].apply(ctx, tests.columns, tests.rows)
			for _, row := range tests.rows.listAll() {
				runRowsMatched[runRows[row]/64] |= 1 << (runRows[row] % 64)
			}
			if tests.count = tests.rows.count(); tests.count > 0 {
				matchedTests, answer.Matches = append(matchedTests, tests), answer.Matches+tests.count
			}
			return ctx.Err()
		}); err != nil {
			return answer, err
		}
		if m.rows, m.count = runRowsMatched, runRowsMatched.count(); m.count > 0 {
			matchedRuns, runCount = append(matchedRuns, m), runCount+m.count
		}
	}
	switch err = ctx.Err(); {
	case err != nil, runCount == 0:
	case query.Stats != nil:
		err = aggregate(matchedTests, query.Ask, &answer) // It takes its number of rows from answer.Matches.
	default:
		err = list(ctx, matchedRuns, query.Ask, &answer)
	}
	answer.Matches = runCount
	return answer, err
}
