package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// addPathToolchains makes the toolchains on the runner's PATH readable, and returns their program directories in order.
// As with admit, no readable path may contain a closed path or lie in a sealed one.
func (v *view) addPathToolchains(home string, m means, closed, sealed []string) (binDirs []string) {
	var visited []string
	for _, entry := range filepath.SplitList(os.Getenv("PATH")) {
		dir, err := filepath.EvalSymlinks(entry)
		if err != nil || !filepath.IsAbs(dir) || slices.Contains(visited, dir) {
			continue
		}
		visited = append(visited, dir)
		var t toolchain
		switch {
		case withinAny(dir, sealed):
		case m.ownUID() && !m.Namespaces && !passable(dir):
		case withinAny(dir, v.readable) && (home == "" || !within(dir, home)) && !pathExists(dir, "rustup") && filepath.Base(dir) != "shims":
			t.binDirs = []string{entry}
		default:
			if t = discoverToolchain(entry, home); len(t.binDirs) == 0 && v.containsPrograms(dir) {
				t.binDirs = []string{entry}
			}
		}
		for _, path := range t.paths {
			if resolved, err := admit(path, closed, sealed); err == nil && withinAny(resolved, v.readable) {
				v.recordSymlinks(path)
			} else if err == nil && !isCredential(resolved) {
				v.addPath(path, append(findCredentials(resolved, credentialSearchDepth), sealed...))
			}
		}
		for _, binDir := range t.binDirs {
			v.recordSymlinks(binDir)
		}
		// A mount namespace bypasses the modes of the directories above a toolchain, but not its own.
		if len(t.binDirs) == 0 || m.ownUID() && !isOpenToOthers(dir) {
			v.unavailableDirs = append(v.unavailableDirs, entry)
			continue
		}
		binDirs, v.env = append(binDirs, t.binDirs...), append(v.env, t.env...)
	}
	return binDirs
}

// buildSearchPath joins the candidates that a run can read.
func (v *view) buildSearchPath(candidates []string) string {
	var dirs []string
	for _, candidate := range candidates {
		if dir, err := filepath.EvalSymlinks(candidate); err == nil && v.containsPrograms(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// containsPrograms reports whether dir or one of its entries is readable.
func (v *view) containsPrograms(dir string) bool {
	for link := range v.symlinks {
		if filepath.Dir(link) == dir && isExecutable(link) {
			return true
		}
	}
	return slices.ContainsFunc(v.readable, func(path string) bool { return within(dir, path) || filepath.Dir(path) == dir })
}
