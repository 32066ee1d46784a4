package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

// scatter leaves processes of every elusive kind, which all share one lock. The last
// keeps handing over to a child in a new session, for as long as the workspace exists.
const scatter = `exec 9>lock >/dev/null 2>&1; flock 9
sleep 600 &
(setsid env -i /bin/sleep 600 &)
(setsid sh -c 'trap "" TERM HUP; (setsid sleep 600 &); sleep 600' &)
sleep 600 & kill -STOP $!
echo 'setsid sh hop &' > hop; sh hop
`

func openLock(t *testing.T, path string) *os.File {
	t.Helper()
	lock, err := os.Open(path)
	sandboxtest.Require(t, err)
	t.Cleanup(func() { lock.Close() })
	return lock
}

// anyAlive reports whether a process from scatter still holds the lock.
func anyAlive(lock *os.File) bool {
	defer unix.Flock(int(lock.Fd()), unix.LOCK_UN) //nolint:errcheck // Closing the file unlocks it too.
	return unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil
}

func TestKillAll(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		box, other := sandboxtest.Open(t, s, sandbox.Spec{}), sandboxtest.Open(t, s, sandbox.Spec{})
		sh(t, box, scatter)
		sh(t, other, scatter)
		lock := openLock(t, box.Abs("lock"))
		if !anyAlive(lock) {
			t.Fatal("the background processes ended with their command")
		}
		sandboxtest.Require(t, box.KillAll())
		if anyAlive(lock) {
			t.Error("a process outlived KillAll")
		}
		if !anyAlive(openLock(t, other.Abs("lock"))) {
			t.Error("KillAll ended another box's processes")
		}
		if got := sh(t, box, "test -f lock").ExitCode; got != 0 {
			t.Errorf("the next command's exit code = %d, want 0", got)
		}
	})
}

func TestRunThatTurnsOnItsWorker(t *testing.T) {
	for signal, timeout := range map[string]time.Duration{"KILL": 0, "STOP": time.Second} {
		t.Run(signal, func(t *testing.T) {
			// In a PID namespace the kernel discards both signals.
			box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{Mode: sandbox.Landlock}), sandbox.Spec{})
			sh(t, box, scatter)
			got := box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell("kill -" + signal + " $PPID; sleep 600"), Timeout: timeout})
			if got.ExitCode != -1 || !got.TimedOut && !errors.Is(got.Err, sandbox.ErrInterrupted) {
				t.Errorf("got code %d and error %v, want the command cut short", got.ExitCode, got.Err)
			}
			if anyAlive(openLock(t, box.Abs("lock"))) {
				t.Error("a process outlived its worker")
			}
			if got := sh(t, box, "true").ExitCode; got != 0 {
				t.Errorf("the next command's exit code = %d, want 0", got)
			}
		})
	}
}

func TestWardenKilled(t *testing.T) {
	s := sandboxtest.New(t, sandbox.Options{})
	box, err := s.Open(sandbox.Spec{})
	sandboxtest.Require(t, err)
	sandboxtest.Require(t, s.KillWarden())
	if err := box.KillAll(); err == nil {
		t.Error("KillAll succeeded, though nothing could vouch for it")
	}
	if got := sh(t, sandboxtest.Open(t, s, sandbox.Spec{}), "true").ExitCode; got != 0 {
		t.Errorf("in a later box, exit code = %d, want 0", got)
	}
}

func TestTimeoutKillsTheProcessGroup(t *testing.T) {
	box := sandboxtest.Box(t, map[string]string{"lock": ""})
	box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell("exec 9>lock; flock 9; sleep 600 & sleep 600"), Timeout: 200 * time.Millisecond})
	if got := sh(t, box, "flock lock true").ExitCode; got != 0 {
		t.Errorf("taking the lock: exit code %d, want 0", got)
	}
}

func init() {
	roles["runner"] = func(args []string) error {
		s, err := sandbox.New(sandbox.Options{Mode: sandbox.Mode(args[0])})
		if err != nil {
			return err
		}
		box, err := s.Open(sandbox.Spec{})
		if err != nil {
			return err
		}
		result := box.Run(context.Background(), sandbox.Command{Args: sandbox.Shell(scatter)})
		fmt.Println(box.Abs("lock"))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return errors.Join(result.Err, s.Close())
	}
}

func TestRunnerKilled(t *testing.T) {
	for _, mode := range []sandbox.Mode{sandbox.Landlock, sandbox.UID, sandbox.LandlockUID, sandbox.NamespacesLandlock, sandbox.NamespacesLandlockUID} {
		t.Run(string(mode), func(t *testing.T) {
			sandboxtest.New(t, sandbox.Options{Mode: mode})
			var complaints strings.Builder
			runner := exec.Command("/proc/self/exe", string(mode))
			runner.Env, runner.Stderr = append(os.Environ(), "TEST_ROLE=runner"), &complaints
			_, inErr := runner.StdinPipe()
			out, outErr := runner.StdoutPipe()
			sandboxtest.Require(t, errors.Join(inErr, outErr, runner.Start()))
			path, _ := bufio.NewReader(out).ReadString('\n')
			lock := openLock(t, strings.TrimSpace(path))
			if !anyAlive(lock) {
				t.Error("the runner left no process to end")
			}

			// The warden shares the runner's stderr, so Wait returns when both have gone.
			_, _ = runner.Process.Kill(), runner.Wait()
			if anyAlive(lock) {
				t.Errorf("a process outlived the runner: %s", &complaints)
			}
			if _, err := os.Stat(lock.Name()); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the workspace outlived the runner: Stat error = %v", err)
			}
		})
	}
}
