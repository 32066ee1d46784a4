package catalog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// SaveRequest is a form, with the defects that reading it found.
type SaveRequest struct {
	Input   ModelInput
	Defects defect.List
	// Create refuses a slug that is taken. Otherwise the entry is replaced or made.
	Create bool
	// Expected is the caller's If-Match.
	Expected string
}

// seedPatience is how long a save waits for OpenRouter, whose failure never fails it.
const seedPatience = 3 * time.Second

// Save stores a whole entry and claims its aliases, atomically. It fails with
// Unprocessable, else BadRequest for the logo, else Conflict, each time listing
// the defects of all three kinds; or with Stale.
func (c *Catalog) Save(ctx context.Context, request SaveRequest) (ModelDetail, error) {
	f := form{request.Defects}
	want, handPrice := f.curated(request.Input), f.price(request.Input)
	f.defects = append(f.defects, c.validateAliasListings(ctx, want, request.Input.Aliases)...)
	requote := request.Input.ListPriceFromOpenRouter
	saved, err := platform.Update(ctx, func() (entry, error) {
		row, err := c.load(ctx, want.Slug)
		if err != nil {
			return entry{}, err
		}
		if !platform.Matches(request.Expected, row.Value.Version) {
			return entry{}, errEdited(want.Slug)
		}
		digest, svg, logoDefects := c.logoOf(ctx, request.Input, row.Value.Curated)
		claims, conflicts, err := c.claimAliases(ctx, row.Value.Curated, want, request.Input.Aliases)
		if err != nil {
			return entry{}, err
		}
		if request.Create && row.Exists() {
			conflicts.Add(defect.Defect{Locus: "slug", Code: "taken", Found: want.Slug, Message: "Another model has this slug."})
		}
		if err := refusal(f.defects, logoDefects, conflicts); err != nil {
			return entry{}, err
		}
		want.Logo = digest
		next := row.Value.edited(want, handPrice)
		if !requote && platform.Same(next, row.Value) {
			return next, nil
		}
		if svg != nil {
			if err := c.ports.Objects.Put(ctx, platform.DataBucket, logoKey(digest), svg); err != nil {
				return entry{}, fmt.Errorf("storing a logo: %w", err)
			}
		}
		return c.store(ctx, row, c.seeded(ctx, next, requote), claims)
	})
	if err != nil {
		return ModelDetail{}, err
	}
	return c.detail(ctx, saved)
}

func errEdited(slug string) error {
	return defect.Errorf(defect.Stale, "The model `%s` has changed since you read it. Read it again, and repeat your edit.", defect.Excerpt(slug))
}

func refusal(invalid, logo, conflicts defect.List) error {
	code := defect.Conflict
	if len(invalid) > 0 {
		code = defect.Unprocessable
	} else if len(logo) > 0 {
		code = defect.BadRequest
	}
	return slices.Concat(invalid, logo, conflicts).Err(code, "The model")
}

// edited applies a form. A price that only echoes the stored one leaves that, its date and its
// source alone. The stored price stays tied to the model and the developer that it was taken for.
func (e entry) edited(want curated, handPrice *listPrice) entry {
	moved := !slices.Equal(want.lookupIDs(), e.Curated.lookupIDs())
	if e.Price != nil && (moved || want.ProviderPin != e.Curated.ProviderPin) {
		price := *e.Price
		price.ModelID, price.Outdated = e.getPricedID(), price.Outdated || price.Source == fromOpenRouter
		e.Price = &price
	}
	if e.Facts != nil && !slices.Contains(want.lookupIDs(), e.Facts.ModelID) {
		e.Facts = nil
	}
	if moved || !platform.Same(want.ProviderSettings, e.Curated.ProviderSettings) {
		e.Candidates = nil
	}
	if handPrice != nil && (e.Price == nil || !handPrice.Rate.Near(e.Price.Rate) || handPrice.AsOf != e.Price.AsOf) {
		e.Price = handPrice
	}
	e.Curated = want
	return e
}

// seeded fills in what an edit has left missing or outdated. With requote it takes OpenRouter's
// price whatever is stored. An id that OpenRouter does not list, such as a mistyped one, erases no price.
func (c *Catalog) seeded(ctx context.Context, e entry, requote bool) entry {
	if !requote && e.Facts != nil && e.Candidates != nil {
		return e
	}
	if requote && e.Price != nil {
		e.Price = new(*e.Price)
		e.Price.Outdated = true
	}
	ctx, cancel := context.WithTimeout(ctx, seedPatience)
	defer cancel()
	r := c.read(ctx, e.Curated, c.openRouter.RecentModels)
	e = e.withFacts(r)
	if quote, err := r.price(e.Curated.ProviderPin, c.ports.Now()); err == nil && r.listed() && (requote || e.Price != nil && !e.hasPriceFor(r.id)) {
		e = e.withQuote(r.id, quote)
	}
	return e
}

// store commits an edit under a new version.
func (c *Catalog) store(ctx context.Context, row platform.Row[entry], next entry, claims []platform.Write) (entry, error) {
	next.Version = platform.NewID(c.ports.Now())
	row.Key = entryKey(next.Curated.Slug)
	return next, c.commit(ctx, append(claims, c.rewrite(row, next)...)...)
}

// claimAliases returns the writes that move an entry from one set of aliases to
// another, and a defect for each that another entry holds. written locates them.
func (c *Catalog) claimAliases(ctx context.Context, from, to curated, written []Alias) (writes []platform.Write, conflicts defect.List, err error) {
	held, wanted := from.aliasIDs(), to.aliasIDs()
	for _, id := range held {
		if !slices.Contains(wanted, id) {
			writes = append(writes, platform.Delete(aliasKey(id)))
		}
	}
	var keys []platform.Key
	for _, id := range wanted {
		if IsID(id) && !slices.Contains(held, id) {
			keys = append(keys, aliasKey(id))
		}
	}
	owners, err := platform.LoadAll[string](ctx, c.ports.Table, keys...)
	if err != nil {
		return nil, nil, fmt.Errorf("reading aliases: %w", err)
	}
	for _, owner := range owners {
		// The entry itself can be the owner if a concurrent save has just stored it.
		// The commit then fails on the entry's revision, and the save starts over.
		if id := owner.Key.Partition; owner.Exists() && owner.Value != to.Slug {
			conflicts.Add(defect.Defect{
				Locus: locateAlias(written, id), Code: "taken", Found: id,
				Message: fmt.Sprintf("The model `%s` already holds this alias. Remove it there first.", owner.Value),
			})
		}
		writes = append(writes, owner.Replace(to.Slug))
	}
	return writes, conflicts, nil
}

// Delete removes an entry and frees its aliases.
func (c *Catalog) Delete(ctx context.Context, slug, expected string) error {
	_, err := platform.Update(ctx, func() (struct{}, error) {
		row, err := c.mustLoad(ctx, slug)
		if err != nil {
			return struct{}{}, err
		}
		if !platform.Matches(expected, row.Value.Version) {
			return struct{}{}, errEdited(slug)
		}
		releases, _, err := c.claimAliases(ctx, row.Value.Curated, curated{}, nil)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, c.commit(ctx, append(releases, row.Remove())...)
	})
	return err
}
