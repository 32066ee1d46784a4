package sandbox

import (
	"sync"
	"time"
)

// maxMeasurementAge bounds the time between two measurements of a run's processes.
const maxMeasurementAge = time.Second

// processUsage describes the descendants of a worker.
type processUsage struct {
	pids      []int
	taskCount int
	// residentBytes counts a page once for each process that shares it.
	residentBytes int64
}

// machineState is zero where the system does not report it.
type machineState struct {
	totalMemoryBytes, freeMemoryBytes int64
	taskCount                         int
}

// processGuard enforces the limits on memory and on processes. It counts memory in
// use, not address space, of which Go, the JVM and V8 reserve far more than they use.
type processGuard struct {
	box *Box

	mu sync.Mutex
	// usage and machine were read at measuredAt.
	usage      processUsage
	machine    machineState
	measuredAt time.Time
}

func (g *processGuard) poll(w *worker, current activity) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	p, machine := g.box.policy, readMachineState()
	headroomBytes := p.Limits.MemoryBytes - g.usage.residentBytes
	isDue := current == activityEnded ||
		time.Since(g.measuredAt) >= min(computeTimeToConsume(headroomBytes), maxMeasurementAge) ||
		g.machine.freeMemoryBytes-machine.freeMemoryBytes > headroomBytes ||
		machine.taskCount-g.machine.taskCount > (p.Limits.TaskCount-g.usage.taskCount)/2
	if !isDue || w.ended() {
		return backgroundPollInterval
	}
	start := time.Now()
	g.usage, g.machine, g.measuredAt = measureProcesses(w.pid, p), machine, start
	if g.usage.taskCount > p.Limits.TaskCount {
		g.box.killForViolation(w, &LimitError{ResourceProcesses, int64(g.usage.taskCount), int64(p.Limits.TaskCount)})
	} else if g.usage.residentBytes > p.Limits.MemoryBytes {
		// Proportional sizes take a walk of the page tables. The second walk excludes a process that is between vfork and exec.
		g.usage.residentBytes = measureProportionalMemory(g.usage, p)
		if g.usage.residentBytes > p.Limits.MemoryBytes && measureProportionalMemory(g.usage, p) > p.Limits.MemoryBytes {
			g.box.killForViolation(w, &LimitError{ResourceMemory, g.usage.residentBytes, p.Limits.MemoryBytes})
		}
	}
	return backgroundPollInterval
}
