package harness

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/clock/clocktest"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

const (
	testModel = "lab/model"
	testKey   = "sk-or-test-secret"
	idleSecs  = 7
)

// rig is a fresh configuration on a model with two candidates, A and B, ready to be changed and run.
type rig struct {
	t testing.TB
	Invocation
	box   *sandbox.Box
	clock *fakeClock
	ctx   context.Context
	// onEvent, if set, sees each event as it is emitted.
	onEvent func(line []byte)
}

func newRig(t testing.TB, modelID string) *rig {
	t.Helper()
	set, defects := capset.BindAndPin(capset.Fresh().CapabilitySet, map[string]string{"root.primary": modelID})
	if len(defects) > 0 {
		t.Fatal(defects)
	}
	set.Limits.MaxModelRetries, set.Limits.ModelStreamIdleSecs, set.Limits.MaxTurns = new(uint64(2)), new(uint64(idleSecs)), new(uint64(50))
	r := &rig{t: t, ctx: t.Context(), clock: &fakeClock{}, box: sandboxtest.Box(t, map[string]string{".gg/skills/.keep": ""})}
	r.Invocation = Invocation{
		SessionID: "r1", Prompt: "Do the task.", CapabilitySet: set, CancelFile: filepath.Join(t.TempDir(), "cancel"),
		ModelWindows: map[string]int{}, ModelProviders: map[string][]Candidate{},
	}
	r.addModel(modelID)
	return r
}

func (r *rig) addModel(id string) {
	r.ModelWindows[id] = 200_000
	r.ModelProviders[id] = []Candidate{{Provider: "A", Quantization: "fp8", Tag: "a/fp8"}, {Provider: "B", Quantization: "bf16", Tag: "b"}}
}

func (r *rig) root() *capset.Profile  { return &r.CapabilitySet.Agents[0] }
func (r *rig) limits() *capset.Limits { return &r.CapabilitySet.Limits }

func (r *rig) enable(id, implementation, params string) {
	capabilities := r.root().Capabilities
	at := slices.IndexFunc(capabilities, func(c capset.Capability) bool { return c.ID == id })
	capabilities[at] = capset.Capability{ID: id, Enabled: true, Implementation: implementation, Params: []byte(params)}
}

func (r *rig) write(path, text string) {
	sandboxtest.Require(r.t, r.box.WriteFile(r.ctx, path, []byte(text), 0o644))
}

func (r *rig) read(path string) string {
	data, _, err := r.box.ReadFile(r.ctx, path, 0, 1<<20)
	sandboxtest.Require(r.t, err)
	return string(data)
}

func commandHook(event, command string) capset.Hook {
	return capset.Hook{Event: event, Action: capset.HookAction{Type: "command", Command: &command, TimeoutSecs: new(30.0), Output: "inline"}}
}

// ran is a finished session, as a runner and OpenRouter saw it.
type ran struct {
	exit     int
	lines    [][]byte
	types    []string
	requests []standin.ChatRequest
	summary  telemetry.SessionSummary
	telemetry.Ending
}

// testHTTP keeps a connection open for each of a benchmark's sessions.
var testHTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}

func (r *rig) buildOptions(url string, source clock.Clock, emit func([]byte)) Options {
	chat := openrouter.Chat{URL: url, Key: testKey, HTTP: testHTTP}
	sessionMeter := meter.New(meter.Options{Clock: source, Timer: meter.StartTimer(source, 0, nil), Limit: r.limits().MaxCost, Lookup: chat.GetGeneration})
	return Options{Box: r.box, Chat: chat, Emit: emit, Clock: source, Meter: sessionMeter}
}

// run also checks what holds of every session: no event has the key, and the summary is the fold of the stream.
func (r *rig) run(script standin.Script) ran {
	r.t.Helper()
	script, requests := script.Recorded()
	openRouter := standin.New()
	openRouter.SetChat(script)
	server := httptest.NewServer(openRouter)
	defer server.Close()
	var got ran
	options := r.buildOptions(server.URL, r.clock, func(line []byte) {
		if got.lines = append(got.lines, line); r.onEvent != nil {
			r.onEvent(line)
		}
	})
	got.exit = Run(r.ctx, r.Invocation, options)
	var fold telemetry.Fold
	for _, line := range got.lines {
		event, err := telemetry.Parse(line)
		if err != nil || strings.Contains(string(line), testKey) {
			r.t.Fatalf("bad event (%v): %s", err, line)
		}
		fold.Add(event)
		got.types = append(got.types, event.Type)
	}
	got.requests, got.summary, got.Ending = requests(), fold.Summary(), fold.Ending()
	for _, reported := range all[telemetry.SessionSummarized](r.t, got) {
		check(r.t, "the reported summary", jsonOf(r.t, reported.Summary), jsonOf(r.t, got.summary))
	}
	return got
}

// all returns the events of one type.
func all[P telemetry.Payload](t testing.TB, got ran) (payloads []P) {
	for i, line := range got.lines {
		if payload := *new(P); got.types[i] == payload.EventType() {
			if err := json.Unmarshal(line, &payload); err != nil {
				t.Fatal(err)
			}
			payloads = append(payloads, payload)
		}
	}
	return payloads
}

// outcomes lists each turn's error type, or else its outcome.
func (got ran) outcomes(t testing.TB) string {
	return joined(all[telemetry.TurnOutcome](t, got), func(turn telemetry.TurnOutcome) string {
		if turn.ErrorType != "" {
			return turn.ErrorType
		}
		return turn.Outcome
	})
}

// wholeRequests spells out the prompts of a session that has one agent.
func (got ran) wholeRequests(t testing.TB) (requests [][]telemetry.PromptEntry) {
	var whole []telemetry.PromptEntry
	for _, prompt := range all[telemetry.Prompt](t, got) {
		whole = slices.Concat(whole[:prompt.RequestKept], prompt.Request)
		requests = append(requests, whole)
	}
	return requests
}

func (got ran) tags() string { return joined(got.requests, standin.ChatRequest.Tag) }

func joined[T any](items []T, word func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, word(item))
	}
	return strings.Join(words, " ")
}

func jsonOf(t testing.TB, value any) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func check[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func checkHolds[T string | []byte](t testing.TB, what string, text T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

func look() standin.Reply { return standin.Use("list_dir", nil) }
func done() standin.Reply { return standin.Finish("Done.") }

// fakeClock records its sleeps, and can stall a stream.
type fakeClock struct {
	clocktest.Clock
	mu    sync.Mutex
	slept []time.Duration
	// stalling makes the next idle timer fire as soon as it is set.
	stalling bool
	// skippedMinutes move the time without firing a timer.
	skippedMinutes atomic.Int64
}

func (c *fakeClock) Now() time.Time {
	return c.Clock.Now().Add(time.Duration(c.skippedMinutes.Load()) * time.Minute)
}

func (c *fakeClock) AfterFunc(d time.Duration, f func()) func() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stalling && d == idleSecs*time.Second {
		c.stalling = false
		go f()
	}
	return c.Clock.AfterFunc(d, f)
}

func (c *fakeClock) Sleep(_ context.Context, d time.Duration) {
	c.mu.Lock()
	c.slept = append(c.slept, d)
	c.mu.Unlock()
	c.Advance(d)
}

// playing lets time pass as a reply needs: a stall outlasts the idle bound, and silence the call timeout.
func (c *fakeClock) playing(script standin.Script) standin.Script {
	return func(request standin.ChatRequest) standin.Reply {
		reply := script(request)
		switch reply.Fault {
		case standin.Stall:
			c.mu.Lock()
			c.stalling = true
			c.mu.Unlock()
		case standin.Silence:
			c.Advance(899 * time.Second)
			c.Advance(time.Second)
		}
		return reply
	}
}
