package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/document"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// Why the harness gave up on a streaming reply.
var (
	errTimeout  = errors.New("it outran modelCallTimeoutSecs")
	errStall    = errors.New("the reply stalled")
	errOverlong = errors.New("it was still streaming at modelCallTimeoutSecs")
	errGarbled  = errors.New("two replies in a row were empty or had a malformed call")
	errLoop     = errors.New("the reply was looping")
)

// attempt sends the request to the current candidate. It returns nil once a whole
// reply has come, even one that is an error for the turn, unless the provider garbled it.
func (c *call) attempt(ctx context.Context) error {
	candidate, w := c.candidate(), c.request.Window
	endpoint := c.request.ModelID + " " + candidate.Tag
	w.DropInvalidReasoning(endpoint, openrouter.BindsReasoningToPrefix(c.request.ModelID))
	c.result.Sent = c.request.entries()
	c.result.Origin = w.ComputeOrigin(endpoint, c.result.Sent)
	reservation, err := c.Meter.Reserve(ctx, c.buildMeterRequest())
	if err != nil {
		return err
	}
	started, span := c.Meter.Clock.Now(), c.Meter.Timer.StartSpan()
	if c.result.Reply, err = c.stream(ctx, reservation, span); err != nil {
		failed := !errors.Is(err, errLoop) && !errors.Is(err, errOverlong) && ctx.Err() == nil
		c.recordUsage(reservation, candidate.Provider, err, failed)
		span.End(failed)
		return err
	}
	errorType, replyErr := judge(&c.result.Reply, candidate)
	// One malformed call may be the model's. A second in a row is put to the next provider, which decides it.
	garbled := errorType == telemetry.ModelParse || errorType == "" && w.Tools() != nil && hasUndecodedCall(c.result.Reply)
	if garbled && c.garbledBy == endpoint && c.route.hasAlternative(c.place, w.Tokens()) {
		c.recordUsage(reservation, candidate.Provider, errGarbled, false)
		span.End(true)
		return errGarbled
	}
	if c.garbledBy = ""; garbled {
		c.garbledBy = endpoint
	}
	if replyErr != nil {
		c.fail(errorType, replyErr)
	}
	c.recordUsage(reservation, candidate.Provider, nil, false)
	span.End(false)
	if errorType == telemetry.ModelLengthCapped && !c.request.Aside {
		c.emit(telemetry.ResponseRejected{
			Reason: "length", Chars: c.result.Chars(), Tokens: c.result.Tokens, Cost: c.result.Cost, Provider: c.result.Reply.Provider,
		})
	}
	if !c.request.Aside && errorType != telemetry.ModelProviderMismatch {
		c.recordExchange(started)
	}
	return nil
}

// buildChatRequest writes the attempt in hand. maxTokens is 0 unless the meter has lowered it.
func (c *call) buildChatRequest(maxTokens int64) openrouter.ChatRequest {
	candidate := c.candidate()
	wire := openrouter.ChatRequest{
		Model: c.request.ModelID, Tag: candidate.Tag, Quantization: candidate.Quantization, Ignore: candidate.Ignore, SessionKey: c.SessionKey,
		Messages: encodeMessages(c.request, c.result.Sent), Tools: c.request.Window.Tools(), ForcedTool: c.forcedTool(), MaxTokens: int(maxTokens),
	}
	if reasoning := c.request.Reasoning; reasoning != nil {
		if wire.Reasoning.Effort = reasoning.Effort; reasoning.MaxTokens != nil {
			wire.Reasoning.MaxTokens = *reasoning.MaxTokens
		}
		if maxTokens > 0 && wire.Reasoning.MaxTokens >= uint64(maxTokens) { // Anthropic rejects a budget that leaves no output.
			wire.Reasoning.MaxTokens = uint64(maxTokens) / 2
		}
	}
	return wire
}

// stream reads one reply under the call timeout, the idle bound and loop
// detection. The idle bound starts at the first delta, which spares a model that
// thinks in silence.
func (c *call) stream(ctx context.Context, reservation *meter.Reservation, span *meter.Span) (openrouter.ChatReply, error) {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	timeSource, timeout := c.Meter.Clock, clock.Seconds(*c.Limits.ModelCallTimeoutSecs)
	stopTimeout := timeSource.AfterFunc(timeout, func() { abandon(errTimeout) })
	defer stopTimeout()
	stopIdle := func() bool { return false }
	loops := loopDetector{knobs: c.request.Loops}
	c.streamed, c.quietSince = false, timeSource.Now()
	onDelta := func(text string) {
		c.streamed, c.quietSince = true, timeSource.Now()
		span.NoteDelta()
		stopIdle()
		stopIdle = timeSource.AfterFunc(clock.Seconds(*c.Limits.ModelStreamIdleSecs), func() { abandon(errStall) })
		if ctx.Err() == nil && loops.read(text) {
			abandon(errLoop)
		}
	}
	reply, err := c.Chat.Stream(ctx, c.buildChatRequest(reservation.MaxTokens), openrouter.StreamObserver{OnDelta: onDelta, OnGenerationID: reservation.SetGenerationID})
	stopIdle()
	if errors.Is(err, errTimeout) && c.streamed && c.silence() < timeout/10 {
		err = errOverlong
	}
	if errors.Is(err, errLoop) {
		c.result.LoopAborts++
		c.result.LoopAbortWords += loops.words
		c.result.LoopAbortChars += loops.chars
		if reply.Usage == nil || reply.Usage.Cost == nil {
			c.UnpricedAborts.Add(1)
		}
	}
	return reply, err
}

// judge returns why a whole reply cannot be acted on, or nil. It removes the blank calls that some providers add to real ones.
func judge(reply *openrouter.ChatReply, asked Candidate) (errorType string, err error) {
	if served := openrouter.ProviderKey(reply.Provider); served != "" && served != openrouter.ProviderKey(asked.Provider) {
		return telemetry.ModelProviderMismatch, fmt.Errorf("it was served by %q", reply.Provider)
	}
	if reply.FinishReason == "length" {
		return telemetry.ModelLengthCapped, errors.New("the reply reached the output cap")
	}
	if named := slices.DeleteFunc(slices.Clone(reply.Calls), isBlankCall); len(named) > 0 {
		reply.Calls = named
	}
	for _, call := range reply.Calls {
		if strings.TrimSpace(call.Name) == "" {
			return telemetry.ModelParse, errors.New("a call names no tool")
		}
		if arguments := jsontext.Value(call.Arguments); arguments.Kind() != '{' || document.CheckSyntax(arguments) != nil {
			return telemetry.ModelParse, fmt.Errorf("the arguments of %.80q are not a JSON object", call.Name)
		}
	}
	return "", nil
}

// hasUndecodedCall reports whether a reply without calls is empty or holds a chat template's
// markup for one, either of which a provider's broken tool-call parser leaves behind.
func hasUndecodedCall(reply openrouter.ChatReply) bool {
	markers := []string{"<tool_call", "<|tool_call", "<｜tool▁call", "[TOOL_CALLS]", "<function=", "<invoke name="}
	return len(reply.Calls) == 0 &&
		(strings.TrimSpace(reply.Text) == "" || slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(reply.Text, marker) }))
}

func isBlankCall(call openrouter.ToolCall) bool { return call.Name == "" && call.Arguments == "{}" }

// Chars counts the characters of the reply's text and arguments.
func (r Result) Chars() int {
	chars := utf8.RuneCountInString(r.Reply.Text)
	for _, call := range r.Reply.Calls {
		chars += utf8.RuneCountInString(call.Arguments)
	}
	return chars
}
