package openrouter

import (
	"encoding/base64"
	"net"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/written"
)

// The roles of a Message.
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// Message is one message of a conversation.
type Message struct {
	Role   string
	Text   string
	Images []Image
	Calls  []ToolCall
	// CallID is the call that a tool message answers.
	CallID string
	// ReasoningDetails is a list that goes back to the model as it came.
	ReasoningDetails jsontext.Value
}

// Image is sent as a data URL.
type Image struct {
	MediaType string
	Data      []byte
}

// ToolCall is a call that a model makes. Arguments is JSON text.
type ToolCall struct{ ID, Name, Arguments string }

// Tool is a function on offer. Parameters is a JSON Schema.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
}

// Form is how a message's content is written.
type Form int

// The forms. All but FormText are for a model that NeedsCacheMarkers.
const (
	FormText Form = iota
	FormParts
	// FormMarked asks for the conversation up to here to be cached for five minutes.
	FormMarked
	// FormMarkedHour asks the same for an hour.
	FormMarkedHour
)

// NeedsCacheMarkers reports whether a model caches only what a request marks.
func NeedsCacheMarkers(modelID string) bool { return isClaude(modelID) }

// BindsReasoningToPrefix reports whether a model rejects its own reasoning once the tools or an earlier message have changed.
func BindsReasoningToPrefix(modelID string) bool { return isClaude(modelID) }

func isClaude(modelID string) bool {
	return strings.HasPrefix(modelID, "anthropic/") || strings.Contains(modelID, "claude")
}

// HasContent reports whether the message has a part that can carry a cache marker.
func (m Message) HasContent() bool { return m.Text != "" || len(m.Images) > 0 }

// Encode writes the message for a ChatRequest, which a long conversation does once per message.
func (m Message) Encode(form Form) jsontext.Value {
	wire := struct {
		Role             string         `json:"role"`
		Content          any            `json:"content"`
		ToolCalls        []wireCall     `json:"tool_calls,omitempty"`
		ToolCallID       string         `json:"tool_call_id,omitempty"`
		ReasoningDetails jsontext.Value `json:"reasoning_details,omitzero"`
	}{Role: m.Role, ToolCallID: m.CallID, ReasoningDetails: m.ReasoningDetails}
	for _, call := range m.Calls {
		wire.ToolCalls = append(wire.ToolCalls, wireCall{ID: call.ID, Type: "function", Function: wireFunction{call.Name, call.Arguments}})
	}
	switch {
	case len(m.Images) > 0, form != FormText && m.HasContent():
		wire.Content = m.parts(form)
	case m.HasContent(), len(m.Calls) == 0:
		wire.Content = m.Text
	}
	return written.JSON(wire)
}

type wirePart struct {
	Type         string            `json:"type"`
	Text         string            `json:"text,omitempty"`
	ImageURL     map[string]string `json:"image_url,omitempty"`
	CacheControl map[string]string `json:"cache_control,omitempty"`
}

func (m Message) parts(form Form) []wirePart {
	var parts []wirePart
	if m.Text != "" {
		parts = append(parts, wirePart{Type: "text", Text: m.Text})
	}
	for _, image := range m.Images {
		address := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, wirePart{Type: "image_url", ImageURL: map[string]string{"url": address}})
	}
	switch last := &parts[len(parts)-1]; form {
	case FormMarked:
		last.CacheControl = map[string]string{"type": "ephemeral"}
	case FormMarkedHour:
		last.CacheControl = map[string]string{"type": "ephemeral", "ttl": "1h"}
	}
	return parts
}

type wireCall struct {
	Index    int          `json:"index,omitzero"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments,omitzero"`
}

// EncodeTools writes the tools for a ChatRequest.
func EncodeTools(tools ...Tool) jsontext.Value {
	wire := make([]map[string]any, len(tools))
	for i, tool := range tools {
		wire[i] = map[string]any{"type": "function", "function": tool}
	}
	return written.JSON(wire)
}

// ChatRequest asks for a reply.
type ChatRequest struct {
	Model string
	// Tag and Quantization name the one endpoint that may answer. With no Tag, OpenRouter chooses.
	Tag, Quantization string
	// Ignore are the tags of other endpoints that Tag also matches.
	Ignore []string
	// Messages come from Message.Encode, and Tools from EncodeTools or are nil.
	Messages []jsontext.Value
	Tools    jsontext.Value
	// ForcedTool, when set, is the one call that the reply may make.
	ForcedTool string
	Reasoning  Reasoning
	// MaxTokens, when set, caps the reply.
	MaxTokens int
	// SessionKey is the same for every request of a run, so that they share a cache.
	SessionKey string
}

// Reasoning sets an effort or a budget. The zero value leaves it to the provider.
type Reasoning struct {
	Effort    string `json:"effort,omitempty"`
	MaxTokens uint64 `json:"max_tokens,omitzero"`
}

// body splices in the messages without parsing or copying them.
func (r ChatRequest) body() *net.Buffers {
	settings := map[string]any{
		"model": r.Model, "session_id": r.SessionKey, "prompt_cache_key": r.SessionKey,
		"stream": true, "stream_options": map[string]bool{"include_usage": true}, "usage": map[string]bool{"include": true},
	}
	// These rewrite the prompt, and are on by default for a small window or by the account's settings.
	plugins := []map[string]any{{"id": "context-compression", "enabled": false}}
	if !strings.Contains(r.Model, ":online") {
		plugins = append(plugins, map[string]any{"id": "web", "enabled": false})
	}
	settings["plugins"] = plugins
	if r.Tag != "" {
		pin := map[string]any{"order": []string{r.Tag}, "quantizations": []string{r.Quantization}, "allow_fallbacks": false}
		if len(r.Ignore) > 0 {
			pin["ignore"] = r.Ignore
		}
		// Without this, a pin to an open-weight model's provider also admits its flex and priority endpoints.
		settings["provider"], settings["service_tier"] = pin, "default"
	}
	if r.MaxTokens > 0 {
		settings["max_tokens"] = r.MaxTokens
	}
	if r.Reasoning != (Reasoning{}) {
		settings["reasoning"] = r.Reasoning
	}
	if r.ForcedTool != "" {
		settings["tool_choice"] = map[string]any{"type": "function", "function": wireFunction{Name: r.ForcedTool}}
	} else if r.Tools != nil {
		settings["tool_choice"] = "auto"
	}
	head := written.JSON(settings)
	head = head[:len(head)-1]
	if r.Tools != nil {
		head = append(append(head, `,"tools":`...), r.Tools...)
	}
	body := append(make(net.Buffers, 0, 2*len(r.Messages)+2), append(head, `,"messages":[`...))
	comma := []byte(",")
	for i, message := range r.Messages {
		if i > 0 {
			body = append(body, comma)
		}
		body = append(body, message)
	}
	return new(append(body, []byte("]}")))
}
