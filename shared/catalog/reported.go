package catalog

import (
	"context"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/counter"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/task"
)

// ReportedID is a model id exactly as a run gave it, with its harness's family.
type ReportedID Alias

// ReportedBy returns the id as that harness means it.
func ReportedBy(harness, id string) ReportedID {
	if family := Family(harness); family == Claude || family == Codex || family == Antigravity {
		return ReportedID{id, family}
	}
	return ReportedID{id, OpenRouter}
}

// aliases lists the aliases that would cover the id, the one that wins first.
func (r ReportedID) aliases() []string {
	id := openrouter.CleanID(r.Slug)
	if r.HarnessFamily == OpenRouter {
		return withBase(id)
	}
	return []string{id}
}

// Canonical is the id without a routing prefix or tag, which names a derived model.
func (r ReportedID) Canonical() string {
	aliases := r.aliases()
	return aliases[len(aliases)-1]
}

// ListPrice returns the stored price of the entry that covers the id. It is nil if the entry has no
// current price, or if OpenRouter lists the id apart from the model that the price belongs to.
func (c *Catalog) ListPrice(ctx context.Context, id ReportedID) (*money.Rate, error) {
	row, _, err := c.holder(ctx, id.aliases()...)
	if row.Value.Price == nil || row.Value.Price.Outdated {
		return nil, err
	}
	ownID, pricedID := openrouter.CleanID(id.Slug), row.Value.getPricedID()
	if pricedID != "" && strings.Contains(ownID, "/") && !isPricedAs(ownID, pricedID) {
		models, err := c.openRouter.RecentModels(ctx)
		if err != nil {
			return nil, err
		}
		for _, candidate := range withBase(ownID) {
			if _, listed := models[candidate]; listed && candidate != pricedID {
				return nil, nil
			}
		}
	}
	return &row.Value.Price.Rate, nil
}

// ModelSeed starts the form for a model that a run used.
type ModelSeed struct {
	Slug           string  `json:"slug" doc:"The canonical id, as a slug."`
	Name           string  `json:"name" doc:"Blank: a display name is never made up."`
	Provider       string  `json:"provider"`
	Aliases        []Alias `json:"aliases"`
	OpenRouterSlug *string `json:"openrouterSlug"`
}

// Seed returns the form that would cover the id.
func (r ReportedID) Seed() ModelSeed {
	id := r.Canonical()
	seed := ModelSeed{Slug: slugFor(id)}
	if author, _, routed := strings.Cut(id, "/"); routed {
		seed.Provider, seed.OpenRouterSlug = author, &id
	}
	for _, alias := range slices.Backward(r.aliases()) {
		seed.Aliases = append(seed.Aliases, Alias{alias, r.HarnessFamily})
	}
	return seed
}

func runsOf(canonical string) string { return "reported/" + canonical }

// CountRun is what a run of the id adds to the counters. The catalog then lists
// the model, and observes its facts.
func (r ReportedID) CountRun() counter.Change {
	return counter.Change{
		ID:   counter.ID{Group: runsOf(r.Canonical()), Name: string(r.HarnessFamily) + " " + r.Slug},
		Sums: counter.Sums{Counts: map[string]int64{"runs": 1}},
		Then: task.Task{Kind: ObserveKind, Key: r.Canonical()},
	}
}

func faultsOf(id string) string { return "faults/" + id }

// CountFaults is what one run's use of a provider adds to the model's fault rates.
func CountFaults(modelID, provider string, calls, faults int) counter.Change {
	return counter.Change{
		ID:   counter.ID{Group: faultsOf(modelID), Name: openrouter.ProviderKey(provider)},
		Sums: counter.Sums{Counts: map[string]int64{"calls": int64(calls), "faults": int64(faults)}},
	}
}

// withFaultRates adds what the runs of the listed id, the entry's aliases and the
// other ids have recorded of each provider.
func (c *Catalog) withFaultRates(ctx context.Context, r reading, of curated, others ...string) (reading, error) {
	sums := map[string]counter.Sums{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(of.aliasIDs(), others, []string{r.id})))) {
		providers, err := counter.Group(ctx, c.ports.Table, faultsOf(id), "")
		if err != nil {
			return r, err
		}
		for provider, sum := range providers {
			sums[provider] = sums[provider].Plus(sum)
		}
	}
	r.faultRates = make(map[string]float64, len(sums))
	for provider, sum := range sums {
		r.faultRates[provider] = float64(sum.Counts["faults"]) / float64(max(sum.Counts["calls"], 1))
	}
	return r, nil
}
