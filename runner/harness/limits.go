package harness

import (
	"context"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/shared/telemetry"
)

// stop returns the status with which every agent must now end, or "", and the ceiling if it is one.
func (s *session) stop(ctx context.Context) (string, *telemetry.Breach) {
	limits, exhaustion := s.limits, s.Meter.GetExhaustion()
	elapsed, _ := s.Meter.Timer.GetTimes()
	switch {
	case ctx.Err() != nil, s.canceled():
		return telemetry.StatusCanceled, nil
	case s.halted.Load() != nil:
		return *s.halted.Load(), nil
	case limits.MaxRuntimeSecs != nil && elapsed >= clock.Seconds(*limits.MaxRuntimeSecs):
		return telemetry.StatusTimedOut, &telemetry.Breach{Limit: "runtime", Threshold: float64(*limits.MaxRuntimeSecs), Observed: elapsed.Seconds()}
	case exhaustion != nil:
		spent := exhaustion.ModelCost.Add(exhaustion.FailedCost)
		return telemetry.StatusLimitExceeded, &telemetry.Breach{Limit: "cost", Threshold: s.Meter.Limit.Float(), Observed: spent.Float()}
	}
	return "", nil
}

// over reports whether no agent may take another turn.
func (s *session) over(ctx context.Context) bool {
	status, _ := s.stop(ctx)
	return status != ""
}

// mayContinue checks, between turns, everything that can stop an agent from outside.
func (a *agent) mayContinue(ctx context.Context) bool {
	status, breach := a.stop(ctx)
	switch most := a.limits.MaxTurns; {
	case a.status != "":
	case breach != nil:
		a.breach(status, *breach)
	case status != "":
		a.end(status)
	case most != nil && uint64(a.turns) >= *most:
		a.breach(telemetry.StatusExhausted, telemetry.Breach{Limit: "turns", Threshold: float64(*most), Observed: float64(a.turns)})
	}
	return a.status == ""
}

// errorRecord is an agent's recent error turns.
type errorRecord struct {
	streak int
	// since is the turn count at which the instance started.
	since int
	// recent are the numbers of those within errorRateWindow, oldest first.
	recent []int
}

// countOutcome takes in the turn that has just been counted.
func (a *agent) countOutcome(failed bool) {
	record, span := &a.errors, a.limits.ErrorRateWindow
	if record.streak++; !failed {
		record.streak = 0
	}
	if span == nil {
		return
	}
	if failed {
		record.recent = append(record.recent, a.turns)
	}
	if len(record.recent) > 0 && uint64(a.turns-record.recent[0]) >= *span {
		record.recent = record.recent[1:]
	}
}

func (a *agent) checkErrorCeilings() {
	most, span := a.limits.MaxConsecutiveErrors, a.limits.ErrorRateWindow
	switch {
	case a.status != "":
	case most != nil && uint64(a.errors.streak) >= *most:
		a.breach(telemetry.StatusLimitExceeded, telemetry.Breach{Limit: "consecutive_errors", Threshold: float64(*most), Observed: float64(a.errors.streak)})
	case span != nil && uint64(a.turns-a.errors.since) >= *span:
		if rate := float64(len(a.errors.recent)) / float64(*span); rate > *a.limits.MaxErrorRate {
			a.breach(telemetry.StatusLimitExceeded, telemetry.Breach{Limit: "error_rate", Threshold: *a.limits.MaxErrorRate, Observed: rate, Window: *span})
		}
	}
}

func (a *agent) breach(status string, breach telemetry.Breach) {
	breach.Turns, breach.AgentID = a.turns, a.id
	a.log(telemetry.LevelWarn, "The %s ceiling of %v stopped %s, at %v after %d turns.", breach.Limit, breach.Threshold, a.id, breach.Observed, a.turns)
	a.emit(telemetry.LimitExceeded{Breach: breach})
	a.breached.Store(true)
	a.end(status)
}
