package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

const (
	// roleVariable tells Main which helper this process is.
	roleVariable = "CABINET_SANDBOX_ROLE"
	// rootVariable tells the warden which folder to remove when the runner has gone.
	rootVariable = "CABINET_SANDBOX_ROOT"
	roleWarden   = "warden"
	roleWorker   = "worker"
	roleSetup    = "setup"

	helperTimeout = 30 * time.Second
)

// warden is the runner's handle on the process that starts workers and ends their descendants.
type warden struct {
	process *os.Process
	calls   *net.UnixConn
	exited  chan struct{}
}

func startWarden(root string) (*warden, error) {
	if _, err := os.Stat(root); err != nil {
		return nil, err
	}
	binary, err := executable()
	if err != nil {
		return nil, err
	}
	calls, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	process := &exec.Cmd{
		Path: binary, Args: []string{"sandbox-warden"}, Dir: "/",
		Env:    []string{roleVariable + "=" + roleWarden, rootVariable + "=" + root},
		Stderr: os.Stderr, ExtraFiles: []*os.File{theirs}, SysProcAttr: ownSession(),
	}
	if err := process.Start(); err != nil {
		calls.Close()
		return nil, err
	}
	w := &warden{process: process.Process, calls: calls, exited: make(chan struct{})}
	go func() {
		_ = process.Wait()
		calls.Close()
		close(w.exited)
	}()
	return w, nil
}

func (w *warden) died() bool { return isClosed(w.exited) }

func (w *warden) stop() error {
	w.calls.Close()
	select {
	case <-w.exited:
		return nil
	case <-time.After(helperTimeout):
		return fmt.Errorf("the sandbox's warden (process %d) is still ending processes", w.process.Pid)
	}
}

// worker is the runner's handle on one box's confined process.
type worker struct {
	calls *net.UnixConn
	// leash leads to the warden, which ends the worker when this side closes,
	// and sends one byte once the worker and its descendants are gone.
	leash *net.UnixConn
	gone  chan struct{}
	// swept is set before gone closes, and stays false if the warden itself was killed.
	swept bool
	pid   int
	// violation is set before the worker is stopped for exceeding a limit.
	violation atomic.Pointer[LimitError]
}

func (w *warden) startWorker(p policy) (*worker, error) {
	calls, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	leash, err := dial(w.calls, theirs)
	theirs.Close()
	if err != nil {
		calls.Close()
		return nil, fmt.Errorf("reaching the warden: %w", err)
	}
	started := &worker{calls: calls, leash: leash, gone: make(chan struct{})}
	if err := started.handshake(p); err != nil {
		calls.Close()
		leash.Close()
		return nil, fmt.Errorf("starting the worker: %w", err)
	}
	go func() {
		_, err := leash.Read(make([]byte, 1))
		started.swept = err == nil
		close(started.gone)
	}()
	return started, nil
}

// handshake waits for the warden to start the worker, and for the worker to be ready.
func (w *worker) handshake(p policy) error {
	if err := gob.NewEncoder(w.leash).Encode(p); err != nil {
		return err
	}
	for _, conn := range []*net.UnixConn{w.leash, w.calls} {
		var answer reply
		_ = conn.SetReadDeadline(time.Now().Add(helperTimeout))
		if err := errors.Join(gob.NewDecoder(conn).Decode(&answer), answer.err()); err != nil {
			return err
		}
		_ = conn.SetReadDeadline(time.Time{})
		if conn == w.leash {
			w.pid = answer.PID
		}
	}
	return nil
}

func (w *worker) ended() bool { return isClosed(w.gone) }

func (w *worker) stop() error {
	_ = w.leash.CloseWrite()
	w.calls.Close()
	select {
	case <-w.gone:
		w.leash.Close()
		if !w.swept {
			return errors.New("the sandbox's warden was killed, so processes of the run may be left")
		}
		return nil
	case <-time.After(helperTimeout):
		return errors.New("a process in the sandbox could not be ended")
	}
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
