// Package model gets an agent its next reply: it pins each request to a
// candidate, retries, moves down the list, and reports what was spent.
package model

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// Settings hold for every call of a run.
type Settings struct {
	Chat       openrouter.Chat
	Meter      *meter.Meter
	SessionKey string
	// Limits have their defaults filled in.
	Limits capset.Limits
	// Windows is in tokens, by model id.
	Windows map[string]int
	// Canceled is asked before each retry.
	Canceled func() bool
}

// Gateway is a run's way to its models, shared by its agents.
type Gateway struct {
	Settings
	routes map[string]*route
	// UnpricedAborts counts the looping replies that were cut off before they told their cost.
	UnpricedAborts atomic.Int64
}

// NewGateway takes each model's candidates, of which only a mock may have none,
// and its input modalities where they are known.
func NewGateway(settings Settings, candidates map[string][]Candidate, modalities map[string][]string) *Gateway {
	g := &Gateway{Settings: settings, routes: map[string]*route{}}
	for id, list := range candidates {
		g.routes[id] = newRoute(id, list, len(modalities[id]) > 0 && !slices.Contains(modalities[id], "image"))
	}
	return g
}

// IsMock reports whether a model replays a script, with no key or network.
func IsMock(modelID string) bool {
	return strings.HasPrefix(modelID, "mock/") || strings.HasPrefix(modelID, "mock:")
}

// TextOnly reports whether the model is known not to read images.
func (g *Gateway) TextOnly(modelID string) bool {
	route := g.routes[modelID]
	return route != nil && route.isTextOnly()
}

// Caller makes one agent's calls, one at a time.
type Caller struct {
	*Gateway
	profile  string
	emit     func(telemetry.Payload)
	previous exchange
	// garbledBy is the endpoint whose reply to the last turn had a malformed call, or "".
	garbledBy string
	mock      mock
}

// Caller returns a caller whose usage is booked to the profile with that slug.
func (g *Gateway) Caller(profile string, emit func(telemetry.Payload)) *Caller {
	return &Caller{Gateway: g, profile: profile, emit: emit}
}

// Request asks for a reply to a window. The window loses the images and the reasoning that the provider rejects.
type Request struct {
	ModelID string
	Window  *window.Window
	// Trailer, when set, ends this request without joining the window.
	Trailer       *window.Entry
	ForcedTool    string
	Reasoning     *capset.Reasoning
	ExtendedCache bool
	Loops         capset.LoopDetection
	// Aside is a request outside the agent's turns. It is not work, and nothing of it is cached.
	Aside bool
}

func (r Request) entries() []*window.Entry {
	if r.Trailer == nil {
		return r.Window.Entries()
	}
	return append(r.Window.Entries(), r.Trailer)
}

// Result is a reply, or why there is none to act on.
type Result struct {
	// Reply is the last that arrived, whole or not, for the request Sent.
	Reply  openrouter.ChatReply
	Sent   []*window.Entry
	Origin window.ReasoningOrigin
	Tokens telemetry.Tokens
	Cost   *telemetry.Cost
	// ErrorType is "" or one of telemetry's Model types, which Detail explains.
	ErrorType, Detail string
	// ByModel and ByProvider say who caused a rejection that ends the agent.
	ByModel, ByProvider bool
	// Overflowed means that the request is larger than every remaining candidate's window.
	Overflowed bool
	// CostLimited means that the meter stopped the call, so there is no reply.
	CostLimited bool
	// NoCredit means that the account cannot pay, for this agent or any other.
	NoCredit bool
	// Canceled means that the run was stopped before a reply came.
	Canceled bool

	LoopAborts, LoopAbortWords, LoopAbortChars int
}

// Final reports whether the call failed in a way that asking again cannot mend.
func (r Result) Final() bool {
	return !slices.Contains([]string{"", telemetry.ModelTimeout, telemetry.ModelParse, telemetry.ModelLengthCapped, telemetry.ModelResponseLoop}, r.ErrorType)
}

// Call returns once there is a reply or an error for the turn. It has by then
// emitted the usage of every attempt.
func (c *Caller) Call(ctx context.Context, request Request) Result {
	call := call{Caller: c, request: request, route: c.routes[request.ModelID]}
	if IsMock(request.ModelID) {
		call.runMock(ctx)
	} else {
		call.run(ctx)
	}
	return call.result
}

func (c *call) runMock(ctx context.Context) {
	reservation, err := c.Meter.Reserve(ctx, meter.Request{ModelID: c.request.ModelID})
	if err != nil {
		c.checkStopped(ctx, err)
		return
	}
	c.result.Sent, c.result.Reply = c.request.entries(), c.mock.reply(c.request)
	c.recordUsage(reservation, "", nil, false)
}
