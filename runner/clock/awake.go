package clock

import (
	"context"
	"sync"
	"time"
)

const (
	tickInterval = 250 * time.Millisecond
	// minSuspension is the shortest gap between two readings that ordinary scheduling does not explain.
	minSuspension = time.Second
)

// Awake is a clock that stands still while the process is suspended, as by SIGSTOP
// or a paused container. It detects that from gaps between its own ticks.
type Awake struct {
	base Clock

	mu          sync.Mutex
	lastReading time.Time
	suspended   time.Duration
}

// NewAwake returns a clock over base that is valid until ctx ends.
func NewAwake(ctx context.Context, base Clock) *Awake {
	awake := &Awake{base: base, lastReading: base.Now()}
	var tick func()
	tick = func() {
		if awake.Now(); ctx.Err() == nil {
			base.AfterFunc(tickInterval, tick)
		}
	}
	tick()
	return awake
}

// Now implements Clock. It lags behind the base clock by the suspensions so far.
func (a *Awake) Now() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.base.Now()
	if gap := now.Sub(a.lastReading); gap >= minSuspension {
		a.suspended += gap
	}
	a.lastReading = now
	return now.Add(-a.suspended)
}

// AfterFunc implements Clock.
func (a *Awake) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	var mu sync.Mutex
	var stopTimer func() bool
	var onTimer func()
	started, pending := a.Now(), true
	onTimer = func() {
		mu.Lock()
		remaining := d - a.Now().Sub(started)
		due := pending && remaining <= 0
		if pending = pending && !due; pending {
			stopTimer = a.base.AfterFunc(remaining, onTimer)
		}
		mu.Unlock()
		if due {
			f()
		}
	}
	mu.Lock()
	defer mu.Unlock()
	stopTimer = a.base.AfterFunc(d, onTimer)
	return func() (stopped bool) {
		mu.Lock()
		defer mu.Unlock()
		stopTimer()
		stopped, pending = pending, false
		return stopped
	}
}

// Sleep implements Clock. A suspension counts towards d, since nothing is measured against a sleep.
func (a *Awake) Sleep(ctx context.Context, d time.Duration) { a.base.Sleep(ctx, d) }
