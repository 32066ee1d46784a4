//go:build linux || darwin

package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"
)

// restTime is the pause after which a worker gives its free memory back. Most of its life is waiting for a model.
const restTime = 500 * time.Millisecond

// serveWorker carries out a box's calls. It is confined from its first instruction.
func serveWorker(runner *net.UnixConn) error {
	var ready reply
	running := newCommands()
	settings, err := applyWorkerSettings()
	if err == nil {
		running.launch, err = newLauncher(settings.MetadataDirs)
	}
	if err != nil {
		ready.Message = err.Error()
	}
	if err := errors.Join(gob.NewEncoder(runner).Encode(ready), ready.err()); err != nil {
		return err
	}
	rest := time.AfterFunc(restTime, debug.FreeOSMemory)
	for {
		conn, files, err := accept(runner)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() {
			running.answer(conn, files)
			rest.Reset(restTime)
		}()
	}
}

// commands are the worker's running children. It reaps them itself, since orphans come to it too.
type commands struct {
	mu    sync.Mutex
	exits map[int]chan<- syscall.WaitStatus
	// launch runs the function that starts a command.
	launch func(start func() error) error
}

func newCommands() *commands {
	c := &commands{exits: map[int]chan<- syscall.WaitStatus{}}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			c.reap()
		}
	}()
	return c
}

func (c *commands) reap() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return
		}
		if exit, ok := c.exits[pid]; ok && !status.Stopped() {
			exit <- status
			delete(c.exits, pid)
		}
	}
}

func (c *commands) answer(conn *net.UnixConn, files []*os.File) {
	defer conn.Close()
	defer closeAll(files)
	var req request
	var answer reply
	err := gob.NewDecoder(conn).Decode(&req)
	switch {
	case err != nil:
	case req.Op == opRun:
		answer, err = c.run(conn, req, files)
	default:
		answer, err = operate(req)
	}
	if err != nil {
		answer = failedReply(err)
	}
	_ = gob.NewEncoder(conn).Encode(answer)
}

// run waits for a command, and kills its process group if the caller hangs up first.
func (c *commands) run(caller *net.UnixConn, req request, stdio []*os.File) (reply, error) {
	exit := make(chan syscall.WaitStatus, 1)
	pid, err := c.start(req, stdio, exit)
	if err != nil {
		return reply{}, err
	}
	hungUp := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, caller)
		close(hungUp)
	}()
	select {
	case status := <-exit:
		return reply{ExitCode: status.ExitStatus(), Signal: status.Signal()}, nil
	case <-hungUp:
		_ = syscall.Kill(-pid, syscall.SIGKILL)
		<-exit
		return reply{}, context.Canceled
	}
}

func (c *commands) start(req request, stdio []*os.File, exit chan<- syscall.WaitStatus) (int, error) {
	if len(stdio) != 3 {
		return 0, syscall.EMFILE
	}
	// The fork's own error would not say whether the folder or the program is missing.
	if _, err := os.Stat(req.Path); err != nil {
		return 0, fmt.Errorf("the working directory cannot be entered: %s", err.Error())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, pair := range req.Env {
		if path, ok := strings.CutPrefix(pair, "PATH="); ok {
			_ = os.Setenv("PATH", path) // exec.Command looks programs up on this process's PATH.
		}
	}
	command := exec.Command(req.Args[0], req.Args[1:]...)
	command.Dir, command.Env, command.SysProcAttr = req.Path, req.Env, ownSession()
	command.Stdin, command.Stdout, command.Stderr = stdio[0], stdio[1], stdio[2]
	if err := c.launch(command.Start); err != nil {
		return 0, err
	}
	pid := command.Process.Pid
	c.exits[pid] = exit
	return pid, command.Process.Release()
}
