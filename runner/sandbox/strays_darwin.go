package sandbox

import (
	"bytes"
	"os"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

// adoptOrphans has nothing to do: macOS gives every orphan to launchd.
func adoptOrphans() error { return nil }

// killStrays kills the run's processes, and reports whether there were any.
func (*ward) killStrays(p policy) bool {
	found := false
	for _, pid := range listRunProcesses(p) {
		found = unix.Kill(pid, unix.SIGKILL) == nil || found
	}
	return found
}

// listRunProcesses returns each process whose environment names the box's temp directory,
// with its descendants and the rest of its process group.
func listRunProcesses(p policy) (pids []int) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	if err != nil {
		return nil
	}
	marker := []byte("\x00TMPDIR=" + p.Temp + "\x00")
	strays, groups := map[int32]bool{}, map[int32]bool{}
	for _, process := range processes {
		if arguments, err := unix.SysctlRaw("kern.procargs2", int(process.Proc.P_pid)); err == nil && bytes.Contains(arguments, marker) {
			strays[process.Proc.P_pid], groups[process.Eproc.Pgid] = true, true
		}
	}
	for known := 0; known != len(strays); {
		known = len(strays)
		for _, process := range processes {
			if strays[process.Eproc.Ppid] || groups[process.Eproc.Pgid] {
				strays[process.Proc.P_pid] = true
			}
		}
	}
	for _, process := range processes {
		if strays[process.Proc.P_pid] && process.Proc.P_stat != zombie {
			pids = append(pids, int(process.Proc.P_pid))
		}
	}
	return pids
}
