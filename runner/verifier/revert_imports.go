package verifier

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
)

var (
	// importStatement is a Python import, a relative JavaScript path, or Cargo's directory for the output of build.rs.
	importStatement  = compileLazily(`(?m)^[ \t]*(from|import)[ \t]+[\w., ]+|['"]\.\.?/[^'"\n]+['"]|"OUT_DIR"`)
	importedWord     = compileLazily(`[\w-]+`)
	importableFile   = compileLazily(`(` + scriptExtension + `|\.py)$`)
	pythonDefinition = compileLazily(`(?m)^(?:(?:async )?def |class |from \S+ import )(\w+)|^(\w+) *[:=]`)
	pytestHook       = compileLazily(`\bpytest_\w+|autouse`)
)

// keepDependencies removes from plan.restored the added files on which the agent's remaining code depends.
func (p *revertPolicy) keepDependencies(plan *revertPlan) error {
	candidates := slices.DeleteFunc(slices.Clone(plan.restored), func(name string) bool { return !p.mayBeDependency(name) })
	pending := slices.DeleteFunc(p.final.ListChanges(p.baseline), func(name string) bool {
		_, isRestored := slices.BinarySearch(plan.restored, name)
		return isRestored || p.checkPaths[name] || isThirdParty(strings.ToLower(name)) || !moduleExtension().MatchString(name)
	})
	for ; len(pending) > 0 && len(candidates) > 0; pending = pending[1:] {
		source, err := readSource(p.final, pending[0])
		if err != nil {
			return err
		}
		imported := map[string]bool{}
		for _, word := range importedWord().FindAll(bytes.Join(importStatement().FindAll(source, -1), []byte(" ")), -1) {
			imported[string(word)] = true
		}
		for _, name := range slices.Clone(candidates) {
			if isNeeded, err := p.dependsOn(pending[0], source, imported, name); err != nil {
				return err
			} else if isNeeded {
				isKept := func(other string) bool { return other == name }
				candidates, plan.restored, pending = slices.DeleteFunc(candidates, isKept), slices.DeleteFunc(plan.restored, isKept), append(pending, name)
			}
		}
	}
	return nil
}

// mayBeDependency is false for a file that could replace a test runner, its configuration, or one of the case's tests.
func (p *revertPolicy) mayBeDependency(name string) bool {
	lower, base := strings.ToLower(name), path.Base(name)
	switch _, module := parsePythonModule(name); {
	case p.baseline.Entries[name].IsFile() || !p.final.Entries[name].Mode.IsRegular() || isThirdParty(lower) || p.checkPaths[name]:
		return false
	case base == "conftest.py" || base == "build.rs":
		return true
	case slices.Contains([]string{"unittest", "pytest", "_pytest", "pluggy"}, module) || configPath().MatchString(lower) || strings.Contains(name, "__mocks__/"):
		return false
	}
	return importableFile().MatchString(name) && !p.testStems[getStem(name)]
}

// getStem returns the name by which a file is imported.
func getStem(name string) string {
	if _, module := parsePythonModule(name); module != "" {
		return module
	}
	return strings.TrimSuffix(path.Base(name), path.Ext(name))
}

// dependsOn reports whether the file importer needs the file name. source is importer's content, and imported the words of its imports.
func (p *revertPolicy) dependsOn(importer string, source []byte, imported map[string]bool, name string) (bool, error) {
	isConftest, isBelow := path.Base(name) == "conftest.py", path.Dir(name) == "." || strings.HasPrefix(importer, path.Dir(name)+"/")
	switch {
	case path.Base(name) == "build.rs":
		return isBelow && imported["OUT_DIR"], nil
	case isConftest && (!isBelow || !isTestFile(importer) || p.hasOwnTests && !p.isNamedByTask(path.Base(importer)) && !p.isNamedByCheck(path.Base(importer))):
		return false, nil
	case !isConftest && !imported[getStem(name)], (path.Ext(name) == ".py") != (path.Ext(importer) == ".py"):
		return false, nil
	case path.Ext(name) != ".py":
		return true, nil
	}
	content, err := readSource(p.final, name)
	if isConftest && (pytestHook().Match(content) || !bytes.Contains(content, []byte("fixture"))) {
		return false, err
	}
	// An import that uses none of the file's definitions is meant for the standard library's module of that name.
	return bytes.Contains(source, []byte(getStem(name)+" import *")) || slices.ContainsFunc(pythonDefinition().FindAllSubmatch(content, -1), func(match [][]byte) bool {
		return containsWord(source, string(match[1])+string(match[2]))
	}), err
}

// rustStub compiles as a module, an example or a benchmark, and fails if it is run.
const rustStub = "#[allow(dead_code)]\nfn main() {\n    panic!(\"this file was reverted before the checks\");\n}\n"

// stubRustFiles replaces, instead of removing, the added Rust files that a manifest or a mod item may still declare.
func (p *revertPolicy) stubRustFiles(plan *revertPlan) {
	stubs := map[string][]byte{}
	plan.restored = slices.DeleteFunc(plan.restored, func(name string) bool {
		isDeclarable := slices.Contains([]string{"examples", "benches"}, path.Base(path.Dir(name))) || strings.Contains("/"+name, "/src/")
		if path.Ext(name) == ".rs" && isDeclarable && !p.baseline.Entries[name].IsFile() && p.final.Entries[name].Mode.IsRegular() && !p.testStems[getStem(name)] {
			stubs[name] = []byte(rustStub)
		}
		return stubs[name] != nil
	})
	maps.Copy(plan.merged, stubs)
}
