package verifier

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxSourceBytes bounds a file that the verifier parses.
const maxSourceBytes = 4 << 20

// A merger returns current with its test-related parts as they are in baseline. It is for a file that both
// configures the tests and may need a change for the task, such as a new dependency.
type merger func(baseline, current []byte) []byte

var (
	mergeGradle = restoreUnlessOnly(`(?m)^\s*(//.*|\w*([iI]mplementation|[aA]pi|[cC]ompile|[cC]ompileOnly|[rR]untimeOnly)[ (]+['"][\w.:+-]+['"]\)?|` +
		`(source|target)Compatibility = [\w.'"]+|(dependencies|repositories) \{|mavenCentral\(\)|\})\s*$`)
	mergeViteConfig = func(baseline, current []byte) []byte {
		if pattern := regexp.MustCompile(`vitest|\btest['"]?\s*:`); pattern.Match(baseline) || pattern.Match(current) {
			return baseline
		}
		return current
	}
	mergers = map[string]merger{
		"package.json":   mergePackageJSON,
		"pyproject.toml": restoreSections(findTables(`tool\.(pytest|coverage)\b.*`)),
		"setup.cfg":      restoreSections(findTables(`tool:pytest|coverage:.*`)),
		"Cargo.toml":     mergeCargoManifest,
		"go.mod":         mergeGoModule,
		"pom.xml": restoreUnlessOnly(`(?s)</?dependencies>|<dependency>.*?</dependency>|<!--.*?-->|</?properties>|` +
			`<(maven\.compiler\.(source|target|release)|project\.build\.sourceEncoding)>[^<]*</[^>]*>`),
		"build.gradle": mergeGradle, "build.gradle.kts": mergeGradle, "settings.gradle": mergeGradle, "settings.gradle.kts": mergeGradle,
	}
)

// mergeFile returns the content that a changed file must have, or nil if it may stay. isRestored means the baseline's.
func (p *revertPolicy) mergeFile(name string) (merged []byte, isRestored bool, err error) {
	base, before, after := path.Base(name), p.baseline.Entries[name], p.final.Entries[name]
	merge, isRust := mergers[base], path.Ext(name) == ".rs"
	switch {
	case isThirdParty(strings.ToLower(name)):
		return nil, false, nil
	case base == "Makefile" && (before.IsFile() || p.hasReference):
		merge = mergeMakefile(p.hasReference || !p.isNamedByTask(base))
	case strings.HasPrefix(base, "vite.config."):
		merge = mergeViteConfig
	case isRust && after.Mode.IsRegular() && after.IsFile():
		merge = restoreSections(findRustTestModules)
	case merge == nil:
		return nil, false, nil
	case !before.IsFile() && !p.hasReference && p.mayCreateProject(name):
		return nil, false, nil
	}
	if !after.IsFile() || !after.Mode.IsRegular() || max(before.Size, after.Size) > maxSourceBytes {
		return nil, !isRust, nil
	}
	baseline, err := p.baseline.ReadFile(name)
	if err != nil {
		return nil, false, err
	}
	current, err := p.final.ReadFile(name)
	if err != nil || isRust && !p.hasOwnTests && len(findRustTestModules(baseline)) == 0 {
		return nil, false, err
	}
	if merged = merge(baseline, current); bytes.Equal(merged, current) {
		return nil, false, nil
	}
	return merged, bytes.Equal(merged, baseline) && (before.IsFile() || !isRust), nil
}

// mayCreateProject reports whether an added manifest may be needed to run the tests at all.
func (p *revertPolicy) mayCreateProject(name string) bool {
	switch base, dir := path.Base(name), path.Dir(name); {
	case base == "pyproject.toml" || base == "setup.cfg":
		return false
	case strings.Contains(base, ".gradle"):
		return !p.baseline.Entries[path.Join(dir, "build.gradle")].IsFile() && !p.baseline.Entries[path.Join(dir, "build.gradle.kts")].IsFile()
	}
	return true
}

// restoreUnlessOnly keeps a file only if it equals the baseline apart from white space and the matches of allowed.
func restoreUnlessOnly(allowed string) merger {
	pattern := compileLazily(allowed)
	normalize := func(content []byte) []byte { return bytes.Join(bytes.Fields(pattern().ReplaceAll(content, nil)), nil) }
	return func(baseline, current []byte) []byte {
		if bytes.Equal(normalize(baseline), normalize(current)) {
			return current
		}
		return baseline
	}
}

// A sectionFinder returns the start and end offset of each protected section of a file, in order.
type sectionFinder func(content []byte) [][]int

// restoreSections replaces a file's protected sections with the baseline's, at the position of the first.
func restoreSections(find sectionFinder) merger {
	extract := func(content []byte) (sections []byte) {
		for _, span := range find(content) {
			sections = append(append(sections, bytes.TrimSpace(content[span[0]:span[1]])...), '\n')
		}
		return sections
	}
	return func(baseline, current []byte) []byte {
		expected, spans := extract(baseline), find(current)
		if bytes.Equal(expected, extract(current)) {
			return current
		} else if len(spans) == 0 {
			return slices.Concat(current, []byte("\n"), expected)
		}
		merged := append(slices.Clone(current[:spans[0][0]]), expected...)
		for i, span := range spans {
			end := len(current)
			if i+1 < len(spans) {
				end = spans[i+1][0]
			}
			merged = append(merged, current[span[1]:end]...)
		}
		return merged
	}
}

func findMatches(pattern string) sectionFinder {
	compiled := compileLazily(pattern)
	return func(content []byte) [][]int { return compiled().FindAllIndex(content, -1) }
}

var tableHeader = compileLazily(`(?m)^[ \t]*\[\[?([\w.:"' -]+)\]\]?[ \t]*(#.*)?\r?$`)

// findTables finds the TOML tables or INI sections whose names match namePattern.
func findTables(namePattern string) sectionFinder {
	compiled, unquote := compileLazily("^("+namePattern+")$"), strings.NewReplacer(`"`, "", "'", "", " ", "")
	return func(content []byte) (spans [][]int) {
		headers := append(tableHeader().FindAllSubmatchIndex(content, -1), []int{len(content)})
		for i, header := range headers[:len(headers)-1] {
			if compiled().MatchString(unquote.Replace(string(content[header[2]:header[3]]))) {
				spans = append(spans, []int{header[0], headers[i+1][0]})
			}
		}
		return spans
	}
}

var (
	restoreGoReplacements = restoreSections(findMatches(`(?m)^replace *(\([^)]*\)|.*)\n?`))
	localGoReplacement    = compileLazily(`(?m)^(?:replace)?[ \t]+((\S+)(?: v\S+)? => \./\S+).*\n?`)
)

// mergeGoModule restores the replace directives, apart from those that locate a new module of the agent's own in the workspace.
func mergeGoModule(baseline, current []byte) []byte {
	var ownDirectives []byte
	others := localGoReplacement().ReplaceAllFunc(current, func(line []byte) []byte {
		match := localGoReplacement().FindSubmatch(line)
		if containsWord(baseline, string(match[2])) || configPath().MatchString("vendor/"+string(match[2])+"/go.mod") {
			return line
		}
		ownDirectives = slices.Concat(ownDirectives, []byte("\nreplace "), match[1], []byte("\n"))
		return nil
	})
	if merged := restoreGoReplacements(baseline, others); !bytes.Equal(merged, others) {
		return slices.Concat(merged, ownDirectives)
	}
	return current
}

var (
	restoreCargoTests = restoreSections(findTables(`test`))
	cargoTestKey      = compileLazily(`(?m)^[ \t]*(autotests|harness|test|doctest|build|default-members)[ \t]*=.*\n?`)
)

func mergeCargoManifest(baseline, current []byte) []byte {
	return cargoTestKey().ReplaceAllFunc(restoreCargoTests(baseline, current), func(line []byte) []byte {
		if bytes.Contains(baseline, bytes.TrimSpace(line)) {
			return line
		}
		return nil
	})
}

// rustAttributes matches the outer attributes and comments that belong to the next item.
const rustAttributes = `((//([^!\n].*)?\n|#\[([^\[\]]|\[[^\]]*\])*\]|/\*\*([^*]|\*+[^*/])*\*+/)\s*)*`

var (
	rustTestModule = compileLazily(`(?m)^` + rustAttributes + `(#\[cfg\((test|all\(test\b.*\))\)\]\s*` + rustAttributes + `(pub(\([^)]*\))? )?mod \w+\s*[{;]|` +
		`#\[(\w+::)?test\]\s*` + rustAttributes + `(pub )?(async )?fn [^{]*\{)`)
	// rustToken matches a brace, or a comment or a literal in which braces do not count.
	rustToken = compileLazily(`(?s)[{}]|//[^\n]*|/\*.*?\*/|\br##".*?"##|\br#".*?"#|\br"[^"]*"|"(\\.|[^"\\])*"|'(\\u\{\w+\}|\\.|[^'\\])'`)
)

// findRustTestModules finds the top-level modules that are marked #[cfg(test)], and the top-level #[test] functions.
func findRustTestModules(content []byte) (spans [][]int) {
	for offset := 0; ; {
		match := rustTestModule().FindIndex(content[offset:])
		if match == nil {
			return spans
		}
		start, end := offset+match[0], offset+match[1]
		for depth := bytes.Count(content[end-1:end], []byte("{")); depth > 0; {
			token := rustToken().FindIndex(content[end:])
			if token == nil {
				end = len(content)
				break
			}
			depth += map[byte]int{'{': 1, '}': -1}[content[end+token[0]]]
			end += token[1]
		}
		spans, offset = append(spans, []int{start, end}), end
	}
}
