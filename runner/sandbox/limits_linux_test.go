package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

func runScript(t *testing.T, box *sandbox.Box, script string) sandbox.Result {
	t.Helper()
	return box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell(script), Timeout: time.Minute})
}

func assertViolation(t *testing.T, result sandbox.Result, resource string, limit int64) {
	t.Helper()
	violation, ok := errors.AsType[*sandbox.LimitError](result.Err)
	if !ok || violation.Resource != resource || violation.Limit != limit || violation.Usage <= limit {
		t.Errorf("error = %v (exit code %d, %s), expected a violation of the %s limit of %d", result.Err, result.ExitCode, result.Stderr.Tail, resource, limit)
	}
}

// Every script is bounded, so it ends harmlessly if a limit is not enforced.
func TestLimit_KillsOnlyTheRunThatExceedsIt(t *testing.T) {
	const diskBytes, memoryBytes, taskCount = 4 << 20, 32 << 20, 40
	tests := []struct {
		name, script, resource string
		limit                  int64
	}{
		{"one file", "yes | head -c 50M > log.txt", sandbox.ResourceDisk, diskBytes},
		{"empty files", "seq 1200 | xargs touch", sandbox.ResourceDisk, diskBytes},
		{"unreadable directory", "mkdir -m 300 d; head -c 3M /dev/zero > d/a; head -c 3M /dev/zero > d/b", sandbox.ResourceDisk, diskBytes},
		{"deleted files", "exec 3>a 4>b; rm a b; head -c 3M /dev/zero >&3; head -c 3M /dev/zero >&4; sleep 600", sandbox.ResourceDisk, diskBytes},
		{"temp directories", `for dir in /tmp /dev/shm .; do head -c 1500K /dev/zero > "$(mktemp -p $dir || mktemp)"; done`, sandbox.ResourceDisk, diskBytes},
		{"one process", "(head -c 64M /dev/zero; sleep 600) | tail -c 64M", sandbox.ResourceMemory, memoryBytes},
		{"detached processes", "for i in $(seq 6); do setsid sh -c '(head -c 8M /dev/zero; sleep 600) | tail -c 8M &'; done; sleep 600", sandbox.ResourceMemory, memoryBytes},
		{"fork tree", `bash -c 'f() { if [ $1 -gt 0 ]; then f $(($1 - 1)) & f $(($1 - 1)) & fi; exec sleep 600; }; f 6'`, sandbox.ResourceProcesses, taskCount},
		{"fork loop", "for i in $(seq 100); do sleep 600 & done", sandbox.ResourceProcesses, taskCount},
	}
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		t.Parallel()
		s := sandboxtest.New(t, options)
		s.SetTaskLimit(taskCount)
		spec := sandbox.Spec{Resources: sandbox.Resources{MemoryMB: memoryBytes >> 20, DiskMB: diskBytes >> 20}}
		neighbor := sandboxtest.Open(t, s, spec)
		sh(t, neighbor, "sleep 600 >/dev/null 2>&1 & echo $! > pid")
		for _, tt := range tests {
			t.Run(tt.name, func(t *testing.T) {
				box := sandboxtest.Open(t, s, spec)
				assertViolation(t, runScript(t, box, tt.script), tt.resource, tt.limit)
				if result := sh(t, box, "true"); result.ExitCode != 0 || box.ResourceFailure() != nil || box.TakeUnreportedViolation() != nil {
					t.Errorf("afterwards: exit code %d, failure %v; expected a usable box", result.ExitCode, box.ResourceFailure())
				}
			})
		}
		if sh(t, neighbor, "kill -0 $(cat pid)").ExitCode != 0 || neighbor.ResourceFailure() != nil {
			t.Errorf("the neighbor lost its process, or has the failure %v", neighbor.ResourceFailure())
		}
	})
}

func TestMemoryLimit_IgnoresReservedAndSharedPages(t *testing.T) {
	requireProgram(t, "python3")
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{}), sandbox.Spec{Resources: sandbox.Resources{MemoryMB: 128}})
	// Eight forks share 50 MiB and reserve 8 GiB. The poll that follows the command sees them all.
	result := sh(t, box, `python3 -c 'import mmap, os, time
reserved, shared = mmap.mmap(-1, 8 << 30, mmap.MAP_PRIVATE, mmap.PROT_READ), b"x" * (50 << 20)
for _ in range(8):
    if os.fork() == 0: time.sleep(600)'`)
	if result.ExitCode != 0 {
		t.Errorf("exit code %d: %s", result.ExitCode, result.Stderr.Tail)
	}
}

func TestDiskLimit_StopsOnlyARunThatKeepsGrowing(t *testing.T) {
	const limit = 8 << 20
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{}), sandbox.Spec{Resources: sandbox.Resources{DiskMB: limit >> 20}})
	sh(t, box, "head -c 5M /dev/zero > a; ln a b; ln a c; truncate -s 7M sparse; ln -s /usr usr")
	for range 2 {
		assertViolation(t, runScript(t, box, "head -c 5M /dev/zero > log"), sandbox.ResourceDisk, limit)
		sh(t, box, "rm log")
	}
	assertViolation(t, runScript(t, box, "head -c 5M /dev/zero > log"), sandbox.ResourceDisk, limit)
	if failure := box.ResourceFailure(); failure != nil {
		t.Fatalf("failure = %v, expected none while the run deletes its files", failure)
	}
	assertViolation(t, runScript(t, box, "head -c 5M /dev/zero > log2"), sandbox.ResourceDisk, limit)
	assertFailure(t, box, sandbox.ResourceDisk, true)
	sh(t, box, "head -c 6M /dev/zero > check-output")
}

func TestDiskLimit_LeavesSpaceForTheChecks(t *testing.T) {
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{}), sandbox.Spec{Resources: sandbox.Resources{DiskMB: 8}})
	assertViolation(t, runScript(t, box, "yes | head -c 50M > log"), sandbox.ResourceDisk, 8<<20)
	sandboxtest.Require(t, box.KillAll())
	sh(t, box, "head -c 6M /dev/zero > check-output")
	sandboxtest.Require(t, box.KillAll())
	assertViolation(t, runScript(t, box, "head -c 6M /dev/zero > more"), sandbox.ResourceDisk, 8<<20)
}

func TestLimit_ReportsABackgroundViolationOnce(t *testing.T) {
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{}), sandbox.Spec{Resources: sandbox.Resources{MemoryMB: 16}})
	sh(t, box, "mkfifo start alive; (exec 3>alive; cat start; (head -c 64M /dev/zero; sleep 600) | tail -c 64M) >/dev/null 2>&1 &")
	alive := openLock(t, box.Abs("alive"))
	sandboxtest.Require(t, errors.Join(os.WriteFile(box.Abs("start"), nil, 0), alive.SetReadDeadline(time.Now().Add(time.Minute))))
	_, err := io.ReadAll(alive) // It returns when the last process is gone.
	sandboxtest.Require(t, err)
	if first, second := box.TakeUnreportedViolation(), box.TakeUnreportedViolation(); first == nil || first.Resource != sandbox.ResourceMemory || second != nil {
		t.Errorf("violations = %v and %v, expected one of memory", first, second)
	}
	sh(t, box, "true")
}

func assertFailure(t *testing.T, box *sandbox.Box, resource string, causedByRun bool) {
	t.Helper()
	failure := box.ResourceFailure()
	if failure == nil || failure.Resource != resource || failure.CausedByRun != causedByRun {
		t.Fatalf("failure = %+v, expected resource %s and CausedByRun %t", failure, resource, causedByRun)
	}
	<-box.ResourceFailed()
}

func TestFullMachineDisk_IsNotCausedByTheRun(t *testing.T) {
	disk := folder(t, 0o755)
	if err := unix.Mount("tmpfs", disk, "tmpfs", 0, "size=64m"); err != nil {
		sandboxtest.Require(t, errors.Join(sandbox.ErrUnsupported, err))
	}
	t.Cleanup(func() { sandboxtest.Require(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	t.Setenv("TMPDIR", disk)
	s := sandboxtest.New(t, sandbox.Options{})
	if actual := s.DescribeDefaultLimits(); !strings.Contains(actual, " 16 MiB of disk") {
		t.Errorf("default limits = %s, expected a quarter of the disk", actual)
	}
	spec := sandbox.Spec{Resources: sandbox.Resources{DiskMB: 1000}}
	writer, neighbor, victim := sandboxtest.Open(t, s, spec), sandboxtest.Open(t, s, spec), sandboxtest.Open(t, s, spec)

	runScript(t, writer, "for i in $(seq 100); do head -c 1M /dev/zero > $i; done")
	assertFailure(t, writer, sandbox.ResourceDisk, false)
	sandboxtest.Require(t, writer.RemoveAll(t.Context(), "1"))
	if result := sh(t, neighbor, "echo text > file && exit 3"); result.ExitCode != 3 || neighbor.ResourceFailure() != nil {
		t.Errorf("neighbor: exit code %d, failure %v; expected 3 and none", result.ExitCode, neighbor.ResourceFailure())
	}

	if err := os.WriteFile(filepath.Join(disk, "ballast"), make([]byte, 64<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("filling the disk: error = %v, expected %v", err, unix.ENOSPC)
	}
	runScript(t, victim, "echo text > file")
	assertFailure(t, victim, sandbox.ResourceDisk, false)
	_ = neighbor.WriteFile(t.Context(), "second", []byte("text"), 0o644)
	assertFailure(t, neighbor, sandbox.ResourceDisk, false)
}

func TestOOMKill_NeedsBothTheKernelCounterAndSIGKILL(t *testing.T) {
	s := sandboxtest.New(t, sandbox.Options{})
	var count, increment atomic.Int64
	s.SetOOMKillCounter(func() int64 { return count.Add(increment.Load()) })
	box := sandboxtest.Open(t, s, sandbox.Spec{})
	sh(t, box, "kill -9 $$")
	increment.Store(1)
	sh(t, box, "exit 1")
	if failure := box.ResourceFailure(); failure != nil {
		t.Fatalf("failure = %v, expected none", failure)
	}
	sh(t, box, "sh -c 'kill -9 $$'; exit $?")
	assertFailure(t, box, sandbox.ResourceMemory, false)
}

func TestResources_SetProcessorsAndRejectNegativeValues(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		for cpus, expected := range map[float64]int{0: runtime.NumCPU(), 0.5: 1, 1e9: runtime.NumCPU()} {
			box := sandboxtest.Open(t, s, sandbox.Spec{Resources: sandbox.Resources{CPUs: cpus}})
			if actual := string(sh(t, box, "nproc").Stdout.Tail); actual != fmt.Sprintln(expected) {
				t.Errorf("cpus %g: nproc = %q, expected %d", cpus, actual, expected)
			}
		}
		if _, err := s.Open(sandbox.Spec{Resources: sandbox.Resources{DiskMB: -1}}); !strings.Contains(fmt.Sprint(err), "diskMb -1") {
			t.Errorf("error = %v, expected it to name diskMb -1", err)
		}
	})
}
