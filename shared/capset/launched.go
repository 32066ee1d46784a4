package capset

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/capset/internal/canon"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/document"
	"git.example/cabinet.git/shared/written"
)

// resolved returns the launched form of a submitted set.
func (s Set) resolved() Set {
	s = s.trimmed()
	slugs := map[string]string{}
	for i, p := range slices.Backward(s.Agents) {
		slugs[p.ID] = p.Slug
		s.Agents[i].ID = ""
	}
	s.ModelSlots = nil
	s.PresetID = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(s.PresetID), "saved:"))
	return MapReferences(s, func(reference string) string {
		if slug, ok := slugs[reference]; ok && reference != "" {
			return slug
		}
		return reference
	})
}

// States returns the state table of a machine, as far as it can be read.
func (p Profile) States() []MachineState {
	states, _ := readStates(p.params(capFSM).get("states"))
	return states
}

func readStates(raw []byte) ([]MachineState, defect.List) {
	states, defects, err := document.Decode[[]MachineState](raw)
	if err != nil {
		defects.Addf("", "missing", "A machine needs a list of states.")
	}
	return states, defects
}

// RunModel returns the model that a launched set's run is recorded under: the
// root's, or for a machine that of its entry state. It is "" when there is none.
func RunModel(set Set) string {
	if len(set.Agents) == 0 {
		return ""
	}
	root := set.Agents[0]
	if root.Type() != TypeFSM {
		return root.ModelID
	}
	if states := root.States(); len(states) > 0 {
		if i := slices.IndexFunc(set.Agents, func(p Profile) bool { return p.Slug == states[0].AgentID }); i >= 0 {
			return set.Agents[i].ModelID
		}
	}
	return ""
}

// BoundModel is a model that a run will call.
type BoundModel struct {
	ID string
	// Reasoning is whether an agent on the model sets an effort or a budget.
	// Requests to a handoff model carry neither.
	Reasoning bool
	// Efforts are the levels that its agents name, without repeats.
	Efforts []string
}

// BoundModels lists the models of a launched set in profile order, without
// repeats: each agent's own, and each handoff model that is in use.
func BoundModels(set Set) []BoundModel {
	var models []BoundModel
	places := map[string]int{}
	add := func(id string, reasoning *Reasoning) {
		if id == "" {
			return
		}
		if _, ok := places[id]; !ok {
			places[id] = len(models)
			models = append(models, BoundModel{ID: id})
		}
		if model := &models[places[id]]; reasoning != nil {
			model.Reasoning = true
			if reasoning.Effort != "" && !slices.Contains(model.Efforts, reasoning.Effort) {
				model.Efforts = append(model.Efforts, reasoning.Effort)
			}
		}
	}
	for _, p := range set.Agents {
		add(p.ModelID, p.Reasoning)
		if p.usesHandoff() {
			add(p.params(capCompaction).text("model"), nil)
		}
	}
	return models
}

// usesHandoff reports whether the profile compacts with a strategy that reads the handoff model.
func (p Profile) usesHandoff() bool {
	compaction := p.Enabled(capCompaction)
	return compaction != nil && strings.HasPrefix(compaction.Implementation, "handoff-")
}

// Fingerprint identifies what a launched set makes a run do. It ignores preset,
// presetId, profile names, key order, number spelling and what Canonical evens out.
func Fingerprint(launched Set) string {
	set := launched.trimmed()
	set.Preset, set.PresetID = "", ""
	for i, p := range set.Agents {
		p.Name = ""
		set.Agents[i] = p.Canonical()
	}
	sum := sha256.Sum256(written.JSON(canon.Tree(set)))
	return hex.EncodeToString(sum[:16])
}

// Canonical returns the profile with capabilities, allowlists and scopes sorted,
// and without the disabled capabilities that record nothing.
func (p Profile) Canonical() Profile {
	p = p.clone()
	p.Tools, p.Operations = asSet(p.Tools), asSet(p.Operations)
	for i, entry := range p.Subagents {
		p.Subagents[i].Scopes = asSet(entry.Scopes)
	}
	p.Capabilities = slices.DeleteFunc(p.Capabilities, func(c Capability) bool {
		return !c.Enabled && canon.Equal(c, Capability{ID: c.ID})
	})
	slices.SortStableFunc(p.Capabilities, func(a, b Capability) int { return strings.Compare(a.ID, b.ID) })
	return p
}

func asSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
