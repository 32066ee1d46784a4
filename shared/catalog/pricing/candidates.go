package pricing

import (
	"cmp"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// Request is everything that decides a candidate list.
type Request struct {
	// ModelID is the id under which Listing was read.
	ModelID string
	Listing openrouter.Listing
	Policy  Policy
	// Reasoning is whether an agent bound to the model has a reasoning setting.
	Reasoning bool
	// FaultRates is keyed by openrouter.ProviderKey.
	FaultRates map[string]float64
}

// CandidateList is the providers that a run may use, or why there are none.
type CandidateList struct {
	ModelID            string             `json:"modelId"`
	NativeQuantization *string            `json:"nativeQuantization" doc:"The level set on the entry, else the best one declared."`
	Candidates         []Candidate        `json:"candidates" doc:"One per provider, in the order that a run tries them. Empty exactly when refusal is set."`
	Refusal            *string            `json:"refusal" doc:"Why a launch would be refused."`
	RefusalCode        *string            `json:"refusalCode" doc:"The step that emptied the list: no_endpoints, no_native_level, no_ceiling, quantization, price, cache_price, parameters or banned."`
	Remedy             *defect.Remedy     `json:"remedy" doc:"The smallest edit of the entry that yields a candidate, where one exists."`
	Advice             *string            `json:"advice" doc:"Why the developer's own endpoint does not lead the list, and which bans look mistyped."`
	Excluded           []ExcludedEndpoint `json:"excluded" doc:"Every other endpoint of the listing, cheapest first."`
}

// Candidate is an endpoint that passed every filter.
type Candidate struct {
	Provider       string    `json:"provider"`
	Tag            string    `json:"tag" doc:"OpenRouter's routing slug for the endpoint."`
	Ignore         []string  `json:"ignore,omitempty" doc:"The provider's other endpoints that the tag also matches, which a request rules out."`
	Quantization   string    `json:"quantization"`
	ContextLength  int       `json:"contextLength" doc:"This endpoint's own window; 0 if it lists none."`
	Developer      bool      `json:"developer"`
	InputPrice     money.USD `json:"inputPrice" doc:"USD per Mtok."`
	OutputPrice    money.USD `json:"outputPrice" doc:"USD per Mtok."`
	CacheReadPrice money.USD `json:"cacheReadPrice" doc:"USD per Mtok."`
	Discount       *float64  `json:"discount" doc:"The fraction already taken off these prices."`
	FaultRate      *float64  `json:"faultRate" doc:"Faults per call in recorded runs; null if none used the provider."`
	// Tariff is for the job's pin.
	Tariff money.Tariff `json:"-"`
}

// ExcludedEndpoint is an endpoint that was left out, and why.
type ExcludedEndpoint struct {
	Provider       string     `json:"provider"`
	Tag            string     `json:"tag"`
	Quantization   string     `json:"quantization"`
	InputPrice     *money.USD `json:"inputPrice" doc:"USD per Mtok."`
	OutputPrice    *money.USD `json:"outputPrice" doc:"USD per Mtok."`
	CacheReadPrice *money.USD `json:"cacheReadPrice" doc:"USD per Mtok."`
	Filter         string     `json:"filter" enum:"service_tier,no_native_level,no_ceiling,quantization,price,cache_price,parameters,banned,duplicate" doc:"The first step that dropped it."`
	Reason         string     `json:"reason"`
}

// Candidates filters and orders a model's endpoints. A refusal is a result,
// not an error.
func Candidates(request Request) CandidateList {
	s := newSieve(request, cheapestFirst(request.Listing.Endpoints))
	list := CandidateList{
		ModelID: request.ModelID, NativeQuantization: orNil(s.native),
		Candidates: []Candidate{}, Excluded: []ExcludedEndpoint{},
	}
	chosen := map[string]bool{}
	furthest := stepTier
	for _, e := range s.endpoints {
		key := openrouter.ProviderKey(e.Provider)
		stopped := s.stop(e)
		if stopped == passed && !chosen[key] {
			chosen[key] = true
			list.Candidates = append(list.Candidates, s.candidate(e))
			continue
		}
		furthest = max(furthest, stopped)
		list.Excluded = append(list.Excluded, s.exclusion(e, stopped))
	}
	slices.SortFunc(list.Candidates, compareCandidates)
	if len(list.Candidates) == 0 {
		code, sentence := s.refusal(furthest)
		list.RefusalCode, list.Refusal, list.Remedy = &code, &sentence, s.remedy()
	}
	advice := s.describeMistypedBans()
	if len(list.Candidates) == 0 || !list.Candidates[0].Developer {
		advice = append(advice, s.advice())
	}
	list.Advice = orNil(strings.TrimSpace(strings.Join(advice, " ")))
	return list
}

func (s sieve) candidate(e openrouter.Endpoint) Candidate {
	candidate := Candidate{
		Provider: e.Provider, Tag: e.Tag, Quantization: e.Quantization, ContextLength: e.ContextLength,
		Ignore:         Variants(s.Listing, e),
		Developer:      s.isDeveloper(e),
		InputPrice:     e.Pricing.Input.PerMtok(),
		OutputPrice:    e.Pricing.Output.PerMtok(),
		CacheReadPrice: e.Pricing.CacheRead.PerMtok(),
		Discount:       orNil(e.Pricing.Discount),
		Tariff:         s.mergeTariffs(e),
	}
	if rate, ok := s.FaultRates[openrouter.ProviderKey(e.Provider)]; ok {
		candidate.FaultRate = &rate
	}
	return candidate
}

// mergeTariffs covers every endpoint that has the tag and quantization of e, since a request cannot tell them apart.
func (s sieve) mergeTariffs(e openrouter.Endpoint) (merged money.Tariff) {
	merged.MaxCompletionTokens = e.Tariff.MaxCompletionTokens
	for _, other := range s.endpoints {
		if other.Tag == e.Tag && other.Quantization == e.Quantization && !tiered(other) {
			merged = merged.Merge(other.Tariff)
		}
	}
	return merged
}

func (s sieve) exclusion(e openrouter.Endpoint, stopped step) ExcludedEndpoint {
	filter, reason := s.reason(e, stopped)
	return ExcludedEndpoint{
		Provider: e.Provider, Tag: e.Tag, Quantization: e.Quantization,
		InputPrice: perMtok(e.Pricing.Input), OutputPrice: perMtok(e.Pricing.Output), CacheReadPrice: perMtok(e.Pricing.CacheRead),
		Filter: filter, Reason: "It " + reason + ".",
	}
}

func compareCandidates(a, b Candidate) int {
	faults := func(c Candidate) float64 { return *cmp.Or(c.FaultRate, new(0.0)) }
	return cmp.Or(
		falseFirst(!a.Developer, !b.Developer),
		cmp.Compare(faults(a), faults(b)),
		a.InputPrice.Cmp(b.InputPrice),
		a.OutputPrice.Cmp(b.OutputPrice),
		cmp.Compare(a.Provider, b.Provider),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
