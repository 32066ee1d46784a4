package catalog

import (
	"cmp"
	"context"
	"strings"
	"time"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// Model is a catalog entry as the API and the snapshot show it.
type Model struct {
	Slug            string   `json:"slug"`
	Name            string   `json:"name"`
	Provider        string   `json:"provider"`
	Curated         bool     `json:"curated" doc:"False for a derived model: one that runs name and no entry covers. Its slug is its id, and /models/{slug} does not serve it."`
	Aliases         []Alias  `json:"aliases"`
	CoveredModelIDs []string `json:"coveredModelIds" doc:"The ids of recorded runs that this entry covers. Empty in the snapshot and without a token."`
	OpenRouterSlug  *string  `json:"openrouterSlug"`
	OpenRouterURL   *string  `json:"openrouterUrl"`
	Description     *string  `json:"description" doc:"Markdown."`
	LogoURL         *string  `json:"logoUrl" doc:"Relative to the API, or in the snapshot to the snapshot's folder."`
	ProviderLogoURL *string  `json:"providerLogoUrl" doc:"Where the logo was fetched from."`
	Observed
	ProviderPinSetByHand         bool       `json:"providerPinSetByHand"`
	QuantizationFilter           bool       `json:"quantizationFilter"`
	NativeQuantization           *string    `json:"nativeQuantization" doc:"The hand-set level only."`
	MaxInputPrice                *money.USD `json:"maxInputPrice" doc:"USD per Mtok."`
	MaxOutputPrice               *money.USD `json:"maxOutputPrice" doc:"USD per Mtok."`
	BannedProviders              []string   `json:"bannedProviders"`
	UnknownQuantizationProviders []string   `json:"unknownQuantizationProviders"`
	CandidateCount               *int       `json:"candidateCount" doc:"The length of the candidate list at the last save or refresh. 0 means that a launch would be refused; null, that the list is unknown."`
}

// Observed is an entry's list price and facts. Unknown is null.
type Observed struct {
	ListPrice         *money.Rate `json:"listPrice" doc:"USD per token."`
	ListPriceAsOf     *string     `json:"listPriceAsOf" format:"date"`
	ListPriceSource   *string     `json:"listPriceSource" doc:"openrouter or hand."`
	ListPriceProvider *string     `json:"listPriceProvider" doc:"Whose rate it is. Null for a hand price and for OpenRouter's own figure for the model."`
	ListPriceDiscount *float64    `json:"listPriceDiscount" doc:"A promotion that the price already includes, as a fraction."`
	ContextLength     *int        `json:"contextLength"`
	ReleasedAt        *time.Time  `json:"releasedAt"`
	InputModalities   []string    `json:"inputModalities" doc:"Empty until observed."`
	ProviderPin       *string     `json:"providerPin" doc:"The developer's provider: hand-set, else observed. In history, observed."`
}

// ModelDetail is a Model with the input that would save it unchanged.
type ModelDetail struct {
	Model
	Input ModelInput `json:"input" doc:"Edit this and PUT it back. It leaves out the list price, so that saving it cannot undo a refresh."`
	// Version is the ETag.
	Version string `json:"-"`
}

// orNull is nil for the zero value.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func (e entry) observed() Observed {
	var o Observed
	if p := e.Price; p != nil {
		o.ListPrice, o.ListPriceAsOf, o.ListPriceSource = &p.Rate, &p.AsOf, &p.Source
		o.ListPriceProvider, o.ListPriceDiscount = orNull(p.Provider), p.Discount
	}
	if f := e.Facts; f != nil {
		o.ContextLength, o.InputModalities, o.ProviderPin = orNull(f.ContextLength), f.InputModalities, orNull(f.Developer)
		o.ReleasedAt = orNull(f.ReleasedAt)
	}
	return o
}

func (e entry) model() Model {
	c, policy := e.Curated, e.Curated.policy()
	m := Model{
		Slug: c.Slug, Name: c.Name, Provider: c.Provider, Curated: true, Aliases: c.Aliases,
		OpenRouterSlug: orNull(c.OpenRouterSlug), Description: orNull(c.Description), ProviderLogoURL: orNull(c.LogoSource),
		Observed:             e.observed(),
		ProviderPinSetByHand: c.ProviderPin != "", QuantizationFilter: policy.QuantizationFilter,
		NativeQuantization: orNull(c.NativeQuantization), MaxInputPrice: c.MaxInputPrice, MaxOutputPrice: c.MaxOutputPrice,
		BannedProviders: policy.BannedProviders, UnknownQuantizationProviders: policy.UnknownQuantizationProviders,
		CandidateCount: e.Candidates,
	}
	m.ProviderPin = cmp.Or(orNull(c.ProviderPin), m.ProviderPin)
	if c.OpenRouterSlug != "" {
		m.OpenRouterURL = new("https://openrouter.ai/" + c.OpenRouterSlug)
	}
	if c.Logo != "" {
		m.LogoURL = new("/" + logoKey(c.Logo))
	}
	return m
}

// Get returns the entry with that slug, or NotFound.
func (c *Catalog) Get(ctx context.Context, slug string) (ModelDetail, error) {
	row, err := c.mustLoad(ctx, slug)
	if err != nil {
		return ModelDetail{}, err
	}
	return c.detail(ctx, row.Value)
}

// Find is Get for whatever people call a model: its slug, an alias, a tagged
// alias or its OpenRouter page.
func (c *Catalog) Find(ctx context.Context, name string) (ModelDetail, error) {
	id := openrouter.CleanID(name)
	row, err := c.load(ctx, id)
	if err == nil && !row.Exists() {
		row, _, err = c.holder(ctx, withBase(id)...)
	}
	if err != nil {
		return ModelDetail{}, err
	}
	if !row.Exists() {
		return ModelDetail{}, c.notCurated(ctx, id)
	}
	return c.detail(ctx, row.Value)
}

func (c *Catalog) detail(ctx context.Context, e entry) (detail ModelDetail, err error) {
	cur := e.Curated
	detail = ModelDetail{Model: e.model(), Version: e.Version, Input: ModelInput{
		Slug: cur.Slug, Name: cur.Name, Provider: cur.Provider, Aliases: cur.Aliases, OpenRouterSlug: cur.OpenRouterSlug,
		Description: cur.Description, ProviderLogoURL: cur.LogoSource, ProviderSettings: settingsOf(cur.policy()),
	}}
	if detail.CoveredModelIDs, err = c.coveredIDs(ctx, cur); err != nil || cur.Logo == "" || cur.LogoSource != "" {
		return detail, err
	}
	svg, err := c.Logo(ctx, cur.Logo)
	detail.Input.LogoSVG = string(svg)
	return detail, err
}

// sortKey orders the catalog: by lowercased name, then slug.
func (c curated) sortKey() string { return strings.ToLower(c.Name) + "\x00" + c.Slug }
