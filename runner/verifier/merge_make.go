package verifier

import (
	"maps"
	"path"
	"slices"
	"strings"
)

var (
	// makeStatementText is a logical line with the recipe lines that follow it.
	makeStatementText = compileLazily(`(?:\\\n|.)*\n(?:(?:#.*\n|\n)*\t(?:\\\n|.)*\n)*`)
	makeAssignment    = compileLazily(`^ *(?:(?:override|export) +)*([\w.-]+)\s*(?::*|[+?!])=[ \t]*(.*)`)
	makeRule          = compileLazily(`^([^\s#:=][^#:=\n]*):(.*)`)
	makeReference     = compileLazily(`\$[({]([\w.-]+)`)
	makeTestTarget    = compileLazily(`^(run[-_]?)?(tests?|check)([-_]\w+)?$`)
	makeWord          = compileLazily(`[^\s:=\\]+|[:=]`)
	// buildWord is a source file, a library, or a compiler flag that cannot disable an assertion.
	buildWord = compileLazily(`^(\w[\w/-]*\.(c|cc|cpp|h|hpp|o|a)|-[lLIO][\w./+]*|-W[\w-]+|-D_\w+|-g|-pthread|-std|(c|gnu)(\+\+)?\d\w|=)$`)
)

// makeStatement is a rule, an assignment, or any other line of a Makefile.
type makeStatement struct {
	text string
	// key is "$NAME" for an assignment, a rule's targets, or "".
	key    string
	isTest bool
}

func parseMakefile(content []byte) (statements []makeStatement) {
	for _, text := range makeStatementText().FindAllString(strings.TrimSuffix(string(content), "\n")+"\n", -1) {
		statement := makeStatement{text: text}
		if match := makeAssignment().FindStringSubmatch(text); match != nil {
			statement.key = "$" + match[1]
		} else if match := makeRule().FindStringSubmatch(text); match != nil {
			statement.key, statement.isTest = strings.TrimSpace(match[1]), slices.ContainsFunc(strings.Fields(match[1]), makeTestTarget().MatchString)
		}
		statements = append(statements, statement)
	}
	return statements
}

// listProtectedKeys returns the keys of the test rules, of the rules that compile a test and, with hasVariables, of the variables that they use.
func listProtectedKeys(statements []makeStatement, hasVariables bool) map[string]bool {
	keys := map[string]bool{".IGNORE": true, "$SHELL": true, "$.SHELLFLAGS": true, "$MAKEFLAGS": true}
	for count := 0; count != len(keys); {
		count = len(keys)
		for _, statement := range statements {
			rule := makeRule().FindStringSubmatch(statement.text)
			compilesTest := hasVariables && rule != nil && statement.key[0] != '$' && statement.key[0] != '.' && slices.ContainsFunc(strings.Fields(rule[2]), isTestFile)
			if !statement.isTest && !compilesTest && !keys[statement.key] {
				continue
			}
			if keys[statement.key] = true; !hasVariables {
				continue
			}
			// Built-in rules use the compiler's variables without naming them.
			for _, match := range makeReference().FindAllStringSubmatch(statement.text+"$(CC) $(CXX) $(CFLAGS) $(CXXFLAGS) $(CPPFLAGS)", -1) {
				keys["$"+match[1]] = true
			}
		}
	}
	return keys
}

// addsOnlyBuildWords reports whether current is baseline with nothing but matches of buildWord inserted.
func addsOnlyBuildWords(baseline, current string) bool {
	expected := makeWord().FindAllString(baseline, -1)
	for _, word := range makeWord().FindAllString(current, -1) {
		if len(expected) > 0 && word == expected[0] {
			expected = expected[1:]
		} else if !buildWord().MatchString(word) {
			return false
		}
	}
	return len(expected) == 0 && strings.Count(baseline, "\n\t")-strings.Count(baseline, "\\\n\t") == strings.Count(current, "\n\t")-strings.Count(current, "\\\n\t")
}

// mergeMakefile restores each protected statement, unless the agent has only added sources, libraries or harmless flags to it.
func mergeMakefile(hasVariables bool) merger {
	return func(baseline, current []byte) []byte {
		before, remaining := parseMakefile(baseline), map[string][]string{}
		keys := listProtectedKeys(before, hasVariables)
		for _, statement := range before {
			remaining[statement.key] = append(remaining[statement.key], statement.text)
		}
		var merged []string
		var hasChanged bool
		for _, statement := range parseMakefile(current) {
			text, expected := statement.text, remaining[statement.key]
			switch name := strings.TrimPrefix(statement.key, "$"); {
			case !keys[statement.key] && !statement.isTest:
			case len(expected) > 0:
				if remaining[statement.key] = expected[1:]; !addsOnlyBuildWords(expected[0], text) {
					text = expected[0]
				}
			case expected == nil && addsOnlyBuildWords(name+" =", text), addsOnlyBuildWords(name+" +=", text), statement.isTest && addsOnlyBuildWords(name+":", text):
			default:
				text = ""
			}
			merged, hasChanged = append(merged, text), hasChanged || text != statement.text
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			if deleted := remaining[key]; len(deleted) > 0 && key[0] == '$' {
				merged, hasChanged = slices.Concat(deleted, merged), true
			} else if len(deleted) > 0 {
				merged, hasChanged = append(merged, deleted...), true
			}
		}
		if !hasChanged {
			return current
		}
		return []byte(strings.Join(merged, ""))
	}
}

// listTestCommands returns the recipe lines of the test rules among goals, with one level of variables expanded.
func listTestCommands(makefile []byte, goals []string) (commands []string) {
	statements := parseMakefile(makefile)
	var replacements []string
	for _, statement := range statements {
		if match := makeAssignment().FindStringSubmatch(statement.text); match != nil {
			replacements = append(replacements, "$("+match[1]+")", match[2], "${"+match[1]+"}", match[2])
		}
	}
	expand := strings.NewReplacer(append(replacements, "$$", "$", "\\\n", " ")...).Replace
	for _, statement := range statements {
		if statement.isTest && slices.Contains(goals, statement.key) {
			for _, line := range strings.Split(expand(statement.text), "\n\t")[1:] {
				commands = append(commands, strings.TrimLeft(line, "@-+"))
			}
		}
	}
	return commands
}

// listStaleTargets returns the added paths that would let make consider a test rule up to date.
func (p *revertPolicy) listStaleTargets() (names []string, err error) {
	for makefile := range p.baseline.Entries {
		if path.Base(makefile) != "Makefile" || isThirdParty(strings.ToLower(makefile)) {
			continue
		}
		content, err := readSource(p.baseline, makefile)
		if err != nil {
			return nil, err
		}
		statements, keys := parseMakefile(content), listProtectedKeys(parseMakefile(content), true)
		for _, statement := range statements {
			for target := range strings.FieldsSeq(statement.key) {
				name := path.Join(path.Dir(makefile), target)
				_, isAdded := p.final.Entries[name]
				_, isSupplied := p.baseline.Entries[name]
				isPhony := func(other makeStatement) bool {
					return other.key == ".PHONY" && slices.Contains(makeWord().FindAllString(other.text, -1), target)
				}
				if keys[statement.key] && isAdded && !isSupplied && !isEditable(p.Editable, name) && !slices.ContainsFunc(statements, isPhony) {
					names = append(names, name)
				}
			}
		}
	}
	return names, nil
}
