package pricing

import (
	"cmp"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

var tierWords = []string{"flex", "priority", "fast", "turbo", "highspeed", "prime", "ultra", "ultrafast"}

// tiered reports whether an endpoint trades speed for price. Such an endpoint
// never sets a price or a ceiling, and is never a candidate.
func tiered(e openrouter.Endpoint) bool {
	if e.ServiceTier != "" && e.ServiceTier != "default" && e.ServiceTier != "standard" {
		return true
	}
	_, suffixes, _ := strings.Cut(strings.ToLower(e.Tag), "/")
	for segment := range strings.SplitSeq(suffixes, "/") {
		if word, _, _ := strings.Cut(segment, "-"); slices.Contains(tierWords, word) {
			return true
		}
	}
	return false
}

// Variants returns the tags of the other endpoints that a request pinned to e could
// reach: those under its tag, such as a variant's regions. A request's quantization and its
// default service tier rule out the rest.
func Variants(listing openrouter.Listing, e openrouter.Endpoint) (tags []string) {
	for _, other := range listing.Endpoints {
		if other.Tag != e.Tag && matchesTag(e.Tag, other.Tag) && other.Quantization == e.Quantization && !tiered(other) {
			tags = append(tags, other.Tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func priced(e openrouter.Endpoint) bool { return e.Pricing.Input != nil && e.Pricing.Output != nil }

func sameProvider(a, b string) bool {
	key := openrouter.ProviderKey(a)
	return key != "" && key == openrouter.ProviderKey(b)
}

// cheapestFirst returns a sorted copy. The order is total over everything that
// a result shows, which is what makes the listing's own order irrelevant.
func cheapestFirst(endpoints []openrouter.Endpoint) []openrouter.Endpoint {
	return slices.SortedFunc(slices.Values(endpoints), func(a, b openrouter.Endpoint) int {
		if byInput := comparePrices(a.Pricing.Input, b.Pricing.Input); byInput != 0 {
			return byInput
		}
		return cmp.Or(
			comparePrices(a.Pricing.Output, b.Pricing.Output),
			comparePrices(cachedInput(a.Pricing), cachedInput(b.Pricing)),
			cmp.Compare(a.Tag, b.Tag),
			cmp.Compare(a.Provider, b.Provider),
			cmp.Compare(b.ContextLength, a.ContextLength),
			cmp.Compare(a.Quantization, b.Quantization),
			comparePrices(a.Pricing.CacheRead, b.Pricing.CacheRead),
			cmp.Compare(a.Pricing.Discount, b.Pricing.Discount),
			cmp.Compare(a.ServiceTier, b.ServiceTier),
			slices.Compare(a.Parameters, b.Parameters),
		)
	})
}

// comparePrices sorts an unknown price last.
func comparePrices(a, b *money.USD) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return a.Cmp(*b)
}

// cachedInput is what a cached token costs. With no cache price listed that is
// the input price: absent is not free.
func cachedInput(p openrouter.Pricing) *money.USD {
	if p.CacheRead == nil && !p.CacheReadUnknown {
		return p.Input
	}
	return p.CacheRead
}

func perMtok(perToken *money.USD) *money.USD {
	if perToken == nil {
		return nil
	}
	return new(perToken.PerMtok())
}

// orNil turns a zero value into JSON's null.
func orNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
