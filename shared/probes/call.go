package probes

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/prompt"
)

const (
	callTimeout = 2 * time.Minute
	// throttleRetries is how often a call is sent again after a 429, which the probe's own pace may have caused.
	throttleRetries = 3
)

var errTimeout = errors.New("no whole reply came within two minutes")

// caller makes a probe's calls. It is safe for concurrent use.
type caller struct {
	chat openrouter.Chat
	wait func(context.Context, time.Duration) error
	now  func() time.Time
	// template is a request, less its messages.
	template openrouter.ChatRequest
	// pinned is the provider that must answer, or nil.
	pinned   *string
	unforced atomic.Bool
}

// outcome is how a call ended.
type outcome struct {
	index int
	// item is not to be kept if the call was abandoned, which is neither the model's doing nor the provider's.
	item      ProbeItem
	abandoned bool
	// refusal is the status with which the call was turned away, unbilled, or 0.
	refusal   int
	throttled bool
}

func (c *caller) call(ctx context.Context, request ProbeRequest, want rubric) outcome {
	started := c.now()
	bounded, cancel := context.WithTimeoutCause(ctx, callTimeout, errTimeout)
	defer cancel()
	var o outcome
	reply, err := c.send(bounded, request, &o)
	if served := reply.Provider; err == nil && c.pinned != nil && served != "" && openrouter.ProviderKey(served) != openrouter.ProviderKey(*c.pinned) {
		err = fmt.Errorf("it was served by %q, not by %s", defect.Excerpt(served), *c.pinned)
	}
	word := func(text string) *string { return optional(defect.Excerpt(text)) }
	o.item = ProbeItem{
		CaseName: request.CaseName, Provider: word(reply.Provider), FinishReason: word(reply.FinishReason), NativeFinishReason: word(reply.NativeFinishReason),
		ResponseText: reply.Text, ReasoningText: optional(reply.Reasoning), CreatedAt: c.now().UTC(), DurationMs: c.now().Sub(started).Milliseconds(),
	}
	if usage := reply.Usage; usage != nil {
		o.item.PromptTokens, o.item.CompletionTokens = usage.Prompt, usage.Completion
		if usage.Cost != nil && usage.Cost.Sign() >= 0 {
			o.item.Cost = usage.Cost
		}
	}
	if err != nil {
		o.item.Error, o.abandoned = new(err.Error()), ctx.Err() != nil
		return o
	}
	label, program := want.judge(reply.Calls)
	o.item.Label, o.item.Pass, o.item.ProgramText = &label, label.passes(), program
	return o
}

// send repeats a request only after a refusal, so nothing is paid for twice.
func (c *caller) send(ctx context.Context, request ProbeRequest, o *outcome) (openrouter.ChatReply, error) {
	wire := c.template
	wire.Messages, wire.SessionKey = request.Messages, "probe-"+strings.ToLower(rand.Text())
	for retries := 0; ; {
		if wire.ForcedTool = prompt.SubmitProgram; c.unforced.Load() {
			wire.ForcedTool = ""
		}
		wrote := false
		reply, err := c.chat.Stream(ctx, wire, openrouter.StreamObserver{OnDelta: func(string) { wrote = true }})
		failed, _ := errors.AsType[*openrouter.ChatError](err)
		if o.refusal = 0; failed == nil || failed.Kind != openrouter.ChatStatus || wrote || reply.Usage != nil {
			return reply, err
		}
		switch o.refusal = failed.Status; {
		case wire.ForcedTool != "" && failed.RefusesForcing():
			c.unforced.Store(true)
		case (failed.Status == http.StatusTooManyRequests || failed.Settling) && retries < throttleRetries:
			o.throttled = true
			if c.wait(ctx, max(failed.RetryAfter, 2*time.Second<<retries)) != nil {
				return reply, err
			}
			retries++
		default:
			return reply, err
		}
	}
}
