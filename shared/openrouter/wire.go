package openrouter

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/money"
)

type wireReply[Data any] struct {
	Data  Data `json:"data"`
	Links struct {
		Next string `json:"next"`
	} `json:"links"`
	Error *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

type wireArchitecture struct {
	InputModalities []string `json:"input_modalities"`
}

type wireModel struct {
	ID            string           `json:"id"`
	Name          string           `json:"name"`
	Created       int64            `json:"created"`
	ContextLength int              `json:"context_length"`
	Architecture  wireArchitecture `json:"architecture"`
	Pricing       wirePricing      `json:"pricing"`
	Reasoning     struct {
		Mandatory         bool     `json:"mandatory"`
		Efforts           []string `json:"supported_efforts"`
		SupportsMaxTokens bool     `json:"supports_max_tokens"`
	} `json:"reasoning"`
}

func (w wireModel) model() Model {
	model := Model{
		ID:                      w.ID,
		Name:                    strings.TrimSpace(w.Name),
		ContextLength:           max(w.ContextLength, 0),
		InputModalities:         words(w.Architecture.InputModalities),
		Pricing:                 w.Pricing.peak(),
		ReasoningEfforts:        words(w.Reasoning.Efforts),
		ReasoningMandatory:      w.Reasoning.Mandatory,
		SupportsReasoningBudget: w.Reasoning.SupportsMaxTokens,
	}
	// A time past the year 9999 could not be written as RFC 3339.
	const year10000 = 253402300800
	if w.Created > 0 && w.Created < year10000 {
		model.Created = time.Unix(w.Created, 0).UTC()
	}
	return model
}

type wireListing struct {
	ID           string           `json:"id"`
	Name         string           `json:"name"`
	Description  string           `json:"description"`
	Architecture wireArchitecture `json:"architecture"`
	Endpoints    []struct {
		Provider            string      `json:"provider_name"`
		Tag                 string      `json:"tag"`
		ServiceTier         string      `json:"service_tier"`
		Quantization        string      `json:"quantization"`
		ContextLength       int         `json:"context_length"`
		MaxCompletionTokens int64       `json:"max_completion_tokens"`
		Pricing             wirePricing `json:"pricing"`
		Parameters          []string    `json:"supported_parameters"`
	} `json:"endpoints"`
}

func (w wireListing) listing() Listing {
	listing := Listing{
		ID:              w.ID,
		Name:            strings.TrimSpace(w.Name),
		Description:     w.Description,
		InputModalities: words(w.Architecture.InputModalities),
		Endpoints:       make([]Endpoint, 0, len(w.Endpoints)),
	}
	for _, e := range w.Endpoints {
		provider := strings.TrimSpace(e.Provider)
		if provider == "" {
			continue
		}
		parameters := words(e.Parameters)
		listing.Endpoints = append(listing.Endpoints, Endpoint{
			Provider:      provider,
			Tag:           strings.TrimSpace(e.Tag),
			ServiceTier:   word(e.ServiceTier),
			Quantization:  cmp.Or(word(e.Quantization), UnknownQuantization),
			ContextLength: max(e.ContextLength, 0),
			Pricing:       e.Pricing.peak(),
			Tariff:        e.Pricing.buildTariff(e.MaxCompletionTokens, parameters),
			Parameters:    parameters,
		})
	}
	return listing
}

type wirePricing struct {
	wireTokenPrices
	Request   wirePrice `json:"request"`
	Image     wirePrice `json:"image"`
	WebSearch wirePrice `json:"web_search"`
	Discount  float64   `json:"discount"`
	Overrides []struct {
		wireTokenPrices
		MinPromptTokens float64 `json:"min_prompt_tokens"`
		UTCStart        *int    `json:"utc_start"`
		UTCEnd          *int    `json:"utc_end"`
		UTCDays         []any   `json:"utc_days"`
	} `json:"overrides"`
}

// peak takes each price at the dearest time of day, because the top-level
// price is only that of the moment of reading. Long-prompt surcharges are not
// part of the price.
func (w wirePricing) peak() Pricing {
	for _, override := range w.Overrides {
		followsClock := override.UTCStart != nil || override.UTCEnd != nil || len(override.UTCDays) > 0
		if followsClock && override.MinPromptTokens == 0 {
			w.Prompt.raiseTo(override.Prompt)
			w.Completion.raiseTo(override.Completion)
			w.CacheRead.raiseTo(override.CacheRead)
		}
	}
	return Pricing{
		Input:            w.Prompt.amount,
		Output:           w.Completion.amount,
		CacheRead:        w.CacheRead.amount,
		CacheReadUnknown: w.CacheRead.listed && w.CacheRead.amount == nil,
		Discount:         w.Discount,
	}
}

// wirePrice is a decimal, sent as a string. Any other value but null, and a negative
// amount such as a router's "-1", is listed but unknown.
type wirePrice struct {
	listed bool
	amount *money.USD
}

// UnmarshalJSONFrom fails only on broken JSON: one odd price must not cost the
// whole listing.
func (p *wirePrice) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	*p = wirePrice{listed: value.Kind() != 'n'}
	if amount, err := money.Parse(strings.Trim(string(value), `"`)); err == nil && amount.Sign() >= 0 {
		p.amount = &amount
	}
	return nil
}

func (p *wirePrice) raiseTo(other wirePrice) {
	if p.amount != nil && other.listed && (other.amount == nil || other.amount.Cmp(*p.amount) > 0) {
		*p = other
	}
}

func word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// words normalises a list in place, dropping blanks and repeats.
func words(list []string) []string {
	seen := make(map[string]bool, len(list))
	for i := range list {
		list[i] = word(list[i])
	}
	return slices.DeleteFunc(list, func(w string) bool {
		repeated := seen[w]
		seen[w] = true
		return repeated || w == ""
	})
}
