package meter

import (
	"slices"
	"sync"
	"time"

	"git.example/cabinet.git/runner/clock"
)

// maxStreamGrace bounds how long past the cap a response may keep streaming, in case it fails and its time is returned.
const maxStreamGrace = time.Minute

// Timer measures the model's time: all of a session's, less what failed calls and backoff
// took. In a team, time stays the model's while any call that delivers is in flight.
type Timer struct {
	clock    clock.Clock
	started  time.Time
	limit    time.Duration
	onExpiry func()

	mu sync.Mutex
	// spans holds the open spans and those that ended after the oldest open one began, by start.
	spans []*Span
	// lostEarlier is the time that was lost before the spans.
	lostEarlier time.Duration
	// credit is what requests spent waiting for each other's reservations.
	credit    time.Duration
	stopTimer func() bool
	stopped   bool
}

// Span is a call, or a wait that a failed call has caused. Its time is charged only once it is known to be the model's.
type Span struct {
	timer         *Timer
	start, end    time.Duration
	ended, failed bool
}

// StartTimer starts measuring. onExpiry is called once, when the model's time reaches limit; 0 is no limit.
func StartTimer(source clock.Clock, limit time.Duration, onExpiry func()) *Timer {
	t := &Timer{clock: source, started: source.Now(), limit: limit, onExpiry: onExpiry, stopTimer: func() bool { return false }, stopped: limit == 0}
	t.checkExpiry()
	return t
}

// Stop prevents the expiry.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
	t.stopTimer()
}

// GetLimit returns the runtime cap, or 0.
func (t *Timer) GetLimit() time.Duration { return t.limit }

// GetTimes returns the time that is known to be the model's, and the time that failures took.
func (t *Timer) GetTimes() (charged, lost time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := t.getElapsed()
	lost = t.computeLost(now, nil)
	return max(0, now-lost-t.credit), lost
}

// StartSpan opens a span, which the caller must end.
func (t *Timer) StartSpan() *Span {
	t.mu.Lock()
	defer t.mu.Unlock()
	span := &Span{timer: t, start: t.getElapsed()}
	t.spans = append(t.spans, span)
	return span
}

// End charges the span's time to the model, unless failed. If that reaches the cap, onExpiry is called before End returns.
func (s *Span) End(failed bool) {
	t := s.timer
	t.mu.Lock()
	s.end, s.ended, s.failed = t.getElapsed(), true, failed
	horizon := s.end
	if i := slices.IndexFunc(t.spans, func(other *Span) bool { return !other.ended }); i >= 0 {
		horizon = t.spans[i].start
	}
	t.lostEarlier = t.computeLost(horizon, nil)
	t.spans = slices.DeleteFunc(t.spans, func(other *Span) bool { return other.ended && other.end <= horizon })
	for _, other := range t.spans {
		other.start = max(other.start, horizon)
	}
	t.mu.Unlock()
	t.checkExpiry()
}

// NoteDelta records that the span's call is delivering. Well past the cap, that settles its time as the model's.
func (s *Span) NoteDelta() {
	t := s.timer
	t.mu.Lock()
	now, deadline := t.getElapsed(), t.credit+t.limit+min(t.limit, maxStreamGrace)
	expired := !t.stopped && now >= deadline && now-t.computeLost(now, s) >= deadline
	t.stopped = t.stopped || expired
	t.mu.Unlock()
	if expired {
		t.onExpiry()
	}
}

func (t *Timer) checkExpiry() {
	t.mu.Lock()
	t.stopTimer()
	now := t.getElapsed()
	remaining := t.limit + t.credit - now + t.computeLost(now, nil)
	expired := !t.stopped && remaining <= 0
	// No time is charged while a span is open, and its end checks again.
	if t.stopped = t.stopped || expired; !t.stopped && len(t.spans) == 0 {
		t.stopTimer = t.clock.AfterFunc(remaining, t.checkExpiry)
	}
	t.mu.Unlock()
	if expired {
		t.onExpiry()
	}
}

func (t *Timer) addCredit(d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.credit += d
}

func (t *Timer) getElapsed() time.Duration { return t.clock.Now().Sub(t.started) }

// computeLost returns the time up to until that only failed and open spans cover. delivering, if not nil, counts as delivered.
func (t *Timer) computeLost(until time.Duration, delivering *Span) time.Duration {
	var covered, delivered intervalUnion
	for _, span := range t.spans {
		end := until
		if span.ended {
			end = min(span.end, until)
		}
		if covered.add(span.start, end); span.ended && !span.failed || span == delivering {
			delivered.add(span.start, end)
		}
	}
	return t.lostEarlier + covered.length - delivered.length
}

// intervalUnion measures intervals that are added in the order of their starts.
type intervalUnion struct{ length, end time.Duration }

func (u *intervalUnion) add(start, end time.Duration) {
	u.length += max(0, end-max(start, u.end))
	u.end = max(u.end, end)
}
