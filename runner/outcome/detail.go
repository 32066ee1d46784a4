package outcome

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"git.example/cabinet.git/shared/telemetry"
	"git.example/cabinet.git/shared/written"
)

// buildDetail fits 2000 bytes by dropping the oldest messages, and then the end of the last.
func (e Evidence) buildDetail() string {
	const maxBytes = 2000
	head := fmt.Sprintf("The harness exited with code %d and no session status.", e.ExitCode)
	if e.StopCause != NotStopped {
		head = fmt.Sprintf("The harness was stopped: %s.", strings.TrimSuffix(e.StopDetail, "."))
	} else if e.Ending.Status != "" {
		head = fmt.Sprintf("The harness exited with code %d and the status %s.", e.ExitCode, e.Ending.Status)
	}
	if e.isTimedOut() && e.wasStarved() {
		head += " Its providers kept failing."
	}
	if e.Ending.Breach != nil {
		head = e.describeBreach(*e.Ending.Breach) + " " + head
	}
	messages := e.Ending.Errors
	if len(messages) == 0 && e.Ending.Failure != "" {
		messages = []string{e.Ending.Failure}
	}
	if len(messages) == 0 {
		messages = strings.Split(strings.TrimSpace(e.Stderr), "\n")
	}
	for {
		detail := strings.TrimSpace(head + "\n" + strings.Join(messages, "\n"))
		if len(detail) <= maxBytes || len(messages) == 1 {
			return written.Cut(detail, maxBytes)
		}
		messages = messages[1:]
	}
}

// describeBreach names a limit by its key in the configuration.
func (e Evidence) describeBreach(breach telemetry.Breach) string {
	keys := map[string]string{
		"turns": "maxTurns", "runtime": "maxRuntimeSecs", "cost": "maxCost", "consecutive_errors": "maxConsecutiveErrors", "error_rate": "maxErrorRate",
	}
	format := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	if breach.Limit == "cost" && e.Exhaustion != nil && e.Exhaustion.Required.Sign() > 0 {
		return fmt.Sprintf("The ceiling maxCost of %s was reached: %s USD was spent or reserved, and the next request would have had to reserve %s USD.",
			format(breach.Threshold), format(breach.Observed), e.Exhaustion.Required)
	}
	return fmt.Sprintf("The ceiling %s of %s was reached, at %s.", cmp.Or(keys[breach.Limit], breach.Limit), format(breach.Threshold), format(breach.Observed))
}
