package openrouter

import (
	"slices"

	"git.example/cabinet.git/shared/money"
)

// wireTokenPrices are the per-token prices of an endpoint, or those that one of its overrides replaces.
type wireTokenPrices struct {
	Prompt         wirePrice `json:"prompt"`
	Completion     wirePrice `json:"completion"`
	Reasoning      wirePrice `json:"internal_reasoning"`
	CacheRead      wirePrice `json:"input_cache_read"`
	CacheWrite     wirePrice `json:"input_cache_write"`
	CacheWriteHour wirePrice `json:"input_cache_write_1h"`
}

// buildTariff gives each override a tier. An override that follows the clock has
// no threshold, so it applies to every request, whatever the time of day.
func (w wirePricing) buildTariff(maxCompletionTokens int64, parameters []string) money.Tariff {
	tariff := money.Tariff{
		Tiers:   []money.PriceTier{w.buildTier(w.wireTokenPrices, 0)},
		Request: w.Request.getAmount(), Image: w.Image.getAmount(), WebSearch: w.WebSearch.getAmount(),
		MaxCompletionTokens: max(maxCompletionTokens, 0),
		IgnoresMaxTokens:    !slices.Contains(parameters, "max_tokens") && !slices.Contains(parameters, "max_completion_tokens"),
	}
	for _, override := range w.Overrides {
		tariff.Tiers = append(tariff.Tiers, w.buildTier(override.wireTokenPrices, int64(max(override.MinPromptTokens, 0))))
	}
	return tariff
}

// buildTier takes the base price for each key that override lacks.
func (w wirePricing) buildTier(override wireTokenPrices, minPromptTokens int64) money.PriceTier {
	getPrice := func(base, replacement wirePrice) money.USD {
		if replacement.amount != nil {
			return *replacement.amount
		}
		return base.getAmount()
	}
	input := getPrice(w.Prompt, override.Prompt)
	// A write price below the input price is a storage fee on top of it, as Google lists it.
	addCacheWrite := func(write money.USD) money.USD {
		if write.Cmp(input) < 0 {
			return input.Add(write)
		}
		return write
	}
	tier := money.PriceTier{
		MinPromptTokens: minPromptTokens,
		Input:           addCacheWrite(getPrice(w.CacheWrite, override.CacheWrite)),
		CachedInput:     getPrice(w.CacheRead, override.CacheRead),
		Output:          money.Max(getPrice(w.Completion, override.Completion), getPrice(w.Reasoning, override.Reasoning)),
	}
	tier.InputHourCache = money.Max(tier.Input, addCacheWrite(getPrice(w.CacheWriteHour, override.CacheWriteHour)))
	if w.CacheRead.amount == nil && override.CacheRead.amount == nil {
		tier.CachedInput = input
	}
	return tier
}

// getAmount returns 0 for a price that is absent or unknown.
func (p wirePrice) getAmount() money.USD {
	if p.amount == nil {
		return money.USD{}
	}
	return *p.amount
}
