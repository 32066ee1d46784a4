package harness

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"git.example/cabinet.git/runner/harness/model"
	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// takeTurn asks the model once and acts on its reply. A turn that is stopped before its reply has no outcome.
func (a *agent) takeTurn(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			a.emit(defectLog(cause))
			a.emit(telemetry.TurnOutcome{Outcome: telemetry.OutcomeFatal, Turns: a.turns + 1})
			a.status = telemetry.StatusInternalError
		}
	}()
	began := a.Clock.Now()
	a.emit(telemetry.TurnStarted{})
	a.emit(telemetry.ContextBreakdown{BySource: a.window.Bands(), TotalTokens: a.window.Tokens(), WindowLimit: a.limit, Fullness: new(a.fullness())})
	request := model.Request{
		ModelID: a.profile.ModelID, Window: a.window,
		Reasoning: a.profile.Reasoning, ExtendedCache: !a.profile.PromptCacheTTL.IsZero(), Loops: a.profile.LoopDetection,
	}
	if a.managed != nil && !a.compactor.owed {
		request.Trailer = a.managed.Signal(a.limit)
	}
	if a.programs != nil && !a.owesProse() {
		request.ForcedTool = prompt.SubmitProgram
		a.programs.Warm()
	}
	asked := a.Clock.Now()
	result := a.ask(ctx, request)
	if result.Overflowed && a.compactor.strategy != "" {
		a.log(telemetry.LevelWarn, "%s", result.Detail)
		if a.compactAfterOverflow(ctx); a.status != "" {
			return
		}
		request.Trailer = nil
		if a.programs != nil {
			request.ForcedTool = prompt.SubmitProgram
		}
		result = a.ask(ctx, request)
	}
	answered := a.Clock.Now()
	if a.endIfStopped(ctx, result) {
		return
	}
	// Later reasoning is valid only after every message that its request had.
	if request.Trailer != nil && len(result.Reply.ReasoningDetails) > 0 && openrouter.BindsReasoningToPrefix(request.ModelID) {
		a.add(request.Trailer)
	}
	outcome := a.act(ctx, result, answered.Sub(asked))
	a.turns++
	a.countOutcome(outcome.Outcome == telemetry.OutcomeError)
	outcome.Turns, outcome.ConsecutiveErrors = a.turns, a.errors.streak
	a.emit(outcome)
	since := func(moment time.Time) int64 { return moment.Sub(began).Milliseconds() }
	a.emit(telemetry.TurnTiming{PromptMs: since(asked), RequestMs: since(answered) - since(asked), ResponseMs: since(a.Clock.Now()) - since(answered)})
	a.checkErrorCeilings()
}

// endIfStopped ends the agent if a cancel or the cost limit left the call without a reply, and reports whether it did.
func (a *agent) endIfStopped(ctx context.Context, result model.Result) bool {
	if result.Canceled {
		a.end(telemetry.StatusCanceled)
	} else if result.CostLimited {
		a.mayContinue(ctx)
	}
	return result.Canceled || result.CostLimited
}

func (a *agent) fullness() float64 { return float64(a.window.Tokens()) / float64(a.limit) }

func (a *agent) ask(ctx context.Context, request model.Request) model.Result {
	defer a.heartbeat("model_request", request.ModelID)()
	return a.caller.Call(ctx, request)
}

// act deals with the result of the turn's model call.
func (a *agent) act(ctx context.Context, result model.Result, took time.Duration) telemetry.TurnOutcome {
	outcome := telemetry.TurnOutcome{
		Outcome: telemetry.OutcomeProgressed, ResponseChars: result.Chars(), ByModel: result.ByModel, ByProvider: result.ByProvider,
		LoopAborts: result.LoopAborts, LoopAbortWords: result.LoopAbortWords, LoopAbortChars: result.LoopAbortChars,
	}
	if result.Tokens.Output != nil {
		outcome.ResponseOutputTokens = *result.Tokens.Output
	}
	if result.ErrorType != "" {
		if result.Reply.FinishReason != "" {
			a.reportPrompt(result, nil, took)
		}
		if result.ErrorType == telemetry.ModelLengthCapped {
			a.tell(prompt.ReplyTruncated)
		}
		a.reportFailure(result)
		outcome.Outcome, outcome.Error, outcome.ErrorType = telemetry.OutcomeError, telemetry.ErrorModelAPI, result.ErrorType
		return outcome
	}
	reply := window.NewEntry(telemetry.SourceAssistant, a.tidied(result.Reply.Message))
	reply.Origin = result.Origin
	a.reportPrompt(result, reply, took)
	if reply.Text != "" {
		a.lastSaid = reply.Text
		a.emit(telemetry.AssistantMessage{Text: reply.Text})
	}
	if reply.Text != "" || len(reply.Calls) > 0 { // Providers refuse an empty message.
		a.add(reply)
	}
	switch outcome.ErrorType = a.answer(ctx, reply.Message); {
	case outcome.ErrorType != "":
		outcome.Outcome, outcome.Error = telemetry.OutcomeError, telemetry.KindOf(outcome.ErrorType)
	case a.status == telemetry.StatusCompleted:
		outcome.Outcome = telemetry.OutcomeFinished
	case a.status == telemetry.StatusInternalError:
		outcome.Outcome = telemetry.OutcomeFatal
	}
	return outcome
}

var invalidToolNamePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-zA-Z0-9_-]`) })

// tidied mends what a provider sends but would not take back: blank text, a name that no tool
// can have, and a call whose id is missing or already in the conversation.
func (a *agent) tidied(reply openrouter.Message) openrouter.Message {
	const maxNameLength = 64
	if strings.TrimSpace(reply.Text) == "" {
		reply.Text = ""
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.Name = fmt.Sprintf("%.*s", maxNameLength, invalidToolNamePattern().ReplaceAllString(call.Name, "-"))
		hasID := func(other openrouter.ToolCall) bool { return other.ID == call.ID }
		if call.ID == "" || slices.ContainsFunc(reply.Calls[:i], hasID) ||
			slices.ContainsFunc(a.window.Entries(), func(entry *window.Entry) bool { return slices.ContainsFunc(entry.Calls, hasID) }) {
			call.ID = rand.Text()[:9] // Mistral takes only nine letters and digits.
		}
	}
	return reply
}

func (a *agent) reportFailure(result model.Result) {
	switch {
	case result.ErrorType == telemetry.ModelAuth:
		a.fail(telemetry.StatusAuthError, result.Detail)
		a.halt(telemetry.StatusAuthError)
	case result.NoCredit:
		a.fail(telemetry.StatusModelError, result.Detail)
		a.halt(telemetry.StatusModelError)
	case result.Final():
		a.fail(telemetry.StatusModelError, result.Detail)
	default:
		a.log(telemetry.LevelWarn, "%s", result.Detail)
	}
}

// reportPrompt tells of a request by the ids of its messages, each of which is spelt out only once.
// What it starts with in common with the one before is only counted. reply is nil if it was discarded.
func (a *agent) reportPrompt(result model.Result, reply *window.Entry, took time.Duration) {
	announce := func(entry *window.Entry) string {
		if !a.announced[entry.ID()] {
			a.announced[entry.ID()] = true
			a.emit(entry.Event())
		}
		return entry.ID()
	}
	kept := 0
	for kept < min(len(a.lastRequest), len(result.Sent)) && a.lastRequest[kept] == (telemetry.PromptEntry{ID: result.Sent[kept].ID(), Source: result.Sent[kept].Source}) {
		kept++
	}
	a.lastRequest = a.lastRequest[:kept]
	for _, entry := range result.Sent[kept:] {
		a.lastRequest = append(a.lastRequest, telemetry.PromptEntry{ID: announce(entry), Source: entry.Source})
	}
	event := telemetry.Prompt{
		RequestKept: kept, Request: a.lastRequest[kept:], TotalTokens: a.window.Tokens(), FinishReason: result.Reply.FinishReason,
		Tokens: result.Tokens, Cost: result.Cost, DurationMs: took.Milliseconds(), Provider: result.Reply.Provider,
	}
	if reply != nil {
		event.ResponseID = announce(reply)
	}
	a.emit(event)
}
