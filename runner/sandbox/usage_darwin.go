package sandbox

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func readMachineState() machineState {
	totalBytes, _ := unix.SysctlUint64("hw.memsize") // 0 selects the default limit.
	return machineState{totalMemoryBytes: int64(totalBytes)}
}

// countOOMKills returns 0, since macOS publishes no such counter.
func countOOMKills() int64 { return 0 }

func hasDescendants(_ int, p policy) bool { return len(listRunProcesses(p)) > 0 }

// measureProcesses counts processes but not threads. Without cgo, only ps reports another process's memory.
func measureProcesses(_ int, p policy) processUsage {
	usage := processUsage{pids: listRunProcesses(p)}
	if usage.taskCount = len(usage.pids); usage.taskCount == 0 {
		return usage
	}
	pidList := strings.ReplaceAll(strings.Trim(fmt.Sprint(usage.pids), "[]"), " ", ",")
	output, _ := exec.Command("/bin/ps", "-o", "rss=", "-p", pidList).Output() // It fails if every process has exited.
	for _, word := range strings.Fields(string(output)) {
		kibibytes, _ := strconv.ParseInt(word, 10, 64)
		usage.residentBytes += kibibytes << 10
	}
	return usage
}

// measureProportionalMemory returns the resident size, since macOS reports no proportional one.
func measureProportionalMemory(usage processUsage, _ policy) int64 { return usage.residentBytes }

// visitOpenFiles visits nothing, since macOS lists a process's descriptors only through libproc.
func visitOpenFiles([]int, policy, func(*unix.Stat_t)) {}
