package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// view is the part of the machine that every box may read. Its paths are absolute and free of symlinks.
type view struct {
	readable []string
	// symlinks maps each symlink outside readable that leads into it to its target.
	symlinks map[string]string
	// toolchains are the paths of Options.AllowRead.
	toolchains []string
	// hidden holds the home folder too.
	hidden     []string
	searchPath string
	// env holds the variables that toolchains need.
	env []string
	// unavailableDirs are the directories of the runner's PATH that are missing from searchPath.
	unavailableDirs []string
}

func newView(options Options, root string, m means) (view, error) {
	v := view{symlinks: map[string]string{}}
	for _, path := range options.Hidden {
		resolved, err := resolve(path)
		if err != nil {
			return view{}, fmt.Errorf("hiding %s: %w", path, err)
		}
		v.hidden = append(v.hidden, resolved)
	}
	sealed := append(slices.Clone(v.hidden), root)
	// A service account's home may be unset, or the root folder.
	home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
	if err == nil && filepath.IsAbs(home) && home != "/" {
		v.hidden = append(v.hidden, home)
	} else {
		home = ""
	}
	for _, pattern := range systemPaths() {
		matches, _ := filepath.Glob(pattern) // The patterns are constants.
		for _, match := range matches {
			v.addPath(match, append(slices.Clone(v.hidden), root))
		}
	}
	closed := slices.AppendSeq(append(slices.Clone(v.hidden), root, "/proc"), maps.Keys(privateDirs))
	sealed = append(sealed, "/proc")
	var binDirs []string
	for _, path := range options.AllowRead {
		toolchain, err := admit(path, closed, sealed)
		if err != nil {
			return view{}, fmt.Errorf("allowing reads of %s: %w", path, err)
		}
		v.addPath(path, append(findCredentials(toolchain, credentialSearchDepth), sealed...))
		v.toolchains, binDirs = append(v.toolchains, toolchain), append(binDirs, filepath.Join(toolchain, "bin"))
	}
	binDirs = append(binDirs, v.addPathToolchains(home, m, closed, sealed)...)
	v.searchPath = v.buildSearchPath(append(binDirs, "/usr/local/bin", "/usr/bin", "/bin"))
	if javaHome, err := filepath.EvalSymlinks(os.Getenv("JAVA_HOME")); err == nil && withinAny(filepath.Join(javaHome, "bin"), v.readable) {
		v.env = append(v.env, "JAVA_HOME="+javaHome)
	}
	maps.DeleteFunc(v.symlinks, func(path, _ string) bool { return withinAny(path, v.readable) || within(path, "/proc") })
	return v, nil
}

// admit resolves a toolchain's path, which may hold nothing closed and lie in nothing sealed.
func admit(path string, closed, sealed []string) (string, error) {
	resolved, err := resolve(path)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(closed, func(c string) bool { return within(c, resolved) }); i >= 0 {
		return "", fmt.Errorf("it would uncover %s", closed[i])
	}
	if withinAny(resolved, sealed) {
		return "", errors.New("it lies in a hidden folder")
	}
	_, err = os.Stat(resolved)
	return resolved, err
}

// addPath makes path readable, apart from the excluded paths.
func (v *view) addPath(path string, excluded []string) {
	if resolved, err := resolve(path); err == nil && pathExists(resolved, "") {
		v.recordSymlinks(path)
		v.addResolvedPath(resolved, excluded)
	}
}

func (v *view) addResolvedPath(path string, excluded []string) {
	if withinAny(path, excluded) || withinAny(path, v.readable) {
		return
	}
	if !slices.ContainsFunc(excluded, func(e string) bool { return within(e, path) }) {
		v.readable = append(slices.DeleteFunc(v.readable, func(r string) bool { return within(r, path) }), path)
		return
	}
	entries, _ := os.ReadDir(path) // What cannot be listed stays closed.
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); entry.Type()&fs.ModeSymlink == 0 {
			v.addResolvedPath(child, excluded)
		} else if target, err := os.Readlink(child); err == nil {
			v.symlinks[child] = target
		}
	}
}

// recordSymlinks records every symlink that the kernel follows to resolve path.
func (v *view) recordSymlinks(path string) {
	path, _ = filepath.Abs(path)
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		parent, err := filepath.EvalSymlinks(filepath.Dir(path))
		if link := filepath.Join(parent, filepath.Base(path)); err == nil && v.symlinks[link] == "" {
			v.symlinks[link] = target
			if !filepath.IsAbs(target) {
				target = filepath.Join(parent, target)
			}
			v.recordSymlinks(target)
		}
	}
}

// resolve makes a path absolute and follows the symlinks in as much of it as exists.
func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		resolved, err = resolve(filepath.Dir(absolute))
		resolved = filepath.Join(resolved, filepath.Base(absolute))
	}
	return resolved, err
}

// within reports whether path is dir or lies below it. Both must be clean and absolute.
func within(path, dir string) bool {
	rest, hasPrefix := strings.CutPrefix(path, dir)
	return hasPrefix && (rest == "" || rest[0] == filepath.Separator || dir == "/")
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}
