package sandbox

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"

	"golang.org/x/sys/unix"
)

// absent marks a parameter that a system call lacks.
const absent = -1

// metadataSignature gives the indexes of a system call's parameters.
type metadataSignature struct {
	fdIndex, pathIndex, flagsIndex int
	// valueIndex is that of the mode, the times, or the uid, which the gid follows.
	valueIndex int
	apply      func(call metadataCall, path string) error
	// impliedFlags stand in for a missing flags parameter.
	impliedFlags int
}

// metadataCalls are the system calls that change a file's mode, owner or times, by number.
var metadataCalls = addLegacyCalls(map[uint32]metadataSignature{
	unix.SYS_FCHMOD:    {0, absent, absent, 1, applyMode, 0},
	unix.SYS_FCHMODAT:  {0, 1, absent, 2, applyMode, 0},
	unix.SYS_FCHMODAT2: {0, 1, 3, 2, applyMode, 0},
	unix.SYS_FCHOWN:    {0, absent, absent, 1, applyOwner, 0},
	unix.SYS_FCHOWNAT:  {0, 1, 4, 2, applyOwner, 0},
	unix.SYS_UTIMENSAT: {0, 1, 3, 2, applyTimes(1), 0},
})

func addLegacyCalls(calls map[uint32]metadataSignature) map[uint32]metadataSignature {
	maps.Copy(calls, legacyMetadataCalls)
	return calls
}

// metadataCall is one intercepted system call.
type metadataCall struct {
	metadataSignature
	threadID   int
	parameters [6]uint64
}

// openTarget resolves the call's file as its thread would, and returns an O_PATH descriptor.
func (c metadataCall) openTarget() (int, error) {
	procDir := fmt.Sprint("/proc/", c.threadID)
	base, flags := procDir+"/cwd", c.impliedFlags
	if c.fdIndex != absent && int32(c.parameters[c.fdIndex]) != unix.AT_FDCWD {
		base = fmt.Sprint(procDir, "/fd/", int32(c.parameters[c.fdIndex]))
	}
	if c.flagsIndex != absent {
		flags = int(c.parameters[c.flagsIndex])
	}
	openFlags := unix.O_PATH | unix.O_CLOEXEC
	if c.pathIndex == absent || c.parameters[c.pathIndex] == 0 { // futimens passes a null path.
		return unix.Open(base, openFlags, 0)
	}
	memory, err := c.readMemory(c.parameters[c.pathIndex], unix.PathMax)
	pathBytes, _, isTerminated := bytes.Cut(memory, []byte{0})
	path := string(pathBytes)
	switch {
	case err != nil:
		return 0, err
	case !isTerminated:
		return 0, unix.ENAMETOOLONG
	case path == "" && flags&unix.AT_EMPTY_PATH != 0:
		return unix.Open(base, openFlags, 0)
	case path != "" && path[0] != '/':
		path = base + "/" + path
	}
	// C libraries implement lchmod through these, which would name the worker's own descriptors.
	for prefix, replacement := range map[string]string{"/proc/self/": "/", "/proc/thread-self/": "/", "/dev/fd/": "/fd/"} {
		if rest, hasPrefix := strings.CutPrefix(path, prefix); hasPrefix {
			path = procDir + replacement + rest
		}
	}
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		openFlags |= unix.O_NOFOLLOW
	}
	return unix.Open(path, openFlags, 0)
}

// readMemory returns up to size bytes of the caller's memory, and fewer where its mapping ends.
func (c metadataCall) readMemory(address uint64, size int) ([]byte, error) {
	buffer := make([]byte, size)
	local := unix.Iovec{Base: &buffer[0]}
	local.SetLen(size)
	count, err := unix.ProcessVMReadv(c.threadID, []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	return buffer[:max(count, 0)], err
}

func applyMode(c metadataCall, path string) error {
	return unix.Chmod(path, uint32(c.parameters[c.valueIndex]))
}

func applyOwner(c metadataCall, path string) error {
	return unix.Chown(path, int(int32(c.parameters[c.valueIndex])), int(int32(c.parameters[c.valueIndex+1])))
}

// applyTimes decodes two times, each of seconds and a fraction in units of fractionNanoseconds. With 0 they have no fraction.
func applyTimes(fractionNanoseconds int64) func(metadataCall, string) error {
	return func(c metadataCall, path string) error {
		address := c.parameters[c.valueIndex]
		if address == 0 {
			return unix.UtimesNano(path, nil)
		}
		words := make([]int64, 4)
		if fractionNanoseconds == 0 {
			words = words[:2]
		}
		memory, err := c.readMemory(address, 8*len(words))
		if err != nil {
			return err
		}
		if _, err := binary.Decode(memory, binary.NativeEndian, words); err != nil {
			return unix.EFAULT
		}
		if fractionNanoseconds == 0 {
			words = []int64{words[0], 0, words[1], 0}
		}
		times := make([]unix.Timespec, 2)
		for index := range times {
			setInteger(&times[index].Sec, words[2*index])
			setInteger(&times[index].Nsec, words[2*index+1]*fractionNanoseconds)
		}
		return unix.UtimesNano(path, times)
	}
}

// setInteger assigns to a field whose width depends on the architecture.
func setInteger[T int32 | int64](field *T, value int64) { *field = T(value) }
