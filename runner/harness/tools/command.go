package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"git.example/cabinet.git/runner/harness/hooks"
	"git.example/cabinet.git/runner/harness/tools/shell"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

const defaultShellTimeoutSecs = 120

// offloadOf returns nil unless the profile's shell saves output to files.
func offloadOf(profile capset.Profile) *shell.Offload {
	capability := profile.Enabled("shell")
	if capability == nil || strings.TrimSpace(capability.Implementation) != "offload" {
		return nil
	}
	params := capset.ParamsOf[struct {
		MaxLines count `json:"maxLines"`
		MaxChars count `json:"maxChars"`
	}](capability)
	return &shell.Offload{MaxLines: params.MaxLines.int(), MaxChars: params.MaxChars.int()}
}

type shellArgs struct {
	Command     string   `json:"command" doc:"The command line."`
	TimeoutSecs *float64 `json:"timeout_secs,omitzero" doc:"Seconds after which the command is killed. 120 by default."`
}

type shellData struct {
	ExitCode int    `json:"exitCode"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	Output   string `json:"output"`
}

func (k *Kit) shellTool() Tool {
	shown := "Only the last 16 KiB of output is returned."
	if offload := k.shell.Offload; offload != nil {
		shown = fmt.Sprintf("Only the last %d lines or %d characters are returned; longer output is saved to files that the result names.", offload.MaxLines, offload.MaxChars)
	}
	return New("shell", "Run a command with sh -c, and get its exit code, stdout and stderr. Each call starts afresh in the workspace, with no input. "+shown, k.runShell)
}

func (k *Kit) runShell(ctx context.Context, args shellArgs) Result {
	command := shell.Command{Origin: shell.OriginTool, Line: args.Command, TimeoutSecs: orDefault(args.TimeoutSecs, defaultShellTimeoutSecs)}
	if k.servesPrograms() {
		command.Origin = shell.OriginProgram
	}
	switch {
	case strings.TrimSpace(command.Line) == "":
		return Fail(telemetry.FailureInvalidArgument, "command is empty.")
	case strings.ContainsRune(command.Line, 0):
		return Fail(telemetry.FailureInvalidArgument, "command cannot hold a NUL character.")
	case len(command.Line) > shell.MaxArgumentBytes:
		return Fail(telemetry.FailureLimitExceeded, "command is longer than 128 KiB. Split it up, or put it in a file and run that.")
	case command.TimeoutSecs <= 0:
		return Fail(telemetry.FailureInvalidArgument, "timeout_secs must be above 0.")
	}
	return k.guarded(ctx, hooks.PreShell(command.Line), func() Result {
		earlierViolation := k.shell.TakeBackgroundViolation()
		ran := k.shell.Run(ctx, command)
		result := describeEnding(ran, command.TimeoutSecs)
		if earlierViolation != "" {
			result.Text += "\n" + earlierViolation
		}
		output := k.shell.Show(ctx, ran)
		if output != "" {
			result.Text += "\n" + output
		}
		if k.servesPrograms() && !ran.TimedOut && ran.Err == nil {
			result.Data = shellData{ran.ExitCode, string(ran.Stdout.Tail), string(ran.Stderr.Tail), output}
			if ran.Stdout.Dropped+ran.Stderr.Dropped > 0 {
				result.Notes = []string{fmt.Sprintf("The program got only the last 1 MiB of what `%s` printed.", headline(command.Line))}
			}
			if earlierViolation != "" {
				result.Notes = append(result.Notes, earlierViolation)
			}
		}
		return result
	}, func(ok bool) hooks.Event { return hooks.PostShell(command.Line, ok) })
}

func describeEnding(ran sandbox.Result, timeoutSecs float64) Result {
	switch violation := shell.DescribeViolation(ran); {
	case violation != "":
		return Fail(telemetry.FailureLimitExceeded, "%s", violation)
	case ran.TimedOut:
		return Fail(telemetry.FailureLimitExceeded, "The command was killed after %g s. Raise timeout_secs, or run it in the background.", timeoutSecs)
	case errors.Is(ran.Err, sandbox.ErrInterrupted):
		return Fail(telemetry.FailureOther, "The command was cut short, and so was everything in the background. Kill only processes that you started.")
	case ran.Err != nil:
		return Fail(telemetry.FailureIO, "The command could not be run: %v", ran.Err)
	case ran.ExitCode == -1:
		return Fail(telemetry.FailureOther, "The command was killed by a signal.")
	case ran.ExitCode != 0:
		return Fail(telemetry.FailureOther, "Exit code %d", ran.ExitCode)
	}
	return Done("Exit code 0")
}

func orDefault[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}
