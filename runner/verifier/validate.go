package verifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
)

// Environment creates the workspaces in which a case is tried. Each has a box of its own, which no agent enters.
type Environment struct {
	Sandbox *sandbox.Sandbox
	Spec    sandbox.Spec
	Start   workspace.Start
}

// ConvertResources returns a case's limits as the sandbox takes them.
func ConvertResources(resources cases.Resources) sandbox.Resources {
	return sandbox.Resources{CPUs: *cmp.Or(resources.CPUs, new(0.0)), MemoryMB: *cmp.Or(resources.MemoryMB, new(0)), DiskMB: *cmp.Or(resources.DiskMB, new(0))}
}

// WithWorkspace calls use with a freshly seeded workspace, and then destroys it.
func (e Environment) WithWorkspace(ctx context.Context, use func(*workspace.Workspace) error) (err error) {
	box, err := e.Sandbox.Open(e.Spec)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	w, err := workspace.Seed(ctx, box, e.Start)
	if err == nil {
		defer w.Close()
		err = use(w)
	}
	if failure := box.ResourceFailure(); failure != nil && !failure.CausedByRun {
		return errors.New(failure.Detail)
	}
	return err
}

// Validate tries c in the environment: with its solution or, if it has none, untouched. A case that cannot be solved
// there has a Failure. An error means that there is no result, and that trying again may give one.
func Validate(ctx context.Context, environment Environment, c Case) (cases.Validation, error) {
	validation, _, err := validateCase(ctx, environment, c)
	return validation, err
}

// validateCase also returns the first trial.
func validateCase(ctx context.Context, environment Environment, c Case) (validation cases.Validation, first trial, err error) {
	if validation.HasReference = len(c.Solution) > 0; len(c.Checks) == 0 {
		return validation, first, nil
	}
	first, err = runTrial(ctx, environment, c)
	trials := []trial{first}
	validation.Failure = first.describeFailure(c, environment.Spec.Network)
	// A second trial shows which test names are the same in every run.
	if err == nil && validation.Failure == "" && slices.ContainsFunc(first.executions, func(e execution) bool { return len(e.tests.tests) > 0 }) {
		var second trial
		second, err = runTrial(ctx, environment, c)
		trials, validation.Failure = append(trials, second), second.describeFailure(c, environment.Spec.Network)
	}
	switch {
	case errors.Is(err, workspace.ErrScriptFailed) && !environment.Spec.Network: // A download may succeed the next time.
		validation.Failure, err = err.Error(), nil
	case err == nil && validation.Failure == "":
		validation.SolutionPaths, validation.Expectations = first.solutionPaths, buildExpectations(c, trials)
	}
	return validation, first, err
}

// trial is one execution of a case's checks without an agent.
type trial struct {
	executions    []execution
	solutionPaths []string
	// restoredTests are the case's tests that the solution changes.
	restoredTests []string
	// paths are the first-party paths of the solved workspace, and changedPaths those of them that the solution changes.
	paths, changedPaths []string
	// sources is nil unless some reported tests may not be the case's own.
	sources *testSources
	// capturesOutput has, for each check, whether its scripts may keep a runner's output from the verifier.
	capturesOutput []bool
	hasOwnTests    bool
}

func runTrial(ctx context.Context, environment Environment, c Case) (t trial, err error) {
	err = environment.WithWorkspace(ctx, func(w *workspace.Workspace) error {
		if err := applySolution(ctx, w, c); err != nil {
			return err
		}
		final, err := TakeFinalSnapshot(ctx, w, c.KeepProcesses)
		if err != nil {
			return err
		}
		defer final.Close()
		validation := cases.Validation{HasReference: len(c.Solution) > 0}
		policy := newRevertPolicy(w.Baseline, final, c, validation)
		plan, err := policy.buildPlan()
		if err != nil {
			return err
		}
		if validation.SolutionPaths, t.restoredTests, err = policy.listSolutionPaths(plan); err != nil {
			return err
		}
		t.solutionPaths, t.hasOwnTests = validation.SolutionPaths, policy.hasOwnTests
		isForeign := func(name string) bool { return isThirdParty(strings.ToLower(name)) }
		t.paths, t.changedPaths = slices.DeleteFunc(slices.Collect(maps.Keys(final.Entries)), isForeign), slices.DeleteFunc(final.ListChanges(w.Baseline), isForeign)
		if t.executions, _, err = revertAndExecute(ctx, w, final, c, validation); err != nil {
			return err
		}
		if err := policy.findCheckDefects(ctx, w, t.executions); err != nil {
			return err
		}
		return t.inspectSources(ctx, policy, plan)
	})
	return t, err
}

// listSolutionPaths divides the paths of plan, made for the reference solution, into those that become the agent's
// to change, and the case's own tests, which are restored for the solution as they are for an agent.
func (p *revertPolicy) listSolutionPaths(plan revertPlan) (names, restoredTests []string, err error) {
	for _, name := range plan.listReverted() {
		switch isCaseTest, err := p.isCaseTest(name); {
		case err != nil:
			return nil, nil, err
		case p.checkPaths[name]: // A check's file replaces the solution's.
		case isCaseTest:
			restoredTests = append(restoredTests, name)
		case path.Ext(name) != ".rs" || plan.merged[name] == nil: // A solution does not need the unit tests that it adds to a Rust file.
			names = append(names, name)
		}
	}
	return names, restoredTests, nil
}

// applySolution writes the solution's files over the workspace, and then runs its solve.sh there.
func applySolution(ctx context.Context, w *workspace.Workspace, c Case) error {
	files := maps.Clone(c.Solution)
	_, hasScript := files[cases.SolveScript]
	// Where the task is to write a file of that name, it is an answer like any other.
	isAnswer := w.Baseline.Entries[cases.SolveScript].IsFile() || containsWord([]byte(c.Prompt), cases.SolveScript) ||
		slices.ContainsFunc(c.Checks, func(check cases.Check) bool { return containsWord([]byte(check.Command), cases.SolveScript) })
	if !hasScript || isAnswer {
		return w.WriteFiles(ctx, "", files, c.Uploads)
	}
	delete(files, cases.SolveScript)
	if err := errors.Join(w.WriteFiles(ctx, "", files, c.Uploads), w.WriteFiles(ctx, path.Join(w.Box.Temp(), "solution"), c.Solution, c.Uploads)); err != nil {
		return err
	}
	return w.RunScript(ctx, "solution/solve.sh", `chmod +x "$HOME/solution/solve.sh" && "$HOME/solution/solve.sh"`)
}

// describeFailure returns why the trial shows that the case cannot be solved, or "".
func (t trial) describeFailure(c Case, hasNetwork bool) string {
	const maxOutputBytes = 1200
	for i, e := range t.executions {
		check, counts := c.Checks[i], e.tests.countTests()
		var problem string
		switch {
		case e.defect != "":
			problem = e.defect
		case len(c.Solution) == 0:
			if program := findMissingProgram(check.Command, e.result.Output, hasNetwork); program != "" && !e.result.Passed {
				problem = describeMissingProgram(program)
			}
		case e.result.TimedOut:
			problem = fmt.Sprintf("times out after %d s with the reference solution", *check.TimeoutSecs)
		case !e.result.Passed:
			problem = strings.TrimSuffix("fails with the reference solution: "+e.result.Detail, ": ")
		case check.Report != "" && counts.Passed+counts.Failed == 0:
			problem = fmt.Sprintf("reports no test that ran in %s with the reference solution", check.Report)
		case counts.Passed+counts.Failed == 0 && counts.Skipped > 0:
			problem = fmt.Sprintf("skips all %d of its tests with the reference solution", counts.Skipped)
		}
		if problem != "" && len(t.restoredTests) > 0 {
			problem += fmt.Sprintf("\nThe solution's changes to the tests in %s were reverted, as an agent's would be. "+
				"Supply the new tests under checks/ or, if the task is to change them, list them in editable.", strings.Join(t.restoredTests[:min(len(t.restoredTests), 5)], ", "))
		}
		if output := e.result.Output; problem != "" {
			return strings.TrimSpace(fmt.Sprintf("the check %q %s\n%s", check.Name, problem, workspace.DecodeOutput([]byte(output[max(0, len(output)-maxOutputBytes):]))))
		}
	}
	return ""
}
