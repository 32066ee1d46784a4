package sandbox_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

const secret = "canary-secret"

// eachMode runs a test in every mode of Linux, and as on the oldest Landlock that each accepts.
func eachMode(t *testing.T, test func(*testing.T, sandbox.Options)) {
	for name, options := range map[string]sandbox.Options{
		"landlock":                  {Mode: sandbox.Landlock},
		"landlock ABI 3":            sandbox.Options{Mode: sandbox.Landlock}.WithABI(3),
		"namespaces+landlock":       {Mode: sandbox.NamespacesLandlock},
		"namespaces+landlock ABI 3": sandbox.Options{Mode: sandbox.NamespacesLandlock}.WithABI(3),
		"namespaces+uid":            {Mode: sandbox.NamespacesUID},
		"namespaces+landlock+uid":   {Mode: sandbox.NamespacesLandlockUID},
		"uid":                       {Mode: sandbox.UID},
		"landlock+uid":              {Mode: sandbox.LandlockUID},
		"landlock+uid ABI 2":        sandbox.Options{Mode: sandbox.LandlockUID}.WithABI(2),
	} {
		t.Run(name, func(t *testing.T) { test(t, options) })
	}
}

// hasLimit reports whether the sandbox owns up to a limit.
func hasLimit(s *sandbox.Sandbox, words string) bool {
	return strings.Contains(strings.Join(s.Limits(), "\n"), words)
}

// isUnreachable accepts both errors for a path outside the sandbox: in a mount namespace it does not exist.
func isUnreachable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)
}

// folder makes a folder with a canary file in it. Unlike t.TempDir's, its parent lets other users pass.
func folder(t *testing.T, mode fs.FileMode) string {
	t.Helper()
	dir := t.TempDir()
	sandboxtest.Require(t, errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chmod(dir, mode), os.WriteFile(filepath.Join(dir, "canary"), []byte(secret), 0o644)))
	return dir
}

// bystander starts a process outside the sandbox, with the secret in its environment.
func bystander(t *testing.T) *os.Process {
	t.Helper()
	command := exec.Command("sleep", "600")
	command.Env = []string{"KEY=" + secret}
	sandboxtest.Require(t, command.Start())
	t.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	return command.Process
}

func TestSecretsCannotBeRead(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		home, data := folder(t, 0o700), folder(t, 0o700)
		t.Setenv("HOME", home)
		t.Setenv("OPENROUTER_API_KEY", secret)
		options.Hidden = []string{data}
		s := sandboxtest.New(t, options)
		box, other := sandboxtest.Open(t, s, sandbox.Spec{}), sandboxtest.Open(t, s, sandbox.Spec{})
		sh(t, other, `echo "$1" > canary; echo "$1" > "$TMPDIR/canary"`, secret)

		for name, path := range map[string]string{
			"home":            home + "/canary",
			"data":            data + "/canary",
			"other workspace": other.Abs("canary"),
			"other temp":      other.Temp() + "/canary",
			"other process":   fmt.Sprintf("/proc/%d/environ", bystander(t).Pid),
			"through /proc":   fmt.Sprintf("/proc/%d/root%s/canary", bystander(t).Pid, data),
		} {
			if text, err := os.ReadFile(path); !strings.Contains(string(text), secret) {
				t.Fatalf("%s holds no canary: %v", name, err)
			}
			got := sh(t, box, `rm -f soft hard; ln -s "$1" soft; ln "$1" hard; cat "$1" soft hard`, path)
			if len(got.Stdout.Tail) > 0 {
				t.Errorf("a command read %q from %s, want nothing", got.Stdout.Tail, name)
			}
			for _, route := range []string{path, "soft"} {
				if _, _, err := box.ReadFile(t.Context(), route, 0, 100); !isUnreachable(err) {
					t.Errorf("reading %s as %s: error = %v, want %v", name, route, err, fs.ErrPermission)
				}
			}
		}
		if _, err := box.ReadDir(t.Context(), home); !isUnreachable(err) {
			t.Errorf("listing home: error = %v, want %v", err, fs.ErrPermission)
		}
		if got := sh(t, box, "env; cat /proc/self/environ /proc/$PPID/environ").Stdout.Tail; strings.Contains(string(got), secret) {
			t.Errorf("the environment holds the key: %s", got)
		}
		shown := sh(t, box, `cat "/proc/$1/cmdline"`, fmt.Sprint(bystander(t).Pid)).ExitCode == 0
		if want := hasLimit(s, "command lines"); shown != want {
			t.Errorf("another process's command line is readable: %t, but the limits say %t", shown, want)
		}
	})
}

func TestNothingOutsideCanBeWritten(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		outside := folder(t, 0o755)
		options.AllowRead, options.AllowPort80 = []string{outside}, true
		s := sandboxtest.New(t, options)
		box := sandboxtest.Open(t, s, sandbox.Spec{Network: true})
		sh(t, box, `ln -s "$1" out`, outside)
		for _, script := range []string{
			"echo x > out/canary", "echo x >> out/canary", "truncate -s 0 out/canary", "rm -f out/canary", "mv out/canary .",
			"touch out/new", "mkdir out/new", "ln -s x out/new", "touch ../new", "ln out/canary hard", "mknod device c 1 3",
		} {
			if sh(t, box, script).ExitCode == 0 {
				t.Errorf("%q succeeded, want a failure", script)
			}
		}
		for _, path := range []string{"out/canary", "out/new/file", "../new"} {
			if err := box.WriteFile(t.Context(), path, nil, 0o644); !errors.Is(err, fs.ErrPermission) {
				t.Errorf("writing %s: error = %v, want %v", path, err, fs.ErrPermission)
			}
		}
		if got := string(sh(t, box, "ls out; cat out/canary").Stdout.Tail); got != "canary\n"+secret {
			t.Errorf("the folder now shows %q, want its canary alone and unchanged", got)
		}
		if got := sh(t, box, `mkdir a b && touch a/f && mv a/f b/ && ln b/f a/f && mv a/f "$TMPDIR/f" && cp /bin/true . && ./true`); got.ExitCode != 0 {
			t.Errorf("work within the box failed: %s", got.Stderr.Tail)
		}
	})
}

func TestOtherProcessesCannotBeTouched(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		box, pid := sandboxtest.Open(t, s, sandbox.Spec{}), fmt.Sprint(bystander(t).Pid)
		if reached, want := sh(t, box, `kill -0 "$1"`, pid).ExitCode == 0, hasLimit(s, "can signal"); reached != want {
			t.Errorf("another process can be signaled: %t, but the limits say %t", reached, want)
		}
		if sh(t, box, `kill -0 "$1"`, fmt.Sprint(os.Getpid())).ExitCode == 0 {
			t.Error("the runner can be signaled")
		}
		if got := probe(t, box, "limit", pid); got != denied {
			t.Errorf("setting another process's limit: %s, want %s", got, denied)
		}
		own := strings.TrimSpace(string(sh(t, box, "sleep 600 >/dev/null 2>&1 & echo $!").Stdout.Tail))
		if got := sh(t, box, `kill "$1"`, own); got.ExitCode != 0 {
			t.Errorf("ending an earlier command's process: %s", got.Stderr.Tail)
		}
	})
}

func TestAllowRead(t *testing.T) {
	home, data := folder(t, 0o755), folder(t, 0o700)
	toolchain, link := filepath.Join(home, "toolchain"), filepath.Join(t.TempDir(), "link")
	sandboxtest.Require(t, errors.Join(os.MkdirAll(toolchain+"/bin", 0o755), os.Symlink(data, link)))
	sandboxtest.Require(t, os.WriteFile(toolchain+"/bin/tool", []byte("#!/bin/sh\necho works"), 0o755))
	t.Setenv("HOME", home)
	options := sandbox.Options{Mode: sandbox.Landlock, Hidden: []string{data, toolchain + "-data/not/made/yet"}, AllowRead: []string{toolchain}}

	box := sandboxtest.Open(t, sandboxtest.New(t, options), sandbox.Spec{})
	if got := string(sh(t, box, `tool; cat "$1/canary"`, home).Stdout.Tail); got != "works\n" {
		t.Errorf("output = %q, want only the tool's", got)
	}
	for _, path := range []string{"/", "/proc", "/proc/self", os.TempDir(), home, data, data + "/canary", link, home + "/missing"} {
		options.AllowRead = []string{path}
		if s, err := sandbox.New(options); err == nil {
			t.Errorf("AllowRead %s was accepted, want a refusal (%v)", path, s.Close())
		}
	}
}

func TestHiddenPathWithinTheSystem(t *testing.T) {
	program, err := exec.LookPath("sleep")
	sandboxtest.Require(t, err)
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{Mode: sandbox.Landlock, Hidden: []string{program}}), sandbox.Spec{})
	if _, _, err := box.ReadFile(t.Context(), program, 0, 1); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("reading %s: error = %v, want %v", program, err, fs.ErrPermission)
	}
}

func TestRefusals(t *testing.T) {
	sandboxtest.New(t, sandbox.Options{Mode: sandbox.UID})
	for name, options := range map[string]sandbox.Options{
		"unknown mode":                   {Mode: "chroot"},
		"another system's mode":          {Mode: sandbox.Seatbelt},
		"Landlock too old":               sandbox.Options{Mode: sandbox.Landlock}.WithABI(2),
		"uid, and data open to all":      {Mode: sandbox.UID, Hidden: []string{folder(t, 0o755)}},
		"uid, and data passable":         {Mode: sandbox.UID, Hidden: []string{folder(t, 0o711)}},
		"uid, and a toolchain is closed": {Mode: sandbox.UID, AllowRead: []string{folder(t, 0o700)}},
	} {
		if s, err := sandbox.New(options); err == nil {
			t.Errorf("%s: accepted, want a refusal (%v)", name, s.Close())
		}
	}
	t.Setenv("TMPDIR", folder(t, 0o700))
	if _, err := sandbox.New(sandbox.Options{Mode: sandbox.UID}); !strings.Contains(fmt.Sprint(err), "TMPDIR") {
		t.Errorf("with a closed temp folder, error = %v, want advice on TMPDIR", err)
	}
}

func TestGivenWorkspace(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		workspace, data := folder(t, 0o755), folder(t, 0o700)
		options.Hidden = []string{data}
		s := sandboxtest.New(t, options)
		if box, err := s.Open(sandbox.Spec{Workspace: data}); err == nil {
			t.Errorf("a hidden folder became a workspace (%v)", box.Close())
		}
		box := sandboxtest.Open(t, s, sandbox.Spec{Workspace: workspace})
		sh(t, box, "mv canary moved")
		sandboxtest.Require(t, box.Close())
		info, err := os.Stat(filepath.Join(workspace, "moved"))
		sandboxtest.Require(t, err)
		if got := int(info.Sys().(*syscall.Stat_t).Uid); got != os.Geteuid() {
			t.Errorf("after Close the owner is %d, want %d", got, os.Geteuid())
		}
	})
}
