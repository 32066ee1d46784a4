package capset

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/written"
)

// LaunchInput is one model that a launch asks for.
type LaunchInput struct {
	Name           string       `json:"name"`
	DefaultModelID string       `json:"defaultModelId,omitempty" doc:"Pre-fills the launch form. Binding never falls back to it."`
	Fills          []SlotTarget `json:"fills" doc:"The agent slots that take the model, each profile named by its slug."`
}

// LaunchInputs lists what a launch of an authored set asks for: its
// configuration slots, then each passthrough slot as <slug>.<slot>.
func LaunchInputs(set Set) []LaunchInput { return wire(set.trimmed()).inputs }

// Bind turns an authored set into a submitted one, given a model for each launch
// input. An input with no answer leaves its bindings without a model, which BindAndPin
// refuses. The defects are the names in models that are no launch input, each
// at ggSlotModels.<name>.
func Bind(set Set, models map[string]string) (Set, defect.List) {
	set = set.trimmed()
	slots := wire(set)
	for i := range set.Agents {
		p := &set.Agents[i]
		if p.ModelSlot != "" {
			p.ModelID = slots.answer(i, p.ModelSlot, models)
		}
		if params := p.params(capCompaction); params.text("modelSlot") != "" {
			model := slots.answer(i, params.text("modelSlot"), models)
			params = params.without("modelSlot").without("model")
			if model != "" {
				params = append(params, member{"model", written.JSON(model)})
			}
			p.Capabilities[p.capabilityIndex(capCompaction)].Params = params.encode()
		}
		p.ModelSlot, p.ModelSlots = "", nil
	}
	set.ModelSlots = nil
	return set, slots.strangers(models)
}

// slotKey is a slot of the profile at an index.
type slotKey struct {
	profile int
	name    string
}

// wiring is how launch inputs reach agent slots.
type wiring struct {
	inputs   []LaunchInput
	declared map[slotKey]AgentSlot
	fedBy    map[slotKey][]string
	profiles map[string]int // By id.
}

func wire(set Set) wiring {
	w := wiring{declared: map[slotKey]AgentSlot{}, fedBy: map[slotKey][]string{}, profiles: map[string]int{}}
	for i, p := range slices.Backward(set.Agents) {
		w.profiles[p.ID] = i
		for _, slot := range slices.Backward(p.ModelSlots) {
			w.declared[slotKey{i, slot.Name}] = slot
		}
	}
	fill := func(input *LaunchInput, key slotKey) {
		input.DefaultModelID = cmp.Or(input.DefaultModelID, w.declared[key].DefaultModelID)
		input.Fills = append(input.Fills, SlotTarget{set.Agents[key.profile].Slug, key.name})
		w.fedBy[key] = append(w.fedBy[key], input.Name)
	}
	for _, slot := range set.ModelSlots {
		input := LaunchInput{Name: slot.Name, DefaultModelID: slot.DefaultModelID}
		for _, target := range slot.Targets {
			if key, ok := w.target(target); ok {
				fill(&input, key)
			}
		}
		w.inputs = append(w.inputs, input)
	}
	for i, p := range set.Agents {
		for _, slot := range p.ModelSlots {
			if slot.Passthrough {
				input := LaunchInput{Name: p.Slug + "." + slot.Name}
				fill(&input, slotKey{i, slot.Name})
				w.inputs = append(w.inputs, input)
			}
		}
	}
	return w
}

func (w wiring) target(target SlotTarget) (slotKey, bool) {
	profile, known := w.profiles[target.Agent]
	key := slotKey{profile, target.Slot}
	_, declared := w.declared[key]
	return key, known && declared
}

func (w wiring) answer(profile int, slot string, models map[string]string) string {
	if inputs := w.fedBy[slotKey{profile, slot}]; len(inputs) > 0 {
		return strings.TrimSpace(models[inputs[0]])
	}
	return ""
}

func (w wiring) strangers(models map[string]string) defect.List {
	names := pluck(w.inputs, func(input LaunchInput) string { return input.Name })
	unasked := maps.Clone(models)
	for _, name := range names {
		delete(unasked, name)
	}
	var defects defect.List
	for _, name := range slices.Sorted(maps.Keys(unasked)) {
		if defects.Full() {
			break
		}
		defects.Add(unknown(defect.Path("ggSlotModels").Field(defect.Excerpt(name)), "launch input", name, names))
	}
	return defects
}
