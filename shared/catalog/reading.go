package catalog

import (
	"context"
	"errors"
	"time"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/openrouter"
)

// modelsListing returns OpenRouter's models listing, fresh or recent.
type modelsListing func(context.Context) (map[string]openrouter.Model, error)

// reading is what OpenRouter said about one entry.
type reading struct {
	// id is the first lookup id that OpenRouter did not deny, or "" if it denied all.
	id string
	// listingErr is why id's endpoints listing could not be read.
	listingErr error
	listing    openrouter.Listing
	// model is id's row of the models listing, and modelsErr why that could not be read.
	model     *openrouter.Model
	modelsErr error
	// faultRates, by provider key, order the candidates.
	faultRates map[string]float64
}

func (r reading) listed() bool { return r.id != "" && r.listingErr == nil }

// read takes both listings for an entry.
func (c *Catalog) read(ctx context.Context, of curated, models modelsListing) reading {
	return firstListed(ctx, of.lookupIDs(), c.openRouter.Listing).withModel(ctx, models)
}

func firstListed(ctx context.Context, ids []string, get listingReader) reading {
	for _, id := range ids {
		if listing, err := get(ctx, id); !errors.Is(err, openrouter.ErrNotListed) {
			return reading{id: id, listing: listing, listingErr: err}
		}
	}
	return reading{}
}

func (r reading) withModel(ctx context.Context, models modelsListing) reading {
	if r.id != "" {
		var all map[string]openrouter.Model
		all, r.modelsErr = models(ctx)
		if model, ok := all[r.id]; ok {
			r.model = &model
		}
	}
	return r
}

// price resolves the list price. It is nil without an error when OpenRouter has
// no rate; an outage is an error, so it never reads as that.
func (r reading) price(providerPin string, now time.Time) (*listPrice, error) {
	if !r.listed() {
		return nil, r.listingErr
	}
	quote, ok := pricing.ListPrice(r.id, providerPin, r.listing)
	if !ok && r.model != nil {
		quote, ok = pricing.ModelPrice(*r.model)
	}
	if !ok {
		return nil, r.modelsErr
	}
	return &listPrice{
		Rate: quote.Rate, AsOf: now.UTC().Format(time.DateOnly), Source: fromOpenRouter, Provider: quote.Provider, Discount: quote.Discount, ModelID: r.id,
	}, nil
}

func (r reading) candidates(settings ProviderSettings, reasoning bool) pricing.CandidateList {
	return pricing.Candidates(pricing.Request{ModelID: r.id, Listing: r.listing, Policy: settings.policy(), Reasoning: reasoning, FaultRates: r.faultRates})
}

// withFacts takes over whatever the reading learned, and keeps the rest.
func (e entry) withFacts(r reading) entry {
	if r.listed() {
		e.Candidates = new(len(r.candidates(e.Curated.ProviderSettings, false).Candidates))
	} else if r.id == "" {
		e.Candidates = new(0)
	}
	if r.model == nil {
		return e
	}
	seen := facts{
		ModelID: r.id, ContextLength: r.model.ContextLength, ReleasedAt: r.model.Created.UTC(),
		InputModalities: r.model.InputModalities, ReasoningEfforts: r.model.ReasoningEfforts,
		SupportsReasoningBudget: new(r.model.SupportsReasoningBudget),
	}
	if r.listed() {
		seen.Developer = pricing.ObservedDeveloper(r.id, r.listing)
	} else if e.Facts != nil && e.Facts.ModelID == r.id {
		seen.Developer = e.Facts.Developer
	}
	e.Facts = &seen
	return e
}
