package sandbox

import (
	"math"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// syscallFilter closes what neither Landlock nor a uid does. The first rule that matches decides.
func syscallFilter(p policy) []rule {
	rules := socketRules(p)
	// io_uring makes sockets out of the filter's sight. Keyrings and System V and POSIX
	// queues are shared by a user's processes, and outlive them.
	for _, call := range []uint32{
		unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_SYSLOG,
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
	} {
		rules = append(rules, deny(call, unix.ENOSYS))
	}
	// In a user namespace of its own, a run could mount a tmpfs that no limit counts. The filter
	// cannot read the flags of clone3, and C libraries fall back to clone.
	rules = append(rules, deny(unix.SYS_CLONE3, unix.ENOSYS),
		deny(unix.SYS_CLONE, unix.EPERM, has(0, unix.CLONE_NEWUSER)), deny(unix.SYS_UNSHARE, unix.EPERM, has(0, unix.CLONE_NEWUSER)))
	// A limit set on another process can kill it.
	rules = append(rules, allow(unix.SYS_PRLIMIT64, is(0, 0)), deny(unix.SYS_PRLIMIT64, unix.EPERM))
	if p.Means.canSignalRunner() {
		// This stops a careless kill, not a determined one: a thread's id would do as well.
		for _, target := range []int{-1, os.Getpid(), -os.Getpid(), os.Getppid(), -os.Getppid()} {
			rules = append(rules, deny(unix.SYS_KILL, unix.EPERM, is(0, uint32(target))))
		}
	}
	return rules
}

func socketRules(p policy) []rule {
	const typeBits = 0xf
	ofType := func(kind uint32) condition { return condition{argument: 1, mask: typeBits, value: kind} }
	var rules []rule
	if p.allowsUnixSockets() {
		rules = append(rules, allow(unix.SYS_SOCKET, is(0, unix.AF_UNIX)), allow(unix.SYS_SOCKETPAIR, is(0, unix.AF_UNIX)))
	} else {
		// A datagram pair could be pointed at any socket on the machine.
		for _, kind := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
			rules = append(rules, allow(unix.SYS_SOCKETPAIR, is(0, unix.AF_UNIX), ofType(kind)))
		}
	}
	if p.Network || p.Means.Namespaces {
		// Only plain TCP and UDP: Landlock does not see Multipath TCP, nor a Fast Open send.
		for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
			rules = append(rules,
				allow(unix.SYS_SOCKET, is(0, family), ofType(unix.SOCK_STREAM), is(2, 0)),
				allow(unix.SYS_SOCKET, is(0, family), ofType(unix.SOCK_STREAM), is(2, unix.IPPROTO_TCP)),
				allow(unix.SYS_SOCKET, is(0, family), ofType(unix.SOCK_DGRAM)))
		}
		rules = append(rules,
			allow(unix.SYS_SOCKET, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE)),
			deny(unix.SYS_SENDTO, unix.EOPNOTSUPP, has(3, unix.MSG_FASTOPEN)),
			deny(unix.SYS_SENDMSG, unix.EOPNOTSUPP, has(2, unix.MSG_FASTOPEN)),
			deny(unix.SYS_SENDMMSG, unix.EOPNOTSUPP, has(3, unix.MSG_FASTOPEN)))
	}
	return append(rules, deny(unix.SYS_SOCKET, unix.EACCES), deny(unix.SYS_SOCKETPAIR, unix.EACCES))
}

// rule gives a verdict on a system call whose arguments meet every condition.
type rule struct {
	call    uint32
	when    []condition
	verdict uint32
}

// condition tests the low 32 bits of an argument, which is all that the kernel reads of an int.
type condition struct{ argument, mask, value uint32 }

func is(argument, value uint32) condition { return condition{argument, math.MaxUint32, value} }
func has(argument, flag uint32) condition { return condition{argument, flag, flag} }

func allow(call uint32, when ...condition) rule { return rule{call, when, unix.SECCOMP_RET_ALLOW} }

func deny(call uint32, errno unix.Errno, when ...condition) rule {
	return rule{call, when, unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// auditArch is 0 on a processor for which the filter was not written.
func auditArch() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

// installFilter applies the rules to the calling thread, and allows what they do not name.
func installFilter(rules []rule) error {
	filter := assembleFilter(rules, unix.SECCOMP_RET_ALLOW)
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(filter))); errno != 0 {
		return errno
	}
	return nil
}

// assembleFilter gives the verdict otherwise where no rule matches. Calls of another ABI have other numbers, so all of those fail.
func assembleFilter(rules []rule, otherwise uint32) *unix.SockFprog {
	const (
		callOffset, archOffset, argumentsOffset = 0, 4, 16 // In struct seccomp_data.
		firstX32Call                            = 0x40000000

		load        = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and         = unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		jumpEqual   = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		jumpAtLeast = unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K
		answer      = unix.BPF_RET | unix.BPF_K
	)
	program := []unix.SockFilter{
		{Code: load, K: archOffset},
		{Code: jumpEqual, K: auditArch(), Jf: 2},
		{Code: load, K: callOffset},
		{Code: jumpAtLeast, K: firstX32Call, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	for _, r := range rules {
		block := []unix.SockFilter{{Code: answer, K: r.verdict}}
		for _, c := range r.when {
			block = slices.Concat([]unix.SockFilter{
				{Code: load, K: argumentsOffset + 8*c.argument},
				{Code: and, K: c.mask},
				{Code: jumpEqual, K: c.value, Jf: uint8(len(block))},
			}, block)
		}
		program = append(program, unix.SockFilter{Code: load, K: callOffset}, unix.SockFilter{Code: jumpEqual, K: r.call, Jf: uint8(len(block))})
		program = append(program, block...)
	}
	program = append(program, unix.SockFilter{Code: answer, K: otherwise})
	return &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
}
