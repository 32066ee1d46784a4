package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func readMachineState() machineState {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // It fails only for an invalid pointer.
	unit := int64(info.Unit)
	return machineState{totalMemoryBytes: int64(info.Totalram) * unit, freeMemoryBytes: int64(info.Freeram) * unit, taskCount: int(info.Procs)}
}

// countOOMKills returns how many processes the kernel has killed for lack of memory since it booted.
func countOOMKills() int64 { return sumFields(readProcFile("vmstat"), "oom_kill ") }

// hasDescendants is exact while no command runs, since the kernel gives orphans to the worker's main thread.
func hasDescendants(workerPID int, _ policy) bool {
	return readProcFile("%d/task/%[1]d/children", workerPID) != ""
}

// measureProcesses walks the worker's descendants, and stops once they exceed the task limit.
func measureProcesses(workerPID int, p policy) (usage processUsage) {
	visited := map[int]bool{}
	// The second pass finds the processes that were orphaned during the first.
	for range 2 {
		for queue := listChildren(workerPID, listNumbers("%d/task", workerPID)); len(queue) > 0 && usage.taskCount <= p.Limits.TaskCount; queue = queue[1:] {
			pid := queue[0]
			if visited[pid] {
				continue
			}
			visited[pid] = true
			threadIDs := listNumbers("%d/task", pid)
			if len(threadIDs) == 0 {
				continue
			}
			// A main thread that has exited reports no memory, so the process is identified by a later thread then.
			status := readProcFile("%d/status", pid)
			memoryID := pid
			if !strings.Contains(status, "\nRssAnon:") {
				memoryID = threadIDs[len(threadIDs)-1]
				status = readProcFile("%d/status", memoryID)
			}
			usage.pids, usage.taskCount = append(usage.pids, memoryID), usage.taskCount+len(threadIDs)
			usage.residentBytes += parseResidentBytes(status)
			queue = append(queue, listChildren(pid, threadIDs)...)
		}
		if len(visited) == 0 {
			break
		}
	}
	return usage
}

func listChildren(pid int, threadIDs []int) (children []int) {
	for _, threadID := range threadIDs {
		children = append(children, parseNumbers(strings.Fields(readProcFile("%d/task/%d/children", pid, threadID)))...)
	}
	return children
}

// parseResidentBytes leaves out file-backed pages, which the kernel can reclaim.
func parseResidentBytes(status string) int64 {
	return sumFields(status, "RssAnon:", "RssShmem:", "VmSwap:") << 10
}

// measureProportionalMemory divides each shared page among the processes that map it.
func measureProportionalMemory(usage processUsage, p policy) (totalBytes int64) {
	withFilesystemUID(p.UID, func() {
		for _, pid := range usage.pids {
			if rollup := readProcFile("%d/smaps_rollup", pid); strings.Contains(rollup, "\nPss_Anon:") {
				totalBytes += sumFields(rollup, "Pss_Anon:", "Pss_Shmem:", "SwapPss:") << 10
			} else { // The process is not dumpable, or the kernel lacks the field.
				totalBytes += parseResidentBytes(readProcFile("%d/status", pid))
			}
		}
	})
	return totalBytes
}

// visitOpenFiles visits each regular file that is deleted or open for writing, possibly more than once.
func visitOpenFiles(pids []int, p policy, visit func(*unix.Stat_t)) {
	if len(pids) == 0 {
		return
	}
	withFilesystemUID(p.UID, func() {
		for _, pid := range pids {
			for _, fd := range listNumbers("%d/fd", pid) {
				var file, link unix.Stat_t
				path := fmt.Sprintf("/proc/%d/fd/%d", pid, fd)
				if unix.Stat(path, &file) != nil || file.Mode&unix.S_IFMT != unix.S_IFREG {
					continue
				}
				if file.Nlink == 0 || unix.Lstat(path, &link) == nil && link.Mode&unix.S_IWUSR != 0 {
					visit(&file)
				}
			}
		}
	})
}

// withFilesystemUID lets f read the /proc entries of uid's processes, which root
// cannot do in a container that lacks CAP_SYS_PTRACE. A uid of 0 changes nothing.
func withFilesystemUID(uid int, f func()) {
	if uid != 0 {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		previousGID, _ := unix.SetfsgidRetGid(uid) // Neither call reports errors.
		previousUID, _ := unix.SetfsuidRetUid(uid)
		defer func() { _, _ = unix.Setfsuid(previousUID), unix.Setfsgid(previousGID) }()
	}
	f()
}

// readProcFile returns "" for a process that has exited. It avoids os.ReadFile, which makes three times as many system calls.
func readProcFile(format string, args ...any) string {
	fd, err := unix.Open("/proc/"+fmt.Sprintf(format, args...), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var content strings.Builder
	var buffer [4096]byte
	for {
		count, _ := unix.Read(fd, buffer[:])
		if count <= 0 {
			return content.String()
		}
		content.Write(buffer[:count])
	}
}

// listNumbers returns the numeric entries of a directory in /proc, or none for a process that has exited.
func listNumbers(format string, args ...any) []int {
	dir, err := os.Open("/proc/" + fmt.Sprintf(format, args...))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	return parseNumbers(names)
}

func parseNumbers(words []string) (numbers []int) {
	for _, word := range words {
		if number, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// sumFields adds the numbers that follow the labels, each of which starts a line other than the first.
func sumFields(text string, labels ...string) (sum int64) {
	for _, label := range labels {
		_, rest, _ := strings.Cut(text, "\n"+label)
		line, _, _ := strings.Cut(rest, "\n")
		value, _ := strconv.ParseInt(strings.TrimSpace(strings.TrimSuffix(line, "kB")), 10, 64) // A missing field counts as 0.
		sum += value
	}
	return sum
}
