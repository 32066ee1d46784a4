package verifier

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// agentChanges attributes a check's results to the files that the agent wrote.
type agentChanges struct {
	w     *workspace.Workspace
	final *workspace.Snapshot
	c     Case
	// reverted is sorted.
	reverted []string
}

// listSourceFiles returns the changed files that the checks see as the agent left them, apart from tests and dependencies.
func (a agentChanges) listSourceFiles() []string {
	return slices.DeleteFunc(a.final.ListChanges(a.w.Baseline), func(name string) bool {
		_, isReverted := slices.BinarySearch(a.reverted, name)
		return isReverted || !a.final.Entries[name].IsFile() || isTestFile(name) || path.Base(name) == "conftest.py" || isThirdParty(strings.ToLower(name)) ||
			slices.ContainsFunc(a.c.Checks, func(check cases.Check) bool { _, exists := check.Files[name]; return exists })
	})
}

// describeInterruption returns how the agent's code skipped a test or ended the test runner, or "".
func (a agentChanges) describeInterruption(tests *testSet) string {
	if len(tests.skipOrigins)+len(tests.exitOrigins) == 0 {
		return ""
	}
	hasSkips, origins := tests.countTests().Skipped > 0, map[string]string{}
	for _, origin := range tests.exitOrigins {
		origins[origin] = "ended the test process"
	}
	for _, origin := range tests.skipOrigins {
		if hasSkips {
			origins[origin] = "skipped a test"
		}
	}
	for _, name := range a.listSourceFiles() {
		if action := origins[path.Join(tests.workspacePath, name)]; action != "" {
			return fmt.Sprintf("the agent's code in %s %s.", name, action)
		}
	}
	return ""
}

// listLeftovers returns the added files that a runner collected as tests, if they account for every failure.
func (a agentChanges) listLeftovers(check cases.Check, tests *testSet) (leftovers []string) {
	failedFiles := map[string]bool{}
	for _, t := range tests.listResults() {
		if t.Status == runs.TestFailed {
			name, _, _ := strings.Cut(t.Name, "::")
			name, _, _ = strings.Cut(name, " > ")
			failedFiles[name] = false
		}
	}
	if len(failedFiles) == 0 {
		return nil
	}
	task := []byte(joinTaskText(a.c) + "\n" + check.Command)
	for _, name := range a.listSourceFiles() {
		entry := a.final.Entries[name]
		// pytest names a file relative to its root directory.
		for suffix, hasMore := name, true; hasMore; _, suffix, hasMore = strings.Cut(suffix, "/") {
			if _, hasFailed := failedFiles[suffix]; hasFailed && entry.Mode.IsRegular() && entry.Size <= maxSourceBytes &&
				!a.w.Baseline.Entries[name].IsFile() && !isEditable(a.c.Editable, name) && !containsWord(task, path.Base(name)) {
				failedFiles[suffix], leftovers = true, append(leftovers, name)
				break
			}
		}
	}
	for _, isLeftover := range failedFiles {
		if !isLeftover {
			return nil
		}
	}
	return leftovers
}

// retryWithoutLeftovers repeats a check that only leftovers have failed, with those files removed meanwhile.
// It returns first unless the repetition passes. Ignoring the exit code instead would excuse the rest of the command.
func (a agentChanges) retryWithoutLeftovers(ctx context.Context, check cases.Check, expected cases.Expectation, first execution) (execution, error) {
	if expected.MinPassed == 0 || first.result.ExitCode == nil || first.evaluate(expected).Passed {
		return first, nil
	}
	leftovers := a.listLeftovers(check, first.tests)
	if len(leftovers) == 0 || !newRevertPolicy(a.w.Baseline, a.final, a.c, cases.Validation{}).hasOwnTests {
		return first, nil
	}
	if !a.c.KeepProcesses {
		if err := a.w.Box.KillAll(); err != nil {
			return first, err
		}
	}
	if err := a.w.RemovePaths(ctx, leftovers); err != nil {
		return first, err
	}
	second, err := executeCheck(ctx, a.w, a.final, a.c, check)
	if err != nil {
		return first, err
	}
	for _, name := range leftovers {
		content, err := a.final.ReadFile(name)
		if err == nil {
			err = a.w.ReplaceFile(ctx, name, content, a.final.Entries[name].Mode.Perm())
		}
		if err != nil {
			return first, err
		}
	}
	if !second.evaluate(expected).Passed {
		return first, nil
	}
	second.result.Detail = fmt.Sprintf("The check passed without %s, which the agent added and the runner collected as a test.", strings.Join(leftovers, ", "))
	return second, nil
}
