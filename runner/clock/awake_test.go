package clock_test

import (
	"testing"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/clock/clocktest"
)

func TestAwake_SkipsSuspension(t *testing.T) {
	base := &clocktest.Clock{}
	awake := clock.NewAwake(t.Context(), base)
	runFor := func(d time.Duration) {
		for range d / (50 * time.Millisecond) {
			base.Advance(50 * time.Millisecond)
		}
	}
	started, fired, firedAfterStop := awake.Now(), 0, false
	awake.AfterFunc(10*time.Second, func() { fired++ })
	stop := awake.AfterFunc(10*time.Second, func() { firedAfterStop = true })

	runFor(4 * time.Second)
	base.Advance(30 * time.Second)
	runFor(5 * time.Second)
	if elapsed := awake.Now().Sub(started); elapsed != 9*time.Second || fired != 0 || !stop() {
		t.Fatalf("after 9s awake and 30s suspended: elapsed = %s, fired = %d; expected 9s, and both timers pending", elapsed, fired)
	}
	runFor(3 * time.Second)
	if fired != 1 || firedAfterStop {
		t.Errorf("after 12s awake: fired = %d, firedAfterStop = %t; expected 1 and false", fired, firedAfterStop)
	}
}
