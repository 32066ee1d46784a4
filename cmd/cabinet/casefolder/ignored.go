package casefolder

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// ignoredCode marks the problems that includeIgnored lifts.
const ignoredCode = "git_ignored"

const includeIgnoredHint = "To take every file, ignored or not, put `includeIgnored: true` in case.yaml."

// gitIgnores holds the paths that git ignores. Git itself is asked, because the answer depends on
// its index, its configuration and the repository around the case.
type gitIgnores struct {
	paths map[string]bool
	// roots are the directories that git has been asked about, each ending in a separator.
	roots []string
}

// loadEnclosingIgnores starts skipping ignored files, and applies the rules of the repository that contains dir, if any.
func (r *reader) loadEnclosingIgnores(dir string) {
	r.ignores = &gitIgnores{paths: map[string]bool{}}
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	for err == nil && !isRepository(resolved) && resolved != filepath.Dir(resolved) {
		resolved = filepath.Dir(resolved)
	}
	if err == nil && isRepository(resolved) {
		err = r.ignores.addListed(dir)
	}
	r.reportGitError(dir, err)
	if path := filepath.Join(dir, ManifestFile); r.ignores.paths[path] {
		r.refuse(path, ignoredCode, "Git ignores this case, so none of its files would be taken. Move it, or track it with `git add -f`. %s", includeIgnoredHint)
	}
}

// loadNestedIgnores applies the rules that start at dir: those of a nested repository, into which the
// enclosing one does not look, or a .gitignore that is in no repository.
func (r *reader) loadNestedIgnores(dir string) {
	switch {
	case r.ignores == nil:
	case isRepository(dir):
		r.reportGitError(dir, r.ignores.addListed(dir))
	case exists(dir, ".gitignore") && !r.ignores.coversDirectory(dir):
		r.reportGitError(dir, r.ignores.addOutsideRepository(dir))
	}
}

func (r *reader) reportGitError(dir string, err error) {
	if err != nil {
		r.refuse(dir, ignoredCode, "Git could not list the ignored files here: %v. %s", err, includeIgnoredHint)
	}
}

func (r *reader) isIgnored(path string) bool { return r.ignores != nil && r.ignores.paths[path] }

func formatRoot(dir string) string { return filepath.Clean(dir) + string(filepath.Separator) }

func (g *gitIgnores) coversDirectory(dir string) bool {
	return slices.ContainsFunc(g.roots, func(root string) bool { return root == formatRoot(".") || strings.HasPrefix(formatRoot(dir), root) })
}

// addListed adds the untracked files and repositories under dir that git ignores.
func (g *gitIgnores) addListed(dir string, options ...string) error {
	g.roots = append(g.roots, formatRoot(dir))
	listed, err := runGit(dir, append(options, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")...)
	for name := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }) {
		g.paths[filepath.Join(dir, name)] = true
	}
	return err
}

// addOutsideRepository treats dir as the work tree of an empty repository.
func (g *gitIgnores) addOutsideRepository(dir string) error {
	gitDir, err := os.MkdirTemp("", "cabinet-git-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(gitDir)
	if _, err := runGit(gitDir, "init", "--bare", "--template="); err != nil {
		return err
	}
	return g.addListed(dir, "--git-dir="+gitDir, "--work-tree=.")
}

func runGit(dir string, args ...string) (string, error) {
	// A repository's fsmonitor is a command, which reading a case must not run. Names must come back as the directory has them.
	git := exec.Command("git", append([]string{"-c", "core.fsmonitor=false", "-c", "core.precomposeUnicode=false"}, args...)...)
	var stderr bytes.Buffer
	git.Dir, git.Stderr = dir, &stderr
	// A git hook sets these for its own repository, which need not be the one at dir.
	git.Env = slices.DeleteFunc(git.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	stdout, err := git.Output()
	if message, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && message != "" {
		err = fmt.Errorf("%s (%w)", message, err)
	}
	return string(stdout), err
}

// isRepository reports whether dir is the top of a work tree. In a submodule or a linked work tree, .git is a file.
func isRepository(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil && (!info.IsDir() || exists(dir, ".git/objects"))
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
