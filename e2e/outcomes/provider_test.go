package outcomes

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/clock/clocktest"
)

// trueScores is each model's chance of solving the case.
var trueScores = map[string]float64{"sim/strong": 0.75, "sim/weak": 0.4}

const (
	runtimeCapSecs = 30
	idleSecs       = 77
	// firstTokenDelay is a healthy provider's. Four turns fit the cap, and five do not.
	firstTokenDelay = 7 * time.Second
)

func buildListing(id string) standin.Model {
	listing := standin.Model{ID: id}
	for _, provider := range []string{"Sim", "Second", "Third"} {
		listing.Endpoints = append(listing.Endpoints,
			standin.Endpoint{Provider: provider, Quantization: "fp8", Input: "2", CacheRead: "0.2", CacheWrite: "2.5", Output: "8", MaxCompletionTokens: 16_000})
	}
	return listing
}

// behaviour is what the model does in one attempt, whatever its providers do.
type behaviour string

const (
	solves    behaviour = "solves"
	givesUp   behaviour = "gives up"
	runsOn    behaviour = "runs into the cap"
	overflows behaviour = "overflows"
	rambles   behaviour = "runs into maxCost"
	garbles   behaviour = "garbles its calls"
)

// attempt is the model and the providers of one job.
type attempt struct {
	random    *rand.Rand
	behaviour behaviour
	// outage makes every provider fail from the second turn on. brokenProvider is a fault of the first provider that is asked, or "".
	outage         bool
	brokenProvider string
	firstTag       string
	// faults counts, by kind, those that were injected.
	faults map[string]int
}

func drawAttempt(random *rand.Rand, modelID string) *attempt {
	a := &attempt{random: random, behaviour: solves, outage: random.Float64() < 0.05, faults: map[string]int{}}
	if random.Float64() >= trueScores[modelID] {
		a.behaviour = []behaviour{givesUp, runsOn, runsOn, overflows, rambles, garbles}[random.IntN(6)]
	}
	a.brokenProvider = map[int]string{0: "silence", 1: "garbled call"}[random.IntN(20)]
	return a
}

var malformedCall = standin.Reply{Calls: []standin.Call{{Name: "list_dir", Arguments: `{"path":`}}}

// computeReply returns the model's own reply to a turn, and how long it takes.
func (a *attempt) computeReply(turn int) (standin.Reply, time.Duration) {
	look := standin.Use("list_dir", nil)
	switch {
	case turn == 0, a.behaviour == runsOn:
		return look, firstTokenDelay
	case a.behaviour == solves && turn == 1:
		return standin.Use("write_file", map[string]any{"path": "answer.txt", "contents": "right\n"}), firstTokenDelay
	case a.behaviour == overflows:
		return standin.Fail(400, "This endpoint's maximum context length is 200000 tokens."), 0
	case a.behaviour == rambles:
		look.Usage = &standin.Usage{Prompt: 2000, CacheWrite: 2000, Completion: 13_000}
		return look, time.Second
	case a.behaviour == garbles:
		return malformedCall, time.Second
	}
	return standin.Finish("Done."), firstTokenDelay
}

func (a *attempt) drawFault(request standin.ChatRequest) string {
	if a.firstTag == "" {
		a.firstTag = request.Tag()
	}
	switch {
	case a.outage && request.Turn() > 0:
		return "outage"
	case a.brokenProvider != "" && request.Tag() == a.firstTag:
		return a.brokenProvider
	}
	return map[int]string{0: "throttle", 1: "cut", 2: "billed 502", 3: "stall", 4: "no cost"}[a.random.IntN(25)]
}

func (a *attempt) respond(request standin.ChatRequest, source *stallingClock) standin.Reply {
	reply, delay := a.computeReply(request.Turn())
	partial := standin.Reply{Text: "So far", Usage: &standin.Usage{Prompt: 2000, Completion: 300}}
	fault := a.drawFault(request)
	switch fault {
	case "outage":
		reply, delay = standin.Fail(503, "overloaded"), 0
	case "silence":
		reply, delay = standin.Reply{Fault: standin.Silence}, 900*time.Second
	case "garbled call":
		reply, delay = malformedCall, firstTokenDelay
	case "throttle":
		reply, delay = standin.Reply{Status: 429, RetryAfter: 15}, 0
	case "cut":
		reply = partial
		reply.Fault = standin.Cut
	case "billed 502":
		reply = partial
		reply.Status, reply.Fault = 502, standin.ErrorChunk
	case "stall":
		reply = partial
		reply.Fault = standin.Stall
		source.stalling.Store(true)
	case "no cost":
		reply.OmitCost = true
	}
	if fault != "" {
		a.faults[fault]++
	}
	source.Advance(delay)
	return reply
}

// stallingClock lets a stream's idle timeout pass as soon as its first delta has arrived, if stalling is set.
type stallingClock struct {
	clocktest.Clock
	stalling atomic.Bool
}

func (c *stallingClock) AfterFunc(d time.Duration, f func()) func() bool {
	stop := c.Clock.AfterFunc(d, f)
	if d == idleSecs*time.Second && c.stalling.CompareAndSwap(true, false) {
		c.Advance(d)
	}
	return stop
}

// slot is one runner, with a clock of its own. It conducts one job at a time.
type slot struct {
	clock stallingClock

	mu    sync.Mutex
	jobID string
}
