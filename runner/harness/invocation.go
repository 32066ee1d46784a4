package harness

import (
	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/harness/model"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/openrouter"
)

// Invocation is what to run. The workspace is the box's, and the maps are keyed by model id.
type Invocation struct {
	SessionID string
	Prompt    string
	// CapabilitySet is in its launched form.
	CapabilitySet capset.Set
	// ModelWindows is in tokens, and needs every bound model.
	ModelWindows map[string]int
	// ModelProviders needs every bound model but the mocks.
	ModelProviders map[string][]Candidate
	// ModelModalities leaves out a model whose inputs are unknown.
	ModelModalities map[string][]string
	// ProvidedFiles are the specs and reference images, relative to the workspace.
	ProvidedFiles []string
	// CancelFile, once it exists, ends the session at the next turn or retry. It lies outside the box.
	CancelFile string
}

// Candidate is an endpoint that may serve a model.
type Candidate = model.Candidate

// Options are what a session runs on.
type Options struct {
	Box  *sandbox.Box
	Chat openrouter.Chat
	// Emit gets each event as a line without its newline, which it may keep. Calls never overlap.
	Emit func(line []byte)
	// Clock stamps the events. Limits and timeouts go by the meter's.
	Clock clock.Clock
	// Meter accounts for every model request. The caller makes it, and reads the spend from it.
	Meter *meter.Meter
}
