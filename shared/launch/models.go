package launch

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// maxModels bounds the listings that one request reads from OpenRouter.
const maxModels = 500

// pinModels stamps each member with its models' windows, providers, modalities and prices.
func (p *plan) pinModels(ctx context.Context) (err error) {
	bound := make([][]capset.BoundModel, len(p.pins))
	var ids []string
	for i, pin := range p.pins {
		bound[i] = capset.BoundModels(pin.CapabilitySet)
		for _, model := range bound[i] {
			ids = append(ids, model.ID)
		}
	}
	if ids = slices.Compact(slices.Sorted(slices.Values(ids))); len(ids) > maxModels {
		p.defects.Addf("", "too_many", "A launch binds at most %d different models.", maxModels)
		return nil
	}
	if p.offers, err = p.offersOf(ctx, ids); err != nil {
		return err
	}
	for i := range p.pins {
		pin := &p.pins[i]
		pin.Windows, pin.Prices = map[string]int{}, map[string]money.Rate{}
		pin.Providers, pin.Modalities = map[string][]runs.PinnedProvider{}, map[string][]string{}
		for _, model := range bound[i] {
			p.pinModel(pin, model, p.offers[model.ID])
		}
		p.warnOfWindows(*pin)
		p.warnOfReasoningBudgets(*pin)
	}
	return nil
}

func (p *plan) pinModel(pin *runs.Pin, model capset.BoundModel, offer catalog.Offer) {
	for _, d := range offer.Defects {
		d.Rule = "R19"
		p.defects.Add(d)
	}
	pin.Windows[model.ID], pin.Prices[model.ID] = offer.ContextLength, offer.Price
	if len(offer.InputModalities) > 0 {
		pin.Modalities[model.ID] = offer.InputModalities
	}
	for _, c := range p.candidates(model, offer) {
		pin.Providers[model.ID] = append(pin.Providers[model.ID],
			runs.PinnedProvider{Provider: c.Provider, Quantization: c.Quantization, Tag: c.Tag, ContextLength: c.ContextLength, Ignore: c.Ignore, Tariff: c.Tariff})
	}
	at := defect.Path(model.ID)
	if offer.Alias != "" && offer.Alias != model.ID {
		p.warnings.Addf(at, "tag_not_curated", "The catalog has no entry for this tag, so the run is priced and pinned as `%s`.", offer.Alias)
	}
	for _, effort := range model.Efforts {
		if offer.ReasoningEfforts != nil && !slices.Contains(offer.ReasoningEfforts, effort) {
			p.warnings.Addf(at, "effort_not_listed", "OpenRouter does not list the reasoning effort `%s` for this model, only %s.",
				effort, strings.Join(offer.ReasoningEfforts, ", "))
		}
	}
}

// warnOfWindows points out each window override that cannot take effect, since one only ever narrows.
func (p *plan) warnOfWindows(pin runs.Pin) {
	for _, agent := range pin.CapabilitySet.Agents {
		var params struct {
			WindowLimit float64 `json:"windowLimit"`
		}
		override, window := agent.Enabled("context-window-override"), pin.Windows[agent.ModelID]
		if override != nil && json.Unmarshal(override.Params, &params) == nil && window > 0 && params.WindowLimit > float64(window) {
			p.warnings.Add(defect.Defect{
				Agent: agent.Slug, Locus: "context-window-override.params.windowLimit", Code: "above_window", Found: fmt.Sprintf("%.0f", params.WindowLimit),
				Message: fmt.Sprintf("The window of `%s` is %d tokens, so this limit has no effect.", agent.ModelID, window),
			})
		}
	}
}

// warnOfReasoningBudgets points out each reasoning.maxTokens that its model does not honor. OpenRouter accepts the request all the same.
func (p *plan) warnOfReasoningBudgets(pin runs.Pin) {
	for _, agent := range pin.CapabilitySet.Agents {
		if agent.Reasoning != nil && agent.Reasoning.MaxTokens != nil && p.offers[agent.ModelID].IgnoresReasoningBudget {
			p.warnings.Add(defect.Defect{
				Agent: agent.Slug, Locus: "reasoning.maxTokens", Code: "budget_not_supported", Found: fmt.Sprint(*agent.Reasoning.MaxTokens),
				Message: fmt.Sprintf("OpenRouter does not list `supports_max_tokens` for `%s`, so this budget is ignored or only selects an effort level. Set `reasoning.effort` instead.", agent.ModelID),
			})
		}
	}
}

// candidates builds each list once per launch, and refuses an empty one.
func (p *plan) candidates(model capset.BoundModel, offer catalog.Offer) []pricing.Candidate {
	if i := slices.IndexFunc(p.models, func(m PlannedModel) bool { return m.ID == model.ID && m.Reasoning == model.Reasoning }); i >= 0 {
		return p.models[i].Candidates.Candidates
	}
	list, applies := offer.Candidates(model.Reasoning)
	if !applies {
		return nil
	}
	p.models = append(p.models, PlannedModel{model.ID, model.Reasoning, list})
	if list.Refusal != nil {
		p.defects.Add(defect.Defect{
			Locus: defect.Path(model.ID), Rule: "R19", Code: "no_candidate", Remedy: list.Remedy,
			Message: *list.Refusal,
		})
	}
	return list.Candidates
}
