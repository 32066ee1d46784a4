package sandbox

import "sync"

// The resources that a ResourceFailure names.
const (
	ResourceMemory    = "memory"
	ResourceDisk      = "disk"
	ResourceProcesses = "processes"
)

// Resources are one run's limits. A zero field selects the default.
type Resources struct {
	// CPUs is the number of processors that the run may use. The default is all of the runner's.
	CPUs float64
	// MemoryMB bounds the memory of all of the run's processes together, in MiB.
	MemoryMB int
	// DiskMB bounds the run's files, in MiB.
	DiskMB int
}

// ResourceFailure explains why a run cannot continue.
type ResourceFailure struct {
	// Resource is ResourceMemory, ResourceDisk or ResourceProcesses.
	Resource string
	// CausedByRun is true if the run exceeded its own limit and had to be stopped. It is false
	// if the machine exhausted the resource while the run was within its limits.
	CausedByRun bool
	// Detail names the limit and the measured value.
	Detail string
}

// failureLatch retains the first ResourceFailure of a box.
type failureLatch struct {
	once    sync.Once
	failure ResourceFailure
	failed  chan struct{}
}

// ResourceFailure returns the first failure that requires the run's session to stop, or nil.
// The box still runs commands afterwards, so the checks can run.
func (b *Box) ResourceFailure() *ResourceFailure {
	if !isClosed(b.latch.failed) {
		return nil
	}
	return new(b.latch.failure)
}

// ResourceFailed returns a channel that is closed when ResourceFailure becomes non-nil.
func (b *Box) ResourceFailed() <-chan struct{} { return b.latch.failed }

func (l *failureLatch) recordFailure(failure ResourceFailure) {
	l.once.Do(func() {
		l.failure = failure
		close(l.failed)
	})
}
