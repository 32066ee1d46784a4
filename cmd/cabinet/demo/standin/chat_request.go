package standin

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ChatRequest is a request for a chat completion, as a Script sees it.
type ChatRequest struct {
	Model     string        `json:"model"`
	Session   string        `json:"session_id"`
	MaxTokens int64         `json:"max_tokens"`
	Messages  []ChatMessage `json:"messages"`
	Tools     []struct {
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tools"`
	Provider struct {
		Order []string `json:"order"`
	} `json:"provider"`

	Header http.Header `json:"-"`
	// Body is the request as it was sent.
	Body []byte `json:"-"`
}

// ChatMessage is one message of a request.
type ChatMessage struct {
	Role string `json:"role"`
	// Content is a string, a list of parts, or null.
	Content   jsontext.Value `json:"content"`
	ToolCalls []struct {
		ID       string `json:"id"`
		Function struct {
			Name string `json:"name"`
		} `json:"function"`
	} `json:"tool_calls"`
	ToolCallID       string         `json:"tool_call_id"`
	ReasoningDetails jsontext.Value `json:"reasoning_details"`
}

// Text returns the message's text, whichever form it was sent in.
func (m ChatMessage) Text() string {
	var whole string
	if json.Unmarshal(m.Content, &whole) == nil {
		return whole
	}
	var parts []struct {
		Text string `json:"text"`
	}
	var text strings.Builder
	if json.Unmarshal(m.Content, &parts) == nil {
		for _, part := range parts {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}

// Tag returns the endpoint that the request is pinned to, or "".
func (r ChatRequest) Tag() string {
	if len(r.Provider.Order) == 0 {
		return ""
	}
	return r.Provider.Order[0]
}

// Turn counts the replies that the conversation holds.
func (r ChatRequest) Turn() (turn int) {
	for _, message := range r.Messages {
		if message.Role == "assistant" {
			turn++
		}
	}
	return turn
}

// Prompt returns the first user message, which is the task.
func (r ChatRequest) Prompt() string {
	for _, message := range r.Messages {
		if message.Role == "user" {
			return message.Text()
		}
	}
	return ""
}

// Last returns the text of the last message.
func (r ChatRequest) Last() string { return r.Messages[len(r.Messages)-1].Text() }

// ToolNames lists the tools on offer.
func (r ChatRequest) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Function.Name
	}
	return names
}

// flaw returns why a provider would refuse the conversation, or "".
func (r ChatRequest) flaw() string {
	if len(r.Messages) == 0 {
		return "messages must not be empty"
	}
	unanswered, seen := map[string]bool{}, map[string]bool{}
	for _, message := range r.Messages {
		switch {
		case message.Role == "tool" && !unanswered[message.ToolCallID]:
			return "a tool message answers no call: " + message.ToolCallID
		case message.Role == "tool":
			delete(unanswered, message.ToolCallID)
		case len(unanswered) > 0:
			return "a tool call has no answer"
		}
		for _, call := range message.ToolCalls {
			if seen[call.ID] || call.Function.Name == "" {
				return "a tool call has no name, or repeats an id: " + call.ID
			}
			unanswered[call.ID], seen[call.ID] = true, true
		}
	}
	if len(unanswered) > 0 {
		return "a tool call has no answer"
	}
	return ""
}
