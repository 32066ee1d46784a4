// Package clocktest has a clock for tests of sessions.
package clocktest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Clock moves only when it is slept on or advanced. Its zero value is ready.
type Clock struct {
	mu      sync.Mutex
	elapsed time.Duration
	timers  []*timer
}

type timer struct {
	deadline time.Duration
	fire     func()
}

// Now implements clock.Clock.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC).Add(c.elapsed)
}

// AfterFunc implements clock.Clock. f is called by the goroutine that advances the clock.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := &timer{c.elapsed + d, f}
	c.timers = append(c.timers, added)
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		count := len(c.timers)
		c.timers = slices.DeleteFunc(c.timers, func(other *timer) bool { return other == added })
		return len(c.timers) < count
	}
}

// Sleep implements clock.Clock, and returns at once.
func (c *Clock) Sleep(_ context.Context, d time.Duration) { c.Advance(d) }

// Advance moves the clock by d in one step, and then fires the timers that are due, earliest first.
func (c *Clock) Advance(d time.Duration) {
	c.mu.Lock()
	c.elapsed += d
	var due []*timer
	c.timers = slices.DeleteFunc(c.timers, func(t *timer) bool {
		if t.deadline <= c.elapsed {
			due = append(due, t)
		}
		return t.deadline <= c.elapsed
	})
	c.mu.Unlock()
	slices.SortStableFunc(due, func(a, b *timer) int { return cmp.Compare(a.deadline, b.deadline) })
	for _, t := range due {
		t.fire()
	}
}
