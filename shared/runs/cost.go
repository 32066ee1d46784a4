package runs

import (
	"cmp"
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

// classes lists uncached input, cached input, output and reasoning.
func classes(t telemetry.Tokens) []*int64 {
	return []*int64{t.UncachedInput, t.CachedInput, t.Output, t.Reasoning}
}

// atListPrice is the comparable cost of tokens, or nil if none were reported.
func atListPrice(tokens telemetry.Tokens, rate money.Rate) *money.USD {
	var cost money.USD
	reported := false
	for i, count := range classes(tokens) {
		if count != nil {
			cost, reported = cost.Add([]money.USD{rate.UncachedInput, rate.CachedInput, rate.Output, rate.Output}[i].Times(*count)), true
		}
	}
	if !reported {
		return nil
	}
	return &cost
}

// SpendByModel is a session's tokens and billed cost, as RunMetrics.Models takes them.
func SpendByModel(summary telemetry.SessionSummary) (models []ModelSpend) {
	for _, slot := range summary.SlotCosts {
		spend := Spend{slot.Tokens, RunCost{Actual: orZero(slot.Cost).Actual, UnpricedReplies: slot.WithoutUsage}}
		if slot.WithoutUsage+slot.WithoutCost > 0 {
			spend.Cost.Actual, spend.Cost.AtLeast = nil, spend.Cost.Actual
		}
		switch i := slices.IndexFunc(models, func(m ModelSpend) bool { return m.ModelID == slot.ModelID }); {
		case spend == Spend{}:
		case i < 0:
			models = append(models, ModelSpend{ModelID: slot.ModelID, Spend: spend})
		default:
			models[i].Spend = models[i].plus(spend)
		}
	}
	return models
}

// byModel returns the models that reported anything. Totals that come without a
// breakdown are the root model's.
func (r RunRecord) byModel() []ModelSpend {
	models := slices.Clone(r.Metrics.Models)
	if len(models) == 0 {
		models = []ModelSpend{{ModelID: r.Subject.ModelID, Spend: r.Metrics.Spend}}
	}
	return slices.DeleteFunc(models, func(m ModelSpend) bool {
		return m.Tokens == telemetry.Tokens{} && m.Cost.known() == nil && m.Cost.UnpricedReplies == 0
	})
}

// price sets every comparable cost from the prices, by model id, and the totals from the models.
func (r *RunRecord) price(prices map[string]money.Rate) {
	models := r.byModel()
	r.Metrics.Spend, r.Metrics.Models, r.Prices = Spend{}, models, map[string]money.Rate{}
	for i := range models {
		model := &models[i]
		model.Cost.Comparable = nil
		if rate, known := prices[model.ModelID]; known {
			model.Cost.Comparable, r.Prices[model.ModelID] = atListPrice(model.Tokens, rate), rate
		}
		if cost := &model.Cost; cost.UnpricedReplies > 0 || cost.RunnerLost {
			cost.Comparable, cost.Actual, cost.AtLeast = nil, nil, cost.known()
		}
		if cost := &model.Cost; cost.RunnerLost {
			cost.AtMost = nil
		} else if cost.Actual != nil {
			cost.AtLeast, cost.AtMost = nil, nil
		}
		if i == 0 {
			r.Metrics.Spend = model.Spend
		} else {
			r.Metrics.Spend = r.Metrics.plus(model.Spend)
		}
	}
}

// plus adds up two spends. A cost with an unknown part is unknown, not the rest of it.
func (s Spend) plus(other Spend) Spend {
	sum := func(a, b *money.USD) *money.USD {
		if a == nil || b == nil {
			return nil
		}
		return new(a.Add(*b))
	}
	a, b := s.Cost, other.Cost
	cost := RunCost{Comparable: sum(a.Comparable, b.Comparable), Actual: sum(a.Actual, b.Actual), UnpricedReplies: a.UnpricedReplies + b.UnpricedReplies}
	if cost.RunnerLost = a.RunnerLost || b.RunnerLost; cost.Actual == nil {
		cost.AtLeast = cmp.Or(sum(a.known(), b.known()), a.known(), b.known())
		cost.AtMost = sum(a.GetUpperBound(), b.GetUpperBound())
	}
	return Spend{s.Tokens.Add(other.Tokens), cost}
}

// known is as much of the bill as is known, or nil.
func (c RunCost) known() *money.USD { return cmp.Or(c.Actual, c.AtLeast) }

// GetUpperBound returns the most that can have been billed, or nil if nothing bounds it.
func (c RunCost) GetUpperBound() *money.USD { return cmp.Or(c.Actual, c.AtMost) }
