package model

import (
	"bytes"
	"cmp"
	"strings"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/runner/meter"
)

// buildMeterRequest describes the attempt in hand, whose entries are in result.Sent, to the meter.
func (c *call) buildMeterRequest() meter.Request {
	// Anthropic takes no thinking budget under 1,024 tokens, and needs max_tokens above it.
	const minOutputTokens, minReasoningOutputTokens = 256, 2048
	candidate := c.candidate()
	request := meter.Request{
		ModelID: c.request.ModelID, Tariff: candidate.Tariff, ContextLength: int64(c.getContextLength()),
		MaxPromptTokens: int64(c.computeMaxPromptTokens()), PromptTokens: int64(c.request.Window.Tokens()), MinOutputTokens: minOutputTokens,
		HourCache: c.request.ExtendedCache, WebSearch: strings.Contains(c.request.ModelID, ":online"),
	}
	if c.request.Reasoning != nil {
		request.MinOutputTokens = minReasoningOutputTokens
	}
	for _, entry := range c.result.Sent {
		request.ImageCount += int64(len(entry.Images))
	}
	return request
}

// getContextLength returns the current candidate's window, or the model's if it lists none.
func (c *call) getContextLength() int {
	return cmp.Or(c.candidate().ContextLength, c.Windows[c.request.ModelID])
}

// computeMaxPromptTokens bounds the prompt from above. No token is shorter than a byte, so new
// content counts by its bytes; content that the provider has already counted counts as it did then.
func (c *call) computeMaxPromptTokens() int {
	const templateTokens, templateTokensPerMessage = 512, 8
	imageTokens := getMaxImageTokens(c.request.ModelID)
	sumMaxTokens := func(entries []*window.Entry) (tokens int) {
		for _, entry := range entries {
			tokens += entry.GetTextBytes() + imageTokens*len(entry.Images)
		}
		return tokens
	}
	tools, sent, last := c.request.Window.Tools(), c.result.Sent, c.previous
	bound := len(tools) + sumMaxTokens(sent)
	if c.request.Aside || last.counted == 0 || last.modelID != c.request.ModelID || !bytes.Equal(last.tools, tools) {
		return templateTokens + bound
	}
	fromLast := last.counted + sumMaxTokens(listAddedEntries(last.entries, sent))
	if last.place != c.place { // Another provider may use another template.
		fromLast += len(tools) + templateTokensPerMessage*len(sent)
	}
	if last.counted > len(tools)+sumMaxTokens(last.entries) { // The provider adds to the prompt, so its bytes bound nothing.
		return templateTokens + fromLast
	}
	return templateTokens + min(bound, fromLast)
}

// listAddedEntries returns the entries of next that previous does not have.
func listAddedEntries(previous, next []*window.Entry) (added []*window.Entry) {
	for len(previous) > 0 && len(next) > 0 && previous[0] == next[0] {
		previous, next = previous[1:], next[1:]
	}
	counts := map[string]int{}
	for _, entry := range previous {
		counts[entry.ID()]++
	}
	for _, entry := range next {
		if counts[entry.ID()]--; counts[entry.ID()] < 0 {
			added = append(added, entry)
		}
	}
	return added
}

// getMaxImageTokens is the most that one image is taken to count. GPT-4o mini counts some 33 times as many tokens for an image as its peers.
func getMaxImageTokens(modelID string) int {
	if strings.Contains(modelID, "gpt-4o-mini") {
		return 50_000
	}
	return 16_384
}
