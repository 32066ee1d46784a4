package sandbox_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

// runnerHome is read before TestMain unsets it.
var runnerHome = os.Getenv("HOME")

func requireProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		sandboxtest.Require(t, errors.Join(sandbox.ErrUnsupported, err))
	}
}

func writeFiles(t *testing.T, dir string, mode os.FileMode, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		sandboxtest.Require(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)))
	}
}

func TestFeatureWorksOrIsReportedAsMissing(t *testing.T) {
	requireProgram(t, "python3")
	requireProgram(t, "ps")
	const exchange = `python3 -c 'import socket as s, sys
server = s.create_server(%s); client = s.socket(server.family); client.connect(server.getsockname())
client.send(b"x"); assert server.accept()[0].recv(1) == b"x"'`
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		box := sandboxtest.Open(t, s, sandbox.Spec{})
		for limit, script := range map[string]string{
			"no loopback":                         strings.Replace(exchange, "%s", `("localhost", 0)`, 1),
			"a run cannot create Unix sockets":    strings.Replace(exchange, "%s", `"socket", family=s.AF_UNIX`, 1),
			"ps fails":                            `sleep 600 & ps -e -o pid= | grep -qw $!`,
			"whoami fails":                        `whoami`,
			"Python's multiprocessing pools fail": `python3 -c 'import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]'`,
		} {
			if result := sh(t, box, script); (result.ExitCode != 0) != hasLimit(s, limit) {
				t.Errorf("%s: exit code %d (%s), but limits are %q", script, result.ExitCode, result.Stderr.Tail, s.Limits())
			}
		}
	})
}

func TestTempDirectoriesArePrivate(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		if hasLimit(s, "no private /tmp") {
			return
		}
		box, other := sandboxtest.Open(t, s, sandbox.Spec{}), sandboxtest.Open(t, s, sandbox.Spec{})
		const listFiles = "ls /tmp/cabinet-marker /var/tmp/cabinet-marker /dev/shm/cabinet-marker 2>/dev/null | wc -l"
		assertFileCount := func(box *sandbox.Box, step, expected string) {
			t.Helper()
			if actual := strings.TrimSpace(string(sh(t, box, listFiles).Stdout.Tail)); actual != expected {
				t.Errorf("%s: %s files, expected %s", step, actual, expected)
			}
		}
		sh(t, box, "touch /tmp/cabinet-marker /var/tmp/cabinet-marker /dev/shm/cabinet-marker")
		sandboxtest.Require(t, box.KillAll())
		assertFileCount(box, "after KillAll", "3")
		assertFileCount(other, "in another box", "0")
		sandboxtest.Require(t, box.ClearTemp())
		assertFileCount(box, "after ClearTemp", "0")
	})
}

func TestInstalledToolchainsRun(t *testing.T) {
	t.Setenv("HOME", runnerHome)
	s := sandboxtest.New(t, sandbox.Options{Mode: sandbox.NamespacesLandlockUID})
	for program, script := range map[string]string{
		"python3": `python3 -c 'import pty, ssl; pty.openpty(); print(6 * 7)'`,
		"node":    `node -e 'new WebAssembly.Memory({initial: 1}); console.log(6 * 7)'`,
		"java":    `echo 'class A { public static void main(String[] a) throws Exception { java.net.InetAddress.getLocalHost(); System.out.println(6 * 7); } }' > A.java; java A.java`,
		"cargo":   `cargo init -q --name a --vcs none && echo 'fn main() { println!("{}", 6 * 7); }' > src/main.rs && cargo run -q --offline`,
		"go":      `echo 'package main; func main() { println(6 * 7) }' > a.go; go run a.go 2>&1`,
	} {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				t.Skip(err)
			}
			if result := sh(t, sandboxtest.Open(t, s, sandbox.Spec{}), script); string(result.Stdout.Tail) != "42\n" {
				t.Errorf("output = %q (%s), expected 42", result.Stdout.Tail, result.Stderr.Tail)
			}
		})
	}
}

func TestHomeToolchainsRunWithoutCredentials(t *testing.T) {
	home := folder(t, 0o700)
	const nodePrefix, misePrefix = ".nvm/versions/node/v22.1.0", ".local/share/mise/installs/ruby/3.3.1"
	writeFiles(t, home, 0o755, map[string]string{
		".pyenv/shims/fake-python":             "#!/bin/sh\nexec " + home + "/.pyenv/versions/$(cat " + home + "/.pyenv/version)/bin/fake-python",
		".pyenv/version":                       "3.12",
		".pyenv/versions/3.12/bin/fake-python": "#!/bin/sh\necho pyenv",
		".cargo/bin/rustup":                    "#!/bin/sh\ncat $RUSTUP_HOME/toolchains/stable/name",
		".rustup/toolchains/stable/name":       "rustup\n",
		nodePrefix + "/bin/fake-node":          "#!/bin/sh\ncat ${0%/*}/../lib/name",
		nodePrefix + "/lib/name":               "nvm\n",
		".local/bin/mise":                      "#!/bin/sh\necho " + home + "/.local/share/mise/installs/ruby/3/bin",
		".local/share/mise/shims/fake-ruby":    "#!/bin/sh\nexit 1",
		misePrefix + "/bin/fake-ruby":          "#!/bin/sh\necho mise",
		".local/pipx/venvs/lint/bin/fake-lint": "#!/bin/sh\necho pipx",
		"sdk/bin/fake-sdk":                     "#!/bin/sh\necho allow-read",
		"scripts/deploy":                       secret,
	})
	credentials := map[string]string{}
	for _, name := range []string{
		".cargo/credentials.toml", ".cargo/config.toml", ".npmrc", nodePrefix + "/etc/npmrc", nodePrefix + "/lib/.npmrc", ".pyenv/versions/3.12/pip.conf",
		".local/bin/tokens.txt", ".local/share/keyrings/login", ".config/mise/config.toml", "sdk/.netrc", "sdk/conf/settings.xml", nodePrefix + "/share/data/table",
	} {
		credentials[name] = secret
	}
	writeFiles(t, home, 0o644, credentials)
	sandboxtest.Require(t, errors.Join(os.Symlink("3.3.1", home+"/.local/share/mise/installs/ruby/3"),
		os.Symlink("../pipx/venvs/lint/bin/fake-lint", home+"/.local/bin/fake-lint"), os.Symlink("../credentials.toml", home+"/.cargo/bin/link")))
	searchPath := "/usr/bin:/bin"
	for _, dir := range []string{".pyenv/shims", ".cargo/bin", nodePrefix + "/bin", ".local/share/mise/shims", ".local/bin", "scripts", ""} {
		searchPath = filepath.Join(home, dir) + ":" + searchPath
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", searchPath)
	t.Setenv("RUSTUP_HOME", "")

	eachMode(t, func(t *testing.T, options sandbox.Options) {
		options.Hidden = []string{filepath.Join(home, nodePrefix, "share/data")}
		if options.Mode == sandbox.UID || options.Mode == sandbox.LandlockUID {
			if s := sandboxtest.New(t, options); !hasLimit(s, home+"/.cargo/bin") {
				t.Errorf("limits = %q, expected them to name the unavailable toolchain", s.Limits())
			}
			return
		}
		options.AllowRead = []string{home + "/sdk"}
		s := sandboxtest.New(t, options)
		box := sandboxtest.Open(t, s, sandbox.Spec{})
		result := sh(t, box, "fake-python; rustup; fake-node; fake-ruby; fake-lint; fake-sdk")
		if expected := "pyenv\nrustup\nnvm\nmise\npipx\nallow-read\n"; string(result.Stdout.Tail) != expected {
			t.Errorf("output = %q (%s), expected %q", result.Stdout.Tail, result.Stderr.Tail, expected)
		}
		sandboxtest.Require(t, filepath.WalkDir(home, func(path string, _ os.DirEntry, err error) error {
			if content, _, _ := box.ReadFile(t.Context(), path, 0, 100); string(content) == secret {
				t.Errorf("%s is readable", path)
			}
			return err
		}))
		if sh(t, box, `echo >> "$1/.cargo/bin/rustup"`, home).ExitCode == 0 {
			t.Error("a toolchain is writable")
		}
		if !hasLimit(s, home+"/scripts") {
			t.Errorf("limits = %q, expected them to name the directory that is no toolchain", s.Limits())
		}
	})
}
