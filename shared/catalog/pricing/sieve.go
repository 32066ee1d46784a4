package pricing

import (
	"cmp"
	"slices"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// step is a filter, in the order applied. The furthest one that any endpoint
// reaches is the one that emptied the list.
type step int

const (
	stepTier step = iota
	stepNative
	stepCeiling
	stepQuantization
	stepPrice
	stepCache
	stepParameters
	stepBan
	passed
)

// ceiling is in USD per Mtok.
type ceiling struct {
	input, output money.USD
	// developer is the provider whose price this is; "" for the entry's own.
	developer string
}

func (c ceiling) admits(e openrouter.Endpoint) bool {
	within := func(price, limit money.USD) bool { return price.Cmp(limit) <= 0 || price.Near(limit) }
	return priced(e) && within(e.Pricing.Input.PerMtok(), c.input) && within(e.Pricing.Output.PerMtok(), c.output)
}

// sieve is a request with its native level and ceiling worked out.
type sieve struct {
	Request
	// endpoints is the whole listing, cheapest first.
	endpoints []openrouter.Endpoint
	developer string
	native    string
	ceiling   *ceiling
}

func newSieve(request Request, sorted []openrouter.Endpoint) sieve {
	policy := request.Policy
	s := sieve{
		Request: request, endpoints: sorted,
		developer: cmp.Or(policy.ProviderPin, openrouter.Author(request.ModelID)),
	}
	standard := slices.DeleteFunc(slices.Clone(sorted), tiered)
	s.native = cmp.Or(policy.NativeQuantization, bestDeclared(standard))
	if i := slices.IndexFunc(standard, func(e openrouter.Endpoint) bool { return s.isDeveloper(e) && priced(e) }); i >= 0 {
		own := standard[i]
		s.ceiling = &ceiling{own.Pricing.Input.PerMtok(), own.Pricing.Output.PerMtok(), own.Provider}
	} else if policy.MaxInputPrice != nil && policy.MaxOutputPrice != nil {
		s.ceiling = &ceiling{input: *policy.MaxInputPrice, output: *policy.MaxOutputPrice}
	}
	return s
}

// stop returns the first step that drops e, or passed.
func (s sieve) stop(e openrouter.Endpoint) step {
	switch {
	case tiered(e):
		return stepTier
	case s.Policy.QuantizationFilter && s.native == "":
		return stepNative
	case s.ceiling == nil:
		return stepCeiling
	case !s.atNativeLevel(e):
		return stepQuantization
	case !s.ceiling.admits(e):
		return stepPrice
	case e.Pricing.CacheRead == nil:
		return stepCache
	case len(s.missingParameters(e)) > 0:
		return stepParameters
	case s.isBanned(e):
		return stepBan
	}
	return passed
}

func (s sieve) isBanned(e openrouter.Endpoint) bool {
	return matchesAnyName(s.Policy.BannedProviders, e)
}

func (s sieve) isDeveloper(e openrouter.Endpoint) bool { return sameProvider(s.developer, e.Provider) }

// developerSetsCeiling reports whether the developer has a priced standard endpoint.
func (s sieve) developerSetsCeiling() bool { return s.ceiling != nil && s.ceiling.developer != "" }

func (s sieve) atNativeLevel(e openrouter.Endpoint) bool {
	switch {
	case !s.Policy.QuantizationFilter:
		return true
	case s.native == "":
		return false
	case e.Quantization == openrouter.UnknownQuantization:
		return matchesAnyName(s.Policy.UnknownQuantizationProviders, e)
	}
	return rank(e.Quantization) > 0 && rank(e.Quantization) == rank(s.native)
}

func (s sieve) requiredParameters() []string {
	if s.Reasoning {
		return []string{"tools", "tool_choice", "reasoning"}
	}
	return []string{"tools", "tool_choice"}
}

func (s sieve) missingParameters(e openrouter.Endpoint) []string {
	return slices.DeleteFunc(s.requiredParameters(), func(name string) bool { return slices.Contains(e.Parameters, name) })
}

// usable reports whether e has what no setting can waive.
func (s sieve) usable(e openrouter.Endpoint) bool {
	return !tiered(e) && priced(e) && e.Pricing.CacheRead != nil && len(s.missingParameters(e)) == 0
}
