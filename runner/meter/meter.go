// Package meter accounts for a run's money and time. Every model request reserves its worst
// case before it is sent, so a run stays within its limit whenever providers bill as listed.
package meter

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// ErrCostLimit means that the run's limit cannot pay for the request.
var ErrCostLimit = errors.New("the cost limit cannot pay for the request")

// Options configure a Meter.
type Options struct {
	Clock clock.Clock
	Timer *Timer
	// Limit is nil for a run whose spend has no bound.
	Limit *money.USD
	// StopOnTruncation stops the run once a response reaches a max_tokens that Limit has lowered. It is for a
	// limit below the configuration's own, under which the run would go on with a handicap.
	StopOnTruncation bool
	Lookup           runs.GenerationLookup
	// OnChange, if set, is called whenever GetSpend has something new that a lost runner's record would need. It must not block.
	OnChange func()
}

// Meter is one run's ledger. It is safe for concurrent use.
type Meter struct {
	Options

	mu sync.Mutex
	// models holds the requests that have ended, and inFlight the others.
	models   []runs.ModelSpend
	inFlight []*Reservation
	// unresolved holds, by generation id, the ended requests that wait for a look-up.
	unresolved map[string]*Reservation
	lookingUp  bool
	// modelCost is the part of the ledger that went to requests which no provider failed.
	modelCost money.USD
	// changed is closed and replaced whenever a reservation is released.
	changed    chan struct{}
	exhaustion *Exhaustion
	// waiting counts the requests that wait for one in flight. Their time is credited up to creditedUntil.
	waiting       int
	creditedUntil time.Time
}

// Exhaustion is the ledger at the moment when the limit stopped the run.
type Exhaustion struct {
	Limit money.USD
	// ModelCost went to the model's own requests, and FailedCost to those that a provider failed. Both include reservations that stand.
	ModelCost, FailedCost money.USD
	// Required is the least that the next request would have had to reserve, and Expected what it would probably have added to ModelCost.
	Required, Expected money.USD
}

// New returns a meter with nothing spent.
func New(options Options) *Meter {
	return &Meter{Options: options, unresolved: map[string]*Reservation{}, changed: make(chan struct{})}
}

// Reserve sets the request's worst case aside. Where that does not fit, it first waits for the requests in flight,
// then for the look-ups of cut responses, and only then lowers max_tokens. The error is ErrCostLimit, or the cause of ctx.
func (m *Meter) Reserve(ctx context.Context, request Request) (*Reservation, error) {
	q := request.buildQuote()
	for ctx.Err() == nil {
		reservation, wait, err := m.tryReserve(request, q)
		if wait == nil {
			return reservation, err
		}
		wait(ctx)
	}
	return nil, context.Cause(ctx)
}

// tryReserve returns a reservation, an error, or what to wait for before trying again.
func (m *Meter) tryReserve(request Request, q quote) (_ *Reservation, wait func(context.Context), _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	reservation := &Reservation{meter: m, request: request, amount: q.computeCost(q.maxOutputTokens)}
	if m.Limit != nil {
		available := m.Limit.Sub(m.sumCommitted())
		switch {
		case m.exhaustion != nil:
			return nil, nil, ErrCostLimit
		case available.Sign() > 0 && reservation.amount.Cmp(available) <= 0:
		case len(m.inFlight) > 0 || m.lookingUp:
			return nil, m.beginWaiting(), nil
		case m.hasCutResponses():
			return nil, m.beginBlockingLookup(), nil
		default:
			if reservation.MaxTokens, reservation.costLimited = request.lowerMaxTokens(q, available); reservation.MaxTokens == 0 || available.Sign() <= 0 {
				if request.Tariff.IgnoresMaxTokens {
					request.MinOutputTokens = q.maxOutputTokens
				}
				m.recordExhaustion(q.computeCost(request.MinOutputTokens), request.estimateCost(request.MinOutputTokens))
				return nil, nil, ErrCostLimit
			}
			reservation.amount = q.computeCost(reservation.MaxTokens)
		}
	}
	m.creditWaiting()
	m.inFlight = append(m.inFlight, reservation)
	return reservation, nil, nil
}

func (m *Meter) recordExhaustion(required, expected money.USD) {
	if m.exhaustion == nil {
		m.exhaustion = &Exhaustion{Limit: *m.Limit, ModelCost: m.modelCost, FailedCost: m.sumCommitted().Sub(m.modelCost), Required: required, Expected: expected}
	}
}

// GetExhaustion returns nil until the limit is spent, has stopped a request, or has cut a response short. From then on it stops every request.
func (m *Meter) GetExhaustion() *Exhaustion {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Limit != nil && len(m.inFlight)+len(m.unresolved) == 0 && m.sumCommitted().Cmp(*m.Limit) >= 0 {
		m.recordExhaustion(money.USD{}, money.USD{})
	}
	return m.exhaustion
}

// sumCommitted returns what has been billed plus every reservation that stands.
func (m *Meter) sumCommitted() (total money.USD) {
	for _, model := range m.models {
		if bound := model.Cost.GetUpperBound(); bound != nil {
			total = total.Add(*bound)
		}
	}
	for _, reservation := range m.inFlight {
		total = total.Add(reservation.amount)
	}
	return total
}

// GetSpend returns the spend by model. A response that is still arriving is an unpriced generation.
func (m *Meter) GetSpend() []runs.ModelSpend {
	m.mu.Lock()
	defer m.mu.Unlock()
	models := slices.Clone(m.models)
	for _, r := range m.inFlight {
		if r.generationID != "" {
			addUnpriced(&models, r.request.ModelID, Response{}, runs.UnpricedGeneration{ID: r.generationID, Reserved: r.amount})
		}
	}
	return models
}

func (m *Meter) reportChange() {
	if m.OnChange != nil {
		m.OnChange()
	}
}
