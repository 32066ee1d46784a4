package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

type replies = []standin.Reply

var (
	refused = standin.Fail(400, "no image was sent")
	silent  = standin.Reply{Fault: standin.Silence}
	garbled = standin.Reply{Fault: standin.Garbage}
)

func (got ran) faults() string {
	return joined(got.summary.ProviderStats, func(p telemetry.ProviderStat) string { return fmt.Sprint(p.Provider, p.Faults()) })
}

func TestFailures(t *testing.T) {
	down, looping := standin.Fail(502, "down"), standin.Reply{Text: strings.Repeat("again and ", 40)}
	because := func(status int, key, value string) standin.Reply {
		return standin.Reply{Status: status, Message: "x", Metadata: map[string]any{key: value}}
	}
	settling, declined, broke := because(402, "limit_source", "openrouter_in_flight_budget"), because(403, "error_type", "refusal"), because(402, "provider_name", "A")
	settling.RetryAfter = 7
	asText, empty, overflow := standin.Reply{Text: "<tool_call>tree</tool_call>"}, standin.Reply{Usage: &standin.Usage{Completion: 1}}, standin.Fail(400, "prompt is too long")
	const a1, a2, a3 = "a/fp8", "a/fp8 a/fp8", "a/fp8 a/fp8 a/fp8"
	for _, tt := range []struct {
		name                                string
		script                              replies
		tags, pauses, turns, faults, ending string
	}{
		{"429 and 5xx", replies{standin.Fail(429, "x"), down}, a3, "[1s 2s]", "finished", "A0", "0 completed"},
		{"Retry-After", replies{{Status: 503, RetryAfter: 90}, {Status: 429, RetryAfter: 1}}, a3, "[1m30s 2s]", "finished", "A0", "0 completed"},
		{"Retry-After on a 500", replies{{Status: 500, RetryAfter: 90}}, a2, "[1s]", "finished", "A0", "0 completed"},
		{"cut stream", replies{{Text: "So", Fault: standin.Cut}}, a2, "[1s]", "finished", "A0", "0 completed"},
		{"stall", replies{{Text: "So", Fault: standin.Stall}}, a2, "[1s]", "finished", "A1", "0 completed"},
		{"a 200 that fails", replies{{Status: 502, Fault: standin.ErrorBody}, {Text: "So", Status: 502, Fault: standin.ErrorChunk}}, a3, "[1s 2s]", "finished", "A0", "0 completed"},
		{"retries spent", replies{down, down, down, down, look()}, a3 + " b b b", "[1s 2s 1s]", "progressed finished", "A1 B0", "0 completed"},
		{"every provider down", slices.Repeat(replies{down}, 6), a3 + " b b b", "[1s 2s 1s 2s]", "model_retry_exhausted", "A1 B1", "1 model_error providers_down"},
		{"404", replies{standin.Fail(404, "x")}, a1 + " b", "[]", "finished", "B0", "0 completed"},
		{"404 on the last", replies{standin.Fail(404, "x"), standin.Fail(404, "x")}, a1 + " b", "[]", "model_rejected", "B0", "1 model_error providers_down"},
		{"401", replies{standin.Fail(401, "bad key "+testKey)}, a1, "[]", "model_auth", "A0", "1 auth_error key_refused"},
		{"402", replies{standin.Fail(402, "x")}, a1, "[]", "model_rejected", "A0", "1 model_error no_credit"},
		{"402 in a stream", replies{{Status: 402, Fault: standin.ErrorChunk}}, a1, "[]", "model_rejected", "A0", "1 model_error no_credit"},
		{"403", replies{standin.Fail(403, "x")}, a1, "[]", "model_auth", "A0", "1 auth_error forbidden"},
		{"402 while other requests settle", replies{settling}, a2, "[7s]", "finished", "A0", "0 completed"},
		{"402 that never settles", replies{settling, settling, settling}, a3, "[7s 7s]", "model_rejected", "A0", "1 model_error no_credit"},
		{"402 of a provider's own", replies{broke}, a1 + " b", "[]", "finished", "B0", "0 completed"},
		{"402 of every provider's own", replies{look(), broke, broke}, a2 + " b", "[]", "progressed model_rejected", "A0 B0", "1 model_error providers_down"},
		{"403 for a spent budget", replies{because(403, "limit_source", "openrouter_workspace_budget")}, a1, "[]", "model_rejected", "A0", "1 model_error no_credit"},
		{"403 for the model's refusal", replies{look(), declined, declined}, a2 + " b", "[]", "progressed model_rejected", "A0 B0", "1 model_error"},
		{"403 for its refusal of the task", replies{declined, declined}, a1 + " b", "[]", "model_rejected", "B0", "1 model_error"},
		{"408", replies{standin.Fail(408, "x")}, a2, "[1s]", "finished", "A0", "0 completed"},
		{"400", replies{refused}, a1 + " b", "[]", "finished", "B0", "0 completed"},
		{"400 from all", replies{refused, refused}, a1 + " b", "[]", "model_rejected", "B0", "1 model_error providers_down"},
		{"timeout", replies{silent}, a1 + " b", "[]", "finished", "A1 B0", "0 completed"},
		{"timeout on the last", replies{silent, silent}, a1 + " b b", "[1s]", "finished", "A1 B0", "0 completed"},
		{"unreadable", replies{garbled}, a1 + " b", "[]", "finished", "A1 B0", "0 completed"},
		{"unreadable on the last", replies{garbled, garbled}, a1 + " b b", "[1s]", "finished", "A1 B0", "0 completed"},
		{"bad arguments", replies{{Calls: []standin.Call{{Name: "tree", Arguments: `{"a":`}}}}, a2, "[]", "model_parse finished", "A1", "0 completed"},
		{"calls as text", replies{asText, asText}, a2 + " b", "[]", "missing_completion_no_call finished", "A1 B0", "0 completed"},
		{"empty replies", replies{empty, empty}, a2 + " b", "[]", "missing_completion_no_call finished", "A1 B0", "0 completed"},
		{"prose", replies{{Text: "Hm."}, {Text: "Hm."}}, a3, "[]", "missing_completion_no_call missing_completion_no_call finished", "A0", "0 completed"},
		{"a field that is too long", replies{standin.Fail(400, "id: string too long")}, a1 + " b", "[]", "finished", "B0", "0 completed"},
		{"413 for a small request", replies{standin.Fail(413, "x"), standin.Fail(413, "x")}, a1 + " b", "[]", "model_rejected", "B0", "1 model_error providers_down"},
		{"an overflow on every provider", replies{overflow, overflow}, a1 + " b", "[]", "model_rejected", "B0", "1 model_error"},
		{"length", replies{{Text: "So", Finish: "length"}}, a2, "[]", "model_length_capped finished", "A0", "0 completed"},
		{"another provider", replies{{Text: "So", Provider: "C"}}, a1, "[]", "model_provider_mismatch", "C0", "1 model_error providers_down"},
		{"one loop", replies{looping}, a2, "[]", "finished", "A0", "0 completed"},
		{"only loops", replies{looping, looping, {Text: strings.Repeat("x", 2001)}}, a3 + " " + a1, "[]", "model_response_loop finished", "A0", "0 completed"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, testModel)
			r.root().LoopDetection = capset.LoopDetection{
				Enabled: true, WindowWords: new(uint64(20)), RepeatThreshold: new(uint64(4)), MinOffenders: new(uint64(2)),
				MinSaturatedRun: new(uint64(10)), MaxResponseChars: new(uint64(2000)),
			}
			got := r.run(r.clock.playing(standin.InOrder(append(tt.script, done())...)))
			check(t, "endpoints", got.tags(), tt.tags)
			check(t, "pauses", fmt.Sprint(r.clock.slept), tt.pauses)
			check(t, "turns", got.outcomes(t), tt.turns)
			check(t, "faults", got.faults(), tt.faults)
			check(t, "ending", strings.TrimSpace(fmt.Sprint(got.exit, " ", got.Status, " ", got.Outage())), tt.ending)
			if len(got.requests) > 1 && !strings.HasPrefix(tt.turns, "progressed model") && tt.name != "length" && !strings.HasPrefix(tt.turns, "missing") {
				check(t, "the request sent again", got.requests[1].Messages, got.requests[0].Messages)
			}
		})
	}
}

func TestPausesStopDoublingAndLongWaitsBeat(t *testing.T) {
	r := newRig(t, testModel)
	r.limits().MaxModelRetries, r.limits().ModelRetryMaxDelaySecs = new(uint64(100)), new(uint64(5))
	got := r.run(standin.InOrder(append(slices.Repeat(replies{standin.Fail(500, "x")}, 70), done())...))
	check(t, "pauses", fmt.Sprint(r.clock.slept[:5], r.clock.slept[69]), "[1s 2s 4s 5s 5s] 5s")
	beats := all[telemetry.Heartbeat](t, got)
	check(t, "heartbeats", []any{len(beats), beats[0]}, []any{5, telemetry.Heartbeat{WaitingOn: "model_request", WaitedMs: 62_000, Detail: testModel}})
}

func TestDiscardedRepliesAreBilledButAreNotWork(t *testing.T) {
	costing := func(reply standin.Reply, cost string) standin.Reply {
		reply.Usage = &standin.Usage{Completion: 9, Cost: cost}
		return reply
	}
	capped := look()
	capped.Finish = "length"
	got := newRig(t, testModel).run(standin.InOrder(
		costing(standin.Reply{Status: 502, Fault: standin.ErrorChunk}, "1"), costing(capped, "0.2"), costing(standin.Reply{Text: "Hm."}, "0.03"), costing(done(), "0.004")))
	s := got.summary
	check(t, "total, work, rejected and calls run", fmt.Sprint(s.Cost.Actual, s.WorkCost.Actual, s.RejectedResponses.Cost.Actual, s.ToolCalls), "1.234 0.004 0.2 1")
}

func TestCacheMisses(t *testing.T) {
	for name, tt := range map[string]struct {
		usage        standin.Usage
		gap          time.Duration
		tags, faults string
	}{
		"missed":         {standin.Usage{Prompt: 5000, Cached: 2499}, 0, "a/fp8 a/fp8 a/fp8 b b b b", "A2 B3"},
		"half cached":    {standin.Usage{Prompt: 5000, Cached: 2500}, 0, strings.Repeat("a/fp8 ", 6) + "a/fp8", "A0"},
		"a short prefix": {standin.Usage{Prompt: 4095}, 0, strings.Repeat("a/fp8 ", 6) + "a/fp8", "A0"},
		"expired":        {standin.Usage{Prompt: 5000}, 5 * time.Minute, strings.Repeat("a/fp8 ", 6) + "a/fp8", "A0"},
	} {
		r := newRig(t, testModel)
		r.limits().MaxTurns = new(uint64(7))
		got := r.run(func(standin.ChatRequest) standin.Reply {
			r.clock.Advance(tt.gap)
			reply := look()
			reply.Usage = &tt.usage
			return reply
		})
		check(t, name, []string{got.tags(), got.faults()}, []string{tt.tags, tt.faults})
	}
}

func TestACandidateTooSmallIsPassedOver(t *testing.T) {
	r := newRig(t, testModel)
	r.ModelProviders[testModel] = []Candidate{
		{Provider: "A", Quantization: "fp8", Tag: "a", ContextLength: 10_000}, {Provider: "B", Quantization: "fp8", Tag: "b", ContextLength: 12_000},
		{Provider: "C", Quantization: "fp8", Tag: "c", ContextLength: 100_000},
	}
	r.write("big", strings.Repeat("word ", 15_000))
	got := r.run(standin.ByTurn(standin.Use("read_file", map[string]any{"path": "big"}), done()))
	check(t, "endpoints and faults", []string{got.tags(), got.faults()}, []string{"a c", "A0 C0"})
	check(t, "the window", all[telemetry.ContextBreakdown](t, got)[0].WindowLimit, 100_000)

	r.ModelProviders[testModel][1].ContextLength = 10_000
	got = r.run(standin.ByTurn(done()).Except("a", standin.Fail(400, "This endpoint's maximum context length is 10000 tokens.")))
	check(t, "endpoints and faults when the estimate is short", []string{got.tags(), got.faults()}, []string{"a c", "C0"})
}

func TestImages(t *testing.T) {
	view, refusal := standin.Use("read_file", map[string]any{"path": "a.gif"}), standin.Fail(404, "No endpoints found that support image input")
	for name, tt := range map[string]struct {
		modalities  []string
		script      replies
		sent, turns string
	}{
		"seen":          {[]string{"text", "image"}, replies{view, done()}, "false true", "progressed finished"},
		"text-only":     {[]string{"text"}, replies{view, done()}, "false false", "progressed finished"},
		"refused":       {nil, replies{view, refusal, view, done()}, "false true false false", "progressed progressed finished"},
		"refused again": {nil, replies{view, refusal}, "false true false false", "progressed model_vision_unsupported"},
	} {
		r := newRig(t, testModel)
		r.ModelModalities = map[string][]string{testModel: tt.modalities}
		r.write("a.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00")
		got := r.run(standin.InOrder(tt.script...))
		sent := joined(got.requests, func(request standin.ChatRequest) string {
			return fmt.Sprint(strings.Contains(string(request.Body), `"url":"data:image/gif;base64,R0lGODlhAQABAAAAAA=="`))
		})
		check(t, name, []string{sent, got.outcomes(t), got.faults()[:2]}, []string{tt.sent, tt.turns, "A0"})
	}
}
