package runs

import (
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// MaxUnpricedGenerations bounds the generation ids that one run keeps, so that they fit its job's row.
const MaxUnpricedGenerations = 400

// UnpricedGeneration is a model request that may have been billed and whose cost was not reported.
type UnpricedGeneration struct {
	ID           string    `json:"id,omitzero" doc:"OpenRouter's generation id. One entry without an id sums the requests that cannot be looked up."`
	Reserved     money.USD `json:"reserved" doc:"The most that it can have cost, in USD."`
	HasTokens    bool      `json:"hasTokens,omitzero" doc:"Its tokens were reported, and are counted."`
	HasOutput    bool      `json:"hasOutput,omitzero" doc:"Part of its response arrived."`
	PresumedFree bool      `json:"presumedFree,omitzero" doc:"It failed before any output and OpenRouter had no record of it, so it counts as free unless a later look-up finds one."`
}

// AddPriced adds a request whose cost is known.
func (m *ModelSpend) AddPriced(tokens telemetry.Tokens, cost money.USD) {
	m.Tokens = m.Tokens.Add(tokens)
	m.setKnownCost(new(orZero(m.Cost.known()).Add(cost)))
}

// AddFree adds a request that was not billed, so that the spend is known even if it is all there is.
func (m *ModelSpend) AddFree() {
	m.AddPriced(telemetry.ClassifyTokens(openrouter.BuildFreeUsage()), money.USD{})
}

// AddUnpriced adds a request whose cost is not known. tokens is zero unless generation.HasTokens.
func (m *ModelSpend) AddUnpriced(tokens telemetry.Tokens, generation UnpricedGeneration) {
	if m.Tokens = m.Tokens.Add(tokens); !generation.HasTokens {
		m.Cost.UnpricedReplies++
	}
	m.Unpriced = slices.Clone(m.Unpriced)
	if i := m.indexUnpriced(""); generation.ID == "" && i >= 0 {
		m.Unpriced[i].Reserved = m.Unpriced[i].Reserved.Add(generation.Reserved)
	} else {
		m.Unpriced = append(m.Unpriced, generation)
	}
	m.setKnownCost(m.Cost.known())
}

// ResolveGeneration replaces the reservation of the generation with that id by its usage,
// whose Cost must be set. It does nothing if the model has no such unpriced generation.
func (m *ModelSpend) ResolveGeneration(id string, usage openrouter.Usage) {
	i := m.indexUnpriced(id)
	if i < 0 {
		return
	}
	var tokens telemetry.Tokens
	if !m.Unpriced[i].HasTokens {
		tokens = telemetry.ClassifyTokens(usage)
		m.Cost.UnpricedReplies -= int(one(!m.Unpriced[i].PresumedFree))
	}
	m.Unpriced = slices.Delete(slices.Clone(m.Unpriced), i, i+1)
	m.AddPriced(tokens, *usage.Cost)
}

// PresumeFree releases the reservation of the generation with that id, which must have neither output nor tokens, and keeps it listed.
func (m *ModelSpend) PresumeFree(id string) {
	m.ResolveGeneration(id, openrouter.BuildFreeUsage())
	m.Unpriced = append(m.Unpriced, UnpricedGeneration{ID: id, PresumedFree: true})
}

func (m *ModelSpend) indexUnpriced(id string) int {
	return slices.IndexFunc(m.Unpriced, func(g UnpricedGeneration) bool { return g.ID == id })
}

func (m *ModelSpend) setKnownCost(known *money.USD) {
	m.Cost.Actual, m.Cost.AtLeast, m.Cost.AtMost = known, nil, nil
	if slices.ContainsFunc(m.Unpriced, func(g UnpricedGeneration) bool { return !g.PresumedFree }) {
		upperBound := orZero(known)
		for _, generation := range m.Unpriced {
			upperBound = upperBound.Add(generation.Reserved)
		}
		m.Cost.Actual, m.Cost.AtLeast, m.Cost.AtMost = nil, known, &upperBound
	}
}

// CountPendingCosts returns how many of the models' generations keep their cost unknown until a look-up succeeds.
func CountPendingCosts(models []ModelSpend) int {
	return len(slices.DeleteFunc(ListUnpricedGenerations(models), func(g UnpricedGeneration) bool { return g.PresumedFree }))
}

// ListUnpricedGenerations returns the generations of the models that can be looked up.
func ListUnpricedGenerations(models []ModelSpend) (generations []UnpricedGeneration) {
	for _, model := range models {
		generations = append(generations, model.Unpriced...)
	}
	return slices.DeleteFunc(generations, func(g UnpricedGeneration) bool { return g.ID == "" })
}
