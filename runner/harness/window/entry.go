package window

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// Entry is a message in a window. It is measured and encoded once, so its
// Message must not be changed.
type Entry struct {
	openrouter.Message
	Source telemetry.Source
	// Label is a file view's path.
	Label string
	// Turn is the turn that added it; 0 for the opening.
	Turn int
	// Pinned entries outlive compaction, eviction and archiving.
	Pinned bool
	// Origin is set on a reply.
	Origin ReasoningOrigin

	hash uint64
	// signed is whether the reasoning has a part that only its own provider can verify.
	signed  bool
	id      string
	tokens  int
	size    int
	form    openrouter.Form
	encoded jsontext.Value
}

// NewEntry measures a message.
func NewEntry(source telemetry.Source, message openrouter.Message) *Entry {
	const framingTokens, imageTokens, reasoningBytesPerToken, idBytes = 4, 1500, 6, 9
	encoded := message.Encode(openrouter.FormText)
	hash := sha256.Sum256(encoded)
	return &Entry{
		Message: message, Source: source, hash: binary.BigEndian.Uint64(hash[:]),
		signed: bytes.Contains(message.ReasoningDetails, []byte(`"signature":"`)) || bytes.Contains(message.ReasoningDetails, []byte(`"reasoning.encrypted"`)),
		id:     base64.RawURLEncoding.EncodeToString(hash[:idBytes]),
		tokens: framingTokens + VisibleTokens(message) + imageTokens*len(message.Images) + len(message.ReasoningDetails)/reasoningBytesPerToken,
		size:   len(encoded), encoded: encoded,
	}
}

// UserText is an entry for text that the harness or the case tells the model.
func UserText(source telemetry.Source, text string) *Entry {
	return NewEntry(source, openrouter.Message{Role: openrouter.RoleUser, Text: text})
}

// SystemText is an entry for a system message.
func SystemText(text string) *Entry {
	return NewEntry(telemetry.SourceSystem, openrouter.Message{Role: openrouter.RoleSystem, Text: text})
}

// ID is a hash of the message.
func (e *Entry) ID() string { return e.id }

// Tokens is the message's estimated size.
func (e *Entry) Tokens() int { return e.tokens }

// Bytes is the message's size on the wire.
func (e *Entry) Bytes() int { return e.size }

// GetTextBytes is Bytes without the data of the images.
func (e *Entry) GetTextBytes() int {
	size := e.size
	for _, image := range e.Images {
		size -= base64.StdEncoding.EncodedLen(len(image.Data))
	}
	return size
}

// Encoded returns the message for a request. It is written again only when its form changes.
func (e *Entry) Encoded(form openrouter.Form) jsontext.Value {
	if form != e.form {
		e.form, e.encoded = form, e.Encode(form)
	}
	return e.encoded
}

// Rewritten returns an entry in the same place that holds only text.
func (e *Entry) Rewritten(source telemetry.Source, text string) *Entry {
	other := NewEntry(source, openrouter.Message{Role: e.Role, Text: text, CallID: e.CallID})
	other.Turn, other.Pinned = e.Turn, e.Pinned
	if source == e.Source {
		other.Label = e.Label
	}
	return other
}

// Copy returns the entry for another agent's window. Reasoning is kept only for
// the model that did it, since providers refuse what another has signed.
func (e *Entry) Copy(sameModel bool) *Entry {
	if !sameModel {
		e = e.withoutReasoning()
	}
	return new(*e)
}

// Transcript is the message's text and calls as plain text.
func (e *Entry) Transcript() string {
	lines := []string{e.Text}
	for _, call := range e.Calls {
		lines = append(lines, call.Name+" "+call.Arguments)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Event describes the entry for telemetry.
func (e *Entry) Event() telemetry.ContextMessage {
	event := telemetry.ContextMessage{ID: e.id, Role: e.Role, Content: e.Text, ToolCallID: e.CallID, Tokens: e.tokens, Label: e.Label}
	for _, call := range e.Calls {
		event.ToolCalls = append(event.ToolCalls, telemetry.ContextCall{ID: call.ID, Name: call.Name, Args: jsontext.Value(call.Arguments)})
	}
	for _, image := range e.Images {
		event.Images = append(event.Images, telemetry.ContextImage{MediaType: image.MediaType, Bytes: len(image.Data)})
	}
	return event
}

// VisibleTokens estimates a message's text and calls.
func VisibleTokens(message openrouter.Message) int {
	tokens := Estimate(message.Text)
	for _, call := range message.Calls {
		tokens += Estimate(call.Name) + Estimate(call.Arguments)
	}
	return tokens
}

// Estimate is the one tokenizer for every model. Like theirs, it gives a short
// word one token, and digits, signs and other scripts more than their length suggests.
func Estimate(text string) (tokens int) {
	var run, left int
	for _, r := range text {
		class, perToken := classOf(r)
		if class != run || left == 0 {
			if r != ' ' || class == run { // A few spaces belong to the word after them.
				tokens++
			}
			run, left = class, perToken
		}
		left--
	}
	return tokens
}

func classOf(r rune) (class, perToken int) {
	switch {
	case r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z':
		return 1, 6
	case r >= '0' && r <= '9':
		return 2, 3
	case r <= ' ':
		return 3, 16
	case r < utf8.RuneSelf:
		return 4, 2
	case r < 0x800: // Alphabets, as against ideographs and symbols.
		return 5, 2
	}
	return 6, 1
}
