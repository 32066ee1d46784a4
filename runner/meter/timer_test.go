package meter

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"git.example/cabinet.git/runner/clock/clocktest"
)

func TestTimer_ExpiresOnlyOnTheModelsTime(t *testing.T) {
	source, expired := &clocktest.Clock{}, 0
	timer := StartTimer(source, 20*time.Second, func() { expired++ })
	runCall := func(d time.Duration, failed bool) {
		span := timer.StartSpan()
		source.Advance(d)
		if expired > 0 {
			t.Fatal("the cap expired during a silent call")
		}
		span.End(failed)
	}
	runCall(7*time.Second, false)
	runCall(900*time.Second, true)
	source.Advance(5 * time.Second)
	runCall(7*time.Second, false)
	if charged, lost := timer.GetTimes(); charged != 19*time.Second || lost != 900*time.Second || expired != 0 {
		t.Fatalf("charged = %s, lost = %s, expired = %d; expected 19s, 15m and 0", charged, lost, expired)
	}
	if runCall(7*time.Second, false); expired != 1 {
		t.Errorf("expired = %d after a call delivered past the cap; expected 1", expired)
	}
}

func TestTimer_ExpiresDuringACommandOrAnEndlessStream(t *testing.T) {
	for name, tt := range map[string]struct {
		streaming bool
		expected  int
	}{"command": {false, 20}, "stream": {true, 40}} {
		source, expired, seconds := &clocktest.Clock{}, false, 0
		timer := StartTimer(source, 20*time.Second, func() { expired = true })
		noteDelta := func() {}
		if tt.streaming {
			noteDelta = timer.StartSpan().NoteDelta
		}
		for ; !expired && seconds < 100; seconds++ {
			source.Advance(time.Second)
			noteDelta()
		}
		if seconds != tt.expected {
			t.Errorf("%s: expired after %d s, expected %d", name, seconds, tt.expected)
		}
	}
}

func TestTimer_OverlappingSpansAgreeWithARecount(t *testing.T) {
	type openSpan struct {
		*Span
		start int
	}
	for seed := range uint64(200) {
		const seconds = 60
		random, source := rand.New(rand.NewPCG(seed, 0)), &clocktest.Clock{}
		timer := StartTimer(source, 0, nil)
		var open []openSpan
		var failedAt, deliveredAt [seconds]bool
		for now := 0; now < seconds || len(open) > 0; {
			switch step := random.IntN(3); {
			case step == 0 && now < seconds:
				open = append(open, openSpan{timer.StartSpan(), now})
			case step == 1 && len(open) > 0:
				i, failed := random.IntN(len(open)), random.IntN(3) > 0
				for second := open[i].start; second < now; second++ {
					failedAt[second], deliveredAt[second] = failedAt[second] || failed, deliveredAt[second] || !failed
				}
				open[i].End(failed)
				open = slices.Delete(open, i, i+1)
			case now < seconds:
				source.Advance(time.Second)
				now++
			}
		}
		var expected time.Duration
		for second := range seconds {
			if failedAt[second] && !deliveredAt[second] {
				expected += time.Second
			}
		}
		if _, lost := timer.GetTimes(); lost != expected || len(timer.spans) > 0 {
			t.Fatalf("seed %d: lost = %s with %d spans retained; expected %s and none", seed, lost, len(timer.spans), expected)
		}
	}
}
