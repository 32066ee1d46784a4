package outcome

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

func foldEnding(status string, payloads ...telemetry.Payload) telemetry.Ending {
	var fold telemetry.Fold
	for _, payload := range append(append([]telemetry.Payload{telemetry.AgentSpawned{ModelID: "m"}}, payloads...), telemetry.SessionEnded{Status: status}) {
		fold.Add(telemetry.Event{Envelope: telemetry.Envelope{AgentID: "root"}, Payload: payload})
	}
	return fold.Ending()
}

func TestClassify(t *testing.T) {
	replied, costBreach := telemetry.AssistantMessage{Text: "Hello."}, telemetry.LimitExceeded{Breach: telemetry.Breach{Limit: "cost"}}
	atCostLimit := func(modelCost, failedCost string, allowance *money.USD) Evidence {
		return Evidence{
			ExitCode: ExitLimit, Ending: foldEnding(telemetry.StatusLimitExceeded, costBreach), Allowance: allowance,
			Exhaustion: &meter.Exhaustion{
				Limit: money.MustParse("0.1"), Expected: money.MustParse("0.01"), ModelCost: money.MustParse(modelCost), FailedCost: money.MustParse(failedCost),
			},
		}
	}
	afterRejection := func(turn telemetry.TurnOutcome, earlier ...telemetry.Payload) Evidence {
		turn.ErrorType = telemetry.ModelRejected
		return Evidence{ExitCode: ExitFailed, Ending: foldEnding(telemetry.StatusModelError, append(earlier, turn)...)}
	}
	canceled, allowance := foldEnding(telemetry.StatusCanceled), new(money.MustParse("0.5"))
	for _, tt := range []struct {
		name     string
		evidence Evidence
		expected string
	}{
		{"finished", Evidence{Ending: foldEnding(telemetry.StatusCompleted)}, "completed"},
		{"finished within a reduced allowance", Evidence{Ending: foldEnding(telemetry.StatusCompleted), Allowance: allowance, Exhaustion: &meter.Exhaustion{}}, "completed"},
		{"a slow model", Evidence{StopCause: RuntimeCap, Ending: canceled}, "timed_out"},
		{"an external harness during an outage", Evidence{StopCause: RuntimeCap, Ending: canceled, RuntimeCap: time.Minute, FailingFor: 6 * time.Second}, "infrastructure"},
		{"an external harness after one failure", Evidence{StopCause: RuntimeCap, Ending: canceled, RuntimeCap: time.Minute, FailingFor: time.Second}, "timed_out"},
		{"an overflow of the first request", afterRejection(telemetry.TurnOutcome{ByModel: true}), "harness_error"},
		{"a request that Cabinet built wrongly", afterRejection(telemetry.TurnOutcome{ByProvider: true}, replied), "infrastructure"},
		{"no credit", afterRejection(telemetry.TurnOutcome{}, telemetry.Log{Level: telemetry.LevelError, Message: "HTTP 402: x"}), "infrastructure no_credit"},
		{"maxCost, spent by the model", atCostLimit("0.07", "0.02", nil), "limit_exceeded"},
		{"maxCost, spent on failed calls", atCostLimit("0.069", "0.03", nil), "infrastructure"},
		{"maxCost below the worst case of a large prompt", atCostLimit("0.002", "0", nil), "infrastructure noRetry"},
		{"maxCost below the first request", atCostLimit("0", "0", nil), "infrastructure noRetry"},
		{"the launch's budget", atCostLimit("0.4", "0", allowance), "canceled byBudget"},
		{"the run's own memory limit", Evidence{StopCause: ResourceLimit, Ending: canceled}, "limit_exceeded"},
		{"the machine", Evidence{StopCause: Interrupted, Ending: canceled}, "infrastructure"},
		{"silence", Evidence{StopCause: IdleTimeout, ExitCode: -1}, "hung"},
		{"killed", Evidence{ExitCode: 137}, "infrastructure"},
	} {
		result := Classify(tt.evidence)
		actual := fmt.Sprint(result.Status.State, " ", result.Pause, map[bool]string{true: "noRetry"}[result.NoRetry], map[bool]string{true: "byBudget"}[result.Status.StoppedByBudget])
		if strings.TrimSpace(actual) != tt.expected || (result.Status.Detail == "") != (tt.expected == "completed") {
			t.Errorf("%s: result = %+v, expected %s with a detail unless completed", tt.name, result, tt.expected)
		}
	}
}
