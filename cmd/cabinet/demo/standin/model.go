package standin

import (
	"cmp"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

// Model describes an invented model. Only ID is required.
type Model struct {
	ID string
	// Name is in OpenRouter's "Provider: Model" form; ID by default.
	Name        string
	Description string
	// Created is in Unix seconds; the start of 2026 by default.
	Created int64
	// InputModalities is text alone by default.
	InputModalities []string
	// ReasoningEfforts, when set, gives the model a reasoning entry.
	ReasoningEfforts []string
	// Endpoints gives the models listing its price, from the first, and its
	// window, from the largest. With none the model is a router, priced "-1".
	Endpoints []Endpoint
}

// Endpoint describes one way in which an invented model is served.
type Endpoint struct {
	Provider string
	// Tag is Provider as a slug by default.
	Tag string
	// Quantization is unknown by default.
	Quantization string
	// ContextLength is 200,000 by default.
	ContextLength int
	// MaxCompletionTokens is not listed by default.
	MaxCompletionTokens int
	// Input, Output and the cache prices are in USD per Mtok. "" leaves the price out,
	// and text that is no positive number is sent as it is.
	Input, Output, CacheRead, CacheWrite string
	Discount                             float64
	// Parameters, when nil, includes tools, tool_choice and reasoning.
	Parameters []string
}

type object = map[string]any

const (
	defaultWindow  = 200_000
	defaultCreated = 1767225600
)

func (m Model) entry() entry {
	name := cmp.Or(m.Name, m.ID)
	modalities := m.InputModalities
	if modalities == nil {
		modalities = []string{"text"}
	}
	facts := func() object {
		return object{
			"id": m.ID, "name": name, "description": m.Description, "created": cmp.Or(m.Created, defaultCreated),
			"architecture": object{
				"modality": strings.Join(modalities, "+") + "->text", "tokenizer": "Other", "instruct_type": nil,
				"input_modalities": modalities, "output_modalities": []string{"text"},
			},
		}
	}
	window := 0
	endpoints := make([]object, len(m.Endpoints))
	for i, e := range m.Endpoints {
		window = max(window, e.window())
		endpoints[i] = e.wire(m.ID, name)
	}
	top := Endpoint{Input: "-1", Output: "-1"}
	if len(m.Endpoints) > 0 {
		top = m.Endpoints[0]
	}

	model, listing := facts(), facts()
	listing["endpoints"] = endpoints
	model["canonical_slug"] = m.ID
	model["context_length"] = cmp.Or(window, defaultWindow)
	model["pricing"] = top.prices()
	model["supported_parameters"] = top.parameters()
	model["top_provider"] = object{"context_length": top.window(), "max_completion_tokens": nil, "is_moderated": false}
	if m.ReasoningEfforts != nil {
		model["reasoning"] = object{"mandatory": !slices.Contains(m.ReasoningEfforts, "none"), "supported_efforts": m.ReasoningEfforts}
	}
	return entry{model: written.JSON(model), listing: written.JSON(object{"data": listing})}
}

func (e Endpoint) wire(id, name string) object {
	pricing := e.prices()
	pricing["discount"] = e.Discount
	var maxCompletionTokens *int
	if e.MaxCompletionTokens > 0 {
		maxCompletionTokens = &e.MaxCompletionTokens
	}
	return object{
		"name": e.Provider + " | " + id, "model_id": id, "model_name": name,
		"provider_name": e.Provider, "tag": cmp.Or(e.Tag, slug(e.Provider)),
		"quantization": cmp.Or(e.Quantization, "unknown"), "context_length": e.window(),
		"pricing": pricing, "supported_parameters": e.parameters(),
		"max_prompt_tokens": nil, "max_completion_tokens": maxCompletionTokens, "status": 0, "supports_implicit_caching": false,
		"uptime_last_5m": 100, "uptime_last_30m": 100, "uptime_last_1d": 100,
		"latency_last_30m": nil, "throughput_last_30m": nil,
	}
}

func (e Endpoint) window() int { return cmp.Or(e.ContextLength, defaultWindow) }

func (e Endpoint) parameters() []string {
	if e.Parameters != nil {
		return e.Parameters
	}
	return []string{
		"reasoning", "include_reasoning", "max_tokens", "temperature", "top_p", "stop", "seed",
		"frequency_penalty", "presence_penalty", "response_format", "structured_outputs", "tools", "tool_choice",
	}
}

func (e Endpoint) prices() object {
	prices := object{}
	for key, price := range map[string]string{"prompt": e.Input, "completion": e.Output, "input_cache_read": e.CacheRead, "input_cache_write": e.CacheWrite} {
		if amount, err := money.Parse(price); err == nil && amount.Sign() > 0 {
			price = amount.PerToken().String()
		}
		if price != "" {
			prices[key] = price
		}
	}
	return prices
}

func slug(name string) string { return strings.ReplaceAll(strings.ToLower(name), " ", "-") }
