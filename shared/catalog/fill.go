package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/written"
)

// Listing is what OpenRouter offers for filling in the form.
type Listing struct {
	ID                 string     `json:"id" doc:"The id as OpenRouter lists it."`
	Slug               string     `json:"slug" doc:"A catalog slug made from the id."`
	Name               string     `json:"name"`
	Provider           string     `json:"provider"`
	Description        *string    `json:"description"`
	InputPerMtok       *money.USD `json:"inputPerMtok" doc:"The three rates are all set or all null."`
	CachedInputPerMtok *money.USD `json:"cachedInputPerMtok"`
	OutputPerMtok      *money.USD `json:"outputPerMtok"`
	ListPriceProvider  *string    `json:"listPriceProvider" doc:"Whose rates they are. Null for OpenRouter's own figure for the model."`
}

// Fill looks an id up on OpenRouter and stores nothing. It fails with NotFound
// only when OpenRouter says so, and with UpstreamUnavailable in an outage.
func (c *Catalog) Fill(ctx context.Context, pasted, providerPin string) (Listing, error) {
	id := openrouter.CleanID(pasted)
	if id == "" {
		return Listing{}, defect.Errorf(defect.Unprocessable, "Give the model's OpenRouter id, such as author/model.")
	}
	r, err := c.mustList(ctx, []string{id})
	if err != nil {
		return Listing{}, err
	}
	filled := r.curated()
	listing := Listing{ID: id, Slug: filled.Slug, Name: filled.Name, Provider: filled.Provider, Description: orNull(filled.Description)}
	price, _, err := c.quote(ctx, r, strings.TrimSpace(providerPin))
	if price != nil {
		rate := price.Rate
		listing.ListPriceProvider = orNull(price.Provider)
		listing.InputPerMtok, listing.CachedInputPerMtok, listing.OutputPerMtok = new(rate.UncachedInput.PerMtok()), new(rate.CachedInput.PerMtok()), new(rate.Output.PerMtok())
	}
	return listing, err
}

// quote is reading.price, which reads the models listing only if it must.
func (c *Catalog) quote(ctx context.Context, r reading, providerPin string) (*listPrice, reading, error) {
	price, err := r.price(providerPin, c.ports.Now())
	if price == nil && err == nil && r.model == nil {
		r = r.withModel(ctx, c.openRouter.RecentModels)
		price, err = r.price(providerPin, c.ports.Now())
	}
	return price, r, err
}

// mustList reads the first of the ids that OpenRouter lists.
func (c *Catalog) mustList(ctx context.Context, ids []string) (reading, error) {
	if len(ids) == 0 {
		return reading{}, defect.Errorf(defect.Unprocessable, "The model has no OpenRouter id. Set its OpenRouter slug.")
	}
	r := firstListed(ctx, ids, c.openRouter.Listing)
	if r.id == "" {
		models, _ := c.openRouter.RecentModels(ctx) // Only for the hint.
		return r, defect.Errorf(defect.NotFound, "OpenRouter does not list `%s`.%s",
			defect.Excerpt(ids[0]), defect.Hint(ids[0], slices.Sorted(maps.Keys(models))))
	}
	return r, r.listingErr
}

// curated is the entry that the listing suggests.
func (r reading) curated() curated {
	name, provider := pricing.DisplayName(r.id, r.listing)
	return curated{
		Slug: slugFor(r.id), Name: name, Provider: provider, Description: strings.TrimSpace(r.listing.Description),
		OpenRouterSlug: r.id, Aliases: []Alias{{r.id, OpenRouter}}, ProviderSettings: settingsOf(pricing.DefaultPolicy()),
	}
}

// slugFor turns z-ai/glm-5.2:free into z-ai-glm-5.2-free, leaving room for a number.
func slugFor(id string) string {
	words := strings.FieldsFunc(strings.ToLower(id), func(r rune) bool { return r == '-' || !written.IsSlug("a"+string(r)) })
	slug := strings.TrimLeft(strings.Join(words, "-"), "._-")
	return slug[:min(len(slug), written.MaxSlugLength-4)]
}

// ListedModel is one row of OpenRouter's models listing.
type ListedModel struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Search returns the listed models whose id or name holds every word of the
// query, newest first.
func (c *Catalog) Search(ctx context.Context, query string, limit int) ([]ListedModel, error) {
	models, err := c.openRouter.RecentModels(ctx)
	if err != nil {
		return nil, err
	}
	words := strings.Fields(strings.ToLower(openrouter.CleanID(query)))
	var found []ListedModel
	for _, model := range models {
		text := strings.ToLower(model.ID + " " + model.Name)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, ListedModel{model.ID, model.Name})
		}
	}
	slices.SortFunc(found, func(a, b ListedModel) int {
		return cmp.Or(models[b.ID].Created.Compare(models[a.ID].Created), cmp.Compare(a.ID, b.ID))
	})
	return found[:min(limit, len(found))], nil
}
