package telemetry

import (
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// Tokens counts tokens in four disjoint classes, and the cache writes within one of them. A nil class was not reported.
type Tokens struct {
	UncachedInput *int64 `json:"uncachedInput"`
	CachedInput   *int64 `json:"cachedInput"`
	Output        *int64 `json:"output"`
	Reasoning     *int64 `json:"reasoning"`
	CacheWrite    *int64 `json:"cacheWrite,omitzero" doc:"The part of uncachedInput that was written to the provider's cache."`
}

// ClassifyTokens splits a provider's totals into the classes.
func ClassifyTokens(usage openrouter.Usage) (tokens Tokens) {
	tokens.UncachedInput, tokens.CachedInput = splitTotal(usage.Prompt, usage.PromptDetails.Cached)
	tokens.Output, tokens.Reasoning = splitTotal(usage.Completion, usage.CompletionDetails.Reasoning)
	_, tokens.CacheWrite = splitTotal(tokens.UncachedInput, usage.PromptDetails.CacheWrite)
	return tokens
}

// splitTotal takes a part out of a total, so that neither is negative.
func splitTotal(total, part *int64) (rest, taken *int64) {
	if total == nil {
		return nil, nil
	}
	whole := max(*total, 0)
	if part == nil {
		return &whole, nil
	}
	within := min(max(*part, 0), whole)
	return new(whole - within), &within
}

// Add sums each class, which stays nil only if it is nil on both sides.
func (t Tokens) Add(other Tokens) Tokens {
	add := func(a, b int64) int64 { return a + b }
	return Tokens{
		UncachedInput: sumKnown(t.UncachedInput, other.UncachedInput, add),
		CachedInput:   sumKnown(t.CachedInput, other.CachedInput, add),
		Output:        sumKnown(t.Output, other.Output, add),
		Reasoning:     sumKnown(t.Reasoning, other.Reasoning, add),
		CacheWrite:    sumKnown(t.CacheWrite, other.CacheWrite, add),
	}
}

// Total sums the classes that were reported.
func (t Tokens) Total() (total int64) {
	for _, class := range []*int64{t.UncachedInput, t.CachedInput, t.Output, t.Reasoning} {
		if class != nil {
			total += *class
		}
	}
	return total
}

// Cost is in US dollars. In telemetry both figures are the billed one.
type Cost struct {
	Comparable *money.USD `json:"comparable" doc:"On a run record, the tokens at the list prices pinned at launch."`
	Actual     *money.USD `json:"actual" doc:"What OpenRouter billed."`
}

// Billed returns the cost of a call, or nil if no amount was reported.
func Billed(amount *money.USD) *Cost {
	if amount == nil {
		return nil
	}
	return &Cost{Comparable: amount, Actual: amount}
}

// Add sums each figure, changing neither side. Either side may be nil.
func (c *Cost) Add(other *Cost) *Cost {
	return sumKnown(c, other, func(a, b Cost) Cost {
		return Cost{sumKnown(a.Comparable, b.Comparable, money.USD.Add), sumKnown(a.Actual, b.Actual, money.USD.Add)}
	})
}

func sumKnown[T any](a, b *T, add func(T, T) T) *T {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(add(*a, *b))
}

// The figures that a Usage belongs to.
const (
	FigureWork  = "work"
	FigureTotal = "total"
)

// Usage is what one model call used. It is the only event to sum.
type Usage struct {
	ProfileID string `json:"profileId"`
	ModelID   string `json:"modelId"`
	Tokens    Tokens `json:"tokens"`
	Cost      *Cost  `json:"cost,omitzero"`
	// Figure is FigureWork if the turn ran a call.
	Figure   string `json:"figure,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Wire is the provider's usage object, untouched.
	Wire jsontext.Value `json:"wire,omitzero"`
	// Reconciled means that tokens were moved from reasoning to output to fit the reply's size.
	Reconciled bool `json:"reconciled,omitzero"`
}

// UsageMissing is a reply that began and never told its usage. It may have been billed all the same.
type UsageMissing struct {
	ProfileID string `json:"profileId"`
	ModelID   string `json:"modelId"`
	Provider  string `json:"provider,omitempty"`
}

// SlotUsage is the closing total of one profile on one model.
type SlotUsage struct {
	ProfileID string `json:"profileId"`
	ModelID   string `json:"modelId"`
	Tokens    Tokens `json:"tokens"`
	Cost      *Cost  `json:"cost,omitzero"`
}

// ResponseRejected is a reply that was discarded for reaching the output cap.
type ResponseRejected struct {
	Reason   string `json:"reason"`
	Chars    int    `json:"chars"`
	Tokens   Tokens `json:"tokens"`
	Cost     *Cost  `json:"cost,omitzero"`
	Provider string `json:"provider,omitempty"`
}

// The faults of a ProviderFault and a ProviderSwitch.
const (
	FaultStall       = "stall"
	FaultCacheMiss   = "cache_miss"
	FaultFailedCall  = "failed_call"
	FaultUnavailable = "unavailable"
)

// ProviderFault is a stall or an unexpected cache miss.
type ProviderFault struct {
	ModelID  string `json:"modelId"`
	Provider string `json:"provider"`
	Fault    string `json:"fault"`
}

// AttemptFailed is a request that came to nothing through no doing of the model's.
type AttemptFailed struct {
	ModelID  string `json:"modelId"`
	Provider string `json:"provider"`
	// SilentMs is how long it had by then gone without a delta.
	SilentMs int64  `json:"silentMs"`
	Detail   string `json:"detail"`
}

// ProviderSwitch is a move down a model's candidate list.
type ProviderSwitch struct {
	ModelID string `json:"modelId"`
	From    string `json:"from"`
	To      string `json:"to"`
	Fault   string `json:"fault"`
	Detail  string `json:"detail"`
}
