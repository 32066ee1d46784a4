// Package outcome decides from evidence how a run ended, and whether that counts against its model.
// It does no I/O. A run is left out of reports only on proof that the model did not cause its end.
package outcome

import (
	"fmt"
	"time"

	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// The exit codes of a harness.
const (
	// ExitEnded is a session that ended by itself or was canceled.
	ExitEnded = 0
	// ExitFailed is a rejected launch, a model call that failed for good, or a defect of the harness.
	ExitFailed = 1
	// ExitLimit is a limit that any agent reached.
	ExitLimit = 3
)

// StopCause is why the runner stopped a session.
type StopCause int

// The causes.
const (
	NotStopped StopCause = iota
	RuntimeCap
	IdleTimeout
	// ResourceLimit is the run's own limit on memory, disk or processes.
	ResourceLimit
	// Interrupted is any cause outside the run: the machine, the runner's shutdown, or a cancel.
	Interrupted
)

// Evidence is all that is known of a session's end.
type Evidence struct {
	// ExitCode is -1 for a process that a signal ended, or that never started.
	ExitCode int
	// Stderr is what the harness wrote outside its telemetry.
	Stderr string
	Ending telemetry.Ending

	StopCause StopCause
	// StopDetail explains any StopCause but NotStopped.
	StopDetail string

	// Allowance is set where the launch's budget gave the run less than its maxCost.
	Allowance *money.USD
	// Exhaustion is set if the meter stopped the run.
	Exhaustion *meter.Exhaustion
	// FailingFor is how long the providers of a harness outside the meter had been failing at the end, and RuntimeCap its cap.
	// For a metered harness it is 0, since that time is never charged.
	FailingFor, RuntimeCap time.Duration
}

// Result is a run's state, and what the queue is to do about it.
type Result struct {
	Status runs.RunStatus
	// Pause is set if every other run would end in the same way.
	Pause runs.PauseReason
	// NoRetry is set if another attempt would.
	NoRetry bool
}

// Classify returns the result of a session.
func Classify(e Evidence) Result {
	outage := e.Ending.Outage()
	pause := map[telemetry.Outage]runs.PauseReason{telemetry.OutageKey: runs.KeyRefused, telemetry.OutageCredit: runs.NoCredit}[outage]
	costLimited := e.Ending.Breach != nil && (e.Ending.Breach.Limit == "cost" || e.Exhaustion != nil)
	if costLimited && outage == "" && e.StopCause != Interrupted {
		if result, excused := e.classifyCostLimit(); excused {
			return result
		}
	}
	result := Result{Status: runs.RunStatus{State: e.classifyState(outage)}, Pause: pause}
	if result.Status.State != runs.Completed || e.Ending.Status != telemetry.StatusCompleted {
		result.Status.Detail = e.buildDetail()
	}
	return result
}

// minOwnPercent is how much of maxCost the model's own requests, the next one included, must come to for the stop to count.
// A run that only ends at the limit meets some failed call, so excusing every such call would drop the failures alone.
const minOwnPercent = 80

// classifyCostLimit returns false where the model's own requests used up its own maxCost.
func (e Evidence) classifyCostLimit() (result Result, excused bool) {
	result.Status.State = runs.Infrastructure
	switch spent := e.Exhaustion; {
	case e.Allowance != nil:
		result.Status = runs.RunStatus{State: runs.RunCanceled, StoppedByBudget: true, Detail: fmt.Sprintf(
			"The launch's budget stopped this run. It had %s USD left when the run began, which is less than the run's maxCost.", e.Allowance)}
	case spent == nil, spent.ModelCost.Sign() > 0 && spent.ModelCost.Add(spent.Expected).Times(100).Cmp(spent.Limit.Times(minOwnPercent)) >= 0:
		return result, false
	case spent.FailedCost.Sign() > 0:
		result.Status.Detail = fmt.Sprintf("The run reached its maxCost of %s USD after the model's own requests had taken only %s USD. "+
			"The rest was billed, or reserved at its worst case, for calls that a provider failed. %s", spent.Limit, spent.ModelCost, e.Ending.Failure)
	default:
		result.Status.Detail = fmt.Sprintf("The run had spent %s USD, and limits.maxCost of %s USD cannot cover the worst case of its next request, %s USD. Raise it.",
			spent.ModelCost, spent.Limit, spent.Required)
		result.NoRetry = true
	}
	return result, true
}

func (e Evidence) classifyState(outage telemetry.Outage) runs.Outcome {
	const maxOwnExitCode = 128
	switch {
	case outage != "", e.isTimedOut() && e.wasStarved():
		return runs.Infrastructure
	case e.StopCause == RuntimeCap:
		return runs.TimedOut
	case e.StopCause == IdleTimeout:
		return runs.Hung
	case e.StopCause == ResourceLimit:
		return runs.LimitExceeded
	case e.StopCause == Interrupted, e.ExitCode < 0, e.ExitCode > maxOwnExitCode:
		return runs.Infrastructure
	case e.Ending.Status == telemetry.StatusRefused: // No model was called.
		return runs.Infrastructure
	case e.ExitCode == ExitLimit:
		return runs.LimitExceeded
	case e.ExitCode != ExitEnded:
		return runs.HarnessError
	case e.Ending.Status == "":
		return runs.Infrastructure
	}
	return runs.Completed
}

func (e Evidence) isTimedOut() bool {
	return e.StopCause == RuntimeCap || e.Ending.Breach != nil && e.Ending.Breach.Limit == "runtime"
}

// wasStarved reports whether providers had been failing for the last tenth of the time limit that was reached.
func (e Evidence) wasStarved() bool {
	limit := e.RuntimeCap
	if e.StopCause != RuntimeCap {
		limit = time.Duration(e.Ending.Breach.Threshold) * time.Second
	}
	return e.FailingFor > 0 && e.FailingFor >= limit/10
}
