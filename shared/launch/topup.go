package launch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// BareID is the configuration's id, however it was written.
func (c MemberChoice) BareID() string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(c.ConfigID), "saved:"))
}

// sketch returns a pinned set as it is launched, and what lists show of it.
func sketch(set capset.Set) (capset.Set, runs.MemberSketch) {
	set = capset.MapModels(set, openrouter.CleanID)
	return set, runs.MemberSketch{
		ModelID: capset.RunModel(set), Preset: set.Preset, ConfigID: set.PresetID,
		Fingerprint: capset.Fingerprint(set), Binding: runs.Binding(set), MaxCost: set.Limits.MaxCost,
	}
}

// Preview returns what a launch of the configuration would run, and the defects
// that are known without the catalog.
func Preview(config configs.Config, slotModels map[string]string) (capset.Set, runs.MemberSketch, defect.List) {
	config.CapabilitySet.Preset, config.CapabilitySet.PresetID = config.Name, config.ID
	bound, defects := capset.BindAndPin(config.CapabilitySet, slotModels)
	set, member := sketch(bound)
	return set, member, defects
}

// TopUp is a launch that an owner has decided on from the state of some cells.
type TopUp struct {
	FanOut
	Origin runs.Origin
	// Bindings are those that the decision took the members to have.
	Bindings []string
	// With commits together with the launch, and holds the decision's conditions.
	With []platform.Write
}

// TopUp checks, pins and enqueues as FanOut does. It fails with platform.ErrStale
// if what the launch was decided from has changed.
func (l Launcher) TopUp(ctx context.Context, in TopUp) (runs.LaunchRecord, error) {
	known := maps.Clone(l.offered)
	p, err := l.plan(ctx, func(p *plan) error { return p.fanOut(ctx, in.FanOut, nil) })
	if err != nil {
		return runs.LaunchRecord{}, err
	}
	if !slices.EqualFunc(p.record.Members, in.Bindings, func(m runs.MemberSketch, binding string) bool { return m.Binding == binding }) {
		return runs.LaunchRecord{}, fmt.Errorf("%w: a configuration binds other models now", platform.ErrStale)
	}
	for id := range known {
		delete(p.offers, id)
	}
	l.catalog.Remember(ctx, p.offers)
	p.record.Origin = in.Origin
	return l.queue.Enqueue(ctx, p.record, p.pins, runs.Receipt{}, in.With...)
}

func (l Launcher) loadOffers(ctx context.Context, ids []string) (map[string]catalog.Offer, error) {
	fresh, err := l.catalog.Offers(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, known := l.offered[id]
		return known
	}))
	maps.Copy(l.offered, fresh)
	return maps.Clone(l.offered), err
}
