// Package verifier scores a workspace. It reverts what could subvert the test runner, runs the checks,
// and compares their per-test results with those that validating the case has recorded.
package verifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// Version must be raised when a change to this package makes stored validations wrong, such as one to the names of tests.
const Version = 2

// totalOutputBytes is shared among the checks, so that a record fits its request even if every byte is escaped.
const totalOutputBytes = 512 << 10

// Case is what scoring needs of a case version's variant. Every check's weight and timeout must be set.
type Case struct {
	Prompt        string
	Specs         cases.Files
	Checks        []cases.Check
	Editable      []string
	KeepProcesses bool
	// Solution is needed only to validate the case.
	Solution cases.Files
	// Uploads opens the files of Checks and Solution.
	Uploads workspace.Uploads
}

// Score runs the checks on w, of which final is the latest snapshot. final is nil if the workspace's content prevented one,
// which fails every check. validation is that of c in this environment. An error means that there is no result.
func Score(ctx context.Context, w *workspace.Workspace, final *workspace.Snapshot, c Case, validation cases.Validation) (runs.RunValidation, error) {
	if len(c.Checks) == 0 {
		return runs.RunValidation{}, nil
	}
	if len(validation.Expectations) != len(c.Checks) {
		return runs.RunValidation{}, fmt.Errorf("the validation has %d expectations; expected one for each of %d checks", len(validation.Expectations), len(c.Checks))
	}
	executions, reverted, err := revertAndExecute(ctx, w, final, c, validation)
	if err != nil {
		return runs.RunValidation{}, err
	}
	result := runs.RunValidation{Reverted: reverted}
	for i, execution := range executions {
		result.Checks = append(result.Checks, execution.evaluate(validation.Expectations[i]))
	}
	result.Truncate()
	return result, nil
}

// ScoreArchive replaces the content of a freshly seeded workspace with an uncompressed tar archive, and scores it.
func ScoreArchive(ctx context.Context, w *workspace.Workspace, archive io.Reader, c Case, validation cases.Validation) (runs.RunValidation, error) {
	if err := w.ReplaceContent(ctx, archive); err != nil {
		return runs.RunValidation{}, err
	}
	return scoreCurrent(ctx, w, c, validation)
}

func scoreCurrent(ctx context.Context, w *workspace.Workspace, c Case, validation cases.Validation) (runs.RunValidation, error) {
	final, err := TakeFinalSnapshot(ctx, w, c.KeepProcesses)
	if err != nil && !errors.Is(err, workspace.ErrBlocked) {
		return runs.RunValidation{}, err
	}
	defer final.Close()
	return Score(ctx, w, final, c, validation)
}

// TakeFinalSnapshot ends the agent's processes unless keepProcesses is set, and returns the snapshot to score.
// An error that wraps workspace.ErrBlocked is the agent's doing.
func TakeFinalSnapshot(ctx context.Context, w *workspace.Workspace, keepProcesses bool) (*workspace.Snapshot, error) {
	if !keepProcesses {
		if err := w.Box.KillAll(); err != nil {
			return nil, err
		}
	}
	return w.TakeSnapshot(ctx)
}

// execution is one check that has run.
type execution struct {
	// result has Passed set from the exit code alone.
	result runs.CheckResult
	tests  *testSet
	// isFromOutput is true if tests were parsed from the command's output, and not from files.
	isFromOutput bool
	// hasReference is true if the case has a solution.
	hasReference bool
	// interruption describes how the agent's code skipped a test or ended the runner, in a case without a solution.
	interruption string
	// defect is why no answer can pass the check. Only a trial sets it, and mayScoreExamples.
	defect string
	// mayScoreExamples is true if the case has Rust documentation examples, or its task may ask for them.
	mayScoreExamples bool
}

func revertAndExecute(ctx context.Context, w *workspace.Workspace, final *workspace.Snapshot, c Case, validation cases.Validation) (executions []execution, reverted []string, err error) {
	// Tools load settings and code from HOME, and no artifact would show what an agent put there.
	if !c.KeepProcesses {
		if err := w.Box.ClearTemp(); err != nil {
			return nil, nil, fmt.Errorf("emptying the run's home directory: %w", err)
		}
	}
	prepareErr := fmt.Errorf("%w: the workspace could not be read", workspace.ErrBlocked)
	if final != nil {
		reverted, prepareErr = newRevertPolicy(w.Baseline, final, c, validation).apply(ctx, w)
	}
	for i, check := range c.Checks {
		start, earlierFailure := time.Now(), w.Box.ResourceFailure()
		current, err := execution{tests: newTestSet("")}, prepareErr
		if err == nil {
			current, err = executeCheck(ctx, w, final, c, check)
		}
		if err == nil && len(validation.Expectations) > 0 {
			changes := agentChanges{w, final, c, reverted}
			current, err = changes.retryWithoutLeftovers(ctx, check, validation.Expectations[i], current)
			if current.hasReference = validation.HasReference; !validation.HasReference {
				current.interruption = changes.describeInterruption(current.tests)
			}
		}
		if errors.Is(err, workspace.ErrBlocked) || errors.Is(err, sandbox.ErrInterrupted) || errors.Is(err, fs.ErrPermission) {
			current.result.Passed, current.result.Output, err = false, workspace.DecodeOutput([]byte(err.Error())), nil
		}
		if failure := w.Box.ResourceFailure(); failure != nil && !failure.CausedByRun {
			err = errors.New(failure.Detail)
		} else if failure != nil && earlierFailure == nil {
			current.result.Passed, current.result.ExitCode, current.result.Detail, err = false, nil, failure.Detail, nil
		}
		if err = cmp.Or(context.Cause(ctx), err); err == nil && !c.KeepProcesses {
			err = w.Box.KillAll()
		}
		if err != nil {
			return nil, nil, fmt.Errorf("running the check %q: %w", check.Name, err)
		}
		current.result.Name, current.result.Weight, current.result.Seconds = check.Name, *check.Weight, time.Since(start).Round(time.Millisecond).Seconds()
		executions = append(executions, current)
	}
	return executions, reverted, nil
}

// executeCheck writes the check's files, runs its command and collects its tests.
func executeCheck(ctx context.Context, w *workspace.Workspace, final *workspace.Snapshot, c Case, check cases.Check) (execution, error) {
	e := execution{tests: newTestSet(w.Box.Workspace())}
	if err := w.WriteFiles(ctx, "", check.Files, c.Uploads); err != nil {
		return e, err
	}
	reportPatterns := listReportPatterns(final, check)
	if err := removeReports(ctx, w, reportPatterns); err != nil {
		return e, err
	}
	hooks, err := installHooks(ctx, w, c.KeepProcesses)
	if err != nil {
		return e, err
	}
	script, env := check.Command, hooks.homeEnv
	if check.Report == "" {
		script, env = hooks.instrument(check.Command)
	}
	output := newOutputParser(w.Box.Workspace())
	ran := w.Box.Run(ctx, sandbox.Command{
		Args: workspace.MergeStreams(script), Env: env, Stdout: output,
		Keep: min(runs.MaxCheckOutputBytes, totalOutputBytes/len(c.Checks)), Timeout: time.Duration(*check.TimeoutSecs) * time.Second,
	})
	e.result = runs.CheckResult{Passed: ran.ExitCode == 0 && ran.Err == nil, TimedOut: ran.TimedOut, Output: workspace.DecodeOutput(ran.Stdout.Tail)}
	if ran.ExitCode >= 0 {
		e.result.ExitCode = &ran.ExitCode
	}
	if ran.Err != nil {
		return e, ran.Err
	}
	err = readReports(ctx, w, reportPatterns, e.tests)
	if check.Report == "" {
		err = cmp.Or(err, hooks.readResults(ctx, w.Box, e.tests))
		e.isFromOutput = !e.tests.isDetected
		output.addResults(e.tests)
	}
	return e, err
}
