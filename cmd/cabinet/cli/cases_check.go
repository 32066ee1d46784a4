package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/cmd/cabinet/casefolder"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/verifier"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// caseCheckResult is how a case's checks score the untouched workspace, the solution and the known cheats.
type caseCheckResult struct {
	Case      string      `json:"case"`
	Untouched trialResult `json:"untouched"`
	// Solution is absent for a case that has none.
	Solution *trialResult  `json:"solution,omitzero"`
	Cheats   []cheatResult `json:"cheats"`
	// Fault is "" for a case whose scores are meaningful.
	Fault string `json:"fault,omitzero"`
}

type trialResult struct {
	Score  float64            `json:"score"`
	Checks []runs.CheckResult `json:"checks"`
}

type cheatResult struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
}

func newTrialResult(validation runs.RunValidation) trialResult {
	result := trialResult{Checks: validation.Checks}
	if score := runs.Score(validation.Checks); score != nil {
		result.Score = *score
	}
	return result
}

func (a *app) casesCheck() *cobra.Command {
	var options sandbox.Options
	var parallel int
	cmd := a.command("check DIR...", "Show that each case's solution scores 1, and that no known cheat does", func(ctx context.Context, dirs []string) (err error) {
		if parallel < 0 {
			return fmt.Errorf("--parallel is %d; expected 1 or more", parallel)
		} else if parallel == 0 {
			parallel = runtime.NumCPU()
		}
		drafts, err := a.readCasesToCheck(dirs)
		if err != nil {
			return err
		}
		confinement, err := sandbox.New(options)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, confinement.Close()) }()
		results, faultCount := a.checkCases(ctx, confinement, drafts, parallel)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := a.show(results, func() { a.printCaseChecks(results) }); err != nil || faultCount == 0 {
			return err
		}
		return fmt.Errorf("%s would give scores that mean nothing", written.Count(faultCount, "case"))
	})
	cmd.Flags().IntVar(&parallel, "parallel", 0, "run up to `N` workspaces at once (default: one for each processor)")
	sandboxFlags(cmd, &options)
	return completing(cmd, folders())
}

// readCasesToCheck reads each case, or directory of cases, in paths.
func (a *app) readCasesToCheck(paths []string) (drafts []*casefolder.Case, err error) {
	var problems userfile.Problems
	for _, path := range paths {
		for _, dir := range caseFolders(path) {
			draft, err := casefolder.Read(dir, "draft") // A version plays no part here.
			if err != nil {
				problems = append(problems, failureOf(err).Problems...)
				continue
			}
			a.warnOfIgnoredFiles(draft)
			problems = append(problems, draft.Locate(cases.Review(draft.Slug, draft.Version, &draft.Input))...)
			drafts = append(drafts, draft)
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return drafts, nil
}

// checkCases reports each case on standard error as it finishes. An error in one case is its Fault, and stops no other.
func (a *app) checkCases(ctx context.Context, confinement *sandbox.Sandbox, drafts []*casefolder.Case, parallel int) (results []caseCheckResult, faultCount int) {
	var (
		group     errgroup.Group
		mu        sync.Mutex
		doneCount int
	)
	results, slots := make([]caseCheckResult, len(drafts)), make(chan struct{}, parallel)
	group.SetLimit(parallel)
	a.progress(fmt.Sprintf("Checking %s", written.Count(len(drafts), "case")))
	for i, draft := range drafts {
		group.Go(func() error {
			result, err := checkCase(ctx, confinement, draft, slots)
			if result.Case = draft.Slug; err != nil {
				result.Fault = "The case could not be checked: " + err.Error()
			}
			mu.Lock()
			defer mu.Unlock()
			outcome := "ok"
			if results[i], doneCount = result, doneCount+1; result.Fault != "" {
				outcome, faultCount = "FAILED", faultCount+1
			}
			if a.progress(""); len(drafts) > 1 && ctx.Err() == nil {
				fmt.Fprintf(a.Stderr, "[%d/%d] %s %s\n", doneCount, len(drafts), draft.Slug, outcome)
			}
			return nil
		})
	}
	_ = group.Wait() // No task returns an error.
	return results, faultCount
}

// checkCase holds one of slots for each workspace that it runs.
func checkCase(ctx context.Context, confinement *sandbox.Sandbox, draft *casefolder.Case, slots chan struct{}) (result caseCheckResult, err error) {
	input := draft.Input
	if len(input.Checks) == 0 {
		return result, errors.New("it has no checks, so its runs have no score")
	}
	prompt, specs := input.Pose(cases.BaseVariant)
	slots <- struct{}{}
	audit, err := verifier.StartAudit(ctx, verifier.Environment{
		Sandbox: confinement, Spec: sandbox.Spec{Network: input.Network, Resources: verifier.ConvertResources(input.Resources)},
		Start: workspace.Start{Layers: []cases.Files{input.Files, specs}, Init: input.Init, Uploads: draft.OpenUpload},
	}, verifier.Case{
		Prompt: prompt, Specs: specs, Checks: input.Checks, Editable: input.Editable, KeepProcesses: input.KeepProcesses, Solution: input.Solution, Uploads: draft.OpenUpload,
	})
	<-slots
	if err != nil {
		return result, err
	} else if len(audit.Solution.Checks) == 0 {
		return result, errors.New(audit.Validation.Failure)
	}
	if audit.Validation.HasReference {
		result.Solution = new(newTrialResult(audit.Solution))
	}
	trials := make([]trialResult, 1+len(audit.Cheats))
	var group errgroup.Group
	for i, cheat := range append([]verifier.Cheat{{}}, audit.Cheats...) {
		slots <- struct{}{}
		group.Go(func() error {
			defer func() { <-slots }()
			validation, err := audit.ScoreCheat(ctx, cheat)
			trials[i] = newTrialResult(validation)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return caseCheckResult{}, err
	}
	result.Untouched = trials[0]
	for i, cheat := range audit.Cheats {
		result.Cheats = append(result.Cheats, cheatResult{cheat.Name, trials[i+1].Score})
	}
	result.Fault = result.describeFault(audit.Validation.Failure)
	return result, nil
}
