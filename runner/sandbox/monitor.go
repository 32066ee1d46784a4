package sandbox

import (
	"errors"
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// callPollInterval applies during a call, and backgroundPollInterval while only background processes run.
	callPollInterval       = 50 * time.Millisecond
	backgroundPollInterval = 500 * time.Millisecond
	minPollInterval        = 5 * time.Millisecond
	// maxBytesPerSecond is how fast a run is assumed to be able to consume memory or disk.
	maxBytesPerSecond = 4 << 30
)

// activity is what a box is doing when a guard is polled.
type activity int

const (
	activityCall activity = iota
	activityBackground
	// activityEnded follows a command, and the exit of the last background process.
	activityEnded
)

// guard enforces limits by measurement. It is safe for concurrent use.
type guard interface {
	// poll measures the run if that is due, and returns the longest safe delay before the next poll.
	poll(w *worker, current activity) time.Duration
}

// monitor polls a box's guards while the box has a call or a process. An idle box has no timer.
type monitor struct {
	disk      *diskGuard
	processes *processGuard
	// wakeups has a channel for each guard, so a slow directory walk delays no memory measurement.
	wakeups         []chan struct{}
	stopped         chan struct{}
	activeCallCount atomic.Int32
	// unreported is the latest violation that no command's Result has carried.
	unreported atomic.Pointer[LimitError]
}

func (b *Box) startMonitor() {
	m := &b.monitor
	m.disk, m.processes = newDiskGuard(b), &processGuard{box: b}
	for _, g := range []guard{m.disk, m.processes} {
		wakeup := make(chan struct{}, 1)
		m.wakeups = append(m.wakeups, wakeup)
		go b.runGuard(g, wakeup)
	}
}

func (b *Box) runGuard(g guard, wakeup <-chan struct{}) {
	var timeout <-chan time.Time
	for safeDelay := minPollInterval; ; {
		select {
		case <-b.monitor.stopped:
			return
		case <-timeout:
		case <-wakeup:
			time.Sleep(min(safeDelay, callPollInterval)) // A burst of short calls shares one poll.
		}
		timeout = nil
		switch w := b.getCurrentWorker(); {
		case w == nil:
		case b.monitor.activeCallCount.Load() > 0:
			safeDelay = max(g.poll(w, activityCall), minPollInterval)
			timeout = startPollTimer(safeDelay, callPollInterval)
		case hasDescendants(w.pid, b.policy):
			safeDelay = max(g.poll(w, activityBackground), minPollInterval)
			timeout = startPollTimer(safeDelay, backgroundPollInterval)
		default:
			safeDelay = max(g.poll(w, activityEnded), minPollInterval)
		}
	}
}

// startPollTimer expires at the next multiple of interval, so that one wakeup of the runner serves every box, or after safeDelay if that is sooner.
func startPollTimer(safeDelay, interval time.Duration) <-chan time.Time {
	return time.After(min(safeDelay, interval-time.Duration(time.Now().UnixNano())%interval))
}

func (b *Box) getCurrentWorker() *worker {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.worker
}

// monitorCall performs a call under the guards. A command that exceeds a limit fails with a *LimitError, even if it exits first.
func (b *Box) monitorCall(w *worker, op operation, perform func() (reply, error)) (reply, error) {
	m, start := &b.monitor, time.Now()
	m.activeCallCount.Add(1)
	defer m.activeCallCount.Add(-1)
	for _, wakeup := range m.wakeups {
		select {
		case wakeup <- struct{}{}:
		default:
		}
	}
	var oomKillCount int64
	if op == opRun {
		oomKillCount = b.sandbox.countOOMKills()
	}
	answer, err := perform()
	if op == opRun || errors.Is(err, syscall.ENOSPC) {
		m.processes.poll(w, activityEnded)
		m.disk.poll(w, activityEnded)
	}
	if violation := w.violation.Load(); violation != nil && (op == opRun || errors.Is(err, ErrInterrupted)) {
		if op == opRun {
			m.unreported.CompareAndSwap(violation, nil)
		}
		return reply{}, violation
	}
	if (answer.ExitCode != 0 || errors.Is(err, syscall.ENOSPC)) && m.disk.wasMachineFullSince(start) {
		b.latch.recordFailure(ResourceFailure{Resource: ResourceDisk, Detail: "the runner's disk was full when a command or a write failed"})
	}
	// A shell reports a child that was killed by a signal as 128 plus its number.
	wasKilled := answer.Signal == syscall.SIGKILL || answer.ExitCode == 128+int(syscall.SIGKILL) || errors.Is(err, ErrInterrupted)
	if op == opRun && wasKilled && b.sandbox.countOOMKills() > oomKillCount {
		b.latch.recordFailure(ResourceFailure{Resource: ResourceMemory, Detail: fmt.Sprintf(
			"the runner's machine ran out of memory, and the kernel killed a command within the run's limit of %d MiB", b.policy.Limits.MemoryBytes/mebibyte)})
	}
	return answer, err
}

// killForViolation kills every process of the run, and returns once they are gone.
func (b *Box) killForViolation(w *worker, violation *LimitError) {
	b.monitor.unreported.Store(violation)
	w.violation.Store(violation)
	_ = b.retire(w) // A worker that could not be stopped fails the box's next call.
}

// TakeUnreportedViolation returns, once, a violation by background processes that no command's Result has carried. It is nil if there is none.
func (b *Box) TakeUnreportedViolation() *LimitError { return b.monitor.unreported.Swap(nil) }

// computeTimeToConsume returns the least time in which a run is assumed to consume byteCount bytes.
func computeTimeToConsume(byteCount int64) time.Duration {
	return time.Duration(float64(byteCount) / maxBytesPerSecond * float64(time.Second))
}
