package meter

import (
	"context"
	"time"
)

// beginWaiting counts a request as waiting, and returns the function that waits for a reservation's release. The caller holds the lock.
func (m *Meter) beginWaiting() func(context.Context) {
	m.creditWaiting()
	m.waiting++
	changed := m.changed
	return func(ctx context.Context) {
		select {
		case <-changed:
		case <-ctx.Done():
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.creditWaiting()
		m.waiting--
	}
}

// notifyWaiters wakes the requests that wait. The caller holds the lock.
func (m *Meter) notifyWaiters() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// creditWaiting returns to the timer the waiting requests' share of the time since the last change, so that a team is charged
// about what it would have taken in parallel. The caller holds the lock, and is about to change waiting or inFlight.
func (m *Meter) creditWaiting() {
	now := m.Clock.Now()
	if m.waiting > 0 && len(m.inFlight) > 0 {
		m.Timer.addCredit(now.Sub(m.creditedUntil) * time.Duration(m.waiting) / time.Duration(m.waiting+len(m.inFlight)))
	}
	m.creditedUntil = now
}
