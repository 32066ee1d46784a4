package catalog

import (
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// Family says which harnesses speak an id's namespace.
type Family string

// The families. Each of the first three is one harness; every other harness is in the last.
const (
	Claude      Family = "claude"
	Antigravity Family = "antigravity"
	Codex       Family = "codex"
	OpenRouter  Family = "openrouter"
)

// Alias is a model id that runs report or launch.
type Alias struct {
	Slug          string `json:"slug" doc:"The model id, such as anthropic/claude-opus-4.8. Case matters."`
	HarnessFamily Family `json:"harnessFamily" enum:"claude,codex,antigravity,openrouter"`
}

// entry is a curated model as it is stored.
type entry struct {
	Curated curated `json:"curated"`
	// Version is the ETag. A save changes it; a refresh does not.
	Version string     `json:"version"`
	Price   *listPrice `json:"price,omitzero"`
	Facts   *facts     `json:"facts,omitzero"`
	// Candidates counts the candidate list when it was last built under these settings.
	Candidates *int `json:"candidates,omitzero"`
	// History is the partition of its history, which a later entry with this slug does not share.
	History string `json:"history,omitzero"`
	// HistoryLength numbers the history's rows.
	HistoryLength int `json:"historyLength"`
}

// curated is what people decide of a model, apart from a price.
type curated struct {
	Slug           string  `json:"slug"`
	Name           string  `json:"name"`
	Provider       string  `json:"provider"`
	Aliases        []Alias `json:"aliases"`
	OpenRouterSlug string  `json:"openrouterSlug,omitzero"`
	Description    string  `json:"description,omitzero"`
	Logo           string  `json:"logo,omitzero"` // The digest of the sanitized SVG.
	LogoSource     string  `json:"logoSource,omitzero"`
	ProviderSettings
}

// The sources of a list price.
const (
	fromOpenRouter = "openrouter"
	fromHand       = "hand"
)

type listPrice struct {
	Rate     money.Rate `json:"rate"`
	AsOf     string     `json:"asOf"`
	Source   string     `json:"source"`
	Provider string     `json:"provider,omitzero"`
	Discount *float64   `json:"discount,omitzero"`
	// ModelID is the listed id that the rate belongs to. If empty, that is the id of the entry's facts.
	ModelID string `json:"modelId,omitzero"`
	// Outdated says that an edit called for a new quote, which OpenRouter has not yet given.
	// No launch uses the price until it has been asked.
	Outdated bool `json:"outdated,omitzero"`
}

// facts are what OpenRouter last reported of ModelID.
type facts struct {
	ModelID          string    `json:"modelId"`
	ContextLength    int       `json:"contextLength,omitzero"`
	ReleasedAt       time.Time `json:"releasedAt,omitzero"`
	InputModalities  []string  `json:"inputModalities"`
	Developer        string    `json:"developer,omitzero"`
	ReasoningEfforts []string  `json:"reasoningEfforts,omitempty"`
	// SupportsReasoningBudget is nil until it has been observed.
	SupportsReasoningBudget *bool `json:"supportsReasoningBudget,omitzero"`
}

// ProviderSettings decide which providers a run of the model may use.
type ProviderSettings struct {
	ProviderPin                  string     `json:"providerPin,omitzero" doc:"The developer's own provider, where OpenRouter spells it differently from the id's author."`
	QuantizationFilter           *bool      `json:"quantizationFilter,omitzero" doc:"Keep only endpoints at the native quantization. On by default."`
	NativeQuantization           string     `json:"nativeQuantization,omitzero" doc:"Blank takes the best level that any endpoint declares."`
	MaxInputPrice                *money.USD `json:"maxInputPrice,omitzero" doc:"USD per Mtok. The ceiling when OpenRouter lists no developer endpoint."`
	MaxOutputPrice               *money.USD `json:"maxOutputPrice,omitzero" doc:"USD per Mtok. Set both ceilings or neither."`
	BannedProviders              []string   `json:"bannedProviders,omitempty"`
	UnknownQuantizationProviders []string   `json:"unknownQuantizationProviders,omitempty" doc:"Providers accepted although they declare no quantization."`
}

func (s ProviderSettings) policy() pricing.Policy {
	return pricing.Policy{
		ProviderPin: s.ProviderPin, QuantizationFilter: s.QuantizationFilter == nil || *s.QuantizationFilter,
		NativeQuantization: s.NativeQuantization, MaxInputPrice: s.MaxInputPrice, MaxOutputPrice: s.MaxOutputPrice,
		BannedProviders: SplitProviderNames(s.BannedProviders...), UnknownQuantizationProviders: SplitProviderNames(s.UnknownQuantizationProviders...),
	}
}

// SplitProviderNames returns the names in the items, each of which may hold several, separated by
// commas, semicolons or line breaks. No provider's name contains one of those.
func SplitProviderNames(items ...string) (names []string) {
	for _, item := range items {
		for name := range strings.FieldsFuncSeq(item, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

func settingsOf(p pricing.Policy) ProviderSettings {
	return ProviderSettings{
		ProviderPin: p.ProviderPin, QuantizationFilter: &p.QuantizationFilter,
		NativeQuantization: p.NativeQuantization, MaxInputPrice: p.MaxInputPrice, MaxOutputPrice: p.MaxOutputPrice,
		BannedProviders: p.BannedProviders, UnknownQuantizationProviders: p.UnknownQuantizationProviders,
	}
}

// lookupIDs are the ids to ask OpenRouter about, in order; the first that it
// lists decides. They are the OpenRouter slug alone if there is one.
func (c curated) lookupIDs() []string {
	if c.OpenRouterSlug != "" {
		return []string{c.OpenRouterSlug}
	}
	var ids []string
	for _, alias := range c.Aliases {
		switch {
		case strings.Contains(alias.Slug, "/"):
			ids = append(ids, withBase(alias.Slug)...)
		case alias.HarnessFamily == Codex:
			ids = append(ids, "openai/"+alias.Slug)
		}
	}
	return ids
}

// withBase returns id and then, if it has a :tag, the id without it.
func withBase(id string) []string {
	base, _ := openrouter.SplitTag(id)
	return slices.Compact([]string{id, base})
}

func (c curated) aliasIDs() []string {
	ids := make([]string, len(c.Aliases))
	for i, alias := range c.Aliases {
		ids[i] = alias.Slug
	}
	return ids
}

func (c curated) holds(id string) bool { return slices.Contains(c.aliasIDs(), id) }
