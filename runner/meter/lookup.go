package meter

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"git.example/cabinet.git/shared/openrouter"
)

// How long a request waits for the costs of failed ones before it makes do with what is left.
const (
	blockingLookupTimeout = time.Minute
	// emptyLookupTimeout applies where none of them had any output.
	emptyLookupTimeout = 10 * time.Second
)

// isCut is whether the reservation is still a full worst case, so that a look-up is likely to free most of it.
func (r *Reservation) isCut() bool { return !r.lookupTried && !r.response.hasTokens() }

func (m *Meter) hasCutResponses() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.unresolved)), (*Reservation).isCut)
}

// beginBlockingLookup claims the cut responses, and returns the function that looks them up. The caller holds the lock.
func (m *Meter) beginBlockingLookup() func(context.Context) {
	var ids []string
	timeout := emptyLookupTimeout
	for id, reservation := range m.unresolved {
		if reservation.isCut() {
			ids, reservation.lookupTried = append(ids, id), true
			if !reservation.response.mayBeFree() {
				timeout = blockingLookupTimeout
			}
		}
	}
	m.lookingUp = true
	return func(ctx context.Context) {
		span := m.Timer.StartSpan()
		m.resolveGenerations(ctx, ids, timeout)
		span.End(true)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lookingUp = false
		m.notifyWaiters()
	}
}

// ResolveAll looks up every unpriced generation, for about timeout at most. Those that remain are left to the server.
func (m *Meter) ResolveAll(ctx context.Context, timeout time.Duration) {
	m.mu.Lock()
	ids := slices.Collect(maps.Keys(m.unresolved))
	m.mu.Unlock()
	m.resolveGenerations(ctx, ids, timeout)
}

// resolveGenerations repeats failed look-ups with pauses that double, since OpenRouter records a generation some seconds late.
func (m *Meter) resolveGenerations(ctx context.Context, ids []string, timeout time.Duration) {
	const firstPause, maxPause, maxConcurrent = 500 * time.Millisecond, 8 * time.Second, 8
	defer m.releaseUnrecorded(ids)
	started := m.Clock.Now()
	hasTimeLeft := func(pause time.Duration) bool { return ctx.Err() == nil && m.Clock.Now().Sub(started)+pause <= timeout }
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		var group errgroup.Group
		group.SetLimit(maxConcurrent)
		for i, id := range ids {
			if i < maxConcurrent || hasTimeLeft(0) {
				group.Go(func() error { return m.resolveGeneration(ctx, id) })
			}
		}
		if group.Wait() == nil || !hasTimeLeft(pause) {
			return
		}
		m.Clock.Sleep(ctx, pause)
	}
}

func (m *Meter) resolveGeneration(ctx context.Context, id string) error {
	m.mu.Lock()
	reservation := m.unresolved[id]
	m.mu.Unlock()
	if reservation == nil {
		return nil
	}
	usage, err := m.Lookup(ctx, id)
	m.mu.Lock()
	defer m.mu.Unlock()
	if reservation.unrecorded = errors.Is(err, openrouter.ErrGenerationNotFound); err != nil {
		return err
	}
	delete(m.unresolved, id)
	findModel(&m.models, reservation.request.ModelID).ResolveGeneration(id, usage)
	if !reservation.response.Failed {
		m.modelCost = m.modelCost.Add(usage.Cost.Sub(reservation.amount))
	}
	return nil
}

// releaseUnrecorded presumes those of the generations free that failed before any output and that OpenRouter has not recorded.
func (m *Meter) releaseUnrecorded(ids []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, id := range ids {
		if r := m.unresolved[id]; r != nil && r.unrecorded && r.response.mayBeFree() {
			delete(m.unresolved, id)
			findModel(&m.models, r.request.ModelID).PresumeFree(id)
		}
	}
}
