package verifier

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
)

// revertPolicy decides which of an agent's changes are undone before the checks.
type revertPolicy struct {
	baseline, final *workspace.Snapshot
	Case
	hasReference  bool
	solutionPaths map[string]bool
	checkPaths    map[string]bool
	// hasOwnTests is false for a case that supplies no test file, so that the agent's are the only ones.
	hasOwnTests bool
	// importRoots are the directories from which Python may import top-level modules.
	importRoots map[string]bool
	// testStems are the names of the case's test files, without directory and extension.
	testStems map[string]bool
	// checkScripts is the result of findCheckScripts.
	checkScripts map[string]bool
	// goPackages caches the package name of each directory's baseline files.
	goPackages map[string]string
}

func newRevertPolicy(baseline, final *workspace.Snapshot, c Case, validation cases.Validation) *revertPolicy {
	p := &revertPolicy{
		baseline: baseline, final: final, Case: c, hasReference: validation.HasReference,
		solutionPaths: map[string]bool{}, checkPaths: map[string]bool{}, testStems: map[string]bool{}, importRoots: map[string]bool{".": true, "src": true},
	}
	for _, name := range validation.SolutionPaths {
		p.solutionPaths[name] = true
	}
	for _, check := range c.Checks {
		for name := range check.Files {
			p.checkPaths[name] = true
		}
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(p.checkPaths)), maps.Keys(baseline.Entries)) {
		if (p.checkPaths[name] || baseline.Entries[name].IsFile()) && isTestFile(name) {
			p.hasOwnTests, p.importRoots[path.Dir(name)], p.importRoots[path.Dir(path.Dir(name))] = true, true, true
			p.testStems[getStem(name)] = true
		}
	}
	for dir := range p.importRoots {
		p.importRoots[dir] = dir == "." || !final.Entries[dir+"/__init__.py"].IsFile()
	}
	return p
}

// revertPlan lists what to undo.
type revertPlan struct {
	// restored paths return to the baseline.
	restored []string
	// merged maps a file to its content with only the test-related parts restored.
	merged map[string][]byte
	// caches are removed without being listed on the run, since running the tests is enough to change them.
	caches []string
}

func (plan revertPlan) listReverted() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(plan.restored), maps.Keys(plan.merged))))
}

// apply reverts the workspace, clears the way for the checks' files, and returns the reverted paths.
func (p *revertPolicy) apply(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	plan, err := p.buildPlan()
	if err == nil {
		err = p.keepDependencies(&plan)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the snapshot: %w", err)
	}
	p.stubRustFiles(&plan)
	reverted := plan.listReverted()
	if err := w.PrepareParents(ctx, p.final, slices.AppendSeq(slices.Concat(reverted, plan.caches), maps.Keys(p.checkPaths))); err != nil {
		return reverted, err
	}
	if err := w.RemovePaths(ctx, plan.caches); err != nil {
		return reverted, err
	}
	for name, content := range plan.merged {
		if err := w.ReplaceFile(ctx, name, content, p.final.Entries[name].Mode.Perm()); err != nil {
			return reverted, err
		}
	}
	return reverted, w.RestorePaths(ctx, plan.restored)
}

func (p *revertPolicy) buildPlan() (plan revertPlan, err error) {
	plan.merged = map[string][]byte{}
	if p.checkScripts, err = p.findCheckScripts(); err != nil {
		return plan, err
	}
	if plan.caches, err = p.listStaleTargets(); err != nil {
		return plan, err
	}
	for _, name := range p.final.ListChanges(p.baseline) {
		if p.solutionPaths[name] || isEditable(p.Editable, name) {
			continue
		}
		if cachePath().MatchString(strings.ToLower(name)) || p.isCompiledTest(name) {
			if p.final.Entries[name].IsFile() {
				plan.caches = append(plan.caches, name)
			}
			continue
		}
		isProtected, err := p.isProtected(name)
		var merged []byte
		if !isProtected && err == nil {
			merged, isProtected, err = p.mergeFile(name)
		}
		switch {
		case err != nil:
			return plan, err
		case !isProtected && merged == nil, p.isInspectedByCheck(name):
		case isProtected:
			plan.restored = append(plan.restored, name)
		default:
			plan.merged[name] = merged
		}
	}
	return plan, nil
}

// isEditable reports whether one of patterns matches name or a directory that holds it.
func isEditable(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern+"/**", name)
	})
}
