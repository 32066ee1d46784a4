package workspace

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/gitignore"
)

// A file over maxDiffFileBytes, and every file after maxDiffBytes of content, is named in a diff without its content.
const (
	maxDiffFileBytes = 16 << 20
	maxDiffBytes     = 256 << 20
)

// WriteDiff writes the changes from the baseline to current in the format of `git diff --binary`. It does not
// run git. It omits only the harness's directory and what a .gitignore among the case's own files ignores.
func (w *Workspace) WriteDiff(current *Snapshot, to io.Writer) error {
	var sources, generated []string
	rules := w.parseIgnoreRules()
	for _, name := range current.ListChanges(w.Baseline) {
		switch _, isCaseFile := w.caseFiles[name]; {
		case !isCaseFile && (strings.HasPrefix(name, harnessDirectory+"/") || isIgnored(rules, name)):
		case IsDependency(name) || strings.Contains("/"+name, "/target/") || strings.Contains(name, "__pycache__/"):
			generated = append(generated, name)
		default:
			sources = append(sources, name)
		}
	}
	out, remainingBytes := bufio.NewWriter(to), int64(maxDiffBytes)
	for _, name := range append(sources, generated...) {
		before, after := diffSide{mode: formatMode(w.Baseline.Entries[name])}, diffSide{mode: formatMode(current.Entries[name])}
		size := max(w.Baseline.Entries[name].Size, current.Entries[name].Size)
		if size > min(maxDiffFileBytes, remainingBytes) {
			writeHeader(out, name, before, after)
			fmt.Fprintf(out, "Binary files %s and %s differ\n", before.formatPath("a/", name), after.formatPath("b/", name))
			continue
		}
		remainingBytes -= size
		var err error
		if before.content, err = w.Baseline.ReadFile(name); err != nil {
			return err
		}
		if after.content, err = current.ReadFile(name); err != nil {
			return err
		}
		if (before.mode == symlinkMode) != (after.mode == symlinkMode) { // To git, a change of type is a deletion and a creation.
			writeFileDiff(out, name, before, diffSide{})
			before = diffSide{}
		}
		writeFileDiff(out, name, before, after)
	}
	return out.Flush()
}

// IsDependency reports whether name is inside a directory of installed third-party packages.
func IsDependency(name string) bool {
	return strings.Contains("/"+name, "/node_modules/") || strings.Contains("/"+name, "/site-packages/")
}

// parseIgnoreRules returns the rules of the case's own .gitignore files, by directory.
func (w *Workspace) parseIgnoreRules() map[string]gitignore.Rules {
	rules := map[string]gitignore.Rules{}
	for name := range w.caseFiles {
		if dir := path.Dir("/" + name); path.Base(name) == ".gitignore" {
			rules[dir] = gitignore.Parse(dir, w.caseFiles[name].Text)
		}
	}
	return rules
}

func isIgnored(rulesByDir map[string]gitignore.Rules, name string) bool {
	var rules gitignore.Rules
	prefix := "/"
	for part := range strings.SplitSeq(name, "/") {
		rules = slices.Concat(rules, rulesByDir[prefix])
		if prefix = path.Join(prefix, part); rules.Ignores(prefix, prefix != "/"+name) {
			return true
		}
	}
	return false
}
