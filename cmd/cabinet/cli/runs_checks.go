package cli

import (
	"fmt"
	"strings"

	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// maxListedLines bounds each list and each check's output, unless --all-tests is set.
const maxListedLines = 20

// printValidation lists every check, then each one's tests and failure output, and then the reverted paths.
func (a *app) printValidation(validation runs.RunValidation, allTests bool) {
	if len(validation.Checks) > 0 {
		rows := newTable("CHECK", "RESULT", "WEIGHT", "EXIT", "TESTS")
		for _, check := range validation.Checks {
			result := map[bool]string{true: "passed", false: "failed"}[check.Passed]
			if check.TimedOut {
				result = "timed out"
			}
			rows.add(check.Name, result, check.Weight, orNone(check.ExitCode), formatTestCounts(check.TestCounts))
		}
		a.out.linef("")
		a.out.table(rows)
	}
	for _, check := range validation.Checks {
		if check.Detail != "" {
			a.out.linef("\n%s: %s", check.Name, check.Detail)
		}
		a.printTests(check, allTests)
		if lines := strings.SplitAfter(strings.TrimSpace(check.Output), "\n"); !check.Passed && lines[0] != "" {
			a.out.linef("\nThe output of %s ends:", check.Name)
			a.out.block("  ", strings.Join(lines[max(0, len(lines)-maxListedLines):], ""))
		}
	}
	if count := validation.RevertedCount; count > 0 {
		a.printList("Reverted before the checks: "+written.Count(count, "path"), validation.Reverted, count, allTests)
	}
}

func formatTestCounts(counts runs.TestCounts) string {
	var parts []string
	statuses := []runs.TestStatus{runs.TestFailed, runs.TestMissing, runs.TestSkipped, runs.TestPassed}
	for i, count := range []int{counts.Failed, counts.Missing, counts.Skipped, counts.Passed} {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", statuses[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// printTests lists a check's failed and missing tests, which the record has first, or with allTests every test.
func (a *app) printTests(check runs.CheckResult, allTests bool) {
	var lines []string
	for _, test := range check.Tests {
		if allTests || test.Status == runs.TestFailed || test.Status == runs.TestMissing {
			lines = append(lines, fmt.Sprintf("%-7s  %s", test.Status, test.Name))
		}
	}
	totalCount := check.TestCounts.Failed + check.TestCounts.Missing
	if allTests {
		totalCount += check.TestCounts.Skipped + check.TestCounts.Passed
	}
	if len(lines) > 0 {
		a.printList("Tests of "+check.Name+":", lines, totalCount, allTests)
	}
}

// printList prints the recorded lines of a list that has totalCount entries, and counts those that it omits.
func (a *app) printList(heading string, lines []string, totalCount int, showAll bool) {
	shownCount := len(lines)
	if !showAll {
		shownCount = min(shownCount, maxListedLines)
	}
	a.out.linef("\n%s", heading)
	for _, line := range lines[:shownCount] {
		a.out.linef("  %s", line)
	}
	if shownCount < len(lines) {
		a.out.linef("  %s more: add --all-tests", len(lines)-shownCount)
	}
	if len(lines) < totalCount {
		a.out.linef("  %s more are counted, but not named in the record", totalCount-len(lines))
	}
}
