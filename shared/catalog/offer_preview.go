package catalog

import (
	"context"

	"git.example/cabinet.git/shared/defect"
)

// PreviewOffer returns the offer that id, which no entry holds, would have after an Import
// without a remedy. It stores nothing, and the result must not be passed to Remember.
func (c *Catalog) PreviewOffer(ctx context.Context, id string) (offer Offer, err error) {
	offer.reading, err = c.mustList(ctx, []string{id})
	if defect.CodeOf(err) == defect.NotFound {
		offer.refuse(id, "not_listed", "OpenRouter does not list `%s`, so no provider can serve it.%s", defect.Excerpt(id), c.launchHint(ctx, id))
		return offer, nil
	} else if err != nil {
		return offer, err
	}
	suggested, err := c.suggest(ctx, offer.reading, "")
	if err != nil {
		return offer, err
	}
	offer.Alias, offer.row.Value = id, entry{}.edited(suggested, nil)
	if offer.reading, err = c.withFaultRates(ctx, offer.reading, suggested, id); err != nil {
		return offer, err
	}
	err = c.complete(ctx, id, offer.row.Value, &offer)
	return offer, err
}
