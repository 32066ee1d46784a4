package model

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/openrouter"
)

// encodeMessages writes entries in the form that the model needs.
func encodeMessages(request Request, entries []*window.Entry) []jsontext.Value {
	forms := make([]openrouter.Form, len(entries))
	if openrouter.NeedsCacheMarkers(request.ModelID) {
		for i := range forms {
			forms[i] = openrouter.FormParts
		}
		if !request.Aside {
			mark(forms, entries[:len(request.Window.Entries())], request.ExtendedCache)
		}
	}
	messages := make([]jsontext.Value, len(entries))
	for i, entry := range entries {
		messages[i] = entry.Encoded(forms[i])
	}
	return messages
}

// mark places at most four cache markers: the end of the opening, two points on
// a fixed grid that later turns find again, and the tail, which is read only
// once and so is never worth the longer lifetime.
func mark(forms []openrouter.Form, entries []*window.Entry, extended bool) {
	const gridStep, gridPoints = 8, 2
	place := func(at int, form openrouter.Form) {
		for at > 0 && !entries[at].HasContent() {
			at--
		}
		forms[at] = form
	}
	stable := openrouter.FormMarked
	if extended {
		stable = openrouter.FormMarkedHour
	}
	tail := len(entries) - 1
	anchor := tail
	if first := slices.IndexFunc(entries, func(e *window.Entry) bool { return e.Role == openrouter.RoleAssistant }); first > 0 {
		anchor = first - 1
	}
	place(tail, openrouter.FormMarked)
	for n, at := 0, (tail-1)/gridStep*gridStep; n < gridPoints && at > anchor; n, at = n+1, at-gridStep {
		place(at, stable)
	}
	place(anchor, stable)
}
