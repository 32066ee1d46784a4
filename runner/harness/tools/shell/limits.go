package shell

import (
	"errors"
	"fmt"

	"git.example/cabinet.git/runner/sandbox"
)

var adviceByResource = map[string]string{
	sandbox.ResourceMemory:    "Use less memory, or run fewer processes at once.",
	sandbox.ResourceProcesses: "Run fewer processes at once.",
	sandbox.ResourceDisk:      "Delete the files that you do not need now: the run is stopped if they grow while it is over the limit.",
}

// DescribeViolation returns the message for a model whose command exceeded one of the run's limits, and otherwise "".
func DescribeViolation(result sandbox.Result) string {
	violation, _ := errors.AsType[*sandbox.LimitError](result.Err)
	return formatViolation("The command failed", violation)
}

// TakeBackgroundViolation returns, once, the message for a limit that was exceeded between commands, and otherwise "".
func (s Shell) TakeBackgroundViolation() string {
	return formatViolation("Before this command", s.Box.TakeUnreportedViolation())
}

func formatViolation(prefix string, violation *sandbox.LimitError) string {
	if violation == nil {
		return ""
	}
	return fmt.Sprintf("%s: %v. %s", prefix, violation, adviceByResource[violation.Resource])
}
