package sandbox

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxReserveBytes is the free space below which a run's growth endangers other runs and the runner.
	maxReserveBytes = 512 * mebibyte
	// cheapWalkBytes is the usage, at most 2,048 files, up to which a run's directories are walked after every command.
	cheapWalkBytes = 8 * mebibyte
)

// diskState describes a file system. freeBytes is also bounded by the free inodes.
type diskState struct{ sizeBytes, freeBytes int64 }

// diskGuard enforces the disk limit, and stops a run that is about to fill the machine's disk. It walks the run's
// directories when the file system has lost more space than the run had left, and otherwise at a bounded share of the time.
type diskGuard struct {
	box *Box
	// extensionRequested is set when the run's processes are ended on purpose, as they are before the diff and the checks.
	extensionRequested atomic.Bool

	mu sync.Mutex
	// allowedBytes exceeds the limit after a violation, so that the run can still execute a command that deletes files.
	allowedBytes int64
	isExtended   bool
	// usedBytes is the result of the walk that ended at walkedAt.
	usedBytes    int64
	walkedAt     time.Time
	walkDuration time.Duration
	// baselineBytes is usedBytes when the file system last had its reserve.
	baselineBytes int64
	// consumedBytes sums every decrease of freeBytes since walkedAt, whoever caused it.
	freeBytes, consumedBytes int64
	machineFullAt            time.Time
}

func newDiskGuard(b *Box) *diskGuard {
	return &diskGuard{box: b, allowedBytes: b.policy.Limits.DiskBytes}
}

func (g *diskGuard) poll(w *worker, current activity) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	disk, err := readDiskState(g.box.policy.Workspace)
	if err != nil { // The run has removed its workspace, but can still write its temp directory.
		disk, _ = readDiskState(g.box.sandbox.root)
	}
	g.consumedBytes += max(g.freeBytes-disk.freeBytes, 0)
	g.freeBytes = disk.freeBytes
	reserveBytes := min(maxReserveBytes, disk.sizeBytes/4)
	isLow := disk.freeBytes < reserveBytes
	if isLow && disk.freeBytes < mebibyte {
		g.machineFullAt = time.Now()
	}
	if g.extensionRequested.Swap(false) {
		g.extendAllowance()
	}
	if g.isWalkDue(current, isLow) {
		g.enforceLimits(w, isLow)
	}
	if disk.sizeBytes == 0 {
		return backgroundPollInterval
	}
	return computeTimeToConsume(disk.freeBytes / 2)
}

func (g *diskGuard) isWalkDue(current activity, isLow bool) bool {
	age := time.Since(g.walkedAt)
	switch {
	case isLow && g.consumedBytes > g.freeBytes/8:
		return true
	case g.consumedBytes > g.allowedBytes-g.usedBytes && (current == activityEnded || age >= g.walkDuration):
		return true
	case current == activityEnded:
		return g.usedBytes <= cheapWalkBytes || age >= 20*g.walkDuration || g.usedBytes > g.box.policy.Limits.DiskBytes
	case current == activityCall:
		return age >= max(time.Second, 50*g.walkDuration)
	}
	return age >= max(5*time.Second, 1000*g.walkDuration)
}

func (g *diskGuard) enforceLimits(w *worker, isLow bool) {
	limitBytes := g.box.policy.Limits.DiskBytes
	wasOverLimit := g.allowedBytes > limitBytes
	g.measureUsage(w)
	switch growthBytes := g.usedBytes - g.baselineBytes; {
	case g.usedBytes > g.allowedBytes:
		violation := &LimitError{ResourceDisk, g.usedBytes, limitBytes}
		g.box.killForViolation(w, violation)
		g.measureUsage(w) // Files that were deleted but open are gone now.
		g.allowedBytes, g.baselineBytes = g.usedBytes+limitBytes/8, g.usedBytes
		if wasOverLimit {
			g.extendAllowance()
			g.box.latch.recordFailure(ResourceFailure{Resource: ResourceDisk, CausedByRun: true, Detail: fmt.Sprintf(
				"the run's files grew to %d MiB after it had already exceeded its disk limit of %d MiB", violation.Usage/mebibyte, limitBytes/mebibyte)})
		}
	case isLow && growthBytes > max(g.freeBytes/2, mebibyte):
		g.baselineBytes = g.usedBytes
		g.box.latch.recordFailure(ResourceFailure{Resource: ResourceDisk, CausedByRun: wasOverLimit, Detail: fmt.Sprintf(
			"the runner's disk has only %d MiB free, while the run uses %d MiB of its limit of %d MiB", g.freeBytes/mebibyte, g.usedBytes/mebibyte, limitBytes/mebibyte)})
		_ = g.box.retire(w) // A worker that could not be stopped fails the box's next call.
	case !isLow || growthBytes < 0:
		g.baselineBytes = g.usedBytes
	}
	if g.usedBytes <= limitBytes {
		g.allowedBytes, g.isExtended = limitBytes, false
	}
}

func (g *diskGuard) measureUsage(w *worker) {
	start := time.Now()
	var pids []int
	if !w.ended() {
		pids = measureProcesses(w.pid, g.box.policy).pids
	}
	g.usedBytes = measureDiskUsage(g.box.policy, pids)
	g.walkedAt, g.walkDuration, g.consumedBytes = time.Now(), time.Since(start), 0
}

// extendAllowance gives a run that is over its limit that much again, once, so that its diff and its checks can write.
func (g *diskGuard) extendAllowance() {
	if limitBytes := g.box.policy.Limits.DiskBytes; g.allowedBytes > limitBytes && !g.isExtended {
		g.allowedBytes, g.isExtended = g.allowedBytes+limitBytes, true
	}
}

func (g *diskGuard) wasMachineFullSince(start time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.machineFullAt.After(start)
}
