package telemetry

import (
	"cmp"
	"regexp"
	"slices"
	"sync"
	"time"
)

// Outage is a reason for ending that the model did not cause.
type Outage string

// The outages. The first two would end every other run as well.
const (
	OutageKey    Outage = "key_refused"
	OutageCredit Outage = "no_credit"
	// OutageForbidden is a 403, which may concern this request alone.
	OutageForbidden Outage = "forbidden"
	OutageProviders Outage = "providers_down"
	// OutageHarness is a defect of the harness, or a handoff model that could not be reached.
	OutageHarness Outage = "harness_failed"
	// OutageHook is a hook that broke before the model had done anything that could break it.
	OutageHook Outage = "hook_failed"
)

// Ending is how a session ended, as far as its events tell.
type Ending struct {
	// Status is "" until session_ended.
	Status string
	// Errors are the latest error logs, oldest first.
	Errors []string
	// FailingSince is when providers began to fail the call in hand, or zero if they have not.
	FailingSince time.Time
	// Failure is the latest way in which they did.
	Failure string
	// Breach is the latest ceiling to stop an agent, or nil.
	Breach *Breach

	endingCauses
}

// endingCauses is what Outage is decided from. Its fields are exported so that a checkpoint keeps them.
type endingCauses struct {
	// RootTurn is the outcome of the root's latest turn.
	RootTurn TurnOutcome
	Replied  bool
	// Answering are the models that have replied, and Unserved those for which providers failed an agent
	// other than the root. Both are replaced and never changed.
	Answering []string
	Unserved  []unserved
}

// Ending returns what is known so far.
func (f *Fold) Ending() Ending {
	ending := f.ending
	ending.Errors = slices.Clone(ending.Errors)
	return ending
}

func (e *Ending) add(agent *foldedAgent, event Event) {
	const errorsKept = 50
	switch p := event.Payload.(type) {
	case Log:
		if p.Level == LevelError {
			e.Errors = append(e.Errors[max(0, len(e.Errors)+1-errorsKept):], p.Message)
		} else if p.Level == LevelWarn && httpStatusPattern().MatchString(p.Message) {
			e.FailingSince = cmp.Or(e.FailingSince, event.Timestamp)
		}
	case ProviderFault:
		if p.Fault == FaultStall {
			e.FailingSince = cmp.Or(e.FailingSince, event.Timestamp)
		}
	case ProviderSwitch:
		if p.Fault != FaultCacheMiss {
			e.FailingSince = cmp.Or(e.FailingSince, event.Timestamp)
		}
	case AttemptFailed:
		e.FailingSince, e.Failure = cmp.Or(e.FailingSince, event.Timestamp.Add(-time.Duration(p.SilentMs)*time.Millisecond)), p.Detail
	case Usage:
		if p.Tokens.Total() > 0 {
			e.noteReply()
		}
	case ToolCall, AssistantMessage:
		e.noteReply()
	case TurnOutcome:
		if p.ErrorType == ModelResponseLoop || p.ErrorType == ModelTimeout && !p.ByProvider && p.ResponseChars > 0 {
			e.noteReply()
		}
		if agent.Root {
			e.RootTurn = p
		}
	case LimitExceeded:
		e.Breach = &p.Breach
	case SessionEnded:
		e.Status = p.Status
	}
	e.addTeammate(agent, event)
}

func (e *Ending) noteReply() { e.Replied, e.FailingSince, e.Failure = true, time.Time{}, "" }

var httpStatusPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s(])([45]\d\d)\b`) })

// httpStatus is the first one named in the last error log, since no event has a field for it.
func (e *Ending) httpStatus() string {
	if len(e.Errors) > 0 {
		if match := httpStatusPattern().FindStringSubmatch(e.Errors[len(e.Errors)-1]); match != nil {
			return match[1]
		}
	}
	return ""
}

// Outage returns "" unless the session ended, or lost part of its team, through no fault of the model's.
func (e Ending) Outage() Outage {
	if outage := e.sessionOutage(); outage != "" || len(e.Unserved) == 0 || e.Status == StatusCanceled {
		return outage
	}
	return OutageProviders
}

func (e Ending) sessionOutage() Outage {
	switch {
	case e.Status == StatusHookError && !e.Replied:
		return OutageHook
	case e.Status != StatusAuthError && e.Status != StatusModelError && e.Status != StatusInternalError:
		return ""
	}
	switch httpStatus := e.httpStatus(); {
	case e.Status == StatusModelError && e.RootTurn.ByModel:
		return ""
	case e.RootTurn.ErrorType == ModelRetryExhausted, e.RootTurn.ErrorType == ModelProviderMismatch, e.RootTurn.ByProvider:
		return OutageProviders
	case httpStatus == "402":
		return OutageCredit
	case httpStatus == "403":
		return OutageForbidden
	case httpStatus == "401", e.Status == StatusAuthError:
		return OutageKey
	case e.Status == StatusInternalError:
		return OutageHarness
	case httpStatus == "404", httpStatus == "408", !e.Replied:
		return OutageProviders
	}
	return ""
}
