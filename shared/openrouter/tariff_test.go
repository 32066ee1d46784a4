package openrouter

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestBuildTariff(t *testing.T) {
	const base = `"prompt":"2","completion":"8","input_cache_read":"0.2"`
	for _, tt := range []struct {
		name, pricing string
		promptTokens  int64
		// expected lists the input, one-hour input, cached input and output prices.
		expected string
	}{
		{"no cache price", `"prompt":"2","completion":"8"`, 1, "2 2 2 8"},
		{"cache writes", base + `,"input_cache_write":"2.5","input_cache_write_1h":"4"`, 1, "2.5 4 0.2 8"},
		{"a storage fee", base + `,"input_cache_write":"0.5"`, 1, "2.5 2.5 0.2 8"},
		{"reasoning above output", base + `,"internal_reasoning":"9"`, 1, "2 2 0.2 9"},
		{"at a threshold", base + `,"overrides":[{"min_prompt_tokens":100,"prompt":"4"}]`, 100, "2 2 0.2 8"},
		{"past a threshold", base + `,"overrides":[{"min_prompt_tokens":100,"prompt":"4"}]`, 101, "4 4 0.2 8"},
		{"the peak of the day", base + `,"overrides":[{"utc_start":0,"utc_end":800,"prompt":"1","completion":"16"}]`, 1, "2 2 0.2 16"},
	} {
		var pricing wirePricing
		if err := json.Unmarshal([]byte("{"+tt.pricing+"}"), &pricing); err != nil {
			t.Fatal(err)
		}
		prices := pricing.buildTariff(0, nil).FindMaxPrices(tt.promptTokens)
		if actual := fmt.Sprint(prices.Input, prices.InputHourCache, prices.CachedInput, prices.Output); actual != tt.expected {
			t.Errorf("%s: prices = %s, expected %s", tt.name, actual, tt.expected)
		}
	}
}
