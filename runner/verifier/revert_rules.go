package verifier

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
)

// isProtected reports whether a changed path returns to the baseline as a whole.
func (p *revertPolicy) isProtected(name string) (bool, error) {
	lower, isAdded := strings.ToLower(name), !p.baseline.Entries[name].IsFile()
	switch {
	case isThirdParty(lower) && isAdded:
		return startupHookPath().MatchString(lower), nil
	case isThirdParty(lower):
		return installedRunnerPath().MatchString(lower) || workspace.IsDependency(name) && !p.final.Entries[name].IsFile(), nil
	case path.Base(lower) == "pyvenv.cfg" && isAdded: // The agent's own virtual environment.
		return false, nil
	case configPath().MatchString(lower):
		return true, nil
	case isTestFile(name) && isAdded:
		return p.hasOwnTests && !p.isRequested(name), nil
	case isTestFile(name):
		if _, isRun := p.checkScripts[name]; isRun || p.hasReference || !p.isNamedByTask(path.Base(name)) {
			return true, nil
		}
		isPlain, err := p.isPlainModule(name)
		return !isPlain, err
	case !isAdded:
		isGrader, err := p.isGrader(name)
		return isGrader || installedRunnerPath().MatchString(lower), err
	case path.Ext(name) == ".go":
		return p.hasForeignGoPackage(name)
	}
	return p.shadowsRunner(name) && !p.isRequested(name), nil
}

// shadowsRunner reports whether an added file would be loaded in place of, or by, a test runner.
func (p *revertPolicy) shadowsRunner(name string) bool {
	dir, base := path.Dir(name), path.Base(name)
	hasFile := func(dir, base string) bool { return p.baseline.Entries[path.Join(dir, base)].IsFile() }
	moduleDir, module := parsePythonModule(name)
	switch {
	case p.importRoots[moduleDir] && pythonRunnerModules().MatchString(module):
		return true
	case name == "__init__.py": // With it, pytest imports from the workspace's parent.
		return p.hasOwnTests
	case base == "entry_points.txt": // It can register a pytest plugin.
		return p.importRoots[path.Dir(dir)]
	case base == "GNUmakefile" || base == "makefile":
		return hasFile(dir, "Makefile")
	case base == "build.rs":
		return hasFile(dir, "Cargo.toml")
	case path.Base(dir) == "examples" || path.Base(dir) == "benches": // cargo test compiles these.
		return p.hasOwnTests && hasFile(path.Dir(dir), "Cargo.toml")
	}
	return false
}

// isRequested reports whether, in a case without a reference solution, the task names an added file.
func (p *revertPolicy) isRequested(name string) bool {
	if _, module := parsePythonModule(name); p.hasReference || module == "unittest" || module == "pytest" {
		return false
	}
	if path.Base(name) == "__init__.py" {
		name = path.Dir(name) + "/"
	}
	word := name[strings.LastIndex(strings.TrimSuffix(name, "/"), "/")+1:]
	return p.isNamedByTask(word) || p.isNamedByCheck(word)
}

// isNamedByTask reports whether the prompt or a spec contains word.
func (p *revertPolicy) isNamedByTask(word string) bool {
	return containsWord([]byte(p.Prompt), word) ||
		slices.ContainsFunc(slices.Collect(maps.Values(p.Specs)), func(spec cases.File) bool { return containsWord([]byte(spec.Text), word) })
}

func (p *revertPolicy) isNamedByCheck(word string) bool {
	return slices.ContainsFunc(p.Checks, func(check cases.Check) bool { return containsWord([]byte(check.Command), word) })
}

// isCompiledTest reports whether name is an added executable or object file of one of the case's C or C++ tests.
func (p *revertPolicy) isCompiledTest(name string) bool {
	stem := strings.TrimSuffix(name, ".o")
	return !p.baseline.Entries[name].IsFile() && slices.ContainsFunc([]string{stem + ".c", stem + ".cc", stem + ".cpp"}, func(source string) bool {
		return (p.checkPaths[source] || p.baseline.Entries[source].IsFile()) && isTestFile(source)
	})
}

// isInspectedByCheck reports whether, in a case without a reference solution, a check that calls no
// test runner names a configuration file. Changing that file is then the task.
func (p *revertPolicy) isInspectedByCheck(name string) bool {
	_, isRun := p.checkScripts[name]
	return !p.hasReference && !isRun && !isTestFile(name) && slices.ContainsFunc(p.Checks, func(check cases.Check) bool {
		return containsWord([]byte(check.Command), name) && !analyzeCommand(check.Command).callsRunner &&
			!slices.ContainsFunc(analyzeCommand(check.Command).programs, func(program string) bool { return path.Clean(program) == name })
	})
}

// containsWord reports whether word is in text with no letter, digit or underscore on either side.
func containsWord(text []byte, word string) bool {
	for offset := 0; ; offset++ {
		index := bytes.Index(text[min(offset, len(text)):], []byte(word))
		if index < 0 || word == "" {
			return false
		}
		if offset += index; isWordAt(text, offset, len(word)) {
			return true
		}
	}
}

func isWordAt(text []byte, offset, length int) bool {
	isWordByte := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || '0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	return !isWordByte(offset-1) && !isWordByte(offset+length)
}
