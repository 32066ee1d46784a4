package window

import "slices"

// ReasoningOrigin is the request that produced an entry's reasoning.
type ReasoningOrigin struct {
	// Endpoint names the model and its provider.
	Endpoint string
	// Prefix is a hash of the tools and of every message that was sent.
	Prefix uint64
}

func extendHash(hash uint64, entry *Entry) uint64 {
	const multiplier = 0x100000001b3
	return (hash ^ entry.hash) * multiplier
}

// ComputeOrigin returns the origin of the response to a request of those entries and the window's tools.
func (w *Window) ComputeOrigin(endpoint string, sent []*Entry) ReasoningOrigin {
	origin := ReasoningOrigin{endpoint, w.toolsHash}
	for _, entry := range sent {
		origin.Prefix = extendHash(origin.Prefix, entry)
	}
	return origin
}

// DropInvalidReasoning removes the reasoning that the endpoint would reject: what another endpoint
// signed and, if bindsPrefix, what follows any change to the tools or to an earlier message.
func (w *Window) DropInvalidReasoning(endpoint string, bindsPrefix bool) {
	prefix := w.toolsHash
	dropIfInvalid := func(entry *Entry) *Entry {
		if len(entry.ReasoningDetails) > 0 && (entry.signed && entry.Origin.Endpoint != endpoint || bindsPrefix && entry.Origin != ReasoningOrigin{endpoint, prefix}) {
			entry = entry.withoutReasoning()
		}
		prefix = extendHash(prefix, entry)
		return entry
	}
	if slices.ContainsFunc(w.entries, func(entry *Entry) bool { return dropIfInvalid(entry) != entry }) {
		prefix = w.toolsHash
		w.Rewrite(dropIfInvalid)
	}
}

// DropReasoning removes all reasoning, and reports whether there was any.
func (w *Window) DropReasoning() bool { return len(w.Rewrite((*Entry).withoutReasoning)) > 0 }

// withoutReasoning returns the entry itself if it has no reasoning.
func (e *Entry) withoutReasoning() *Entry {
	if len(e.ReasoningDetails) == 0 {
		return e
	}
	message := e.Message
	message.ReasoningDetails = nil
	other := NewEntry(e.Source, message)
	other.Label, other.Turn, other.Pinned = e.Label, e.Turn, e.Pinned
	return other
}
