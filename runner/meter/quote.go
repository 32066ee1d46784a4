package meter

import "git.example/cabinet.git/shared/money"

// Request describes a model request by what decides its price.
type Request struct {
	ModelID string
	Tariff  money.Tariff
	// ContextLength is the endpoint's window, in tokens.
	ContextLength int64
	// MaxPromptTokens is an upper bound on the prompt, and PromptTokens the best estimate.
	MaxPromptTokens, PromptTokens int64
	// MinOutputTokens is the lowest max_tokens with which the request is worth sending.
	MinOutputTokens int64
	ImageCount      int64
	// HourCache is whether the prompt asks for the one-hour cache, and WebSearch whether the model id turns search on.
	HourCache, WebSearch bool
}

// quote is the worst case of a request: fixed, plus outputPrice for each token up to maxOutputTokens.
type quote struct {
	fixed, outputPrice money.USD
	maxOutputTokens    int64
}

func (r Request) buildQuote() quote {
	promptTokens := min(r.MaxPromptTokens, r.ContextLength)
	if r.WebSearch { // The results join the prompt.
		promptTokens = r.ContextLength
	}
	q := r.quoteTokens(promptTokens, 0)
	if q.maxOutputTokens = r.ContextLength; r.Tariff.MaxCompletionTokens > 0 {
		q.maxOutputTokens = min(r.ContextLength, r.Tariff.MaxCompletionTokens)
	}
	return q
}

func (r Request) quoteTokens(uncachedTokens, cachedTokens int64) quote {
	prices := r.Tariff.FindMaxPrices(uncachedTokens + cachedTokens)
	if r.HourCache {
		prices.Input = prices.InputHourCache
	}
	fixed := r.Tariff.Request.Add(r.Tariff.Image.Times(r.ImageCount)).Add(prices.Input.Times(uncachedTokens)).Add(prices.CachedInput.Times(cachedTokens))
	if r.WebSearch {
		fixed = fixed.Add(r.Tariff.WebSearch)
	}
	return quote{fixed: fixed, outputPrice: prices.Output}
}

// estimateCost is the likely cost of the request with none of its prompt cached.
func (r Request) estimateCost(outputTokens int64) money.USD {
	return r.quoteTokens(min(r.PromptTokens, r.MaxPromptTokens), 0).computeCost(outputTokens)
}

func (q quote) computeCost(outputTokens int64) money.USD {
	return q.fixed.Add(q.outputPrice.Times(outputTokens))
}

// lowerMaxTokens returns the max_tokens that available pays for, or 0 if the request is not worth sending.
// costLimited is false where the window set it: OpenRouter rejects a prompt and a max_tokens that exceed the window together.
func (r Request) lowerMaxTokens(q quote, available money.USD) (maxTokens int64, costLimited bool) {
	affordable := available.Sub(q.fixed).CountUnits(q.outputPrice, q.maxOutputTokens)
	if r.Tariff.IgnoresMaxTokens || affordable < r.MinOutputTokens {
		return 0, true
	}
	maxTokens = min(affordable, max((r.ContextLength-r.PromptTokens)/2, r.MinOutputTokens))
	return maxTokens, maxTokens == affordable
}
