package eval

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/tcq"
)

// caseKey identifies a case version's variant, whose runs have the same tests.
type caseKey [3]tcq.Value

func listCaseFields() []string { return []string{"case", "caseVersion", "variant"} }

func getCaseKey(columns map[string]*column.Column, row uint16) (key caseKey) {
	for i, name := range listCaseFields() {
		if c := columns[name]; c != nil {
			key[i] = c.At(int(row))
		}
	}
	return key
}

func (b bitmap) listAll() []uint16 { return b.list(make([]uint16, b.count()), 0, len(b)) }

// packedReader decodes a packed column, each of its distinct values once.
type packedReader[T any] struct {
	column  *column.Column
	decoded map[uint16]T
}

func newPackedReader[T any](c *column.Column) packedReader[T] {
	return packedReader[T]{c, map[uint16]T{}}
}

func (r packedReader[T]) readRow(row uint16) (value T) {
	if r.column == nil || r.column.Codes[row] == 0 {
		return value
	}
	value, found := r.decoded[r.column.Codes[row]]
	if !found {
		_ = json.Unmarshal([]byte(r.column.At(int(row)).String()), &value) // testlist.Encode wrote it, and its checksum held.
		r.decoded[r.column.Codes[row]] = value
	}
	return value
}

type testKey struct{ check, name string }

// failingTest is a test that failed in some run of a case.
type failingTest struct {
	testKey
	// documents holds the test's fields, by outcome.
	documents [testlist.NotRun]tcq.Document
}

func newFailingTest(key testKey) failingTest {
	test := failingTest{testKey: key}
	for outcome, failed := range [...]tcq.Value{testlist.Unknown: {}, testlist.Passed: tcq.Bool(false), testlist.Failed: tcq.Bool(true)} {
		test.documents[outcome].Fields = map[string]tcq.Value{
			tcq.TestField: tcq.String(key.name), tcq.TestCheckField: tcq.String(key.check), tcq.TestFailedField: failed,
		}
	}
	return test
}

// findFailingTests returns the tests that failed in any run of the cases of the candidates. It ignores the
// query's filter, so that narrowing a query to one bucket selects the same rows as that bucket had.
func findFailingTests(ctx context.Context, parts []Part, candidates []match, reader *columnReader) (map[caseKey][]failingTest, error) {
	keysByCase := map[caseKey]map[testKey]bool{}
	for _, m := range candidates {
		for _, row := range m.rows.listAll() {
			if key := getCaseKey(m.columns, row); keysByCase[key] == nil {
				keysByCase[key] = map[testKey]bool{}
			}
		}
	}
	for _, part := range parts {
		if part.Field(testlist.FailuresColumn) == nil {
			continue
		}
		caseColumns, err := reader.readColumns(ctx, part.Segment, listCaseFields()...)
		if err != nil {
			return nil, err
		}
		rows := slices.DeleteFunc(part.live().listAll(), func(row uint16) bool { return keysByCase[getCaseKey(caseColumns, row)] == nil })
		if len(rows) == 0 {
			continue
		}
		columns, err := reader.readColumns(ctx, part.Segment, testlist.FailuresColumn)
		if err != nil {
			return nil, err
		}
		failures := newPackedReader[testlist.Failures](columns[testlist.FailuresColumn])
		for _, row := range rows {
			keys := keysByCase[getCaseKey(caseColumns, row)]
			for check, names := range failures.readRow(row) {
				for _, name := range names {
					keys[testKey{check, name}] = true
				}
			}
		}
	}
	testsByCase := make(map[caseKey][]failingTest, len(keysByCase))
	for key, keys := range keysByCase {
		for _, test := range slices.SortedFunc(maps.Keys(keys), func(a, b testKey) int { return cmp.Or(cmp.Compare(a.check, b.check), cmp.Compare(a.name, b.name)) }) {
			testsByCase[key] = append(testsByCase[key], newFailingTest(test))
		}
	}
	return testsByCase, nil
}

// expandTests makes a row for each failing test of each run of m. It calls visit with up to column.MaxRows
// of them at a time, which have the fields of their test and their run, and with each one's row in m.
func expandTests(m match, testsByCase map[caseKey][]failingTest, visit func(tests match, runRows []uint16) error) error {
	var documents []tcq.Document
	var runRows []uint16
	flushRows := func() error {
		if len(runRows) == 0 {
			return nil
		}
		columns := column.Build(documents).Columns
		columns[tcq.TestFailedField] = cmp.Or(columns[tcq.TestFailedField], column.Absent(len(runRows)))
		for name, c := range m.columns {
			if testlist.IsPacked(name) {
				continue
			}
			codes := make([]uint16, len(runRows))
			for i, row := range runRows {
				codes[i] = c.Codes[row]
			}
			columns[name] = &column.Column{Dictionary: c.Dictionary, Codes: codes}
		}
		err := visit(match{Segment: &segment.Segment{Header: segment.Header{Rows: len(runRows)}}, columns: columns, rows: allRows(len(runRows))}, runRows)
		documents, runRows = documents[:0], runRows[:0]
		return err
	}
	failures := newPackedReader[testlist.Failures](m.columns[testlist.FailuresColumn])
	indexes := newPackedReader[testlist.Index](m.columns[testlist.IndexColumn])
	for _, row := range m.rows.listAll() {
		runFailures, runIndex := failures.readRow(row), indexes.readRow(row)
		for _, test := range testsByCase[getCaseKey(m.columns, row)] {
			if outcome := testlist.GetOutcome(runFailures, runIndex, test.check, test.name); outcome != testlist.NotRun {
				documents, runRows = append(documents, test.documents[outcome]), append(runRows, row)
			}
			if len(runRows) == column.MaxRows {
				if err := flushRows(); err != nil {
					return err
				}
			}
		}
	}
	return flushRows()
}
