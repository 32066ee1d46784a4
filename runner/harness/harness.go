// Package harness is the built-in agent loop. It conducts one session in a
// sandbox box, and tells of it only through telemetry and an exit code.
package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"git.example/cabinet.git/runner/harness/hooks"
	"git.example/cabinet.git/runner/harness/model"
	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

const rootID = "root"

// session is what the agents of a run share.
type session struct {
	Invocation
	Options
	limits capset.Limits
	models *model.Gateway
	tools  *tools.Session
	team

	cancelSeen atomic.Bool
	breached   atomic.Bool
	// halted is the status with which one agent has ended the whole session, or nil.
	halted atomic.Pointer[string]

	mu   sync.Mutex
	fold telemetry.Fold
}

// Run conducts a session to its end and returns its exit code. The end of ctx
// interrupts whatever is in progress, and the session ends as canceled.
func Run(ctx context.Context, invocation Invocation, options Options) int {
	s := newSession(invocation, options)
	s.emit(telemetry.SessionStarted{CapabilitySet: s.CapabilitySet, ModelProviders: s.announcedProviders(), RoutingKey: s.models.SessionKey})
	status := s.conduct(ctx)
	if status != telemetry.StatusRefused {
		s.summarize(status)
	}
	s.emit(telemetry.SessionEnded{Status: status})
	switch {
	case s.breached.Load() && status != telemetry.StatusInternalError:
		return outcome.ExitLimit
	case status == telemetry.StatusRefused, status == telemetry.StatusInternalError,
		status == telemetry.StatusAuthError, status == telemetry.StatusModelError:
		return outcome.ExitFailed
	}
	return outcome.ExitEnded
}

func newSession(invocation Invocation, options Options) *session {
	const sessionKeyLength = 24
	s := &session{
		Invocation: invocation, Options: options,
		limits: telemetry.LimitsInForce(invocation.CapabilitySet.Limits), tools: tools.NewSession(options.Box),
	}
	s.models = model.NewGateway(model.Settings{
		Chat: s.Chat, Meter: s.Meter, SessionKey: rand.Text()[:sessionKeyLength], Limits: s.limits, Windows: s.ModelWindows, Canceled: s.canceled,
	}, s.ModelProviders, s.ModelModalities)
	return s
}

// conduct returns the session's status. A panic ends this session alone, not the runner's others.
func (s *session) conduct(ctx context.Context) (status string) {
	defer func() {
		if cause := recover(); cause != nil {
			s.emit(defectLog(cause))
			status = telemetry.StatusInternalError
		}
	}()
	root, defects := s.launch(ctx)
	switch {
	case ctx.Err() != nil:
		return telemetry.StatusCanceled
	case len(defects) > 0:
		for _, d := range defects {
			s.emit(telemetry.Log{Level: telemetry.LevelError, Message: d.String()})
		}
		return telemetry.StatusRefused
	}
	s.launched = true
	s.start(ctx, root)
	s.slots.Finish()
	root = root.post.last
	status = *cmp.Or(s.halted.Load(), &root.status)
	root.fire(ctx, hooks.SessionEnd(status))
	return status
}

// halt ends every agent at its next turn, and the session, with a status. The first one holds.
func (s *session) halt(status string) { s.halted.CompareAndSwap(nil, &status) }

func defectLog(cause any) telemetry.Log {
	return telemetry.Log{Level: telemetry.LevelError, Message: fmt.Sprintf("The harness failed: %v", cause)}
}

func (s *session) summarize(status string) {
	s.mu.Lock()
	summary := s.fold.Summary()
	s.mu.Unlock()
	for _, slot := range summary.SlotCosts {
		s.emit(telemetry.SlotUsage{ProfileID: slot.ProfileID, ModelID: slot.ModelID, Tokens: slot.Tokens, Cost: slot.Cost})
	}
	summary.TerminalStatus, summary.LoopAbortUnpriced = status, int(s.models.UnpricedAborts.Load())
	s.emit(telemetry.SessionSummarized{Summary: summary})
}

func (s *session) announcedProviders() map[string][]telemetry.SessionProvider {
	providers := map[string][]telemetry.SessionProvider{}
	for id, candidates := range s.ModelProviders {
		for _, c := range candidates {
			providers[id] = append(providers[id], telemetry.SessionProvider{Provider: c.Provider, Quantization: c.Quantization})
		}
	}
	return providers
}

// emit reports an event of the session's own.
func (s *session) emit(payload telemetry.Payload) { s.emitAs(telemetry.Envelope{}, payload) }

func (s *session) emitAs(from telemetry.Envelope, payload telemetry.Payload) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from.Timestamp, from.SessionID = s.Clock.Now().UTC(), s.SessionID
	event := telemetry.Event{Envelope: from, Payload: payload}
	s.fold.Add(event)
	s.Emit(event.Line())
}

func (s *session) canceled() bool {
	if _, err := os.Stat(s.CancelFile); err == nil {
		s.cancelSeen.Store(true)
	}
	return s.cancelSeen.Load()
}
