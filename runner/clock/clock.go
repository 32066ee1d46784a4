// Package clock is a session's only source of time, so that a test can pass
// hours of waiting at once.
package clock

import (
	"context"
	"math"
	"time"
)

// Clock tells the time and waits.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f in a goroutine of its own once d has passed, unless stop is called first.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
	// Sleep returns after d, or once ctx has ended.
	Sleep(ctx context.Context, d time.Duration)
}

// System is the machine's clock.
type System struct{}

// Now implements Clock.
func (System) Now() time.Time { return time.Now() }

// AfterFunc implements Clock.
func (System) AfterFunc(d time.Duration, f func()) func() bool { return time.AfterFunc(d, f).Stop }

// Sleep implements Clock.
func (System) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// Seconds converts a limit, which may be too large for a Duration.
func Seconds(count uint64) time.Duration {
	return time.Duration(min(count, uint64(math.MaxInt64/time.Second))) * time.Second
}
