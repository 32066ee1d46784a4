package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

func caseLabel(slug, version, variant string) string {
	return report.CaseVariant{Slug: slug, Version: version, Variant: variant}.String()
}

func (a *app) printLaunch(ctx context.Context, result launched, members []member) {
	request := result.Request
	size := fmt.Sprintf("%s (%s × %s × %s)", written.Count(result.Jobs, "job"), written.Count(len(request.Cases), "case"), written.Count(len(members), "combination"), written.Count(request.Runs, "run"))
	if request.DryRun {
		a.out.linef("Dry run: would queue %s.\n", size)
	} else {
		a.out.linef("Queued %s as launch %s.\n", size, result.LaunchID)
	}
	var fields table
	fields.field("Cases", commas(each(request.Cases, func(c launch.CaseChoice) string { return caseLabel(c.Slug, c.Version, c.Variant) })))
	fields.field("Label", request.Label)
	fields.field("Budget", dollars(request.Budget))
	if result.DryRun != nil {
		fields.field("Estimate", estimated(result.CostEstimate))
	}
	fields.field("Worst case", worstCase(result.WorstCase))
	a.out.table(fields)

	if pins, err := a.pinsOf(ctx, result); err != nil {
		a.log.linef("warning: the launch is queued, but its pins could not be read: %s", err)
	} else {
		rows := newTable("CONFIGURATION", "MAX COST", "SLOTS")
		for i, m := range members {
			rows.add(m.config.Name, dollars(pins[i].CapabilitySet.Limits.MaxCost), m.slots())
		}
		a.out.linef("")
		a.out.table(rows)
		a.printPins(pins, 3)
	}
	if !request.DryRun {
		a.out.linef("\nFollow it: cabinet jobs watch %s", result.LaunchID)
	}
	for _, warning := range result.Warnings {
		a.log.linef("warning: %s", warning)
	}
}

func worstCase(bound *money.USD) string {
	if bound == nil {
		return "unbounded, since a configuration has no maxCost"
	}
	return dollars(bound) + ", if every run and retry reaches its maxCost"
}

func estimated(e runs.CostEstimate) string {
	if e.Estimate == nil {
		return "none, for lack of an earlier run of " + written.Count(e.UnestimatedPairs, "pair") + " of case and combination"
	}
	return spent(e.Estimate) + ", from " + written.Count(e.EstimateRuns, "earlier run")
}

// pinsOf returns each member's pin. A launch's first jobs are its members, in order.
func (a *app) pinsOf(ctx context.Context, result launched) ([]runs.Pin, error) {
	if result.DryRun != nil {
		return each(result.Members, func(m launch.PlannedMember) runs.Pin { return m.Pin }), nil
	}
	pins := make([]runs.Pin, len(result.Request.Members))
	return pins, a.inParallel(ctx, "Reading the pins", len(pins), func(ctx context.Context, i int) (err error) {
		pins[i], err = client.Get[runs.Pin](ctx, a.api, client.Path("/jobs/%s/request", result.JobIDs[i]))
		return err
	})
}

// printPins shows each model once, or twice if members use it with different providers.
func (a *app) printPins(pins []runs.Pin, mostProviders int) {
	rows := newTable("MODEL", priceHeading, "WINDOW", "INPUTS", "PROVIDERS, IN ORDER")
	seen := map[string]bool{}
	for _, pin := range pins {
		for _, id := range slices.Sorted(maps.Keys(pin.Windows)) {
			providers := each(pin.Providers[id], func(p runs.PinnedProvider) string { return p.Provider + " (" + p.Quantization + ")" })
			key := id + commas(providers)
			if seen[key] {
				continue
			}
			seen[key] = true
			price := none
			if rate, priced := pin.Prices[id]; priced {
				price = perMtok(&rate)
			}
			rows.add(id, price, window(new(pin.Windows[id])), commas(pin.Modalities[id]), written.SomeOf(providers, mostProviders))
		}
	}
	a.out.linef("")
	a.out.table(rows)
}
