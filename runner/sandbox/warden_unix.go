//go:build linux || darwin

package sandbox

import (
	"context"
	"encoding/gob"
	"io"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// ward is the warden's record of its workers.
type ward struct {
	// mu keeps a sweep from taking a worker that is just starting for a stray.
	mu      sync.Mutex
	workers map[int]bool
}

// serveWarden starts workers until the runner's socket closes, as it does however the runner ends.
func serveWarden(runner *net.UnixConn) error {
	if err := adoptOrphans(); err != nil {
		return err
	}
	// A service manager signals all of the runner's processes at once, and this one must go last.
	// Unlike an ignored signal, a caught one is not passed on to the workers.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	ctx, cancel := context.WithCancel(context.Background())
	w := ward{workers: map[int]bool{}}
	var watching sync.WaitGroup
	for {
		leash, files, err := accept(runner)
		if err != nil {
			break
		}
		watching.Go(func() { w.watch(ctx, leash, files) })
	}
	cancel()
	watching.Wait()
	return removeTree(os.Getenv(rootVariable))
}

// watch sees one worker from its start until nothing of it is left.
func (w *ward) watch(ctx context.Context, leash *net.UnixConn, files []*os.File) {
	defer leash.Close()
	defer context.AfterFunc(ctx, func() { _ = leash.CloseRead() })()
	var p policy
	var process *os.Process
	err := gob.NewDecoder(leash).Decode(&p)
	if err == nil {
		process, err = w.start(p, files[0])
	}
	closeAll(files)
	if err != nil {
		_ = gob.NewEncoder(leash).Encode(reply{Message: err.Error()})
		return
	}
	_ = gob.NewEncoder(leash).Encode(reply{PID: process.Pid})
	pid := process.Pid
	go func() {
		_, _ = io.Copy(io.Discard, leash)
		_ = process.Kill()
	}()
	_, _ = process.Wait()
	w.sweep(pid, p)
	_, _ = leash.Write([]byte{0})
}

func (w *ward) start(p policy, calls *os.File) (*os.Process, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	launch, err := prepareWorker(p)
	if err != nil {
		return nil, err
	}
	env, stderr := []string{roleVariable + "=" + roleWorker, "GOMAXPROCS=1", "GOGC=25", encodeWorkerSettings(p)}, null
	if p.Cell != "" { // A second thread lets a cell watch over its first.
		env, stderr = []string{roleVariable + "=" + p.Cell, "GOMAXPROCS=2"}, calls
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	defer raiseOOMScore()()
	process, err := launch(&os.ProcAttr{Dir: "/", Env: env, Files: []*os.File{null, null, stderr, calls}, Sys: ownSession()})
	if err == nil {
		w.workers[process.Pid] = true
	}
	return process, err
}

// sweep kills what a dead worker left, generation by generation, until nothing remains.
func (w *ward) sweep(worker int, p policy) {
	w.mu.Lock()
	delete(w.workers, worker)
	for w.killStrays(p) {
		w.mu.Unlock()
		time.Sleep(100 * time.Microsecond)
		w.mu.Lock()
	}
	w.mu.Unlock()
}
