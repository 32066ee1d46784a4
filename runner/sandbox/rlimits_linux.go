package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	// oomScoreAdjustment makes the kernel kill a run's process before the runner.
	oomScoreAdjustment = "500"
	// sharedUIDTaskMargin is how many tasks all runs together may add where they share the runner's uid.
	sharedUIDTaskMargin = 8192
)

// computeTaskRlimit returns the RLIMIT_NPROC that holds a fork bomb until the monitor kills it. It lies above
// the run's limit, so that the monitor sees a violation. The kernel counts tasks by uid and user namespace.
func computeTaskRlimit(p policy) int {
	if p.UID != 0 || p.Means.Namespaces {
		return p.Limits.TaskCount * 3 / 2
	}
	return readMachineState().taskCount + sharedUIDTaskMargin
}

// raiseOOMScore applies to the processes that the caller starts until it calls restore. The score
// is only a preference, so a kernel or a container that rejects the write is no reason to fail.
func raiseOOMScore() (restore func()) {
	const path = "/proc/self/oom_score_adj"
	previous, _ := os.ReadFile(path)
	_ = os.WriteFile(path, []byte(oomScoreAdjustment), 0)
	return func() { _ = os.WriteFile(path, previous, 0) }
}

// restrictCPUs sets the affinity of the calling thread, which the processes that it starts inherit.
func restrictCPUs(l limits) error {
	if l.CPUCount == 0 {
		return nil
	}
	var available, assigned unix.CPUSet
	if err := unix.SchedGetaffinity(0, &available); err != nil {
		return err
	}
	var cpus []int
	for cpu := 0; len(cpus) < available.Count(); cpu++ {
		if available.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	for index := range l.CPUCount {
		assigned.Set(cpus[(l.FirstCPU+index)%len(cpus)])
	}
	return unix.SchedSetaffinity(0, &assigned)
}
