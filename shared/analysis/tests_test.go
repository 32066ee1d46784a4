package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/tcq"
)

// importTests imports a run with one check. Each of tests is "STATUS:NAME".
func (s shelf) importTests(id, caseSlug, model string, tests ...string) {
	s.t.Helper()
	check := runs.CheckResult{Name: "unit", Weight: 1}
	for _, test := range tests {
		status, name, _ := strings.Cut(test, ":")
		check.Tests = append(check.Tests, runs.TestResult{Name: name, Status: runs.TestStatus(status)})
	}
	at := time.UnixMilli(epoch).UTC()
	record := runs.RunRecord{
		ID: id, StartedAt: at, FinishedAt: at, Status: runs.RunStatus{State: runs.Completed},
		Subject: runs.RunSubject{TestCaseSlug: caseSlug, TestCaseVersion: "1", HarnessSlug: "gg", ModelID: model},
	}
	record.Validation.Checks = []runs.CheckResult{check}
	_, _, err := runs.NewArchive(s.Ports).Import(s.t.Context(), nil, "owner", record, nil)
	must(s.t, err)
}

// listRows returns a query's run ids, or its buckets as "KEYS SUM/CONTRIBUTING/ROWS" of the first aggregate.
func (s shelf) listRows(text string) (rows []string) {
	s.t.Helper()
	result := s.ask(s.parse(text))
	for _, document := range result.Documents {
		rows = append(rows, document.Fields["id"].String())
	}
	for _, bucket := range result.Buckets {
		row, sum := "", 0.0
		for _, part := range bucket.Key {
			row += part.Value.String() + " "
		}
		if bucket.Values[0].Value != nil {
			sum = *bucket.Values[0].Value
		}
		rows = append(rows, fmt.Sprintf("%s%v/%d/%d", row, sum, bucket.Values[0].Contributing, bucket.N))
	}
	return rows
}

func TestQueryTestsByModel(t *testing.T) {
	s := newShelf(t)
	s.importTests("a0", "sum", "a")
	s.compact() // A segment without the packed columns.
	s.importTests("a1", "sum", "a", "failed:add", "passed:sub", "passed:mul")
	s.importTests("a2", "sum", "a", "missing:add", "failed:sub", "passed:mul")
	s.importTests("b1", "sum", "b", "passed:add", "skipped:sub", "passed:mul")
	s.importTests("b2", "other", "b", "failed:mul", "passed:add")
	s.importTests("deleted", "sum", "b", "failed:mul")
	s.remove("deleted")
	for range 2 {
		for text, expected := range map[string][]string{
			"case:sum | stats sum(test.failed) by test, model | sort test, model": {"add a 2/2/3", "add b 0/1/1", "sub a 1/2/3"},
			"test.failed:true | stats count() by test.check, model":               {"unit a 3/3/3", "unit b 1/1/1"},
			"model:b test:add":                     {"b1"},
			"test:add test.failed:true":            {"a1", "a2"},
			"test:sub or case:other":               {"a0", "a1", "a2", "b2"},
			"not test.failed:*":                    {"a0"},
			"mul":                                  nil,
			"| stats sum(tests.passed) by variant": {"base 6/4/5"},
		} {
			equal(t, text, s.listRows(text), expected)
		}
		equal(t, "totalRuns", s.ask(s.parse("| stats count() by test")).TotalRuns, 5)
		catalog, err := s.Fields(t.Context())
		must(t, err)
		fields := slices.DeleteFunc(slices.Clone(catalog.Fields), func(f tcq.Field) bool { return !tcq.IsTestField(f.Name) && f.Name[0] != '_' })
		equal(t, "test fields", fields, []tcq.Field{
			{Name: "test", Kind: "string", Documents: 4}, {Name: "test.check", Kind: "string", Documents: 4}, {Name: "test.failed", Kind: "boolean", Documents: 4},
		})
		equal(t, "packed field of a listed run", s.ask(s.parse("id:a1")).Documents[0].Fields["_testFailures"], tcq.Value{})
		s.compact()
		s = s.cold()
	}
}

func TestQueryTruncatedTestLists(t *testing.T) {
	s := newShelf(t)
	buildTests := func(status string) (tests []string) {
		for i := range 3000 {
			tests = append(tests, fmt.Sprintf("%s:%04d%s", status, i, strings.Repeat("x", 200)))
		}
		return tests
	}
	lastFails := buildTests("passed")
	lastFails[2999] = buildTests("failed")[2999]
	s.importTests("last-fails", "sum", "a", lastFails...)
	s.importTests("all-pass", "sum", "a", buildTests("passed")...)
	s.importTests("all-fail", "sum", "a", buildTests("failed")...)
	s.compact()
	equal(t, "the first test", s.listRows("test:0000* | stats sum(test.failed)"), []string{"1/3/3"})
	equal(t, "the last test, which two lists omit", s.listRows("test:2999* | stats sum(test.failed)"), []string{"1/2/3"})
}

func TestQueryMoreTestRowsThanOneTableHolds(t *testing.T) {
	s := newShelf(t)
	var tests []string
	for i := range 5000 {
		tests = append(tests, fmt.Sprint("failed:", i))
	}
	for i := range 14 {
		s.importTests(fmt.Sprint("run-", i), "sum", "a", tests...)
	}
	equal(t, "failures", s.listRows("| stats sum(test.failed) by model"), []string{"a 70000/70000/70000"})
}
