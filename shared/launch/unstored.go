package launch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/written"
)

// InlinePrefix starts a ggConfigId whose remainder is a key of FanOut.InlineConfigs.
const InlinePrefix = "inline:"

// Assumptions let a dry run check a launch before what it needs has been stored.
type Assumptions struct {
	Cases        []AssumedCase `json:"cases,omitempty" doc:"Versions to treat as stored."`
	ImportModels bool          `json:"importModels,omitzero" doc:"Treat each model that the catalog lacks as imported from OpenRouter."`
}

// AssumedCase is a version of a case that is not stored yet.
type AssumedCase struct {
	Slug    string `json:"slug"`
	Version string `json:"version"`
	cases.Outline
}

// loadOutline returns the outline of an assumed or stored version, or NotFound.
func (p *plan) loadOutline(ctx context.Context, slug, version string) (cases.Outline, error) {
	if i := slices.IndexFunc(p.assumptions.Cases, func(c AssumedCase) bool { return c.Slug == slug && c.Version == version }); i >= 0 {
		return p.assumptions.Cases[i].Outline, nil
	}
	return p.cases.Outline(ctx, slug, version)
}

// loadConfigSet returns the set that a member's ggConfigId names, labelled with its configuration, or NotFound.
// An inline one gets no PresetID, so its runs fill no cell of a stored configuration.
func (p *plan) loadConfigSet(ctx context.Context, id string, inline map[string]capset.Set) (capset.Set, error) {
	if name, isInline := strings.CutPrefix(id, InlinePrefix); isInline {
		set, found := inline[name]
		if !found {
			return set, defect.Errorf(defect.NotFound, "inlineConfigs has no key `%s`.", defect.Excerpt(name))
		}
		set.Preset, set.PresetID = name, ""
		return set, nil
	}
	config, err := p.configs.Config(ctx, id)
	if defect.CodeOf(err) == defect.NotFound {
		err = defect.Errorf(defect.NotFound, noSuchConfig)
	}
	config.CapabilitySet.Preset, config.CapabilitySet.PresetID = config.Name, config.ID
	return config.CapabilitySet, err
}

// validateUnstored checks the keys of inlineConfigs, and that only a dry run has assumptions.
func (p *plan) validateUnstored(in FanOut) {
	for _, name := range slices.Sorted(maps.Keys(in.InlineConfigs)) {
		if name == "" || name != strings.TrimSpace(name) || !written.IsLine(name, capset.MaxNameLength) {
			p.refuse("inlineConfigs", "", "invalid", name, fmt.Sprintf("A key of inlineConfigs is one line of 1 to %d characters, without surrounding spaces.", capset.MaxNameLength))
		}
	}
	switch {
	case in.Assume == nil:
	case in.DryRun:
		p.assumptions = *in.Assume
	default:
		p.refuse("assume", "", "invalid", "", "assume requires dryRun to be true.")
	}
}

// offersOf returns the catalog's offers. With assumptions.ImportModels, a model that has
// no entry gets the offer that it would have after an import, and is added to modelsToImport.
func (p *plan) offersOf(ctx context.Context, ids []string) (map[string]catalog.Offer, error) {
	offers, err := p.loadOffers(ctx, ids)
	if err != nil || !p.assumptions.ImportModels {
		return offers, err
	}
	for _, id := range ids {
		if catalog.IsID(id) && slices.ContainsFunc(offers[id].Defects, func(d defect.Defect) bool { return d.Code == "not_curated" }) {
			p.modelsToImport = append(p.modelsToImport, id)
		}
	}
	previews := make([]catalog.Offer, len(p.modelsToImport))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(openrouter.MaxConcurrent)
	for i, id := range p.modelsToImport {
		group.Go(func() (err error) {
			previews[i], err = p.catalog.PreviewOffer(groupCtx, id)
			return err
		})
	}
	err = group.Wait()
	for i, id := range p.modelsToImport {
		offers[id] = previews[i]
	}
	return offers, err
}
