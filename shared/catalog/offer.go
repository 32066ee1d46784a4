package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
)

// Offer is what the catalog can promise a launch about one model id.
type Offer struct {
	// Defects, each at the model's id, are why it cannot be launched at all.
	Defects defect.List
	// Alias is the id that the model is priced and pinned as: its own, or that without its tag.
	Alias           string
	Price           money.Rate
	ContextLength   int
	InputModalities []string
	// ReasoningEfforts are those that the listing names; nil if it names none.
	ReasoningEfforts []string
	// IgnoresReasoningBudget says that the listing lacks supports_max_tokens. It is false if that is unknown.
	IgnoresReasoningBudget bool

	reading reading
	row     platform.Row[entry]
	learned entry
}

// Candidates builds the model's list. It reports false where no list applies: for
// a mock, and for a model whose listing was never reached.
func (o Offer) Candidates(reasoning bool) (pricing.CandidateList, bool) {
	if !o.reading.listed() {
		return pricing.CandidateList{}, false
	}
	return o.reading.candidates(o.row.Value.Curated.ProviderSettings, reasoning), true
}

// mockWindow is the context window of a mock model, which replays a script for free.
const mockWindow = 200_000

func isMock(id string) bool { return strings.HasPrefix(id, "mock/") || strings.HasPrefix(id, "mock:") }

// Offers looks up every id, reading each listing once, and stores nothing. An
// outage of OpenRouter is the error, never a defect.
func (c *Catalog) Offers(ctx context.Context, ids []string) (map[string]Offer, error) {
	var listings sync.Map
	listOnce := func(ctx context.Context, id string) (openrouter.Listing, error) {
		read, _ := listings.LoadOrStore(id, sync.OnceValues(func() (openrouter.Listing, error) { return c.openRouter.Listing(ctx, id) }))
		return read.(func() (openrouter.Listing, error))()
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	found := make([]Offer, len(ids))
	group, reading := errgroup.WithContext(ctx)
	group.SetLimit(openrouter.MaxConcurrent)
	for i, id := range ids {
		group.Go(func() (err error) {
			found[i], err = c.offer(reading, id, listOnce)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	offers := make(map[string]Offer, len(ids))
	hints := 5 // Each is a search of the whole catalog.
	for i, id := range ids {
		if offers[id] = found[i]; len(found[i].Defects) > 0 && !found[i].row.Exists() && hints > 0 {
			found[i].Defects[0].Message += c.launchHint(ctx, id)
			hints--
		}
	}
	return offers, nil
}

func (o *Offer) refuse(id, code, format string, args ...any) {
	o.Defects.Addf(defect.Path(defect.Excerpt(id)), code, format, args...)
}

func (c *Catalog) offer(ctx context.Context, id string, list listingReader) (o Offer, err error) {
	if isMock(id) {
		return Offer{Alias: id, ContextLength: mockWindow}, nil
	}
	if o.row, o.Alias, err = c.holder(ctx, withBase(id)...); err != nil {
		return o, err
	}
	cur := o.row.Value.Curated
	switch {
	case !o.row.Exists():
		o.refuse(id, "not_curated", "The catalog has no entry for this model.")
		return o, nil
	case !slices.Contains(cur.Aliases, Alias{o.Alias, OpenRouter}):
		o.refuse(id, "wrong_family", "This id belongs to another harness family, and a run needs an OpenRouter id.%s", cur.launchHint())
		return o, nil
	}
	// A tagged id whose base has no listing falls back to its own.
	lookups := cur.lookupIDs()
	if cur.OpenRouterSlug == "" {
		lookups = append(lookups, id)
	}
	primary := firstListed(ctx, lookups, list)
	if o.reading = primary; primary.listed() {
		o.reading = readOwnListing(ctx, id, primary, list)
	}
	stored := o.row.Value
	switch {
	case o.reading.listingErr != nil:
		return o, o.reading.listingErr
	case primary.id == "":
		o.refuse(id, "not_listed", "OpenRouter does not list `%s`, so no provider can serve it.", cmp.Or(cur.OpenRouterSlug, o.Alias))
		return o, nil
	case !shareBase(o.reading.id, primary.id):
		o.reading = reading{}
		o.refuse(id, "other_model", "%s", describeOtherModel(id, primary.id, cur.Slug))
		return o, nil
	case o.reading.id != primary.id:
		// A variant with a listing of its own, such as :thinking, shares only the entry's settings.
		o.Alias, stored = o.reading.id, entry{Curated: cur}
	}
	if o.reading, err = c.withFaultRates(ctx, o.reading, cur, id); err != nil {
		return o, err
	}
	if err = c.complete(ctx, id, stored, &o); o.reading.id != primary.id {
		o.learned = o.row.Value
	}
	return o, err
}

// complete takes the price and window from e, and from OpenRouter only what e lacks for the listed id. Nothing is guessed.
func (c *Catalog) complete(ctx context.Context, id string, e entry, o *Offer) (err error) {
	if !e.hasPriceFor(o.reading.id) {
		var quote *listPrice
		if quote, o.reading, err = c.quote(ctx, o.reading, e.Curated.ProviderPin); err != nil {
			return err
		}
		e = e.withQuote(o.reading.id, quote)
	}
	if e.Facts != nil && e.Facts.ModelID != o.reading.id {
		e.Facts = nil
	}
	if e.Facts == nil || e.Facts.SupportsReasoningBudget == nil {
		e = e.withFacts(o.reading.withModel(ctx, c.openRouter.RecentModels))
	}
	o.learned, o.InputModalities = e, o.reading.listing.InputModalities
	if e.Facts != nil {
		o.ContextLength, o.InputModalities, o.ReasoningEfforts = e.Facts.ContextLength, e.Facts.InputModalities, e.Facts.ReasoningEfforts
		o.IgnoresReasoningBudget = e.Facts.SupportsReasoningBudget != nil && !*e.Facts.SupportsReasoningBudget
	}
	if o.ContextLength == 0 {
		o.ContextLength = pricing.LargestWindow(o.reading.listing)
	}
	if o.ContextLength == 0 {
		o.refuse(id, "no_window", "OpenRouter gives no context window for this model, and a run is never measured against a guess.")
	}
	if e.Price == nil {
		o.refuse(id, "no_price", "OpenRouter has no fixed rate for this model, so its runs could not be priced. Enter a list price by hand.")
	} else {
		o.Price = e.Price.Rate
	}
	return nil
}

// launchHint helps with an id that is a catalog slug, or nearly an alias.
func (c *Catalog) launchHint(ctx context.Context, id string) string {
	if row, err := c.load(ctx, id); err == nil && row.Exists() {
		return row.Value.Curated.launchHint()
	}
	return c.hint(ctx, id)
}

func (c curated) launchHint() string {
	for _, alias := range c.Aliases {
		if alias.HarnessFamily == OpenRouter {
			return fmt.Sprintf(" Did you mean `%s`?", alias.Slug)
		}
	}
	return ""
}

// Remember stores the prices and facts that the offers had to fetch, on entries
// that lacked them. A launch is already pinned, so a failure is only logged.
func (c *Catalog) Remember(ctx context.Context, offers map[string]Offer) {
	for _, id := range slices.Sorted(maps.Keys(offers)) {
		o := offers[id]
		next := o.learned
		if o.row.Value.Facts != nil {
			next.Facts, next.Candidates = o.row.Value.Facts, o.row.Value.Candidates
		}
		if len(o.Defects) > 0 || platform.Same(o.row.Value, next) {
			continue
		}
		if err := c.commit(ctx, c.rewrite(o.row, next)...); err != nil && !errors.Is(err, platform.ErrStale) {
			slog.WarnContext(ctx, "a launch could not store a model's price", "model", o.row.Key.Sort, "error", err)
		}
	}
}
