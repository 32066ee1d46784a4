package tools

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/gitignore"
)

const maxIgnoreBytes = 256 << 10

// visitor gets an entry with its absolute path and its level from 0, and returns whether to go on.
type visitor func(path string, entry sandbox.Info, level int) bool

// walk visits what lies below a folder, depth first and in name order, and counts the folders that
// it could not list. It follows no symlink, and skips .git and what ignore files name.
func (k *Kit) walk(ctx context.Context, root string, depth int, visit visitor) (unlisted int, err error) {
	entries, err := k.box.ReadDir(ctx, root)
	if err != nil {
		return 0, err
	}
	w := walker{box: k.box, depth: depth, visit: visit}
	root = k.box.Abs(root)
	w.descend(ctx, root, entries, w.rulesAbove(ctx, root), 0)
	return w.unlisted, nil
}

type walker struct {
	box      *sandbox.Box
	depth    int
	visit    visitor
	unlisted int
}

// ignoreFiles are in rising order of precedence.
func ignoreFiles() []string { return []string{".git/info/exclude", ".gitignore", ".ignore"} }

func (w *walker) descend(ctx context.Context, dir string, entries []sandbox.Info, rules gitignore.Rules, level int) bool {
	for _, file := range ignoreFiles() {
		first, _, _ := strings.Cut(file, "/")
		if slices.ContainsFunc(entries, func(entry sandbox.Info) bool { return entry.Name == first }) {
			rules = w.withFile(ctx, rules, dir, file)
		}
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name)
		if entry.Name == ".git" || rules.Ignores(path, entry.Mode.IsDir()) {
			continue
		}
		if ctx.Err() != nil || !w.visit(path, entry, level) {
			return false
		}
		if !entry.Mode.IsDir() || level+1 >= w.depth {
			continue
		}
		below, err := w.box.ReadDir(ctx, path)
		if err != nil {
			w.unlisted++
		} else if !w.descend(ctx, path, below, rules, level+1) {
			return false
		}
	}
	return true
}

// rulesAbove gathers the rules of the workspace's folders that hold dir.
func (w *walker) rulesAbove(ctx context.Context, dir string) gitignore.Rules {
	if !strings.HasPrefix(dir, w.box.Workspace()+"/") {
		return nil
	}
	parent := filepath.Dir(dir)
	rules := w.rulesAbove(ctx, parent)
	for _, file := range ignoreFiles() {
		rules = w.withFile(ctx, rules, parent, file)
	}
	return rules
}

func (w *walker) withFile(ctx context.Context, rules gitignore.Rules, dir, file string) gitignore.Rules {
	text, _, err := w.box.ReadFile(ctx, filepath.Join(dir, file), 0, maxIgnoreBytes)
	if err != nil {
		return rules
	}
	return slices.Concat(rules, gitignore.Parse(dir, string(text)))
}
