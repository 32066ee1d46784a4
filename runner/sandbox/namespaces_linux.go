package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// The descriptors that the setup process inherits after callsFD.
const (
	policyFD = callsFD + 1 + iota
	portRulesetFD
)

// startInNamespaces starts the setup process as PID 1 of new namespaces. That process becomes the worker.
func startInNamespaces(p policy, attr *os.ProcAttr) (*os.Process, error) {
	fd, err := unix.MemfdCreate("policy", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	encodedPolicy := os.NewFile(uintptr(fd), "policy")
	defer encodedPolicy.Close()
	if err := gob.NewEncoder(io.NewOffsetWriter(encodedPolicy, 0)).Encode(setupRequest{Policy: p, WorkerEnv: attr.Env}); err != nil {
		return nil, err
	}
	attr.Env, attr.Files = []string{roleVariable + "=" + roleSetup, "GOMAXPROCS=1"}, append(attr.Files, encodedPolicy)
	if p.needsPortRuleset() {
		ports, err := openPortRuleset()
		if err != nil {
			return nil, err
		}
		portsFile := os.NewFile(uintptr(ports), "ports")
		defer portsFile.Close()
		attr.Files = append(attr.Files, portsFile)
	}
	attr.Sys.Cloneflags = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWUTS
	if !p.Network {
		attr.Sys.Cloneflags |= unix.CLONE_NEWNET
	}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Sys.Cloneflags |= unix.CLONE_NEWUSER
		attr.Sys.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.Sys.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.Sys.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE}
	}
	process, err := os.StartProcess(self, []string{"sandbox-setup"}, attr)
	switch {
	case errors.Is(err, unix.ENOSPC):
		return nil, errors.New("a limit in /proc/sys/user allows no more namespaces")
	case errors.Is(err, unix.EPERM):
		return nil, errors.New("the runner has neither CAP_SYS_ADMIN nor, as an ordinary user, permission to create user namespaces")
	}
	return process, err
}

type setupRequest struct {
	Policy    policy
	WorkerEnv []string
}

// runSetup replaces this process with a confined worker. It returns only after sending an error to the runner.
func runSetup() {
	runtime.LockOSThread()
	err := execWorker()
	_ = gob.NewEncoder(os.NewFile(callsFD, "runner")).Encode(reply{Message: err.Error()})
}

func execWorker() error {
	var request setupRequest
	encodedPolicy := os.NewFile(policyFD, "policy")
	if err := errors.Join(gob.NewDecoder(encodedPolicy).Decode(&request), encodedPolicy.Close()); err != nil {
		return err
	}
	p := request.Policy
	if err := enterRootFilesystem(p); err != nil {
		return fmt.Errorf("building the run's root file system: %w", err)
	}
	// Programs such as the JVM resolve the host name, which must work without DNS.
	if err := unix.Sethostname([]byte("localhost")); err != nil {
		return os.NewSyscallError("sethostname", err)
	}
	if !p.Network {
		if err := enableLoopback(); err != nil {
			return fmt.Errorf("enabling the loopback interface: %w", err)
		}
	}
	// Rules refer to inodes, so they are built only now that "/" is the run's.
	layers, err := landlockLayers(p, func() (int, error) {
		unix.CloseOnExec(portRulesetFD)
		return portRulesetFD, nil
	})
	if err != nil {
		return fmt.Errorf("building the Landlock rules: %w", err)
	}
	if p.UID != 0 {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(p.UID), syscall.Setuid(p.UID)); err != nil {
			return fmt.Errorf("changing to uid %d: %w", p.UID, err)
		}
	}
	if err := confineThread(p, layers); err != nil {
		return err
	}
	return os.NewSyscallError("execve", syscall.Exec(self, []string{"sandbox-worker"}, request.WorkerEnv))
}

func enableLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
