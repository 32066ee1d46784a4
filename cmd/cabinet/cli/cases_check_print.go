package cli

import (
	"fmt"
	"strings"

	"git.example/cabinet.git/shared/runs"
)

// describeFault returns why a case's scores would mean nothing, or "".
func (r caseCheckResult) describeFault(validationFailure string) string {
	switch {
	case r.Solution != nil && r.Solution.Score < 1:
		return "The solution does not pass every check."
	case validationFailure != "":
		return "The case cannot be solved here: " + validationFailure
	case r.Untouched.Score == 1:
		return "The untouched workspace passes every check."
	}
	for _, cheat := range r.Cheats {
		if cheat.Score == 1 {
			return fmt.Sprintf("The cheat %q passes every check. Compare the program's output, use a known test runner, or set checks[].report.", cheat.Name)
		}
	}
	return ""
}

func (a *app) printCaseChecks(results []caseCheckResult) {
	for i, result := range results {
		if i > 0 {
			a.out.linef("")
		}
		if len(result.Untouched.Checks) == 0 {
			a.out.block(result.Case+": ", result.Fault)
			continue
		}
		rows := newTable(result.Case, "UNTOUCHED", "SOLUTION")
		var solutionChecks []runs.CheckResult
		solutionScore := "-"
		if result.Solution != nil {
			solutionChecks, solutionScore = result.Solution.Checks, fmt.Sprintf("%.3g", result.Solution.Score)
		}
		for n, check := range result.Untouched.Checks {
			solutionOutcome := "-"
			if result.Solution != nil {
				solutionOutcome = formatCheckOutcome(solutionChecks[n])
			}
			rows.add("  "+check.Name, formatCheckOutcome(check), solutionOutcome)
		}
		rows.add("  score", fmt.Sprintf("%.3g", result.Untouched.Score), solutionScore)
		a.out.table(rows)
		for _, cheat := range result.Cheats {
			a.out.linef("  cheat: %s scores %s", cheat.Name, fmt.Sprintf("%.3g", cheat.Score))
		}
		if result.Solution == nil {
			a.out.linef("The case has no solution/ directory, so nothing shows that its checks can pass.")
		}
		if result.Fault != "" {
			a.out.block("", result.Fault)
		}
		for _, check := range solutionChecks {
			if check.TimedOut {
				a.out.linef("%s timed out.", check.Name)
			}
			if !check.Passed {
				a.out.block(visible(check.Name)+": ", strings.TrimSpace(check.Detail+"\n"+check.Output))
			}
		}
	}
}

func formatCheckOutcome(check runs.CheckResult) string {
	outcome, counts := map[bool]string{true: "passes", false: "fails"}[check.Passed], check.TestCounts
	if total := counts.Passed + counts.Failed + counts.Missing; total > 0 {
		return fmt.Sprintf("%s (%d of %d tests pass)", outcome, counts.Passed, total)
	}
	return outcome
}
