package sandbox

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// prefixEntries are the parts of an installation prefix that its programs need. Its other entries,
// such as ~/.cargo/credentials.toml or a Node prefix's etc/npmrc, stay unreadable.
var prefixEntries = []string{
	"bin", "lib", "lib64", "libexec", "include", "share",
	"pyvenv.cfg", "ssl/cacert.pem", "ssl/cert.pem", "*-conda-linux-gnu", // Python and conda
	"release", "jmods", "conf/security", "conf/*.properties", "boot", "conf/logging", // The JDK and Maven
}

// toolchain is what runs need in order to use one directory of the runner's PATH.
type toolchain struct {
	// binDirs replace that directory on a run's PATH.
	binDirs []string
	// paths may contain symlinks, and need not exist.
	paths []string
	env   []string
}

// discoverToolchain returns the zero value for a directory whose layout it does not recognize.
// home is free of symlinks, or empty.
func discoverToolchain(pathEntry, home string) toolchain {
	dir, _ := filepath.EvalSymlinks(pathEntry)
	prefix, isShims := filepath.Dir(dir), filepath.Base(dir) == "shims"
	t := toolchain{binDirs: []string{pathEntry}}
	switch {
	case isShims && filepath.Base(prefix) == "mise":
		return discoverMiseTools(home)
	case isShims && pathExists(prefix, "versions"): // pyenv, rbenv, nodenv and their relatives
		t.paths = globEntries(prefix, "shims", "bin", "libexec", "version", "*env.d", "plugins/*/bin", "plugins/*/libexec", "plugins/*/etc/*env.d")
		for _, version := range globEntries(prefix, "versions/*", "versions/*/envs/*") {
			t.paths = append(t.paths, listPrefix(version, home)...)
		}
		t.env = inheritVariables("PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "GOENV_VERSION")
	case isShims && strings.HasSuffix(prefix, "env-virtualenv"): // Its one program, activate, does nothing in a script.
		t.paths = []string{dir}
	case filepath.Base(prefix) == ".volta": // Its shims need a writable installation.
		return toolchain{}
	case filepath.Base(dir) == "bin":
		t.paths = append(listPrefix(prefix, home), listSymlinkTargets(dir, home)...)
		if userSites := globEntries(prefix, "lib/python*"); prefix == filepath.Join(home, ".local") && len(userSites) > 0 {
			t.paths, t.env = append(t.paths, userSites...), []string{"PYTHONUSERBASE=" + prefix}
		}
		if pathExists(dir, "rustup") {
			rustupHome := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
			t.paths = append(t.paths, globEntries(rustupHome, "toolchains", "settings.toml", "update-hashes", "downloads", "tmp")...)
			t.env = slices.Concat(t.env, inheritVariables("RUSTUP_TOOLCHAIN"), []string{"RUSTUP_HOME=" + rustupHome})
		}
	case strings.Contains(dir, "/mise/installs/"): // A tool that is unpacked without a bin directory
		t.paths = []string{dir}
	default:
		return toolchain{}
	}
	return t
}

// discoverMiseTools bypasses mise's shims, which would need its configuration, where secrets may be set.
func discoverMiseTools(home string) (tools toolchain) {
	ctx, cancel := context.WithTimeout(context.Background(), helperTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "mise", "bin-paths")
	command.Dir, command.Env = home, append(os.Environ(), "MISE_OFFLINE=1")
	output, _ := command.Output() // The caller reports a toolchain without directories as unavailable.
	for line := range strings.Lines(string(output)) {
		if dir := strings.TrimSpace(line); filepath.IsAbs(dir) && filepath.Base(dir) != "shims" {
			tool := discoverToolchain(dir, home)
			tools = toolchain{append(tools.binDirs, tool.binDirs...), append(tools.paths, tool.paths...), append(tools.env, tool.env...)}
		}
	}
	return tools
}

// listPrefix returns what may be read of the directory above a bin directory.
func listPrefix(prefix, home string) []string {
	switch {
	case prefix == home || prefix == filepath.Join(home, ".local"): // These also hold the user's data.
		return slices.DeleteFunc(globEntries(prefix, "bin/*"), func(path string) bool { return !isExecutable(path) })
	case pathExists(prefix, "VERSION") && pathExists(prefix, "src/runtime"): // A GOROOT. A GOPATH's src is private.
		return []string{prefix}
	}
	return globEntries(prefix, prefixEntries...)
}

// listSymlinkTargets returns the installations that dir links to, as pipx, uv and Homebrew arrange them.
func listSymlinkTargets(dir, home string) (paths []string) {
	visited := map[string]bool{dir: true}
	for _, program := range globEntries(dir, "*") {
		target, err := filepath.EvalSymlinks(program)
		targetDir := filepath.Dir(target)
		if err != nil || visited[targetDir] || !isExecutable(target) {
			continue
		}
		paths = append(paths, program)
		if filepath.Base(targetDir) == "bin" {
			visited[targetDir] = true
			paths = append(paths, listPrefix(filepath.Dir(targetDir), home)...)
			// A virtual environment's interpreter is a link to another installation.
			if interpreter, err := filepath.EvalSymlinks(filepath.Join(targetDir, "python")); err == nil {
				paths = append(append(paths, filepath.Join(targetDir, "python")), listPrefix(filepath.Dir(filepath.Dir(interpreter)), home)...)
			}
		}
	}
	return paths
}

// globEntries matches patterns below dir, whose own name is no pattern.
func globEntries(dir string, patterns ...string) (paths []string) {
	escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(dir)
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(escaped, pattern)) // The patterns are constants.
		paths = append(paths, matches...)
	}
	return paths
}

func inheritVariables(names ...string) (env []string) {
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func pathExists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
