package money

import "slices"

// Tariff bounds what one endpoint bills for a request. Prices are in USD per token, request or image.
type Tariff struct {
	Tiers               []PriceTier `json:"tiers" doc:"The prices by prompt length. The highest that applies is the bound."`
	Request             USD         `json:"request,omitzero" doc:"USD per request."`
	Image               USD         `json:"image,omitzero" doc:"USD per input image, beside its tokens."`
	WebSearch           USD         `json:"webSearch,omitzero" doc:"USD per search, for an :online model id."`
	MaxCompletionTokens int64       `json:"maxCompletionTokens,omitzero" doc:"Absent where only the context window limits a response."`
	IgnoresMaxTokens    bool        `json:"ignoresMaxTokens,omitzero" doc:"The endpoint does not list max_tokens among its parameters."`
}

// PriceTier holds the highest price of each class of token.
type PriceTier struct {
	MinPromptTokens int64 `json:"minPromptTokens,omitzero" doc:"The tier applies to prompts that are longer than this."`
	Input           USD   `json:"input" doc:"An uncached token, including its write to the default cache."`
	InputHourCache  USD   `json:"inputHourCache" doc:"An uncached token, including its write to the one-hour cache."`
	CachedInput     USD   `json:"cachedInput"`
	Output          USD   `json:"output" doc:"An output or reasoning token."`
}

// FindMaxPrices returns the highest prices that apply to any prompt of at most promptTokens.
func (t Tariff) FindMaxPrices(promptTokens int64) (prices PriceTier) {
	for _, tier := range t.Tiers {
		if tier.MinPromptTokens == 0 || promptTokens > tier.MinPromptTokens {
			prices.Input, prices.InputHourCache = Max(prices.Input, tier.Input), Max(prices.InputHourCache, tier.InputHourCache)
			prices.CachedInput, prices.Output = Max(prices.CachedInput, tier.CachedInput), Max(prices.Output, tier.Output)
		}
	}
	return prices
}

// Merge returns a tariff that bounds the bill of a request to either endpoint.
func (t Tariff) Merge(other Tariff) Tariff {
	merged := Tariff{
		Tiers: slices.Concat(t.Tiers, other.Tiers), IgnoresMaxTokens: t.IgnoresMaxTokens || other.IgnoresMaxTokens,
		Request: Max(t.Request, other.Request), Image: Max(t.Image, other.Image), WebSearch: Max(t.WebSearch, other.WebSearch),
	}
	if t.MaxCompletionTokens > 0 && other.MaxCompletionTokens > 0 {
		merged.MaxCompletionTokens = max(t.MaxCompletionTokens, other.MaxCompletionTokens)
	}
	return merged
}

// Max returns the largest of the amounts, of which there must be at least one.
func Max(amounts ...USD) USD { return slices.MaxFunc(amounts, USD.Cmp) }

// CountUnits returns how many whole units at unitPrice the amount pays for, between 0 and maxCount.
func (a USD) CountUnits(unitPrice USD, maxCount int64) int64 {
	switch {
	case a.Sign() < 0:
		return 0
	case unitPrice.Times(maxCount).Cmp(a) <= 0:
		return maxCount
	}
	quotient, _ := a.value.QuoRem(unitPrice.value, 0)
	return quotient.IntPart()
}
