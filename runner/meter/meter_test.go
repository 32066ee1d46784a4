package meter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"git.example/cabinet.git/runner/clock/clocktest"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

func parsePerMtok(price string) money.USD { return money.MustParse(price).PerToken() }

// testRequest costs at most 0.004 USD for its prompt and 0.1 USD for its output.
var testRequest = Request{
	ModelID: "m", ContextLength: 100_000, MaxPromptTokens: 1000, PromptTokens: 500, MinOutputTokens: 100,
	Tariff: money.Tariff{MaxCompletionTokens: 10_000, Tiers: []money.PriceTier{
		{Input: parsePerMtok("4"), InputHourCache: parsePerMtok("6"), CachedInput: parsePerMtok("1"), Output: parsePerMtok("10")},
		{MinPromptTokens: 2000, Input: parsePerMtok("8"), InputHourCache: parsePerMtok("12"), CachedInput: parsePerMtok("2"), Output: parsePerMtok("20")},
	}},
}

func newMeter(limit string, lookup runs.GenerationLookup) *Meter {
	source := &clocktest.Clock{}
	return New(Options{Clock: source, Timer: StartTimer(source, 0, nil), Limit: new(money.MustParse(limit)), Lookup: lookup})
}

func TestReserve_LowersMaxTokensOnlyWhenItMust(t *testing.T) {
	for _, tt := range []struct {
		name, limit string
		adjust      func(*Request)
		expected    string
	}{
		{"the worst case fits", "0.104", func(*Request) {}, "0 0.104"},
		{"one token short", "0.103999", func(*Request) {}, "9999 0.10399"},
		{"too little for a useful response", "0.0049", func(*Request) {}, "stopped, 0.005 required"},
		{"the one-hour cache", "1", func(r *Request) { r.HourCache = true }, "0 0.106"},
		{"at a tier's threshold", "1", func(r *Request) { r.MaxPromptTokens = 2000 }, "0 0.108"},
		{"past a tier's threshold", "1", func(r *Request) { r.MaxPromptTokens = 2001 }, "0 0.216008"},
		{"fees", "1", func(r *Request) {
			r.ImageCount, r.Tariff.Image, r.Tariff.Request = 2, money.MustParse("0.1"), money.MustParse("0.5")
		}, "0 0.804"},
		{"no listed output limit", "2", func(r *Request) { r.Tariff.MaxCompletionTokens = 0 }, "0 1.004"},
		{"max_tokens must leave room for the prompt", "1", func(r *Request) { r.Tariff.MaxCompletionTokens = 0 }, "49750 0.5015"},
		{"an endpoint that ignores max_tokens", "0.1", func(r *Request) { r.Tariff.IgnoresMaxTokens = true }, "stopped, 0.104 required"},
	} {
		request, m := testRequest, newMeter(tt.limit, nil)
		tt.adjust(&request)
		var actual string
		if reservation, err := m.Reserve(t.Context(), request); errors.Is(err, ErrCostLimit) {
			actual = fmt.Sprintf("stopped, %s required", m.GetExhaustion().Required)
		} else {
			actual = fmt.Sprint(reservation.MaxTokens, reservation.amount)
		}
		if actual != tt.expected {
			t.Errorf("%s: max_tokens and amount = %s, expected %s", tt.name, actual, tt.expected)
		}
	}
}

func TestSettle_KeepsTheReservationOfAnUnpricedRequest(t *testing.T) {
	tokens := telemetry.Tokens{UncachedInput: new(int64(100)), CachedInput: new(int64(200)), Output: new(int64(30))}
	for _, tt := range []struct {
		name, generationID string
		response           Response
		expected           string
	}{
		{"priced", "g", Response{Tokens: tokens, Cost: new(money.MustParse("0.0005"))}, "0.0005 0"},
		{"tokens alone", "g", Response{Tokens: tokens, HasOutput: true}, "0.0009 1"},
		{"cut", "g", Response{HasOutput: true}, "0.104 1"},
		{"cut, with no id", "", Response{HasOutput: true}, "0.104 0"},
		{"silent", "g", Response{}, "0.104 1"},
		{"an error before any output", "g", Response{Failed: true}, "0.104 1"},
		{"no connection", "", Response{}, "0 0"},
	} {
		m := newMeter("1", nil)
		reservation, err := m.Reserve(t.Context(), testRequest)
		if err != nil {
			t.Fatal(err)
		}
		reservation.SetGenerationID(tt.generationID)
		reservation.Settle(tt.response)
		if actual := fmt.Sprint(m.sumCommitted(), len(runs.ListUnpricedGenerations(m.GetSpend()))); actual != tt.expected {
			t.Errorf("%s: committed and look-ups = %s, expected %s", tt.name, actual, tt.expected)
		}
	}
}

func TestReserve_ReleasesOnlyAnUnrecordedFailureWithoutOutput(t *testing.T) {
	for name, tt := range map[string]struct {
		response  Response
		lookupErr error
		released  bool
	}{
		"a silent provider":       {Response{Failed: true}, openrouter.ErrGenerationNotFound, true},
		"a cut stream":            {Response{Failed: true, HasOutput: true}, openrouter.ErrGenerationNotFound, false},
		"abandoned by the run":    {Response{}, openrouter.ErrGenerationNotFound, false},
		"the look-up is not sure": {Response{Failed: true}, errors.New("HTTP 503"), false},
	} {
		m := newMeter("0.1", func(context.Context, string) (openrouter.Usage, error) { return openrouter.Usage{}, tt.lookupErr })
		first, _ := m.Reserve(t.Context(), testRequest)
		first.SetGenerationID("g")
		first.Settle(tt.response)
		_, err := m.Reserve(t.Context(), testRequest)
		spend := m.GetSpend()
		if (err == nil) != tt.released || (spend[0].Cost.Actual != nil) != tt.released || len(runs.ListUnpricedGenerations(spend)) != 1 {
			t.Errorf("%s: next request: %v, spend = %+v; expected released = %t, and the generation left for the server", name, err, spend, tt.released)
		}
	}
}

func TestReserve_ChargesAWaitingTeamItsParallelTime(t *testing.T) {
	m := newMeter("0.11", nil)
	first, _ := m.Reserve(t.Context(), testRequest)
	span := m.Timer.StartSpan()
	for range 3 {
		if _, wait, _ := m.tryReserve(testRequest, testRequest.buildQuote()); wait == nil {
			t.Fatal("a second request did not wait")
		}
	}
	m.Clock.Sleep(t.Context(), 8*time.Second)
	first.Settle(Response{Cost: &money.USD{}})
	span.End(false)
	if charged, lost := m.Timer.GetTimes(); charged != 2*time.Second || lost != 0 {
		t.Errorf("charged = %s and lost = %s after 8s with one of four requests in flight; expected 2s and 0s", charged, lost)
	}
}

// Sixteen agents spend until they are stopped, on a provider that bills any amount up to the worst case and often does not say how much.
func TestMeter_BillNeverExceedsTheLimit(t *testing.T) {
	for seed := range uint64(100) {
		var mu sync.Mutex
		var bill money.USD
		random, generations, lookupsFail := rand.New(rand.NewPCG(seed, 0)), map[string]openrouter.Usage{}, seed%2 == 0
		limit := money.MustParse("0.01").Times(1 + random.Int64N(80))
		m := newMeter(limit.String(), func(_ context.Context, id string) (openrouter.Usage, error) {
			mu.Lock()
			defer mu.Unlock()
			if lookupsFail {
				return openrouter.Usage{}, openrouter.ErrGenerationNotFound
			}
			return generations[id], nil
		})
		generate := func(maxTokens int64) (id string, response Response) {
			mu.Lock()
			defer mu.Unlock()
			prompt, completion := 1+random.Int64N(1000), min(maxTokens, 1+random.Int64N(4000))
			cost := parsePerMtok("4").Times(prompt).Add(parsePerMtok("10").Times(completion))
			id, bill = fmt.Sprint("gen-", len(generations)), bill.Add(cost)
			generations[id] = openrouter.Usage{Prompt: &prompt, Completion: &completion, Cost: &cost}
			tokens := telemetry.ClassifyTokens(generations[id])
			return id, []Response{{Tokens: tokens, Cost: &cost}, {Tokens: tokens}, {HasOutput: true, Failed: true}}[random.IntN(3)]
		}
		var agents sync.WaitGroup
		for range 16 {
			agents.Go(func() {
				for reservation, err := m.Reserve(t.Context(), testRequest); err == nil; reservation, err = m.Reserve(t.Context(), testRequest) {
					id, response := generate(cmp.Or(reservation.MaxTokens, 10_000))
					reservation.SetGenerationID(id)
					reservation.Settle(response)
				}
			})
		}
		agents.Wait()
		if bill.Cmp(limit) > 0 || !lookupsFail && limit.Sub(bill).Cmp(money.MustParse("0.005")) > 0 {
			t.Errorf("seed %d: the bill is %s USD; expected at most the limit of %s, and nearly all of it if look-ups work", seed, bill, limit)
		}
		lookupsFail = false
		m.ResolveAll(t.Context(), blockingLookupTimeout)
		if cost := m.GetSpend()[0].Cost; cost.Actual == nil || !cost.Actual.Equal(bill) || cost.UnpricedReplies != 0 {
			t.Errorf("seed %d: after the look-ups, cost = %+v; expected the bill of %s USD", seed, cost, bill)
		}
	}
}
