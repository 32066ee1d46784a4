package pricing_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

func usd(text string) *money.USD { return new(money.MustParse(text)) }

// listing reads rows of "provider tag quantization input output cached [parameters]",
// with prices per Mtok; "-" is an absent price and "?" an unknown one.
func listing(rows ...string) openrouter.Listing {
	price := func(text string) *money.USD {
		if text == "-" || text == "?" {
			return nil
		}
		return new(usd(text).PerToken())
	}
	var l openrouter.Listing
	for _, row := range rows {
		f := append(strings.Fields(row), "tools,tool_choice,reasoning")
		l.Endpoints = append(l.Endpoints, openrouter.Endpoint{
			Provider: f[0], Tag: f[1], Quantization: f[2], Parameters: strings.Split(f[6], ","),
			Pricing: openrouter.Pricing{Input: price(f[3]), Output: price(f[4]), CacheRead: price(f[5]), CacheReadUnknown: f[5] == "?"},
		})
	}
	return l
}

func TestListPrice(t *testing.T) {
	for _, tt := range []struct {
		name, pin string
		rows      []string
		want      string
	}{
		{"a tier is not the price", "", []string{"Acme acme/flex fp8 1 1 1", "Acme acme fp8 2 2 2", "Acme acme/fast fp8 4 4 4"}, "2/2/2"},
		{"tier before a hyphen", "", []string{"Acme acme/eu/FAST-us fp8 1 1 1"}, ""},
		{"turbo is a tier", "", []string{"Acme acme/turbo fp8 1 2 0"}, ""},
		{"the first segment is no tier", "", []string{"Acme prime fp8 1 2 0"}, "1/0/2"},
		{"cheapest region", "", []string{"Acme acme/eu fp8 2 3 1", "Acme acme/us fp8 2 2 1"}, "2/1/2"},
		{"missing is not free", "", []string{"Acme acme fp8 5 15 -"}, "5/5/15"},
		{"unknown cache price", "", []string{"Acme acme fp8 1 1 ?", "Acme acme/eu fp8 2 2 1"}, "2/1/2"},
		{"sentinel", "", []string{"Acme acme fp8 ? ? -"}, ""},
		{"pin first", "h.o.s.t", []string{"Acme acme fp8 1 1 1", "Host host fp8 3 3 3"}, "3/3/3"},
		{"pin without a rate", "Host", []string{"Acme acme fp8 1 1 1", "Host host/flex fp8 3 3 3"}, "1/1/1"},
		{"empty key", "--", []string{"++ x fp8 1 1 1"}, ""},
	} {
		l := listing(tt.rows...)
		for range 2 {
			got := ""
			if quote, ok := pricing.ListPrice("acme/m", tt.pin, l); ok {
				got = perMtok(quote)
			}
			if got != tt.want {
				t.Errorf("%s: price = %q, want %q", tt.name, got, tt.want)
			}
			slices.Reverse(l.Endpoints)
		}
	}
}

func TestDiscountIsShownAndNotApplied(t *testing.T) {
	l := listing("Acme acme fp8 0.03 0.12 0.006")
	l.Endpoints[0].Pricing.Discount = 0.9
	quote, _ := pricing.ListPrice("acme/m", "", l)
	if perMtok(quote) != "0.03/0.006/0.12" || quote.Discount == nil || *quote.Discount != 0.9 {
		t.Errorf("quote = %+v, want 0.03 with a discount of 0.9", quote)
	}
}

func TestServiceTierField(t *testing.T) {
	for tier, want := range map[string]bool{"": true, "default": true, "flex": false, "something-new": false} {
		l := listing("Acme acme fp8 1 1 1")
		l.Endpoints[0].ServiceTier = tier
		if _, got := pricing.ListPrice("acme/m", "", l); got != want {
			t.Errorf("tier %q: priced = %v, want %v", tier, got, want)
		}
	}
}

func TestEachCandidateHasItsOwnWindow(t *testing.T) {
	l := listing("Acme acme fp8 1 1 1", "Host host fp8 1 1 1")
	l.Endpoints[0].ContextLength, l.Endpoints[1].ContextLength = 262_144, 1_000_000
	list := pricing.Candidates(pricing.Request{ModelID: "acme/m", Listing: l, Policy: pricing.DefaultPolicy()})
	got := []int{pricing.LargestWindow(l), list.Candidates[0].ContextLength, list.Candidates[1].ContextLength}
	if want := []int{1_000_000, 262_144, 1_000_000}; !slices.Equal(got, want) {
		t.Errorf("windows = %v, want %v", got, want)
	}
}

func TestNames(t *testing.T) {
	for listed, want := range map[string]string{"Acme Inc: M: Two": "M: Two|Acme Inc", "M:2": "M:2|acme", "": "acme/m|acme"} {
		if name, provider := pricing.DisplayName("acme/m", openrouter.Listing{Name: listed}); name+"|"+provider != want {
			t.Errorf("DisplayName(%q) = %q, %q; want %s", listed, name, provider, want)
		}
	}
	if got := pricing.ObservedDeveloper("z-ai/m", listing("Host host fp8 1 1 1", "Z.AI z-ai fp8 1 1 1")); got != "Z.AI" {
		t.Errorf("ObservedDeveloper = %q, want Z.AI", got)
	}
}

// outcome is the candidates' tags, or the refusal's code and its patch.
func outcome(t *testing.T, list pricing.CandidateList) string {
	t.Helper()
	var parts []string
	for _, c := range list.Candidates {
		parts = append(parts, c.Tag)
	}
	if list.RefusalCode != nil {
		parts = append(parts, *list.RefusalCode)
	}
	if list.Remedy != nil {
		patch, err := json.Marshal(list.Remedy.Patch, json.Deterministic(true))
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, string(patch))
	}
	return strings.Join(parts, " ")
}

func TestCandidates(t *testing.T) {
	type patch = map[string]any
	const own = "Qwen qwen fp8 2 4 1"
	for _, tt := range []struct {
		name   string
		policy patch
		rows   []string
		want   string
	}{
		{"developer, faults, price", nil, []string{"Flaky flaky fp8 1 1 1", "B b int8 2 3 1", "A a mxfp8 1 4 0", own}, "qwen a b flaky"},
		{"both prices bind", nil, []string{own, "A a fp8 1 5 1", "B b fp8 3 1 1"}, "qwen"},
		{"a tier is no ceiling", nil, []string{"Qwen qwen/flex fp8 1 1 1", own, "Qwen qwen/fast fp8 9 9 1", "A a fp8 2 2 1", "B b fp8 3 3 1"}, "qwen a"},
		{"a name is no identity", nil, []string{own, "A a/4 fp4 1 1 1", "A a/bare fp8 1 1 -", "A a/ok fp8 2 2 1", "A a/dear fp8 2 3 1"}, "qwen a/ok"},
		{"a better level is dropped too", patch{"nativeQuantization": "fp8"}, []string{own, "A a bf16 1 1 1"}, "qwen"},
		{"a banned developer is still the ceiling", patch{"bannedProviders": []string{"QWEN"}}, []string{own, "A a fp8 1 1 1", "B b fp8 3 3 1"}, "a"},
		{"the entry's ceiling yields to the developer's", patch{"maxInputPrice": *usd("9"), "maxOutputPrice": *usd("9")}, []string{own, "B b fp8 3 3 1"}, "qwen"},
		{"only tiers", nil, []string{"Qwen qwen/flex fp8 1 1 1"}, "no_endpoints"},
		{"closed model", nil, []string{"Qwen qwen unknown 1 1 1"}, `no_native_level {"quantizationFilter":false}`},
		{"no developer", nil, []string{"A a fp8 2 3 1", "B b fp8 3 3 1", "C c fp4 1 1 1"}, `no_ceiling {"maxInputPrice":2,"maxOutputPrice":3}`},
		{"free endpoint", nil, []string{"A a fp8 0 0 0"}, `no_ceiling {"maxInputPrice":0.01,"maxOutputPrice":0.01}`},
		{"developer by another name", nil, []string{"Alibaba alibaba fp8 2 2 1", "A a fp8 1 1 1"}, `no_ceiling {"providerPin":"Alibaba"}`},
		{"nothing usable at that developer's price", nil, []string{"Alibaba alibaba fp8 1 1 -", "A a fp8 2 2 1"}, `no_ceiling {"maxInputPrice":2,"maxOutputPrice":2}`},
		{"misspelt pin", patch{"providerPin": "Qwne"}, []string{own}, `no_ceiling {"providerPin":"Qwen"}`},
		{"a misspelt pin lifts no ceiling", patch{"providerPin": "Qwne"}, []string{"Qwen qwen fp8 1 1 -", "A a fp8 2 2 1"}, "no_ceiling"},
		{"the developer's price stays", nil, []string{"Qwen qwen fp8 1 1 -", "A a fp8 2 2 1"}, "cache_price"},
		{"wrong level", patch{"nativeQuantization": "fp32"}, []string{own}, `quantization {"nativeQuantization":"fp8"}`},
		{"undeclared developer", nil, []string{"Qwen qwen unknown 2 2 1", "A a fp8 3 3 1", "B b fp4 1 1 1"}, `price {"unknownQuantizationProviders":["Qwen"]}`},
		{"low ceiling", patch{"maxInputPrice": *usd("5"), "maxOutputPrice": *usd("1")}, []string{"A a fp8 2 3 1"}, `price {"maxInputPrice":5,"maxOutputPrice":3}`},
		{"no reasoning", nil, []string{own + " tools,tool_choice"}, "parameters"},
		{"banned", patch{"bannedProviders": []string{"A", "qwen"}}, []string{own}, `banned {"bannedProviders":["A"]}`},
		{"a ban is lifted last", patch{"bannedProviders": []string{"qwen"}}, []string{own, "A a fp4 1 1 1"}, `banned {"nativeQuantization":"fp4"}`},
	} {
		list := pricing.Candidates(pricing.Request{
			ModelID: "qwen/m", Listing: listing(tt.rows...), Policy: pricing.DefaultPolicy().Apply(tt.policy),
			Reasoning: true, FaultRates: map[string]float64{"flaky": 0.1, "qwen": 0.5},
		})
		if got := outcome(t, list); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestExclusionsAndAdvice(t *testing.T) {
	list := pricing.Candidates(pricing.Request{ModelID: "acme/m", Policy: pricing.DefaultPolicy(), Listing: listing(
		"A a fp8 1 1 1", "A a/eu fp8 2 1 1", "Acme acme/flex fp8 3 1 1", "B b fp8 4 1 -", "C c fp8 5 1 1 tools", "Acme acme unknown 6 1 1", "D d fp8 7 1 1")})
	var got []string
	for _, e := range list.Excluded {
		got = append(got, e.Filter)
	}
	if want := []string{"duplicate", "service_tier", "cache_price", "parameters", "quantization", "price"}; !slices.Equal(got, want) {
		t.Errorf("filters = %v, want %v", got, want)
	}
	if list.Advice == nil || !strings.Contains(*list.Advice, "unknown quantization") {
		t.Errorf("advice = %v, want the developer's unknown quantization", list.Advice)
	}
}
