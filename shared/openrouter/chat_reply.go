package openrouter

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

// ChatReply is a model's reply.
type ChatReply struct {
	Message
	// FinishReason is tool_calls, stop, length, or whatever else the provider says.
	FinishReason string
	// NativeFinishReason is the provider's own word for it, or "".
	NativeFinishReason string
	// Reasoning is as much of the model's reasoning as it showed.
	Reasoning string
	// Provider is the display name of whoever served it, or "".
	Provider string
	// GenerationID is what GetGeneration takes, or "" if the response named none.
	GenerationID string
	// Usage is nil if none was reported.
	Usage *Usage
}

// Usage is what a reply used. The details are parts of their totals, and a nil figure was not reported.
type Usage struct {
	Prompt        *int64 `json:"prompt_tokens"`
	Completion    *int64 `json:"completion_tokens"`
	PromptDetails struct {
		Cached     *int64 `json:"cached_tokens"`
		CacheWrite *int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning *int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	// Cost is all that is paid for the reply, to OpenRouter and, under the account's own key there, to the provider.
	Cost *money.USD `json:"cost"`
	// Wire is the object as it was sent.
	Wire jsontext.Value `json:"-"`
}

// replyBuilder joins the chunks of a stream.
type replyBuilder struct {
	observer     StreamObserver
	generationID string
	text         strings.Builder
	reasoning    strings.Builder
	details      []*joinedDetail
	calls        []*joinedCall
	// openCalls has the latest call at each index of the stream.
	openCalls    map[int]*joinedCall
	finishReason string
	nativeFinish string
	provider     string
	usage        *Usage
}

type joinedCall struct {
	index     int
	id, name  string
	arguments strings.Builder
}

func (b *replyBuilder) add(chunk wireChunk) error {
	b.provider = cmp.Or(chunk.Provider, b.provider)
	b.setGenerationID(chunk.ID)
	for _, choice := range chunk.Choices {
		b.finishReason = cmp.Or(choice.FinishReason, b.finishReason)
		b.nativeFinish = cmp.Or(choice.NativeFinish, b.nativeFinish)
		b.addDelta(choice.Delta)
	}
	if chunk.Usage.Kind() != '{' {
		return nil
	}
	usage := wireUsage{Usage: Usage{Wire: chunk.Usage}}
	if err := json.Unmarshal(chunk.Usage, &usage); err != nil {
		return err
	}
	usage.Cost = sumBill(usage.Cost, usage.Details.Upstream.amount, usage.OwnKey)
	b.usage = &usage.Usage
	return nil
}

type wireUsage struct {
	Usage
	OwnKey  bool `json:"is_byok"`
	Details struct {
		Upstream wirePrice `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

// sumBill adds the provider's bill under the account's own key, where cost is only OpenRouter's fee.
// Other replies state that bill too, as a part of cost. It returns nil if a part is unknown or negative.
func sumBill(cost, upstream *money.USD, ownKey bool) *money.USD {
	switch {
	case cost == nil || cost.Sign() < 0 || ownKey && upstream == nil:
		return nil
	case ownKey:
		return new(cost.Add(*upstream))
	}
	return cost
}

// setGenerationID keeps the first id that the response names.
func (b *replyBuilder) setGenerationID(id string) {
	if b.generationID != "" || id == "" || len(id) > MaxGenerationIDLength {
		return
	}
	if b.generationID = id; b.observer.OnGenerationID != nil {
		b.observer.OnGenerationID(id)
	}
}

func (b *replyBuilder) addDelta(delta wireDelta) {
	// The reasoning field repeats the text of the details, where both are sent.
	var detailed strings.Builder
	for _, detail := range delta.ReasoningDetails {
		detailed.WriteString(b.addDetail(detail))
	}
	reasoning := cmp.Or(delta.Reasoning, detailed.String())
	b.reasoning.WriteString(reasoning)
	b.announce(reasoning)
	text := cmp.Or(delta.Content, delta.Refusal)
	b.text.WriteString(text)
	b.announce(text)
	for _, fragment := range delta.ToolCalls {
		call := b.findCall(fragment)
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		call.arguments.WriteString(fragment.Function.Arguments)
		b.announce(fragment.Function.Arguments)
	}
}

// findCall returns the call that a fragment belongs to. Some providers give every call the same
// index, so a new id starts a new call, unless the fragment names no tool and continues the arguments.
func (b *replyBuilder) findCall(fragment wireCall) *joinedCall {
	call := b.openCalls[fragment.Index]
	if call != nil && call.id != "" && fragment.ID != "" && fragment.ID != call.id {
		if i := slices.IndexFunc(b.calls, func(c *joinedCall) bool { return c.id == fragment.ID && c.index == fragment.Index }); i >= 0 {
			call = b.calls[i]
		} else if fragment.Function.Name != "" {
			call = nil
		}
	}
	if call == nil {
		call = &joinedCall{index: fragment.Index}
		b.calls = append(b.calls, call)
	}
	b.openCalls[fragment.Index] = call
	return call
}

func (b *replyBuilder) announce(text string) {
	if text != "" {
		b.observer.OnDelta(text)
	}
}

// wireDetail is a block of reasoning, or a fragment of one.
type wireDetail map[string]jsontext.Value

// joinedDetail is a block whose text, if it has any, grows under textKey.
type joinedDetail struct {
	fields  wireDetail
	textKey string
	text    strings.Builder
}

// addDetail rebuilds the blocks that an unstreamed reply would hold, since a
// signature covers a block's whole text. It returns the fragment's text.
func (b *replyBuilder) addDetail(fragment wireDetail) string {
	var textKey, text string
	switch string(fragment["type"]) {
	case `"reasoning.text"`:
		textKey = "text"
	case `"reasoning.summary"`:
		textKey = "summary"
	}
	if last := len(b.details) - 1; last < 0 || !b.details[last].continuesWith(textKey, fragment) {
		b.details = append(b.details, &joinedDetail{fields: wireDetail{}, textKey: textKey})
	}
	block := b.details[len(b.details)-1]
	for key, value := range fragment {
		if key == textKey && json.Unmarshal(value, &text) == nil {
			block.text.WriteString(text)
		}
		if blank(block.fields[key]) {
			block.fields[key] = value
		}
	}
	return text
}

func (d *joinedDetail) continuesWith(textKey string, fragment wireDetail) bool {
	signed := !blank(d.fields["signature"]) && !blank(fragment[textKey])
	return textKey != "" && textKey == d.textKey && !signed && bytes.Equal(d.fields["index"], fragment["index"])
}

func blank(value jsontext.Value) bool {
	return len(value) == 0 || value.Kind() == 'n' || string(value) == `""`
}

// complete refuses a reply with no sign that the model wrote anything, or one that stops inside a call and gives no reason.
func (b *replyBuilder) complete() error {
	for _, call := range b.calls {
		if b.finishReason == "" && call.arguments.Len() > 0 && !jsontext.Value(call.arguments.String()).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
			return errors.New("the provider stopped in the middle of a tool call")
		}
	}
	wrote := b.usage != nil && b.usage.Completion != nil && *b.usage.Completion > 0
	if wrote || b.reasoning.Len() > 0 || b.text.Len() > 0 || len(b.calls) > 0 || len(b.details) > 0 {
		return nil
	}
	return errors.New("the provider sent no content")
}

func (b *replyBuilder) build() ChatReply {
	message := Message{Role: RoleAssistant, Text: b.text.String()}
	slices.SortStableFunc(b.calls, func(a, b *joinedCall) int { return cmp.Compare(a.index, b.index) })
	for _, call := range b.calls {
		message.Calls = append(message.Calls, ToolCall{call.id, call.name, cmp.Or(strings.TrimSpace(call.arguments.String()), "{}")})
	}
	var details []wireDetail
	for _, block := range b.details {
		if block.text.Len() > 0 {
			block.fields[block.textKey] = written.JSON(block.text.String())
		}
		details = append(details, block.fields)
	}
	if details != nil {
		message.ReasoningDetails = written.JSON(details)
	}
	return ChatReply{
		Message: message, FinishReason: b.finishReason, NativeFinishReason: b.nativeFinish, Reasoning: b.reasoning.String(), Provider: b.provider,
		GenerationID: b.generationID, Usage: b.usage,
	}
}
