package catalog

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"git.example/cabinet.git/shared/platform"
)

// HistoryEntry is a model's price and facts from one moment on.
type HistoryEntry struct {
	ObservedAt time.Time `json:"observedAt"`
	Changed    []string  `json:"changed" enum:"price,facts" doc:"What differs from the entry before."`
	ModelID    *string   `json:"modelId" doc:"The OpenRouter id that the facts are of."`
	Observed
}

// rewrite returns the writes that replace an entry and, if its rates or facts
// differ, append to its history. A new date alone is not history.
func (c *Catalog) rewrite(row platform.Row[entry], next entry) []platform.Write {
	record := HistoryEntry{ObservedAt: c.ports.Now().UTC(), Observed: next.observed()}
	if repriced(row.Value, next) {
		record.Changed = append(record.Changed, "price")
	}
	if next.Facts != nil {
		record.ModelID = &next.Facts.ModelID
		if !platform.Same(row.Value.Facts.recorded(), next.Facts.recorded()) {
			record.Changed = append(record.Changed, "facts")
		}
	}
	if record.Changed == nil {
		next.History, next.HistoryLength = row.Value.History, row.Value.HistoryLength
		return []platform.Write{row.Replace(next)}
	}
	next.History, next.HistoryLength = cmp.Or(row.Value.History, next.Curated.Slug+"/"+next.Version), row.Value.HistoryLength+1
	return []platform.Write{row.Replace(next), platform.Put(PriceTable.Key(next.History, fmt.Sprintf("%08d", next.HistoryLength)), record)}
}

func repriced(before, after entry) bool {
	return after.Price != nil && (before.Price == nil || !before.Price.Rate.Equal(after.Price.Rate))
}

// recorded is the part of the facts that history shows.
func (f *facts) recorded() (shown facts) {
	if f != nil {
		shown = *f
		shown.ReasoningEfforts, shown.SupportsReasoningBudget = nil, nil
	}
	return shown
}

// History returns a page of an entry's history, newest first, and the next page's start.
func (c *Catalog) History(ctx context.Context, slug, after string, limit int) ([]HistoryEntry, string, error) {
	row, err := c.mustLoad(ctx, slug)
	if err != nil || row.Value.HistoryLength == 0 {
		return nil, "", err
	}
	rows, next, err := platform.LoadRange[HistoryEntry](ctx, c.ports.Table,
		platform.Range{Table: PriceTable, Partition: row.Value.History, After: after, Descending: true, Limit: limit})
	return platform.Values(rows), next, err
}
