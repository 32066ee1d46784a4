//go:build !linux && !darwin

package sandbox

import (
	"fmt"
	"net"
	"os"
	"runtime"
	"syscall"
)

// Main does nothing on a system that has no sandbox.
func Main() {}

func chooseMeans(Mode, int) (means, error) {
	return means{}, fmt.Errorf("%w on %s: run the runner on Linux (WSL 2 included) or macOS", ErrUnsupported, runtime.GOOS)
}

// New refuses before it can reach any of what follows.

func systemPaths() []string                                  { return nil }
func executable() (string, error)                            { return "", ErrUnsupported }
func ownSession() *syscall.SysProcAttr                       { return nil }
func socketPair() (*net.UnixConn, *os.File, error)           { return nil, nil, ErrUnsupported }
func dial(*net.UnixConn, ...*os.File) (*net.UnixConn, error) { return nil, ErrUnsupported }
func stdioPipes(int) (ours, theirs []*os.File, err error)    { return nil, nil, ErrUnsupported }

func readMachineState() machineState                       { return machineState{} }
func readDiskState(string) (diskState, error)              { return diskState{}, ErrUnsupported }
func countOOMKills() int64                                 { return 0 }
func hasDescendants(int, policy) bool                      { return false }
func measureProcesses(int, policy) processUsage            { return processUsage{} }
func measureProportionalMemory(processUsage, policy) int64 { return 0 }
func measureDiskUsage(policy, []int) int64                 { return 0 }
func listSharedTempFiles(policy) []string                  { return nil }

type buffered struct{ pipe *os.File }

func (buffered) Read([]byte) (int, error) { return 0, ErrUnsupported }
