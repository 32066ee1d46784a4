package simulation

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/money"
)

// callCost is a probe's call, and lookupCost what every generation look-up finds.
var callCost, lookupCost = money.MustParse("0.001"), money.MustParse("0.25")

func newOpenRouter() *standin.Server {
	server := standin.New(listing("acme/one", "2"), listing("acme/two", "2"))
	server.SetChat(func(standin.ChatRequest) standin.Reply {
		return standin.Reply{Text: "No.", Usage: &standin.Usage{Prompt: 10, Completion: 1, Cost: callCost.String()}}
	})
	server.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/generation" {
			fmt.Fprintf(w, `{"data":{"total_cost":%s}}`, lookupCost)
		}
		return r.URL.Path == "/generation"
	})
	return server
}

func listing(id, input string) standin.Model {
	return standin.Model{ID: id, Endpoints: []standin.Endpoint{{Provider: "Acme", Quantization: "fp8", Input: input, CacheRead: "0.2", Output: "8"}}}
}

// upstream reaches the stand-in in process, and counts the calls that cost money.
type upstream struct{ *world }

func (u upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPost {
		by := invocationOf(r.Context())
		if by.turn("chat", ""); by.crashed {
			return nil, errCrashed
		}
		u.paidCalls++
	}
	recorder := httptest.NewRecorder()
	u.openRouter.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}
