package openrouter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
)

const (
	noEndpoints = `{"data":{"endpoints":[]}}`
	oneModel    = `{"data":[{"id":"a/b"}]}`
)

// upstream answers in memory, so that a test can run on synctest's clock.
type upstream struct {
	latency  time.Duration
	handle   http.HandlerFunc
	requests atomic.Int32
	inFlight atomic.Int32
}

func (u *upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	u.requests.Add(1)
	u.inFlight.Add(1)
	defer u.inFlight.Add(-1)
	recorder := httptest.NewRecorder()
	u.handle(recorder, r)
	if err := wait(r.Context(), u.latency); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

func (u *upstream) client() *Client {
	return New("https://upstream.invalid/api/v1/", &http.Client{Transport: u})
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func retryIn(seconds string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

func usd(text string) *money.USD { return new(money.MustParse(text)) }

func TestListing(t *testing.T) {
	u := upstream{handle: answer(200, `{"data":{"name":"A: B ","description":"cut \ud83d","new":1,
		"architecture":{"input_modalities":[" Text","text","image"]},"endpoints":[
		{"provider_name":" "},
		{"provider_name":"A","tag":"a/x","service_tier":"Flex","quantization":" FP8","context_length":9,"supported_parameters":["Tools"],
		 "pricing":{"prompt":"0.0000000833333333333333","completion":"0","input_cache_read":null,"discount":0.9}},
		{"provider_name":"Router","quantization":null,"pricing":{"prompt":"-1","completion":{},"input_cache_read":"soon"}},
		{"provider_name":"Clock","pricing":{"prompt":"1","completion":"5","input_cache_read":"1","overrides":[
		 {"utc_start":0,"utc_end":1400,"prompt":"2","completion":"4"},{"min_prompt_tokens":200000,"prompt":"9"}]}}]}}`)}
	got, err := u.client().Listing(t.Context(), "a/b")
	want := Listing{Name: "A: B", Description: "cut \ufffd", InputModalities: []string{"text", "image"}, Endpoints: []Endpoint{
		{
			Provider: "A", Tag: "a/x", ServiceTier: "flex", Quantization: "fp8", ContextLength: 9, Parameters: []string{"tools"},
			Pricing: Pricing{Input: usd("0.0000000833333333333333"), Output: usd("0"), Discount: 0.9},
		},
		{Provider: "Router", Quantization: "unknown", Pricing: Pricing{CacheReadUnknown: true}},
		{Provider: "Clock", Quantization: "unknown", Pricing: Pricing{Input: usd("2"), Output: usd("5"), CacheRead: usd("1")}},
	}}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Endpoint{}, "Tariff")); err != nil || diff != "" {
		t.Errorf("error %v, difference:\n%s", err, diff)
	}
}

func TestOnlyOpenRoutersOwn404IsNotListed(t *testing.T) {
	u := upstream{handle: answer(404, `{"error":{"code":404,"message":"Not Found"}}`)}
	for _, id := range []string{"a/b", "", "a", "a/../b", "a/b?c"} {
		if _, err := u.client().Listing(t.Context(), id); !errors.Is(err, ErrNotListed) || u.requests.Load() != 1 {
			t.Errorf("%q: %v after %d requests in all, want ErrNotListed after 1", id, err, u.requests.Load())
		}
	}
	if _, err := u.client().Models(t.Context()); defect.CodeOf(err) != defect.UpstreamUnavailable {
		t.Errorf("a 404 for the models listing = %v, want an outage", err)
	}
}

func TestBadRepliesAreOutages(t *testing.T) {
	for name, handle := range map[string]http.HandlerFunc{
		"a proxy's 404":  answer(404, "<html>"),
		"503":            answer(503, noEndpoints),
		"429":            answer(429, ""),
		"error in a 200": answer(200, `{"error":{"code":404,"message":"x"}}`),
		"no data":        answer(200, `{}`),
		"no endpoints":   answer(200, `{"data":{"endpoints":null}}`),
		"no models":      answer(200, `{"data":[]}`),
		"empty":          answer(200, ""),
		"cut off":        answer(200, noEndpoints[:20]),
		"oversized":      answer(200, noEndpoints+strings.Repeat(" ", largestListing)),
	} {
		server := httptest.NewServer(handle)
		client := New(server.URL, nil)
		client.Wait = func(context.Context, time.Duration) error { return nil }
		_, listingErr := client.Listing(t.Context(), "a/b")
		_, modelsErr := client.Models(t.Context())
		server.Close()
		if defect.CodeOf(listingErr) != defect.UpstreamUnavailable || defect.CodeOf(modelsErr) != defect.UpstreamUnavailable {
			t.Errorf("%s: errors = %v and %v, want outages", name, listingErr, modelsErr)
		}
	}
}

func TestModelsFollowsPagesOfItsOwnSite(t *testing.T) {
	for next, wantModels := range map[string]bool{"/api/v1/models?offset=1": true, "https://other.invalid/models?offset=1": false, "/api/v1/models": false} {
		u := upstream{handle: func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery != "" {
				answer(200, `{"data":[{"id":"a/b:free","context_length":null,"pricing":{"prompt":"0"}}]}`)(w, r)
				return
			}
			answer(200, fmt.Sprintf(`{"links":{"next":%q},"data":[{"id":"a/b","created":60,"context_length":1000,"top_provider":{"context_length":8},
				"pricing":{"prompt":"2"},"reasoning":{"mandatory":true,"supported_efforts":["low"]}}]}`, next))(w, r)
		}}
		var want map[string]Model
		if wantModels {
			want = map[string]Model{
				"a/b:free": {ID: "a/b:free", Pricing: Pricing{Input: usd("0")}},
				"a/b": {
					ID: "a/b", Created: time.Unix(60, 0), ContextLength: 1000, Pricing: Pricing{Input: usd("2")},
					ReasoningEfforts: []string{"low"}, ReasoningMandatory: true,
				},
			}
		}
		got, err := u.client().Models(t.Context())
		if diff := cmp.Diff(want, got); diff != "" || (err == nil) != wantModels {
			t.Errorf("next %s: error %v, difference:\n%s", next, err, diff)
		}
	}
}

func TestRecentModels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := upstream{latency: time.Second}
		client := u.client()
		for _, step := range []struct {
			name         string
			after        time.Duration
			status       int
			wantRequests int32
			wantFailure  bool
		}{
			{"shared", 0, 200, 1, false},
			{"reused", 4 * time.Minute, 503, 0, false},
			{"expired", time.Minute, 503, tries, true},
			{"failure remembered", time.Second, 200, 0, true},
			{"recovered", failureKeptFor, 200, 1, false},
		} {
			<-time.After(step.after)
			u.handle = answer(step.status, oneModel)
			u.requests.Store(0)
			var callers sync.WaitGroup
			for range 10 {
				callers.Go(func() {
					if _, err := client.RecentModels(t.Context()); (err != nil) != step.wantFailure {
						t.Errorf("%s: error = %v, want failure %v", step.name, err, step.wantFailure)
					}
				})
			}
			callers.Wait()
			if got := u.requests.Load(); got != step.wantRequests {
				t.Errorf("%s: %d requests, want %d", step.name, got, step.wantRequests)
			}
		}
	})
}
