package meter

import (
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// Reservation is the money set aside for one request. It must be settled exactly once.
type Reservation struct {
	// MaxTokens is what the request must send as max_tokens, or 0 if the limit allows a full-length response.
	MaxTokens int64

	meter        *Meter
	request      Request
	amount       money.USD
	costLimited  bool
	generationID string
	response     Response
	// lookupTried is whether a request has waited for its look-up, and unrecorded whether the last one was a 404.
	unrecorded, lookupTried bool
}

// Response is what came of a request.
type Response struct {
	// Tokens is zero and Cost nil where they were not reported.
	Tokens telemetry.Tokens
	Cost   *money.USD
	// HasOutput is whether any of the model's output arrived.
	HasOutput bool
	// Failed is whether a provider, and not the model, kept the response from being used.
	Failed bool
	// Truncated is whether the response reached its output limit.
	Truncated bool
}

// hasTokens is false for a partial count, which bounds nothing.
func (r Response) hasTokens() bool { return r.Tokens.UncachedInput != nil && r.Tokens.Output != nil }

// mayBeFree is whether OpenRouter's insurance covers the request: a provider failed it before any output.
func (r Response) mayBeFree() bool { return r.Failed && !r.HasOutput && r.Tokens.Total() == 0 }

// SetGenerationID names the request, so that its cost can be looked up even if the runner is lost.
func (r *Reservation) SetGenerationID(id string) {
	r.meter.mu.Lock()
	r.generationID = id
	r.meter.mu.Unlock()
	r.meter.reportChange()
}

// Settle replaces the reservation by the reported cost. Without one, it stands until a look-up
// succeeds, reduced to the worst case of the reported tokens if there are any.
// It returns whether the request may have been billed for an amount that is not known.
func (r *Reservation) Settle(response Response) (unpriced bool) {
	m := r.meter
	defer m.reportChange()
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.notifyWaiters()
	m.creditWaiting()
	m.inFlight, r.response = slices.DeleteFunc(m.inFlight, func(other *Reservation) bool { return other == r }), response
	switch {
	case response.Cost != nil:
		r.amount = *response.Cost
		findModel(&m.models, r.request.ModelID).AddPriced(response.Tokens, r.amount)
	case response.Tokens.Total() == 0 && !response.HasOutput && r.generationID == "":
		r.amount = money.USD{}
		findModel(&m.models, r.request.ModelID).AddFree()
	default:
		if tokens := response.Tokens; response.hasTokens() {
			uncached, cached := *tokens.UncachedInput, telemetry.Tokens{CachedInput: tokens.CachedInput}.Total()
			r.amount = r.request.quoteTokens(uncached, cached).computeCost(tokens.Total() - uncached - cached)
		}
		generation := runs.UnpricedGeneration{ID: r.generationID, Reserved: r.amount, HasOutput: response.HasOutput}
		if id := addUnpriced(&m.models, r.request.ModelID, response, generation); id != "" {
			m.unresolved[id] = r
		}
		unpriced = true
	}
	if !response.Failed {
		m.modelCost = m.modelCost.Add(r.amount)
	}
	if response.Truncated && r.costLimited && m.StopOnTruncation {
		m.recordExhaustion(money.USD{}, money.USD{})
	}
	return unpriced
}

// addUnpriced returns the id under which the generation can be looked up: "" if it repeats another's, or the run holds too many.
func addUnpriced(models *[]runs.ModelSpend, modelID string, response Response, generation runs.UnpricedGeneration) string {
	listed := runs.ListUnpricedGenerations(*models)
	if len(listed) >= runs.MaxUnpricedGenerations || slices.ContainsFunc(listed, func(other runs.UnpricedGeneration) bool { return other.ID == generation.ID }) {
		generation.ID = ""
	}
	if generation.HasTokens = response.hasTokens(); !generation.HasTokens {
		response.Tokens = telemetry.Tokens{}
	}
	findModel(models, modelID).AddUnpriced(response.Tokens, generation)
	return generation.ID
}

// findModel returns the model's entry, which it adds if there is none.
func findModel(models *[]runs.ModelSpend, modelID string) *runs.ModelSpend {
	i := slices.IndexFunc(*models, func(model runs.ModelSpend) bool { return model.ModelID == modelID })
	if i < 0 {
		i, *models = len(*models), append(*models, runs.ModelSpend{ModelID: modelID})
	}
	return &(*models)[i]
}
