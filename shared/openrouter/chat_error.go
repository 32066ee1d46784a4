package openrouter

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// ChatFailure is the kind of a ChatError.
type ChatFailure int

// The ways in which a chat request fails.
const (
	// ChatStatus is an error status, or an error inside a 200, which counts as the status that it names.
	ChatStatus ChatFailure = iota + 1
	// ChatTransport is a connection that failed, or a reply that ended early or was empty.
	ChatTransport
	// ChatUnreadable is a reply that is not in the wire format.
	ChatUnreadable
)

// modelRefusal is the type of an error in which a provider reports that the model declined.
const modelRefusal = "refusal"

// ChatError is a failed chat request.
type ChatError struct {
	Kind ChatFailure
	// Status is the one that the failure counts as. Where another was sent, Message says so, unless it is the model's refusal.
	Status     int
	Message    string
	RetryAfter time.Duration
	// Settling marks a 402 that passes by itself: the account has credit, but other requests hold it.
	Settling bool

	errorType string
}

func (e *ChatError) Error() string {
	switch e.Kind {
	case ChatStatus:
		return fmt.Sprintf("HTTP %d: %s", e.Status, e.Message)
	case ChatTransport:
		return "no complete reply: " + e.Message
	}
	return "unreadable reply: " + e.Message
}

// Declined reports whether the model itself refused, in the words of Message.
func (e *ChatError) Declined() bool { return e.errorType == modelRefusal }

// RefusesForcing reports whether the endpoint turned down a request's ForcedTool, and may take it without.
func (e *ChatError) RefusesForcing() bool {
	return (e.Status == http.StatusBadRequest || e.Status == http.StatusNotFound) && e.mentions("tool_choice")
}

// Overflows reports whether the error says that the request is larger than the endpoint's window.
func (e *ChatError) Overflows() bool {
	return e.errorType == "context_length_exceeded" || e.Status == http.StatusBadRequest &&
		e.mentions("context length", "context window", "context limit", "context size", "prompt is too long", "input is too long")
}

// MayOverflow reports whether the error says that something is too large, which may be the prompt or a single field.
func (e *ChatError) MayOverflow() bool {
	return e.Status == http.StatusRequestEntityTooLarge ||
		e.Status == http.StatusBadRequest && e.mentions("too long", "too many tokens", "input length", "maximum number of tokens")
}

// RejectsReasoning reports whether the request may be taken without the reasoning that it replays.
func (e *ChatError) RejectsReasoning() bool {
	return e.Status == http.StatusBadRequest && !e.Overflows() && e.mentions("thinking", "signature", "encrypted", "reasoning_details")
}

// RefusesImages reports whether the request may be taken without its images. An
// overflow does not count, though its message lists each kind of input.
func (e *ChatError) RefusesImages() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, e.Status) &&
		!e.Overflows() && e.mentions("image", "vision", "multimodal", "multi-modal")
}

func (e *ChatError) mentions(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(e.Message), word) })
}

type wireError struct {
	// Code is an HTTP status, or in a stream sometimes a word.
	Code     jsontext.Value `json:"code"`
	Message  string         `json:"message"`
	Metadata struct {
		Type        string `json:"error_type"`
		LimitSource string `json:"limit_source"`
		// Provider is who the error came from, and Raw their own explanation.
		Provider string `json:"provider_name"`
		Raw      any    `json:"raw"`
	} `json:"metadata"`
}

// read gives the meaning of an error that came in a reply with that status.
func (w wireError) read(status int) *ChatError {
	if status == http.StatusOK {
		if status, _ = strconv.Atoi(string(w.Code)); status < 400 || status >= 600 {
			status = http.StatusBadGateway
		}
	}
	failed := &ChatError{Kind: ChatStatus, Status: w.countsAs(status), Message: cmp.Or(w.Message, "the provider failed"), errorType: w.Metadata.Type}
	failed.Settling = status == http.StatusPaymentRequired && w.Metadata.LimitSource == "openrouter_in_flight_budget"
	if failed.Status != status && !failed.Declined() {
		failed.Message = fmt.Sprintf("(sent as %d) %s", status, failed.Message)
	}
	if w.Metadata.Raw != nil {
		failed.Message += fmt.Sprintf(" (%v)", w.Metadata.Raw)
	}
	return failed
}

// countsAs tells apart what OpenRouter sends as 401, 402 and 403, since only a
// refusal of the account itself should stop other runs.
func (w wireError) countsAs(status int) int {
	switch {
	case w.Metadata.Type == modelRefusal:
		return http.StatusBadRequest
	case status < http.StatusUnauthorized || status > http.StatusForbidden:
	case strings.HasPrefix(w.Metadata.LimitSource, "openrouter_"): // A budget of the key, a guardrail or the workspace is spent.
		return http.StatusPaymentRequired
	case w.Metadata.Provider != "": // One provider's key, balance or filter; another may serve the request.
		return http.StatusNotFound
	}
	return status
}
