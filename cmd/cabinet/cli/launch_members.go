package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/openrouter"
)

// member is a configuration with a model for its slots.
type member struct {
	config *configs.Config
	models map[string]string
	// defaulted holds the slots that no --model named.
	defaulted map[string]bool
}

func (m member) choice() launch.MemberChoice {
	return launch.MemberChoice{ConfigID: m.config.ID, SlotModels: m.models}
}

// modelChoice is one --model. An empty slot means a configuration's only one.
type modelChoice struct{ slot, id string }

func (c modelChoice) fills(config *configs.Config, input capset.LaunchInput) bool {
	return c.slot == input.Name || c.slot == "" && len(config.LaunchInputs) == 1
}

// members returns each configuration with every combination of the models chosen for its slots.
// The stored configurations that configNames name are followed by inline.
func (a *app) members(ctx context.Context, configNames, models []string, inline ...*configs.Config) (members []member, err error) {
	found, err := a.configShelf().findAll(ctx, configNames)
	if err != nil {
		return nil, err
	}
	chosen := make([]*configs.Config, len(found))
	for i, it := range found {
		if chosen[i], err = client.Get[*configs.Config](ctx, a.api, a.configShelf().path(it.ID)); err != nil {
			return nil, err
		}
	}
	chosen = append(chosen, inline...)
	choices := make([]modelChoice, len(models))
	for i, written := range models {
		if choices[i], err = a.chooseModel(ctx, written); err != nil {
			return nil, err
		}
	}
	if err := unusedChoices(chosen, choices).Err(defect.BadRequest, "The launch"); err != nil {
		return nil, err
	}
	for _, config := range chosen {
		if members = append(members, sweep(config, choices)...); len(members) > launch.MaxMembers {
			return nil, fmt.Errorf("a launch has at most %d combinations of a configuration and models", launch.MaxMembers)
		}
	}
	return members, nil
}

// chooseModel reads [SLOT=]ID, where a catalog slug may stand for the id.
func (a *app) chooseModel(ctx context.Context, written string) (modelChoice, error) {
	slot, id := cutLabel(written)
	if id = openrouter.CleanID(id); id == "" {
		return modelChoice{}, fmt.Errorf("--model %s names no model", shellWord(written))
	}
	if strings.ContainsAny(id, "/:") {
		return modelChoice{slot, id}, nil
	}
	model, err := a.findModel(ctx, id)
	return modelChoice{slot, cmp.Or(launchID(model.Model), id)}, err
}

func unusedChoices(chosen []*configs.Config, choices []modelChoice) (defects defect.List) {
	var slots []string
	used := map[modelChoice]bool{}
	for _, config := range chosen {
		for _, input := range config.LaunchInputs {
			slots = append(slots, input.Name)
			for _, choice := range choices {
				used[choice] = used[choice] || choice.fills(config, input)
			}
		}
	}
	slots = slices.Compact(slices.Sorted(slices.Values(slots)))
	for _, choice := range choices {
		d := defect.Defect{Locus: "--model", Code: "unused", Found: choice.id, Known: slots}
		switch {
		case used[choice]:
			continue
		case len(slots) == 0:
			d.Message = "The chosen configurations fix their models, so they have no slot to fill."
		case choice.slot == "":
			d.Message = "No chosen configuration has exactly one slot, so say which one this fills: SLOT=ID."
		default:
			d.Found, d.Message = choice.slot, "No chosen configuration has this slot."+defect.Hint(choice.slot, slots)
		}
		defects.Add(d)
	}
	return defects
}

// sweep stops multiplying once it has more members than a launch may.
func sweep(config *configs.Config, choices []modelChoice) []member {
	defaulted := map[string]bool{}
	members := []member{{config, map[string]string{}, defaulted}}
	for _, input := range config.LaunchInputs {
		var ids []string
		for _, choice := range choices {
			if choice.fills(config, input) && !slices.Contains(ids, choice.id) {
				ids = append(ids, choice.id)
			}
		}
		if len(ids) == 0 && input.DefaultModelID != "" {
			ids, defaulted[input.Name] = []string{input.DefaultModelID}, true
		}
		if len(ids) == 0 || len(members) > launch.MaxMembers { // The server says whether the slot can do without.
			continue
		}
		var combined []member
		for _, m := range members {
			for _, id := range ids {
				m.models = maps.Clone(m.models)
				m.models[input.Name] = id
				combined = append(combined, m)
			}
		}
		members = combined
	}
	return members
}

func (m member) slots() string {
	var filled []string
	for _, input := range m.config.LaunchInputs {
		if id := m.models[input.Name]; m.defaulted[input.Name] {
			filled = append(filled, input.Name+"="+id+" (default)")
		} else if id != "" {
			filled = append(filled, input.Name+"="+id)
		}
	}
	return commas(filled)
}
