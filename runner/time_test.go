package runner_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/clock/clocktest"
	"git.example/cabinet.git/shared/runs"
)

func TestRuntimeCap_ChargesOnlyTheModelsTime(t *testing.T) {
	type step struct {
		seconds int
		reply   standin.Reply
	}
	throttled, failed := standin.Reply{Status: 429, RetryAfter: 5}, standin.Reply{Text: "So", Status: 502, Fault: standin.ErrorChunk}
	garbled := standin.Reply{Calls: []standin.Call{{Name: "shell", Arguments: `{"command":`}}}
	solve := []step{{7, fix}, {7, finish}}
	for name, tt := range map[string]struct {
		steps             []step
		expected, lastTag string
	}{
		"a slow, healthy provider":           {[]step{{7, shell("true")}, {7, shell("true")}, {7, fix}}, "timed_out 0.25 counted", "acme"},
		"throttling":                         {append(slices.Repeat([]step{{0, throttled}}, 3), solve...), "completed 1 counted", "acme"},
		"streams that fail":                  {append(slices.Repeat([]step{{4, failed}}, 3), solve...), "completed 1 counted", "acme"},
		"a provider that fails past the cap": {append(slices.Repeat([]step{{11, failed}}, 2), solve...), "completed 1 counted", "reseller"},
		"a provider that stays silent":       {append([]step{{900, standin.Reply{Fault: standin.Silence}}}, solve...), "completed 1 counted", "reseller"},
		"a provider that garbles calls":      {append([]step{{5, garbled}, {5, garbled}}, solve...), "completed 1 counted", "reseller"},
		"a model that garbles calls":         {[]step{{1, garbled}}, "limit_exceeded 0.25 counted", "reseller"},
		"throttling without end":             {[]step{{0, throttled}}, "infrastructure", "reseller"},
		"silence without end":                {[]step{{900, standin.Reply{Fault: standin.Silence}}}, "infrastructure", "reseller"},
	} {
		t.Run(name, func(t *testing.T) {
			source, requests := &clocktest.Clock{}, make(chan string, 100)
			l := newLab(t, func(request standin.ChatRequest) standin.Reply {
				next := tt.steps[min(len(requests), len(tt.steps)-1)]
				requests <- request.Tag()
				source.Advance(time.Duration(next.seconds) * time.Second)
				return next.reply
			})
			l.options.Clock, l.fanOut.MaxRuntimeSeconds = source, new(20)
			equal(t, "verdict", verdict(l.run()), tt.expected)
			for len(requests) > 1 {
				<-requests
			}
			equal(t, "the last provider", <-requests, tt.lastTag)
		})
	}
}

func TestRetry_FollowsOnlyAFailureThatTheModelDidNotCause(t *testing.T) {
	for name, tt := range map[string]struct {
		script   standin.Script
		expected string
	}{
		"a context overflow":            {standin.ByTurn(standin.Fail(400, "This endpoint's maximum context length is 200000 tokens.")), "harness_error 0.25 counted"},
		"a reply from another provider": {standin.ByTurn(fix, finish).Except("acme", standin.Reply{Text: "So", Provider: "Other"}), "infrastructure, completed 1 counted"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, tt.script)
			l.fanOut.RetryCount = new(1)
			l.launch()
			equal(t, "attempts", strings.Join(l.drainQueue(), ", "), tt.expected)
			for _, record := range servertest.Pages[runs.RunRecord](l.owner, "/runs") {
				equal(t, "both costs are known, even where nothing was billed", record.Metrics.Cost.Comparable != nil && record.Metrics.Cost.Actual != nil, true)
			}
		})
	}
}
