package model

import (
	"slices"
	"sync"
	"sync/atomic"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

// Candidate is an endpoint that may serve a model.
type Candidate struct {
	// Provider is the display name, and Tag the routing slug.
	Provider     string `json:"provider"`
	Quantization string `json:"quantization"`
	Tag          string `json:"tag"`
	// ContextLength is the endpoint's own window; 0 if it lists none.
	ContextLength int `json:"contextLength"`
	// Ignore are the other endpoints that Tag also matches.
	Ignore []string     `json:"ignore,omitempty"`
	Tariff money.Tariff `json:"tariff,omitzero"`
}

func (c Candidate) holds(tokens int) bool { return c.ContextLength == 0 || tokens < c.ContextLength }

// route is what a run has learned of one model. Its position only advances.
type route struct {
	modelID    string
	candidates []Candidate

	// textOnly and unforced say, for each candidate, whether it takes no images, and whether it has rejected a forced tool.
	textOnly, unforced []atomic.Bool

	mu       sync.Mutex
	position int
	misses   uint64
}

func newRoute(modelID string, candidates []Candidate, textOnly bool) *route {
	count := max(len(candidates), 1)
	r := &route{modelID: modelID, candidates: candidates, textOnly: make([]atomic.Bool, count), unforced: make([]atomic.Bool, count)}
	for i := range r.textOnly {
		r.textOnly[i].Store(textOnly)
	}
	return r
}

func (r *route) isTextOnly() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.textOnly[r.position].Load()
}

// choose returns the place of the candidate for a request of the given size,
// and the move that led there, if one did.
func (r *route) choose(tokens int, missLimit uint64) (int, *telemetry.ProviderSwitch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var move *telemetry.ProviderSwitch
	switch {
	case r.misses >= missLimit:
		move = r.advance(tokens, telemetry.FaultCacheMiss, "It kept missing its prompt cache.")
	case !r.candidates[r.position].holds(tokens):
		move = r.advance(tokens, telemetry.FaultUnavailable, "The request is larger than its window.")
	}
	return r.position, move
}

// leave moves on from the candidate at place, unless another agent already has.
// It reports whether there is another to try.
func (r *route) leave(place, tokens int, fault, detail string) (*telemetry.ProviderSwitch, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.position != place {
		return nil, true
	}
	move := r.advance(tokens, fault, detail)
	return move, move != nil
}

// advance goes to the next candidate that holds the request. With none it stays, and returns nil.
func (r *route) advance(tokens int, fault, detail string) *telemetry.ProviderSwitch {
	skipped := r.countSkipped(r.position, tokens)
	if skipped < 0 {
		return nil
	}
	from := r.candidates[r.position]
	r.position, r.misses = r.position+1+skipped, 0
	return &telemetry.ProviderSwitch{ModelID: r.modelID, From: from.Provider, To: r.candidates[r.position].Provider, Fault: fault, Detail: detail}
}

// countSkipped returns how many candidates lie between index and the next that holds the request, or -1 if none does.
func (r *route) countSkipped(index, tokens int) int {
	return slices.IndexFunc(r.candidates[index+1:], func(c Candidate) bool { return c.holds(tokens) })
}

func (r *route) hasAlternative(index, tokens int) bool { return r.countSkipped(index, tokens) >= 0 }

func (r *route) countMiss(place int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.position == place {
		r.misses++
	}
}
