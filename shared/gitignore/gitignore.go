// Package gitignore matches paths against the patterns of gitignore(5).
package gitignore

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules are lines of gitignore(5). The last that matches decides.
type Rules []patternRule

type patternRule struct {
	// dir is the folder of the ignore file, with a final slash.
	dir     string
	pattern string
	// anchored patterns match the path from dir, and the others only the last name.
	anchored, negated, foldersOnly bool
}

// Parse returns the rules of an ignore file in the directory dir, an absolute path.
func Parse(dir, text string) Rules {
	// Braces are plain characters to git, and alternatives to the matcher.
	escapeBraces := strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
	var rules Rules
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		pattern := strings.TrimRight(line, " ")
		if strings.HasSuffix(pattern, `\`) && pattern != line {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		rule := patternRule{dir: strings.TrimSuffix(dir, "/") + "/"}
		pattern, rule.negated = strings.CutPrefix(pattern, "!")
		pattern, rule.foldersOnly = strings.CutSuffix(pattern, "/")
		rule.anchored = strings.Contains(pattern, "/")
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*" // It means what a folder holds, and not the folder.
		}
		rule.pattern = escapeBraces.Replace(strings.TrimPrefix(pattern, "/"))
		if doublestar.ValidatePattern(rule.pattern) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Ignores takes the absolute path of something below every rule's folder.
func (rules Rules) Ignores(path string, isFolder bool) bool {
	for _, rule := range slices.Backward(rules) {
		name := filepath.Base(path)
		if rule.anchored {
			name = strings.TrimPrefix(path, rule.dir)
		}
		if (isFolder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.pattern, name) {
			return !rule.negated
		}
	}
	return false
}
