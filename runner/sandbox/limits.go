package sandbox

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
)

const (
	mebibyte = 1 << 20
	// defaultLimitBytes is the default for both memory and disk, on a machine that is large enough.
	defaultLimitBytes = 4096 * mebibyte
	// maxLimitMB keeps arithmetic on a limit from overflowing.
	maxLimitMB = math.MaxInt32
)

// limits are a run's Resources with the defaults applied.
type limits struct {
	MemoryBytes, DiskBytes int64
	// TaskCount bounds processes and threads together.
	TaskCount int
	// CPUCount is 0 for all processors. Otherwise the run gets that many, counted cyclically from FirstCPU.
	CPUCount, FirstCPU int
}

// computeDefaultLimits depends on the machine's size and not on its load, so every run on a machine gets the same limits.
func computeDefaultLimits(machineMemoryBytes, diskSizeBytes int64) limits {
	return limits{
		MemoryBytes: min(defaultLimitBytes, cmp.Or(machineMemoryBytes/2, defaultLimitBytes)) / mebibyte * mebibyte,
		DiskBytes:   min(defaultLimitBytes, cmp.Or(diskSizeBytes/4, defaultLimitBytes)) / mebibyte * mebibyte,
		// Runtimes start threads in proportion to the processors.
		TaskCount: min(max(64*runtime.NumCPU(), 1024), 4096),
	}
}

func (s *Sandbox) resolveLimits(r Resources) (limits, error) {
	if !(r.CPUs >= 0) || min(r.MemoryMB, r.DiskMB) < 0 {
		return limits{}, fmt.Errorf("resources are cpus %g, memoryMb %d and diskMb %d; expected 0 or more", r.CPUs, r.MemoryMB, r.DiskMB)
	}
	l := s.defaultLimits
	l.MemoryBytes = cmp.Or(int64(min(r.MemoryMB, maxLimitMB))*mebibyte, l.MemoryBytes)
	l.DiskBytes = cmp.Or(int64(min(r.DiskMB, maxLimitMB))*mebibyte, l.DiskBytes)
	l.CPUCount = int(math.Ceil(min(r.CPUs, float64(runtime.NumCPU()))))
	l.FirstCPU = int(s.assignedCPUCount.Add(int64(l.CPUCount))) - l.CPUCount
	return l, nil
}

// DescribeDefaultLimits names the limits of a run whose case sets no resources.
func (s *Sandbox) DescribeDefaultLimits() string {
	l := s.defaultLimits
	return fmt.Sprintf("%d MiB of memory, %d MiB of disk and %d processes and threads", l.MemoryBytes/mebibyte, l.DiskBytes/mebibyte, l.TaskCount)
}

// LimitError means that a run exceeded one of its limits, so all of its processes were killed.
// It matches ErrInterrupted, and the box stays usable.
type LimitError struct {
	// Resource is ResourceMemory, ResourceDisk or ResourceProcesses.
	Resource string
	// Usage and Limit are in bytes, or count processes and threads.
	Usage, Limit int64
}

func (e *LimitError) Error() string {
	if e.Resource == ResourceProcesses {
		return fmt.Sprintf("the run exceeded its limit of %d processes and threads (it had at least %d), so all of its processes were killed", e.Limit, e.Usage)
	}
	return fmt.Sprintf("the run exceeded its %s limit of %d MiB (it used %d MiB), so all of its processes were killed",
		e.Resource, e.Limit/mebibyte, (e.Usage+mebibyte-1)/mebibyte)
}

func (*LimitError) Unwrap() error { return ErrInterrupted }
