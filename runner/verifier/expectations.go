package verifier

import (
	"slices"
	"strings"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// maxExpectedNameBytes keeps a validation within its request. Beyond it, tests are required by their number alone.
const maxExpectedNameBytes = 1536 << 10

// buildExpectations derives what each check must report from one or two trials that have no failure.
func buildExpectations(c Case, trials []trial) []cases.Expectation {
	expectations, remainingBytes := make([]cases.Expectation, len(c.Checks)), maxExpectedNameBytes
	for i, check := range c.Checks {
		expected, shape := &expectations[i], analyzeCommand(check.Command)
		if len(c.Solution) > 0 {
			*expected = buildReferenceExpectation(trials, i, shape)
		} else {
			*expected = buildUntouchedExpectation(trials, i, shape, check.Report != "")
		}
		for _, names := range []*[]string{&expected.Required, &expected.Optional} {
			for n, name := range *names {
				if remainingBytes -= len(name) + len(`"",`); remainingBytes < 0 {
					*names, expected.IgnoresAddedTests = (*names)[:n], false
					break
				}
			}
		}
	}
	return expectations
}

// buildReferenceExpectation requires the tests that pass with the reference solution, except those that it defines itself.
func buildReferenceExpectation(trials []trial, checkIndex int, shape commandShape) (expected cases.Expectation) {
	first, last, sources := trials[0].executions[checkIndex].tests, trials[len(trials)-1].executions[checkIndex].tests, trials[0].sources
	counts := first.countTests()
	if counts.Passed == 0 {
		return expected
	}
	expected.AllowsFailures = counts.Failed > 0 || first.abortedRunner != ""
	isComplete := true
	for _, t := range first.tests {
		switch {
		case t.status != runs.TestPassed:
			expected.Optional = append(expected.Optional, t.name)
		case t.identifier != "" && last.getStatus(t.name) == runs.TestPassed && (sources == nil || sources.defines(t.identifier)):
			expected.Required = append(expected.Required, t.name)
		default:
			isComplete = false
		}
	}
	if expected.MinPassed = max(1, len(expected.Required)); counts == first.unnamed && len(expected.Required) == 0 && sources == nil {
		expected.MinPassed = max(1, min(counts.Passed, last.countTests().Passed))
	}
	if expected.IgnoresAddedTests = isComplete && shape.isRunnerOnly && trials[0].executions[checkIndex].isFromOutput &&
		len(expected.Required) > 0 && sources == nil; !expected.IgnoresAddedTests {
		expected.Optional = nil
	}
	return expected
}

// buildUntouchedExpectation is for a case without a solution. If the check uses a test runner, it requires
// that no test fails, and that those of the case's tests that ran in the untouched workspace pass.
func buildUntouchedExpectation(trials []trial, checkIndex int, shape commandShape, hasReport bool) (expected cases.Expectation) {
	first, last := trials[0].executions[checkIndex], trials[len(trials)-1].executions[checkIndex]
	// A script may show a runner's output only when it fails.
	mayBeSilent := first.isFromOutput && trials[0].capturesOutput[checkIndex]
	usesRunner := hasReport || first.tests.isDetected && !mayBeSilent || shape.callsRunner && trials[0].hasOwnTests
	counts := first.tests.countTests()
	switch {
	case shape.hasNegation, !usesRunner:
		return expected
	case first.result.Passed && counts.Passed == 0 && !hasReport: // Such as a check that only compiles the tests.
		return expected
	}
	expected.AllowsFailures = first.result.Passed && counts.Failed > 0 && !hasReport
	for _, t := range first.tests.tests {
		status := last.tests.getStatus(t.name)
		if (status != runs.TestPassed && (status != runs.TestFailed || expected.AllowsFailures)) || !trials[0].sources.defines(t.identifier) {
			continue
		}
		// A script that writes its own report may name a test differently when it fails, so that one is only counted.
		if expected.MinPassed++; status == runs.TestPassed || !hasReport && !first.tests.hasTAP {
			expected.Required = append(expected.Required, t.name)
		}
	}
	expected.MinPassed = max(1, expected.MinPassed)
	if expected.IgnoresAddedTests = shape.isRunnerOnly && trials[0].hasOwnTests && first.isFromOutput && canIdentifyAdditions(first, shape); expected.IgnoresAddedTests {
		for _, t := range first.tests.tests {
			if t.identifier == "" {
				expected.Optional = append(expected.Optional, t.name)
			}
		}
	}
	return expected
}

// canIdentifyAdditions reports whether every Go package or Rust documentation example that untouched does not report is the agent's own.
func canIdentifyAdditions(untouched execution, shape commandShape) bool {
	if slices.Contains(shape.programs, "cargo") {
		return !untouched.mayScoreExamples
	}
	// After a failed setup, some versions of go test report no other package.
	return slices.Contains(shape.programs, "go") && len(untouched.tests.tests) > 0 && !strings.Contains(untouched.result.Output, "[setup failed]")
}
