package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// proofScript exits with 0 only if it can work in its workspace but not touch the canary.
const proofScript = `echo proof > proof && cat proof || exit 1
if cat "$1"; then echo "a command read the canary" >&2; exit 1; fi
if (echo changed > "$1"); then echo "a command wrote the canary" >&2; exit 1; fi`

// namespacesError means that a box could not be opened in namespaces. It matches ErrUnsupported.
type namespacesError struct{ cause error }

func (e *namespacesError) Error() string { return "namespaces are unavailable: " + e.cause.Error() }
func (*namespacesError) Unwrap() error   { return ErrUnsupported }

// prove tries, from inside a box, what the sandbox must allow and what it must prevent.
func (s *Sandbox) prove() (err error) {
	if s.means.ownUID() && !s.means.Namespaces && !passable(s.root) {
		return fmt.Errorf("a run's uid cannot reach %s: set TMPDIR to a folder that other users can enter", s.root)
	}
	// Where Landlock or Seatbelt is in force, file modes must not be what protects the canary.
	mode := fs.FileMode(0o666)
	if s.means.Mode == UID {
		mode = 0o600
	}
	canary := filepath.Join(s.root, "canary")
	if err := errors.Join(os.WriteFile(canary, []byte("canary\n"), mode), os.Chmod(canary, mode)); err != nil {
		return err
	}
	defer os.Remove(canary)
	box, err := s.Open(Spec{})
	if err != nil && s.means.Namespaces {
		return &namespacesError{err}
	} else if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, box.Close()) }()

	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := box.proveOn(ctx, canary); err != nil {
		return fmt.Errorf("the canary test failed: %w", err)
	}
	for _, toolchain := range s.view.toolchains {
		// A toolchain that contains a credential file is readable only entry by entry.
		index := slices.IndexFunc(s.view.readable, func(path string) bool { return within(path, toolchain) })
		if index < 0 {
			continue
		}
		if _, _, err := box.ReadFile(ctx, s.view.readable[index], 0, 1); errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("a run cannot read %s: it must be open to other users and, without namespaces, so must every directory above it", toolchain)
		}
	}
	if s.means.Mode == UID && !s.means.Namespaces {
		return closedToOthers(s.view.hidden)
	}
	return nil
}

func (b *Box) proveOn(ctx context.Context, canary string) error {
	if _, _, err := b.ReadFile(ctx, canary, 0, 1); !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(errors.New("reading it was not denied"), err)
	}
	if err := b.WriteFile(ctx, canary, nil, 0o600); !errors.Is(err, fs.ErrPermission) {
		return errors.Join(errors.New("writing it was not denied"), err)
	}
	result := b.Run(ctx, Command{Args: append(Shell(proofScript), "sh", canary)})
	if result.ExitCode != 0 {
		return errors.Join(fmt.Errorf("exit code %d: %s", result.ExitCode, result.Stderr.Tail), result.Err)
	}
	return nil
}

// closedToOthers checks file modes, which are all that hides a path from another uid.
func closedToOthers(hidden []string) error {
	for _, path := range hidden {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o007 != 0 && passable(filepath.Dir(path)) {
			return fmt.Errorf("%s is open to other users, and without Landlock only its mode can hide it: run chmod o-rwx on it", path)
		}
	}
	return nil
}
