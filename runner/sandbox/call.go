package sandbox

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// ErrInterrupted means that the box's processes were ended during a call: by KillAll, for a limit, or because
// the run killed or froze its own worker. The next call starts afresh.
var ErrInterrupted = errors.New("every process in the sandbox was ended")

const (
	// patience is how long a worker has to answer once its caller has given up.
	patience = 2 * time.Second
	// maxReplyBytes bounds what the runner takes from a worker, which shares the run's confinement.
	maxReplyBytes = 2 * MaxReadBytes
)

type operation int

const (
	opRun operation = iota
	opRead
	opWrite
	opList
	opStat
	opRemove
)

// request and reply cross a socket that serves one call. Closing it early cancels the call.
type request struct {
	Op     operation
	Path   string
	Args   []string
	Env    []string
	Data   []byte
	Mode   os.FileMode
	Offset int64
	Limit  int
}

type reply struct {
	Errno    syscall.Errno
	Message  string
	ExitCode int
	// Signal is what killed a command, if its ExitCode is -1.
	Signal syscall.Signal
	// PID is a new worker's, in the warden's PID namespace.
	PID     int
	Data    []byte
	Info    Info
	Entries []Info
}

func failedReply(err error) reply {
	var r reply
	if !errors.As(err, &r.Errno) {
		r.Message = err.Error()
	}
	if r.Errno == syscall.EROFS { // A denied write is the same error in every mode.
		r.Errno = syscall.EACCES
	}
	return r
}

func (r reply) err() error {
	switch {
	case r.Errno != 0:
		return r.Errno
	case r.Message != "":
		return errors.New(r.Message)
	}
	return nil
}

// call has the worker carry out one request, and hands it copies of the files.
func (b *Box) call(ctx context.Context, req request, files ...*os.File) (reply, error) {
	if err := ctx.Err(); err != nil {
		return reply{}, err
	}
	w, err := b.liveWorker()
	if err != nil {
		return reply{}, err
	}
	return b.monitorCall(w, req.Op, func() (reply, error) { return b.sendRequest(ctx, w, req, files) })
}

func (b *Box) sendRequest(ctx context.Context, w *worker, req request, files []*os.File) (reply, error) {
	conn, err := dial(w.calls, files...)
	if err != nil {
		return reply{}, errors.Join(ErrInterrupted, err, b.retire(w))
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() {
		_ = conn.CloseWrite()
		_ = conn.SetDeadline(time.Now().Add(patience))
	})()

	var answer reply
	sendErr := gob.NewEncoder(conn).Encode(req)
	receiveErr := gob.NewDecoder(io.LimitReader(conn, maxReplyBytes)).Decode(&answer)
	switch {
	case receiveErr != nil:
		return reply{}, errors.Join(ErrInterrupted, ctx.Err(), b.retire(w))
	case sendErr != nil:
		return reply{}, errors.Join(ctx.Err(), sendErr)
	case answer.err() != nil && ctx.Err() != nil:
		return reply{}, ctx.Err()
	}
	return answer, answer.err()
}
