package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
)

// An entry has one price, one context window and one set of provider settings. They describe its
// primary model: the first of its lookup ids that OpenRouter lists. This file keeps them from being
// applied to an alias that OpenRouter lists as a different model.

// listingReader reads the endpoints listing of an id, or fails with openrouter.ErrNotListed.
type listingReader func(context.Context, string) (openrouter.Listing, error)

// isPricedAs reports whether id takes the price of primaryID without a look-up. The tag :free only
// selects providers, so its runs are comparable at the price of the base model.
func isPricedAs(id, primaryID string) bool { return id == primaryID || id == primaryID+":free" }

// shareBase reports whether two ids differ in their tags at most.
func shareBase(a, b string) bool {
	baseA, _ := openrouter.SplitTag(a)
	baseB, _ := openrouter.SplitTag(b)
	return baseA == baseB
}

// readOwnListing returns the reading of id if OpenRouter lists it apart from primary, and otherwise primary.
func readOwnListing(ctx context.Context, id string, primary reading, list listingReader) reading {
	if isPricedAs(id, primary.id) {
		return primary
	}
	own := firstListed(ctx, withBase(id), list)
	// OpenRouter answers for a retired or dated id with the listing of the model that serves it.
	if own.id == "" || own.listed() && cmp.Or(own.listing.ID, own.id) == cmp.Or(primary.listing.ID, primary.id) {
		return primary
	}
	return own
}

func describeOtherModel(id, primaryID, slug string) string {
	return fmt.Sprintf("OpenRouter lists `%s` and `%s` as different models, and the entry `%s` has the price, context window and providers of the second. "+
		"Remove the alias and add that model as its own entry, or change the entry's openrouterSlug.", id, primaryID, slug)
}

// validateAliasListings returns a defect for each launchable alias that OpenRouter lists as a different
// model than the entry's. It finds none in an outage, so every launch checks again. written locates them.
func (c *Catalog) validateAliasListings(ctx context.Context, cur curated, written []Alias) (defects defect.List) {
	lookupIDs := cur.lookupIDs()
	suspects := slices.DeleteFunc(slices.Clone(cur.Aliases), func(alias Alias) bool {
		return alias.HarnessFamily != OpenRouter || !strings.Contains(alias.Slug, "/") || shareBase(alias.Slug, lookupIDs[0])
	})
	if len(suspects) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, seedPatience)
	defer cancel()
	primary := firstListed(ctx, lookupIDs, c.openRouter.Listing)
	if !primary.listed() {
		return nil
	}
	for _, alias := range suspects {
		if own := readOwnListing(ctx, alias.Slug, primary, c.openRouter.Listing); own.listed() && !shareBase(own.id, primary.id) {
			defects.Add(defect.Defect{
				Locus: locateAlias(written, alias.Slug), Code: "other_model", Found: alias.Slug, Message: describeOtherModel(alias.Slug, primary.id, cur.Slug),
			})
		}
	}
	return defects
}

// locateAlias returns the path of the first submitted alias that normalises to id.
func locateAlias(written []Alias, id string) defect.Path {
	return aliasPath(slices.IndexFunc(written, func(a Alias) bool { return openrouter.CleanID(a.Slug) == id }))
}

// getPricedID returns the listed id that the stored price belongs to, or "" if none is recorded.
func (e entry) getPricedID() string {
	switch {
	case e.Price != nil && e.Price.ModelID != "":
		return e.Price.ModelID
	case e.Facts != nil:
		return e.Facts.ModelID
	}
	return ""
}

// hasPriceFor reports whether the stored price is current for the listed id.
func (e entry) hasPriceFor(id string) bool {
	return e.Price != nil && !e.Price.Outdated && (e.getPricedID() == "" || e.getPricedID() == id)
}

// withQuote replaces a price that is not current with OpenRouter's quote for the listed id. If quote is
// nil, since OpenRouter has no rate, a hand-entered price stays.
func (e entry) withQuote(id string, quote *listPrice) entry {
	if quote == nil && e.Price != nil && e.Price.Source == fromHand {
		quote = new(*e.Price)
		quote.ModelID, quote.Outdated = id, false
	}
	e.Price = quote
	return e
}
