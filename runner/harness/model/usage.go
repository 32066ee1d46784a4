package model

import (
	"cmp"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// recordUsage settles the attempt in hand with the meter and reports its usage, whether or not its reply is kept.
// err is the attempt's, and failed says whether that is a provider's doing.
func (c *call) recordUsage(reservation *meter.Reservation, provider string, err error, failed bool) {
	result := &c.result
	result.Reply.Provider = cmp.Or(result.Reply.Provider, provider)
	result.Tokens, result.Cost = telemetry.Tokens{}, nil
	response := meter.Response{
		HasOutput: c.streamed || err == nil,
		Failed:    failed, Truncated: result.Reply.FinishReason == "length",
	}
	usage := result.Reply.Usage
	if usage == nil {
		if reservation.Settle(response) {
			c.emit(telemetry.UsageMissing{ProfileID: c.profile, ModelID: c.request.ModelID, Provider: result.Reply.Provider})
		}
		return
	}
	event := telemetry.Usage{
		ProfileID: c.profile, ModelID: c.request.ModelID, Provider: result.Reply.Provider,
		Cost: telemetry.Billed(usage.Cost), Figure: telemetry.FigureTotal, Wire: usage.Wire,
	}
	event.Tokens, event.Reconciled = classify(*usage, int64(window.VisibleTokens(result.Reply.Message)))
	if err == nil && result.ErrorType == "" && !c.request.Aside && len(result.Reply.Calls) > 0 {
		event.Figure = telemetry.FigureWork
	}
	result.Tokens, result.Cost = event.Tokens, event.Cost
	response.Tokens, response.Cost = event.Tokens, usage.Cost
	reservation.Settle(response)
	c.emit(event)
}

// classify splits usage into the token classes. Some providers count nearly all
// of a reply as reasoning, so output is never left below what can be seen of it.
func classify(usage openrouter.Usage, visible int64) (tokens telemetry.Tokens, reconciled bool) {
	tokens = telemetry.ClassifyTokens(usage)
	if tokens.Output != nil && tokens.Reasoning != nil && *tokens.Reasoning > 0 && *tokens.Output < visible {
		completion := *tokens.Output + *tokens.Reasoning
		tokens.Output, tokens.Reasoning, reconciled = new(min(visible, completion)), new(max(completion-visible, 0)), true
	}
	return tokens, reconciled
}
