package model

import (
	"bytes"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/telemetry"
)

// exchange is an agent's last answered request.
type exchange struct {
	modelID string
	place   int
	sent    time.Time
	tools   jsontext.Value
	entries []*window.Entry
	// counted is its size as the provider reported it, or 0.
	counted int
}

// recordExchange remembers the answered request, and counts a miss if the provider should have had the request's start cached and did not.
func (c *call) recordExchange(sent time.Time) {
	const cacheLifetime, smallestCached = 5 * time.Minute, 4096
	last, usage := c.previous, c.result.Reply.Usage
	c.previous = exchange{
		modelID: c.request.ModelID, place: c.place, sent: sent,
		tools: c.request.Window.Tools(), entries: c.result.Sent,
	}
	if usage == nil || usage.Prompt == nil || *usage.Prompt <= 0 {
		return
	}
	c.previous.counted = int(min(*usage.Prompt, math.MaxInt32))
	c.request.Window.Calibrate(c.result.Sent, c.previous.counted)
	if usage.PromptDetails.Cached == nil || last.modelID != c.request.ModelID || last.place != c.place || sent.Sub(last.sent) >= cacheLifetime {
		return
	}
	if shared := last.tokensRepeatedIn(c.previous); shared >= smallestCached && float64(*usage.PromptDetails.Cached) < shared/2 {
		c.route.countMiss(c.place)
		c.emit(telemetry.ProviderFault{ModelID: c.request.ModelID, Provider: c.candidate().Provider, Fault: telemetry.FaultCacheMiss})
	}
}

// tokensRepeatedIn scales the provider's count by the share of bytes that next starts with.
func (e exchange) tokensRepeatedIn(next exchange) float64 {
	if !bytes.Equal(e.tools, next.tools) {
		return 0
	}
	all, repeated, same := len(e.tools), len(e.tools), true
	for i, entry := range e.entries {
		all += entry.Bytes()
		if same = same && i < len(next.entries) && next.entries[i].ID() == entry.ID(); same {
			repeated += entry.Bytes()
		}
	}
	return float64(e.counted) * float64(repeated) / float64(all)
}
