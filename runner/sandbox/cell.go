package sandbox

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
)

// cellRoles holds what each kind of cell does.
var cellRoles = map[string]func(runner io.ReadWriter) error{}

// RegisterCell makes a kind of cell known to Main. Call it from an init function.
func RegisterCell(role string, serve func(runner io.ReadWriter) error) { cellRoles[role] = serve }

// Cell is a process that can compute, and talk to the runner, and nothing else: it has no
// files, not even its box's, and no network. What it prints as it crashes arrives on the same connection.
type Cell struct {
	net.Conn
	worker *worker
}

// OpenCell starts a cell of a registered role. KillAll leaves it alone, so close it before the box.
func (b *Box) OpenCell(role string) (*Cell, error) {
	b.mu.Lock()
	closed := b.closed
	b.mu.Unlock()
	if closed {
		return nil, fs.ErrClosed
	}
	nowhere := filepath.Join(b.dir, "nowhere")
	// What is readable serves the dynamic loader, where the binary has one.
	cellMeans := b.policy.Means
	cellMeans.Namespaces = false // A cell can make no system call that a namespace would affect.
	w, err := b.sandbox.startWorker(policy{Means: cellMeans, UID: b.policy.UID, Readable: b.policy.Readable, Workspace: nowhere, Temp: nowhere, Cell: role})
	if err != nil {
		return nil, fmt.Errorf("opening a cell: %w", err)
	}
	return &Cell{Conn: w.calls, worker: w}, nil
}

// Close kills the process, and returns once it is gone.
func (c *Cell) Close() error { return c.worker.stop() }
