package harness

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/shared/capset"
)

const (
	windowTokens = 100_000
	// tokensPerTurn is what a reply of serveReplies and its answer add.
	tokensPerTurn = 97
)

// serveReplies answers each request with twenty chunks of prose and one call.
// Unlike the stand-in it does not parse the request, which would outweigh the harness.
func serveReplies(b *testing.B, received func()) string {
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		received()
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, `%sdata: {"choices":[{"delta":{"tool_calls":[{"id":"call-%d","function":{"name":"list_dir"}}]},"finish_reason":"tool_calls"}],`+
			`"usage":{"prompt_tokens":100000,"completion_tokens":90,"cost":0.0312,"prompt_tokens_details":{"cached_tokens":99000}}}`+"\n\ndata: [DONE]\n\n",
			strings.Repeat(`data: {"choices":[{"delta":{"content":"some four word prose "}}]}`+"\n\n", 20), count.Add(1))
	}))
	b.Cleanup(server.Close)
	return server.URL
}

// fullRig stops after the given turns, and holds windowTokens at the turn numbered full.
func fullRig(b *testing.B, full, turns int) *rig {
	r := newRig(b, "anthropic/claude-bench")
	r.Prompt = strings.Repeat("word ", max(1, windowTokens-full*tokensPerTurn))
	r.limits().MaxTurns = new(uint64(turns))
	r.enable("compaction", selfSummarization, `{"summaryHeadroom":0.2}`)
	r.root().LoopDetection = capset.LoopDetection{
		Enabled: true, WindowWords: new(uint64(256)), RepeatThreshold: new(uint64(32)), MinOffenders: new(uint64(2)),
		MinSaturatedRun: new(uint64(3000)), MaxResponseChars: new(uint64(250_000)),
	}
	return r
}

// BenchmarkTurn times whole turns, less their tool, over loopback HTTP. It reports the median of 21.
func BenchmarkTurn(b *testing.B) {
	const sampled, budget = 21, 5 * time.Millisecond
	for _, at := range []int{10, 1000} {
		b.Run(fmt.Sprint("turn-", at), func(b *testing.B) {
			r, url := fullRig(b, at, at+sampled), serveReplies(b, func() {})
			var turns []time.Duration
			var began, called time.Time
			var tokens int
			emit := func(line []byte) {
				is := func(eventType string) bool { return bytes.Contains(line[:min(len(line), 90)], []byte(eventType)) }
				switch now := time.Now(); {
				case is("turn_started"):
					turns, began = append(turns, now.Sub(began)), now
				case is("tool_call"):
					called = now
				case is("tool_result"):
					began = began.Add(now.Sub(called))
				case is("context_breakdown") && len(turns) == at:
					_, total, _ := bytes.Cut(line, []byte(`"totalTokens":`))
					_, _ = fmt.Sscanf(string(total), "%d", &tokens)
				}
			}
			for b.Loop() {
				turns = nil
				check(b, "exit code", Run(b.Context(), r.Invocation, r.buildOptions(url, clock.System{}, emit)), outcome.ExitLimit)
			}
			median := slices.Sorted(slices.Values(turns[at:]))[sampled/2]
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median.Seconds()*1000, "ms/turn")
			b.ReportMetric(float64(tokens), "tokens")
			if median > budget || tokens < windowTokens {
				b.Errorf("a turn with %d tokens took %s, want at most %s with %d", tokens, median, budget, windowTokens)
			}
		})
	}
}

// BenchmarkHundredSessions measures the memory of sessions that all have a full
// request in flight. They share a box, so the sandbox's processes are not in it.
func BenchmarkHundredSessions(b *testing.B) {
	const sessions, turns, budgetMB = 100, 20, 500
	r := fullRig(b, 1, turns)
	var peak runtime.MemStats
	for b.Loop() {
		var arrived atomic.Int64
		together := make(chan struct{})
		url := serveReplies(b, func() {
			if arrived.Add(1) == sessions {
				close(together)
			}
			<-together
		})
		var running sync.WaitGroup
		for range sessions {
			invocation := r.Invocation
			invocation.Prompt = strings.Clone(r.Prompt)
			running.Go(func() {
				check(b, "exit code", Run(b.Context(), invocation, r.buildOptions(url, clock.System{}, func([]byte) {})), outcome.ExitLimit)
			})
		}
		running.Wait()
		runtime.ReadMemStats(&peak)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(peak.Sys>>20), "MB-peak")
	if peak.Sys>>20 > budgetMB {
		b.Errorf("%d sessions took %d MB, want at most %d", sessions, peak.Sys>>20, budgetMB)
	}
}
