package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Spec describes one run's box.
type Spec struct {
	// Workspace is best left empty: the box then makes its own, which goes when the box is
	// closed or the runner dies. A folder given here stays. It serves one box at a time and, where
	// a run has its own uid, every folder above it must let other users pass (t.TempDir does not).
	Workspace string
	// Network opens the machine's network, except for TCP port 80. Without it, a run in namespaces has a private loopback interface.
	Network bool
	// Resources override the default limits.
	Resources Resources
}

// Box is one run's confinement. It is safe for concurrent use.
//
// Once it is open, reach its files only through its methods: a run can plant symlinks, and
// may have a uid that cannot change what the runner wrote.
type Box struct {
	*enclosure
	// start is where relative paths start, if not at the workspace.
	start string
}

// enclosure is what a box shares with those that At makes of it.
type enclosure struct {
	sandbox *Sandbox
	policy  policy
	dir     string
	uidHold io.Closer
	latch   failureLatch
	monitor monitor

	mu     sync.Mutex
	worker *worker
	closed bool
}

// Open returns a box with its worker running.
func (s *Sandbox) Open(spec Spec) (*Box, error) {
	if spec.Network && !s.means.closesPort80() && !s.allowPort80 {
		return nil, fmt.Errorf("%w for a case with the network: closing port 80 takes Landlock on Linux 6.7 or later", ErrUnsupported)
	}
	runLimits, err := s.resolveLimits(spec.Resources)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(s.root, "")
	if err != nil {
		return nil, fmt.Errorf("opening a box: %w", err)
	}
	b := &Box{enclosure: &enclosure{sandbox: s, dir: dir, latch: failureLatch{failed: make(chan struct{})}, policy: policy{
		Means: s.means, Readable: s.view.readable, Symlinks: s.view.symlinks, BoxDir: dir, Limits: runLimits, Network: spec.Network,
		Workspace: filepath.Join(dir, "work"), Temp: filepath.Join(dir, "tmp"),
	}}}
	b.monitor.stopped = make(chan struct{})
	if err := b.furnish(spec.Workspace); err != nil {
		return nil, errors.Join(fmt.Errorf("opening a box: %w", err), b.Close())
	}
	b.startMonitor()
	return b, nil
}

func (b *Box) furnish(given string) error {
	err := os.Chmod(b.dir, 0o711)
	for _, dir := range append(b.policy.listTempDirs(), b.policy.Workspace) {
		err = errors.Join(err, os.Mkdir(dir, 0o700))
	}
	if err != nil {
		return err
	}
	if given != "" {
		if b.policy.Workspace, err = b.sandbox.admitWorkspace(given); err != nil {
			return err
		}
	}
	if b.policy.Means.ownUID() {
		if b.policy.UID, b.uidHold, err = reserveUID(); err != nil {
			return err
		}
		for _, dir := range append(b.policy.listTempDirs(), b.policy.Workspace) {
			if err := chownTree(dir, b.policy.UID); err != nil {
				return err
			}
		}
	}
	_, err = b.liveWorker()
	return err
}

// admitWorkspace refuses a folder that would show a run what is hidden, or that other runs can read.
func (s *Sandbox) admitWorkspace(path string) (string, error) {
	resolved, err := admit(path, slices.Concat(s.view.hidden, s.view.readable, []string{s.root}), nil)
	switch {
	case err != nil:
		return "", fmt.Errorf("workspace %s: %w", path, err)
	case withinAny(resolved, s.view.readable):
		return "", fmt.Errorf("workspace %s lies in a folder that every run can read", path)
	case s.means.ownUID() && !s.means.Namespaces && !passable(filepath.Dir(resolved)):
		return "", fmt.Errorf("workspace %s lies in a folder that the run's uid cannot enter", path)
	}
	return resolved, os.Chmod(resolved, 0o700)
}

// Workspace returns the absolute path at which relative paths start.
func (b *Box) Workspace() string { return cmp.Or(b.start, b.policy.Workspace) }

// At returns the same box with another folder as its Workspace. It grants and withholds nothing.
func (b *Box) At(dir string) *Box { return &Box{b.enclosure, b.Abs(dir)} }

// Temp returns the absolute path of the private temp folder, which is also the run's HOME.
func (b *Box) Temp() string { return b.policy.Temp }

// KillAll ends every process that the box has started, and returns once they are gone.
// Calls in progress fail with ErrInterrupted. The box stays usable.
func (b *Box) KillAll() error {
	b.monitor.disk.extensionRequested.Store(true)
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stopWorker()
}

// ClearTemp is KillAll, and then empties the temp directory and the run's private /tmp, /var/tmp and /dev/shm.
func (b *Box) ClearTemp() error {
	b.monitor.disk.extensionRequested.Store(true)
	b.mu.Lock()
	defer b.mu.Unlock()
	if err := errors.Join(b.stopWorker(), os.Chmod(b.dir, 0o711)); err != nil {
		return err
	}
	var err error
	for _, dir := range b.policy.listTempDirs() {
		err = errors.Join(err, emptyDirectory(dir))
	}
	return errors.Join(err, b.removeSharedTempFiles())
}

func (b *Box) removeSharedTempFiles() (err error) {
	for _, path := range listSharedTempFiles(b.policy) {
		err = errors.Join(err, os.RemoveAll(path))
	}
	return err
}

// Close ends every process and removes the folders that the box made. It may be called again.
func (b *Box) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	b.closed = true
	close(b.monitor.stopped)
	if err := b.stopWorker(); err != nil {
		return err
	}
	err := errors.Join(removeTree(b.dir), b.removeSharedTempFiles())
	if b.uidHold == nil {
		return err
	}
	// A later run may draw the same uid.
	if !within(b.policy.Workspace, b.dir) {
		err = errors.Join(err, chownTree(b.policy.Workspace, os.Geteuid()))
	}
	return errors.Join(err, b.uidHold.Close())
}

func (b *Box) stopWorker() error {
	if b.worker == nil {
		return nil
	}
	if err := b.worker.stop(); err != nil {
		return err
	}
	b.worker = nil
	return nil
}

// liveWorker returns the box's worker, and starts one if there is none.
func (b *Box) liveWorker() (*worker, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, fs.ErrClosed
	}
	if b.worker != nil && b.worker.ended() {
		if err := b.stopWorker(); err != nil {
			return nil, err
		}
	}
	var err error
	if b.worker == nil {
		b.worker, err = b.sandbox.startWorker(b.policy)
	}
	return b.worker, err
}

// retire ends a worker that has died or no longer answers, unless it was replaced already.
func (b *Box) retire(w *worker) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.worker != w {
		return nil
	}
	return b.stopWorker()
}
