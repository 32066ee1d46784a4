package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Landlock does not cover a file's mode, owner, times or attributes. Where neither a uid nor a read-only mount
// protects those, a seccomp filter passes each such call of a command to the worker. The worker opens the file,
// verifies that it is the run's, and performs the call on that descriptor, so no argument can change after the check.

// seccompNotification is struct seccomp_notif.
type seccompNotification struct {
	id         uint64
	threadID   uint32
	_          uint32
	call       uint32
	_          uint32
	_          uint64
	parameters [6]uint64
}

// seccompResponse is struct seccomp_notif_resp.
type seccompResponse struct {
	id            uint64
	_             int64
	negativeErrno int32
	_             uint32
}

// The ioctl requests that change a file through a read-only descriptor, and which x/sys lacks.
const (
	ioctlSetExtendedFlags = 0x401c5820 // FS_IOC_FSSETXATTR
	ioctlSetVersion       = 0x40087602 // FS_IOC_SETVERSION
	ioctlSetVersionExt4   = 0x40086604 // EXT4_IOC_SETVERSION
)

func buildMetadataRules() (rules []rule) {
	for call := range metadataCalls {
		rules = append(rules, rule{call: call, verdict: unix.SECCOMP_RET_USER_NOTIF})
	}
	// Programs already expect file systems without attributes.
	for _, call := range []uint32{
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	} {
		rules = append(rules, deny(call, unix.EOPNOTSUPP))
	}
	for _, request := range []uint32{
		unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY, ioctlSetExtendedFlags, ioctlSetVersion, ioctlSetVersionExt4,
	} {
		rules = append(rules, deny(unix.SYS_IOCTL, unix.EOPNOTSUPP, is(1, request)))
	}
	return rules
}

// newLauncher returns a function that runs a function, which starts a command, on a thread
// whose children can change metadata only in writableDirs. Empty writableDirs need no such thread.
func newLauncher(writableDirs []string) (func(start func() error) error, error) {
	if len(writableDirs) == 0 {
		return func(start func() error) error { return start() }, nil
	}
	starts, results := make(chan func() error), make(chan error)
	go func() {
		runtime.LockOSThread() // The worker's other threads must stay unfiltered.
		filter := assembleFilter(buildMetadataRules(), unix.SECCOMP_RET_ALLOW)
		// Once the worker has received a call, a signal must not restart it, or frequent signals would starve it.
		const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(filter)))
		if errno != 0 {
			results <- fmt.Errorf("installing the seccomp filter for file metadata: %w", errno)
			return
		}
		go serveMetadataCalls(listener, writableDirs)
		results <- nil
		for start := range starts {
			results <- start()
		}
	}()
	return func(start func() error) error {
		starts <- start
		return <-results
	}, <-results
}

func serveMetadataCalls(listener uintptr, writableDirs []string) {
	for {
		var notification seccompNotification
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&notification)))
		if errno == unix.EINTR || errno == unix.ENOENT { // ENOENT means that the caller was interrupted.
			continue
		} else if errno != 0 {
			os.Exit(1) // The runner replaces the worker. Without one, commands would block forever.
		}
		response := seccompResponse{id: notification.id}
		if err := performMetadataCall(notification, writableDirs); err != nil {
			errno = unix.EPERM
			errors.As(err, &errno)
			response.negativeErrno = -int32(errno)
		}
		// This fails only if the caller has been killed.
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&response)))
	}
}

func performMetadataCall(notification seccompNotification, writableDirs []string) error {
	call := metadataCall{metadataCalls[notification.call], int(notification.threadID), notification.parameters}
	fd, err := call.openTarget()
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	// Landlock lets no file move or be linked across the boundary of these directories, so the path is conclusive.
	descriptorPath := fmt.Sprint("/proc/self/fd/", fd)
	path, err := os.Readlink(descriptorPath)
	if err != nil || !withinAny(path, writableDirs) {
		return unix.EPERM
	}
	return call.apply(call, descriptorPath)
}
