// Package window is an agent's conversation: its messages, their estimated
// sizes by source, and the few ways in which it may be rewritten.
package window

import (
	"hash/crc64"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// Window holds what the next request sends. It only grows at its end, which
// keeps a provider's cache valid, until Rewrite or Replace is called.
type Window struct {
	tools      jsontext.Value
	toolTokens int
	toolsHash  uint64
	entries    []*Entry
	bySource   map[telemetry.Source]int
	// total is the estimated size, and bySource its parts.
	total       int
	calibration calibration
}

// New returns an empty window that offers tools. They count as system tokens.
func New(tools ...openrouter.Tool) *Window {
	w := &Window{}
	if len(tools) > 0 {
		w.tools = openrouter.EncodeTools(tools...)
		w.toolTokens, w.toolsHash = Estimate(string(w.tools)), crc64.Checksum(w.tools, crc64.MakeTable(crc64.ISO))
	}
	w.Replace(nil)
	return w
}

// Tools returns the encoded tools, or nil.
func (w *Window) Tools() jsontext.Value { return w.tools }

// Entries returns the messages in order. Later changes to the window leave the list as it is.
func (w *Window) Entries() []*Entry { return slices.Clip(w.entries) }

// Append adds entries at the end.
func (w *Window) Append(entries ...*Entry) {
	for _, entry := range entries {
		w.bySource[entry.Source] += entry.tokens
		w.total += entry.tokens
	}
	w.entries = append(w.entries, entries...)
}

// Retire counts an entry as history from now on. What is sent does not change.
func (w *Window) Retire(entry *Entry) {
	w.bySource[entry.Source] -= entry.tokens
	entry.Source, entry.Pinned = telemetry.SourceHistory, false
	w.bySource[entry.Source] += entry.tokens
}

// Replace starts the window again from entries.
func (w *Window) Replace(entries []*Entry) {
	w.entries, w.total, w.bySource = nil, w.toolTokens, map[telemetry.Source]int{telemetry.SourceSystem: w.toolTokens}
	w.Append(entries...)
}

// Rewrite puts what change returns in place of each entry; nil removes it.
// It returns the entries that are gone.
func (w *Window) Rewrite(change func(*Entry) *Entry) (gone []*Entry) {
	var kept []*Entry
	for _, entry := range w.entries {
		changed := change(entry)
		if changed != entry {
			gone = append(gone, entry)
		}
		if changed != nil {
			kept = append(kept, changed)
		}
	}
	w.Replace(kept)
	return gone
}

// DropImages puts note in place of the images of those entries, and reports whether there was one.
func (w *Window) DropImages(note string, entries []*Entry) bool {
	return len(w.Rewrite(func(e *Entry) *Entry {
		if len(e.Images) == 0 || !slices.Contains(entries, e) {
			return e
		}
		return e.Rewritten(e.Source, e.Text+"\n"+note)
	})) > 0
}
