package verifier

import (
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// evaluate returns the check's result with its tests, judged against expected.
func (e execution) evaluate(expected cases.Expectation) runs.CheckResult {
	result := e.result
	result.Tests, result.TestCounts = e.tests.listResults(), e.tests.countTests()
	if expected.MinPassed == 0 {
		return result
	}
	var unmet []string
	for _, name := range expected.Required {
		status := e.tests.getStatus(name)
		if status != runs.TestPassed {
			unmet = append(unmet, name)
		}
		if status == runs.TestMissing {
			result.Tests = append(result.Tests, runs.TestResult{Name: name, Status: status})
			result.TestCounts.Missing++
		}
	}
	var problem string
	switch counts := result.TestCounts; {
	case len(unmet) > 0:
		problem = fmt.Sprintf("%d of %d required tests did not pass, such as %s (%s).", len(unmet), len(expected.Required), unmet[0], e.tests.getStatus(unmet[0]))
	case counts.Passed < expected.MinPassed:
		problem = fmt.Sprintf("%d tests were reported as passed; expected at least %d.", counts.Passed, expected.MinPassed)
	case e.interruption != "":
		problem = e.interruption
	case expected.AllowsFailures:
	case e.tests.abortedRunner != "":
		problem = e.tests.abortedRunner + " exited before it finished reporting."
	case counts.Failed > 0 && result.ExitCode != nil && e.hasOnlyAddedFailures(expected):
		result.Passed, result.Detail = true, "Every required test passed. What failed is the agent's own addition, and is not scored."
	case counts.Failed > 0:
		problem = fmt.Sprintf("%d tests were reported as failed.", counts.Failed)
	}
	if problem != "" && result.Passed {
		result.Passed, result.Detail = false, "The command exited with code 0, but "+problem
	}
	return result
}

// hasOnlyAddedFailures reports whether each failure is of a Go package or a Rust documentation example that the reference
// solution or, without one, the untouched workspace lacks. The agent's test files are gone, so any other failure comes from the case's own tests.
func (e execution) hasOnlyAddedFailures(expected cases.Expectation) bool {
	isFailed := func(name string) bool { return e.tests.getStatus(name) == runs.TestFailed }
	isAbsent := func(name string) bool { _, exists := e.tests.indexByName[name]; return !exists }
	if !e.hasReference && slices.ContainsFunc(expected.Optional, isAbsent) { // A renamed module makes every package look added.
		return false
	}
	return expected.IgnoresAddedTests && e.isFromOutput && !slices.ContainsFunc(expected.Optional, isFailed) &&
		!slices.ContainsFunc(e.tests.tests, func(t test) bool { return t.identifier != "" && isFailed(t.name) })
}
