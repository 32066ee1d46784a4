// Package sandbox confines what a run does to its workspace and a private temp folder.
//
// A Sandbox keeps one unconfined helper, the warden, which starts one confined worker for each
// Box and ends whatever that worker leaves behind. The worker runs the box's commands and file
// operations. Both are the current binary, so Main must be called first in main and in TestMain.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Mode names a way to confine a run.
type Mode string

// The modes. Auto takes everything that the machine offers.
const (
	Auto        Mode = "auto"
	Landlock    Mode = "landlock"
	UID         Mode = "uid"
	LandlockUID Mode = "landlock+uid"
	Seatbelt    Mode = "seatbelt"

	NamespacesLandlock    = namespacesPrefix + Landlock
	NamespacesUID         = namespacesPrefix + UID
	NamespacesLandlockUID = namespacesPrefix + LandlockUID

	namespacesPrefix Mode = "namespaces+"
)

// stagingDirName is the empty directory on which each mount namespace assembles its root file system.
const stagingDirName = "rootfs"

// ErrUnsupported means that this machine cannot confine a run in the way that was asked for.
var ErrUnsupported = errors.New("no sandbox is available")

// Options configure every box of a Sandbox.
type Options struct {
	// Mode is Auto when empty.
	Mode Mode
	// AllowRead admits toolchains beyond those on the PATH. Each must exist, and may lie in the home folder but not
	// hold it, nor overlap a hidden path. Its bin folder joins the PATH.
	AllowRead []string
	// Hidden are paths that no run may read, such as the data folder. The home folder always is.
	Hidden []string
	// AllowPort80 lets a box have the network where the mode cannot close port 80.
	// Without it, Open refuses such a box.
	AllowPort80 bool

	// maxABI lets tests stand in for an older kernel.
	maxABI int
}

// Sandbox opens boxes. It is safe for concurrent use.
type Sandbox struct {
	means       means
	view        view
	root        string
	allowPort80 bool
	// namespacesErr is why Auto selected a mode without namespaces.
	namespacesErr error
	defaultLimits limits
	// assignedCPUCount spreads the runs that set Resources.CPUs over the processors.
	assignedCPUCount atomic.Int64
	// countOOMKills is replaced in tests, which cannot exhaust the machine's memory.
	countOOMKills func() int64

	mu     sync.Mutex
	warden *warden
}

// New starts a sandbox and proves it on a canary file. It never returns one that failed the proof.
func New(options Options) (*Sandbox, error) {
	if os.Getenv(roleVariable) != "" {
		return nil, errors.New("sandbox.Main must be called first in main and in TestMain")
	}
	mode, needsNamespaces := strings.CutPrefix(string(cmp.Or(options.Mode, Auto)), string(namespacesPrefix))
	means, err := chooseMeans(Mode(mode), options.maxABI)
	if err != nil {
		return nil, err
	}
	if means.Mode == Seatbelt || Mode(mode) != Auto && !needsNamespaces {
		return startSandbox(options, means)
	}
	// Sysctls, security modules and container runtimes each deny a different step, so only an attempt is conclusive.
	means.Namespaces = true
	s, err := startSandbox(options, means)
	namespacesErr, isUnavailable := errors.AsType[*namespacesError](err)
	if needsNamespaces || !isUnavailable {
		return s, err
	}
	means.Namespaces = false
	if s, err = startSandbox(options, means); err == nil {
		s.namespacesErr = namespacesErr
	}
	return s, err
}

func startSandbox(options Options, means means) (*Sandbox, error) {
	root, err := makeRoot()
	if err != nil {
		return nil, fmt.Errorf("making the sandbox's folder: %w", err)
	}
	s := &Sandbox{means: means, root: root, allowPort80: options.AllowPort80, countOOMKills: countOOMKills}
	disk, _ := readDiskState(root) // An unknown size selects the default limit.
	s.defaultLimits = computeDefaultLimits(readMachineState().totalMemoryBytes, disk.sizeBytes)
	if s.view, err = newView(options, root, means); err == nil {
		err = s.prove()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("sandbox (%s): %w", means.getFullMode(), err), s.Close())
	}
	return s, nil
}

// makeRoot makes the folder that holds every box. Other uids can pass through it, but not list it.
func makeRoot() (string, error) {
	parent, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", err
	}
	root, err := os.MkdirTemp(parent, "cabinet-")
	if err != nil {
		return "", err
	}
	return root, errors.Join(os.Chmod(root, 0o711), os.Mkdir(filepath.Join(root, stagingDirName), 0o700))
}

// Mode returns the mode in force, which is never Auto.
func (s *Sandbox) Mode() Mode { return s.means.getFullMode() }

// Limits says, a sentence each, what the mode in force cannot enforce on this machine.
// A runner logs them when it starts.
func (s *Sandbox) Limits() []string {
	limits := s.means.limits()
	if s.namespacesErr != nil {
		limits = slices.Insert(limits, 0, s.namespacesErr.Error())
	}
	if dirs := s.view.unavailableDirs; len(dirs) > 0 {
		remedy := "--allow-read admits a directory"
		if s.means.ownUID() {
			remedy += " that is open to other users"
		}
		limits = append(limits, fmt.Sprintf("runs cannot use the programs in %s, which are on the runner's PATH; %s", strings.Join(dirs, ", "), remedy))
	}
	return limits
}

// Close ends the processes of every box and removes the folders that the sandbox made.
func (s *Sandbox) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.warden != nil {
		if err := s.warden.stop(); err != nil {
			return err
		}
	}
	return removeTree(s.root)
}

// startWorker asks the warden for a worker, first replacing a warden that someone has killed.
func (s *Sandbox) startWorker(p policy) (*worker, error) {
	s.mu.Lock()
	if s.warden == nil || s.warden.died() {
		started, err := startWarden(s.root)
		if err != nil {
			s.mu.Unlock()
			return nil, fmt.Errorf("starting the warden: %w", err)
		}
		s.warden = started
	}
	current := s.warden
	s.mu.Unlock()
	return current.startWorker(p)
}
