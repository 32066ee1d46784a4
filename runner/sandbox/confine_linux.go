package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// self is this binary, even after it has been replaced on disk.
const self = "/proc/self/exe"

func executable() (string, error) { return self, nil }

// systemPaths are patterns for what programs need to start. Most of /etc is left out, since it
// may hold the runner's own settings.
func systemPaths() []string {
	paths := []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
		"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version", "/proc/filesystems",
		"/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
	}
	for _, name := range []string{
		"alternatives", "ld.so.*", "ld-musl-*", "passwd", "group", "nsswitch.conf", "os-release", "debian_version",
		"hosts", "host.conf", "resolv.conf", "gai.conf", "protocols", "services",
		"ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/ca-trust", "pki/tls/certs", "pki/tls/openssl.cnf", "crypto-policies",
		"localtime", "timezone", "locale.alias", "mime.types", "magic", "terminfo", "fonts", "profile", "bash.bashrc", "gitattributes",
		"python*", "perl", "php", "java*", "maven/m2.conf", "maven/logging", "R",
	} {
		paths = append(paths, "/etc/"+name)
	}
	return paths
}

func chooseMeans(mode Mode, maxABI int) (means, error) {
	abi, _ := ll.LandlockGetABIVersion() // An error leaves a version that every case below refuses.
	if maxABI > 0 {
		abi = min(abi, maxABI)
	}
	root := os.Geteuid() == 0
	switch {
	case auditArch() == 0:
		return means{}, fmt.Errorf("%w on %s", ErrUnsupported, runtime.GOARCH)
	case (mode == Auto || mode == LandlockUID) && root && abi >= abiRename:
		return means{Mode: LandlockUID, ABI: abi}, nil
	case (mode == Auto || mode == UID) && root:
		return means{Mode: UID}, nil
	case (mode == Auto || mode == Landlock) && abi >= abiTruncate:
		return means{Mode: Landlock, ABI: abi}, nil
	}
	return means{}, fmt.Errorf("%w in mode %q: Linux offers %q, which takes Landlock ABI %d (Linux 6.2; this kernel has %d), %q, which takes root, and %q",
		ErrUnsupported, mode, Landlock, abiTruncate, max(abi, 0), UID, LandlockUID)
}

// prepareWorker returns a function, to be called once, that starts a confined worker.
func prepareWorker(p policy) (func(*os.ProcAttr) (*os.Process, error), error) {
	if p.Means.Namespaces {
		return func(attr *os.ProcAttr) (*os.Process, error) { return startInNamespaces(p, attr) }, nil
	}
	layers, err := landlockLayers(p, openPortRuleset)
	if err != nil {
		return nil, fmt.Errorf("building the Landlock rules: %w", err)
	}
	return func(attr *os.ProcAttr) (process *os.Process, err error) {
		defer closeLayers(layers)
		if p.UID != 0 {
			attr.Sys.Credential = &syscall.Credential{Uid: uint32(p.UID), Gid: uint32(p.UID)}
		}
		onDisposableThread(func() {
			if err = confineThread(p, layers); err == nil {
				process, err = os.StartProcess(self, []string{"sandbox-worker"}, attr)
			}
		})
		return process, err
	}, nil
}

// onDisposableThread runs f on a thread that ends with it. That is never the main thread,
// which cannot end, and whose rights decide who may signal the process.
func onDisposableThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			onDisposableThread(f)
			return
		}
		f()
	}()
	<-done
}

// confineThread restricts the calling thread, and so every process that it starts.
func confineThread(p policy, layers []int) error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	if err := restrictCPUs(p.Limits); err != nil {
		return fmt.Errorf("restricting the run to %d processors: %w", p.Limits.CPUCount, err)
	}
	if err := dropCapabilities(p.UID != 0 && !p.Means.Namespaces); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	for _, ruleset := range layers {
		if err := ll.LandlockRestrictSelf(ruleset, 0); err != nil {
			return fmt.Errorf("applying Landlock: %w", err)
		}
	}
	if err := installFilter(syscallFilter(p)); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	return nil
}

// dropCapabilities keeps at most the two that a change of uid needs, and which that change clears.
func dropCapabilities(changingUID bool) error {
	var sets [2]unix.CapUserData
	if changingUID {
		sets[0].Permitted = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
		sets[0].Effective = sets[0].Permitted
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
}

// hardenWorker keeps the run from tracing its worker, and keeps the run's orphans under it.
func hardenWorker() error {
	return errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}
