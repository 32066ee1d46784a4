package runs

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/written"
)

// TestStatus is the result of one test.
type TestStatus string

// The statuses. TestMissing is a test that passes with the reference solution and that the run did not report.
const (
	TestFailed  TestStatus = "failed"
	TestMissing TestStatus = "missing"
	TestSkipped TestStatus = "skipped"
	TestPassed  TestStatus = "passed"
)

// TestResult is one test of a check.
type TestResult struct {
	Name   string     `json:"name" doc:"As the test runner reports it, up to 300 bytes."`
	Status TestStatus `json:"status" enum:"failed,missing,skipped,passed" doc:"A missing test passes with the reference solution, and was not reported in this run."`
}

// TestCounts counts a check's tests by status.
type TestCounts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Missing int `json:"missing"`
}

// CountTests counts tests by status.
func CountTests(tests []TestResult) (counts TestCounts) {
	for _, test := range tests {
		switch test.Status {
		case TestPassed:
			counts.Passed++
		case TestFailed:
			counts.Failed++
		case TestSkipped:
			counts.Skipped++
		case TestMissing:
			counts.Missing++
		}
	}
	return counts
}

// With the checks' output, these keep a record below MaxRecordBytes.
const (
	maxTestListBytes     = 384 << 10
	maxRevertedListBytes = 32 << 10
	maxListedNameBytes   = 300
	maxCheckDetailBytes  = 400
	testEncodingOverhead = len(`{"name":"","status":"missing"},`)
)

var testStatusOrder = []TestStatus{TestFailed, TestMissing, TestSkipped, TestPassed}

// Truncate bounds the lists of tests and reverted paths, and leaves their counts exact. No check lists
// a passed test unless every check's failures are listed. Calling it again changes nothing.
func (v *RunValidation) Truncate() {
	v.RevertedCount = max(v.RevertedCount, len(v.Reverted))
	remainingBytes := maxRevertedListBytes
	for i, path := range v.Reverted {
		v.Reverted[i] = sanitizeLine(path, maxListedNameBytes)
		if remainingBytes -= measureEncodedBytes(v.Reverted[i]) + len(`"",`); remainingBytes < 0 {
			v.Reverted = v.Reverted[:i]
			break
		}
	}
	type position struct{ check, statusRank, indexInStatus, size int }
	var positions []position
	for i := range v.Checks {
		check := &v.Checks[i]
		check.Detail = sanitizeLine(check.Detail, maxCheckDetailBytes)
		check.TestCounts = cmp.Or(check.TestCounts, CountTests(check.Tests))
		slices.SortStableFunc(check.Tests, func(a, b TestResult) int { return a.Status.getRank() - b.Status.getRank() })
		seen := map[TestStatus]int{}
		for n, test := range check.Tests {
			check.Tests[n].Name = sanitizeLine(test.Name, maxListedNameBytes)
			positions = append(positions, position{i, test.Status.getRank(), seen[test.Status], measureEncodedBytes(check.Tests[n].Name) + testEncodingOverhead})
			seen[test.Status]++
		}
	}
	// Within a status, the checks take turns.
	slices.SortStableFunc(positions, func(a, b position) int { return cmp.Or(a.statusRank-b.statusRank, a.indexInStatus-b.indexInStatus) })
	listedCounts, remainingBytes := make([]int, len(v.Checks)), maxTestListBytes
	for _, p := range positions {
		if remainingBytes -= p.size; remainingBytes < 0 {
			break
		}
		listedCounts[p.check]++
	}
	for i, count := range listedCounts {
		v.Checks[i].Tests = v.Checks[i].Tests[:count]
	}
}

func (s TestStatus) getRank() int { return slices.Index(testStatusOrder, s) }

// sanitizeLine returns text as one line of valid UTF-8 of at most maxBytes.
func sanitizeLine(text string, maxBytes int) string {
	return written.Cut(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text), maxBytes)
}

// measureEncodedBytes returns the length in JSON of a line from sanitizeLine, without its quotes.
func measureEncodedBytes(line string) int {
	return len(line) + strings.Count(line, `"`) + strings.Count(line, `\`)
}

func (v *review) validateTestCounts(validation RunValidation) {
	if validation.RevertedCount < 0 {
		v.refuse("validation.revertedCount", "range", "revertedCount is %d; expected 0 or more.", validation.RevertedCount)
	}
	for i, check := range validation.Checks {
		counts := []int{check.TestCounts.Passed, check.TestCounts.Failed, check.TestCounts.Skipped, check.TestCounts.Missing}
		if slices.Min(counts) < 0 || slices.Max(counts) > maxCount {
			v.refuse(defect.Path("validation.checks").Index(i).Field("testCounts"), "range", "testCounts has %v; expected counts from 0 to 10^12.", counts)
		}
	}
}
