package harness

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

// play answers by letter: a call that costs 0.1, one with no cost, prose alone, or finish. Each takes ten seconds.
func (r *rig) play(letters string) ran {
	priced := look()
	priced.Usage = &standin.Usage{Completion: 9, Cost: "0.1"}
	return r.run(func(request standin.ChatRequest) standin.Reply {
		r.clock.Advance(10 * time.Second)
		return map[byte]standin.Reply{'$': priced, '.': look(), 'x': {Text: "Hm."}, 'f': done()}[letters[request.Turn()]]
	})
}

func TestLimits(t *testing.T) {
	rate := func(l *capset.Limits) { l.MaxErrorRate, l.ErrorRateWindow = new(0.25), new(uint64(4)) }
	cost := func(l *capset.Limits) { l.MaxCost = new(money.MustParse("0.3")) }
	streak := func(l *capset.Limits) { l.MaxConsecutiveErrors = new(uint64(2)) }
	turns := func(l *capset.Limits) { l.MaxTurns = new(uint64(2)) }
	for _, tt := range []struct {
		set          func(*capset.Limits)
		script, want string
	}{
		{turns, "..f", "3 exhausted &{turns 2 2 2 root 0}"},
		{turns, ".f", "0 completed <nil>"},
		{func(l *capset.Limits) { l.MaxRuntimeSecs = new(uint64(15)) }, "...f", "3 timed_out &{runtime 15 20 2 root 0}"},
		{func(l *capset.Limits) { l.MaxRuntimeSecs = new(uint64(1<<64 - 1)) }, ".f", "0 completed <nil>"},
		{cost, "$$$$f", "3 limit_exceeded &{cost 0.3 0.3 3 root 0}"},
		{cost, "....f", "0 completed <nil>"},
		{streak, "x.xxf", "3 limit_exceeded &{consecutive_errors 2 2 4 root 0}"},
		{streak, "x.x.f", "0 completed <nil>"},
		{rate, "xx..f", "3 limit_exceeded &{error_rate 0.25 0.5 4 root 4}"},
		{rate, "x...x...f", "0 completed <nil>"},
	} {
		r := newRig(t, testModel)
		tt.set(r.limits())
		got := r.play(tt.script)
		check(t, tt.script, fmt.Sprint(got.exit, " ", got.Status, " ", got.summary.LimitHit), tt.want)
		if got.exit == outcome.ExitLimit {
			checkHolds(t, "events", strings.Join(got.types, " "), "turn_timing log limit_exceeded agent_status")
			check(t, "the final status", all[telemetry.AgentStatus](t, got)[1].Status, "done")
		}
	}
}

func TestProviderFailures_UseUpNoneOfTheModelsLimits(t *testing.T) {
	for name, setLimit := range map[string]func(*capset.Limits){
		"maxConsecutiveErrors": func(l *capset.Limits) { l.MaxConsecutiveErrors = new(uint64(1)) },
		"maxErrorRate":         func(l *capset.Limits) { l.MaxErrorRate, l.ErrorRateWindow = new(0.25), new(uint64(1)) },
		"maxTurns":             func(l *capset.Limits) { l.MaxTurns = new(uint64(2)) },
		"maxRuntimeSecs":       func(l *capset.Limits) { l.MaxRuntimeSecs = new(uint64(1)) },
	} {
		r := newRig(t, testModel)
		r.ModelProviders[testModel] = r.ModelProviders[testModel][:1]
		setLimit(r.limits())
		got := r.run(r.clock.playing(standin.InOrder(silent, garbled, look(), garbled, done())))
		check(t, name, []string{got.Status, got.outcomes(t)}, []string{"completed", "progressed finished"})
	}
}

func TestErrorCeilingsAgreeWithRecounting(t *testing.T) {
	r := newRig(t, testModel)
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 0))
		span, streak, rate := 1+random.IntN(6), 2+random.IntN(3), float64(random.IntN(5))/4
		r.limits().ErrorRateWindow, r.limits().MaxConsecutiveErrors, r.limits().MaxErrorRate = new(uint64(span)), new(uint64(streak)), &rate
		script, want := "", 13
		for turn := 1; turn <= 12; turn++ {
			script += string("x.."[random.IntN(3)])
			if strings.HasSuffix(script, strings.Repeat("x", streak)) || turn >= span && float64(strings.Count(script[turn-span:], "x")) > rate*float64(span) {
				want = min(want, turn)
			}
		}
		check(t, fmt.Sprint("turns of ", script, " with seed ", seed), r.play(script+"f").summary.Errors.Turns, want)
	}
}
