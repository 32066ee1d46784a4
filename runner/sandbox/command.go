package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"time"
)

// DefaultKeep is how much of the end of each stream a Result holds, unless the command says otherwise.
const DefaultKeep = 64 << 10

// userName is the name of the account under which commands run.
const userName = "cabinet"

// Command is a program to run in a box.
type Command struct {
	// Args start with the program, which is looked up on the box's PATH.
	Args []string
	// Dir is the working directory. A relative or empty one starts at the workspace.
	Dir string
	// Env adds NAME=value pairs to the box's own few. Nothing comes from the runner's environment.
	Env []string
	// Stdin is empty when nil.
	Stdin io.Reader
	// Stdout and Stderr, if set, also get the whole of each stream as it comes, each from its own
	// goroutine and never after Run returns. An error from either kills the command.
	Stdout, Stderr io.Writer
	// Keep is how many bytes of the end of each stream the Result holds. 0 is DefaultKeep.
	Keep int
	// Timeout kills the command's process group, as the end of the context does. 0 is none.
	Timeout time.Duration
}

// Shell returns the arguments that run a script with sh.
func Shell(script string) []string { return []string{"/bin/sh", "-c", script} }

// Output is the end of one stream.
type Output struct {
	Tail []byte
	// Dropped counts the bytes that came before Tail.
	Dropped int64
}

// Result is how a command ended.
type Result struct {
	// ExitCode is -1 if the command was killed or never started.
	ExitCode       int
	Stdout, Stderr Output
	// TimedOut is whether the command's own Timeout killed it.
	TimedOut bool
	// Err says why the command did not start or was cut short. An exit code or a timeout is no error.
	// It is a *LimitError if the run exceeded a limit while the command ran.
	Err error
}

// Run runs a command and returns when its own process has ended.
// What it left in the background lives on until KillAll or Close.
func (b *Box) Run(ctx context.Context, command Command) Result {
	if len(command.Args) == 0 {
		return Result{ExitCode: -1, Err: errors.New("the command names no program")}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	errTimedOut := errors.New("timed out")
	if command.Timeout > 0 {
		defer time.AfterFunc(command.Timeout, func() { cancel(errTimedOut) }).Stop()
	}

	ours, theirs, err := stdioPipes(b.policy.UID)
	if err != nil {
		return Result{ExitCode: -1, Err: err}
	}
	defer ours[0].Close()
	go feed(ours[0], command.Stdin)
	keep := cmp.Or(command.Keep, DefaultKeep)
	stdout := capture(ours[1], keep, command.Stdout, cancel)
	stderr := capture(ours[2], keep, command.Stderr, cancel)

	answer, err := b.call(ctx, request{Op: opRun, Path: b.Abs(command.Dir), Args: command.Args, Env: append(b.environment(), command.Env...)}, theirs...)
	closeAll(theirs)
	result := Result{ExitCode: answer.ExitCode, Stdout: stdout.finish(), Stderr: stderr.finish(), Err: cmp.Or(stdout.err, stderr.err)}
	if err != nil {
		cause := context.Cause(ctx)
		result.ExitCode, result.TimedOut = -1, errors.Is(cause, errTimedOut)
		if !result.TimedOut {
			result.Err = cmp.Or(cause, err)
		}
	}
	return result
}

func (b *Box) environment() []string {
	return append([]string{
		"PATH=" + b.sandbox.view.searchPath,
		"HOME=" + b.policy.Temp,
		"TMPDIR=" + b.policy.Temp,
		"USER=" + userName,
		"LANG=C.UTF-8",
		"TERM=dumb",
		"GIT_CONFIG_NOSYSTEM=1",
	}, b.sandbox.view.env...)
}

func feed(pipe *os.File, input io.Reader) {
	defer pipe.Close()
	if input != nil {
		_, _ = io.Copy(pipe, input) // A command need not read its input.
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
