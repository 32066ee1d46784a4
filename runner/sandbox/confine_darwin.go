package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// baseProfile denies all but what programs need to start. In a profile the last rule that matches decides.
// The sysctls leave out kern.proc and kern.procargs2, which show other processes and their environments.
const baseProfile = `(version 1)
(deny default)
(allow process-fork process-exec)
(allow signal (target same-sandbox))
(deny process-info*)
(allow process-info* (target same-sandbox))
(allow file-read-metadata)
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax") (sysctl-name "kern.hostname") (sysctl-name "kern.version") (sysctl-name "kern.ngroups")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.maxproc") (sysctl-name "kern.usrstack64")
  (sysctl-name "kern.secure_kernel") (sysctl-name "sysctl.proc_translated") (sysctl-name "vm.loadavg"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read* file-map-executable (literal (param "BINARY")))
(allow file-read* file-write* file-map-executable (subpath (param "WORKSPACE")) (subpath (param "TEMP")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound network-outbound (subpath (param "WORKSPACE")) (subpath (param "TEMP")))
`

const networkProfile = `(allow system-socket (socket-domain AF_INET) (socket-domain AF_INET6) (socket-domain AF_ROUTE))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow sysctl-read (sysctl-name-prefix "net.routetable."))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.DNSConfiguration"))
(deny network-outbound (remote tcp "*:80"))
`

func executable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// systemPaths leaves out /System as a whole, under which /System/Volumes/Data leads to every user's files.
func systemPaths() []string {
	return []string{
		"/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes/*", "/System/Volumes/Preboot/Cryptexes",
		"/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Frameworks", "/Library/Java", "/Applications/Xcode.app",
		"/opt/homebrew/bin", "/opt/homebrew/Cellar", "/opt/homebrew/lib", "/opt/homebrew/opt", "/opt/homebrew/share",
		"/opt/homebrew/etc/ca-certificates", "/opt/homebrew/etc/openssl*", "/nix/store",
		"/var/db/dyld", "/var/db/timezone", "/var/select",
		"/etc/hosts", "/etc/resolv.conf", "/etc/passwd", "/etc/group", "/etc/protocols", "/etc/services", "/etc/ssl",
	}
}

func chooseMeans(mode Mode, _ int) (means, error) {
	if mode != Auto && mode != Seatbelt {
		return means{}, fmt.Errorf("%w in mode %q: macOS offers %q", ErrUnsupported, mode, Seatbelt)
	}
	if _, err := os.Stat(sandboxExec); err != nil {
		return means{}, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	return means{Mode: Seatbelt}, nil
}

// prepareWorker returns a function that starts a confined worker.
// Paths go in as parameters, so that none can be read as part of the profile.
func prepareWorker(p policy) (func(*os.ProcAttr) (*os.Process, error), error) {
	binary, err := executable()
	if err != nil {
		return nil, err
	}
	args := []string{sandboxExec, "-D", "BINARY=" + binary, "-D", "WORKSPACE=" + p.Workspace, "-D", "TEMP=" + p.Temp}
	var profile strings.Builder
	profile.WriteString(baseProfile)
	for i, path := range p.Readable {
		args = append(args, "-D", fmt.Sprintf("READ%d=%s", i, path))
		fmt.Fprintf(&profile, "(allow file-read* file-map-executable (subpath (param \"READ%d\")))\n", i)
	}
	if p.Network {
		profile.WriteString(networkProfile)
	}
	args = append(args, "-p", profile.String(), binary)
	return func(attr *os.ProcAttr) (*os.Process, error) { return os.StartProcess(sandboxExec, args, attr) }, nil
}

// hardenWorker has nothing to add: the profile already forbids tracing.
func hardenWorker() error { return nil }

// runSetup is never reached, since macOS has no namespaces.
func runSetup() {}

// computeTaskRlimit returns 0 for no limit, since macOS counts all of the user's processes together.
func computeTaskRlimit(policy) int { return 0 }

func raiseOOMScore() (restore func()) { return func() {} }

// newLauncher adds nothing: the profile's file-write* covers a file's metadata.
func newLauncher([]string) (func(start func() error) error, error) {
	return func(start func() error) error { return start() }, nil
}
