package standin

import (
	"slices"
	"sync"

	"git.example/cabinet.git/shared/written"
)

// Script answers a chat request. It may be called concurrently, and may block.
type Script func(ChatRequest) Reply

// Reply is how the stand-in answers one request. It streams Reasoning, Text and
// Calls in fragments, unless Status says to fail.
type Reply struct {
	Reasoning string
	// Signature signs Reasoning.
	Signature string
	Text      string
	Calls     []Call
	// Finish is tool_calls or stop by default.
	Finish string
	// Usage is by default estimated from the sizes of the request and the reply.
	Usage *Usage
	// OmitCost leaves the cost out of the usage that is streamed.
	OmitCost bool
	// CallID, if set, is the id of every call.
	CallID string
	// Provider is by default the listed name of the endpoint that the request pins.
	Provider string

	// Status, when set, is the code of an error with Message.
	Status  int
	Message string
	// Metadata is the error's, such as its error_type.
	Metadata map[string]any
	// RetryAfter is in seconds.
	RetryAfter int
	Fault      Fault
}

// Call is a tool call. Arguments is JSON text, sent as it is.
type Call struct{ Name, Arguments string }

// Usage is a reply's token counts. Cached and CacheWrite are parts of Prompt, and Reasoning of Completion.
type Usage struct {
	Prompt, Cached, CacheWrite, Completion, Reasoning int64
	// Cost is in USD. It is by default the tokens at the pinned endpoint's listed
	// prices, and left out for an endpoint that is not listed.
	Cost string
}

// Fault is a way in which a reply goes wrong on the wire.
type Fault int

// The faults.
const (
	// Silence sends a keep-alive and then nothing, until the client leaves.
	Silence Fault = iota + 1
	// Stall streams the content and a keep-alive, and then nothing, until the client leaves.
	Stall
	// Cut streams the content and drops the connection.
	Cut
	// Garbage streams the content and then an event that is not JSON.
	Garbage
	// ErrorBody sends the error of Status as the whole body of a 200.
	ErrorBody
	// ErrorChunk streams the content and then the error of Status, with no [DONE].
	ErrorChunk
)

// Use is a reply that calls one tool. args is encoded as JSON.
func Use(name string, args map[string]any) Reply {
	return Reply{Calls: []Call{{name, string(written.JSON(args))}}}
}

// Finish is a reply that ends the agent.
func Finish(summary string) Reply { return Use("finish", map[string]any{"summary": summary}) }

// Fail is an error with an HTTP status.
func Fail(status int, message string) Reply { return Reply{Status: status, Message: message} }

// ByTurn answers each conversation by how far it has come, so any number of runs
// can share it and a retry gets the same reply. The last reply repeats.
func ByTurn(replies ...Reply) Script {
	return func(request ChatRequest) Reply { return replies[min(request.Turn(), len(replies)-1)] }
}

// InOrder gives each request of a session the next reply, retries included. The last repeats.
func InOrder(replies ...Reply) Script {
	var mu sync.Mutex
	answered := map[string]int{}
	return func(request ChatRequest) Reply {
		mu.Lock()
		defer mu.Unlock()
		answered[request.Session]++
		return replies[min(answered[request.Session], len(replies))-1]
	}
}

// Except answers every request pinned to the endpoint tag with reply, and the rest as s does.
func (s Script) Except(tag string, reply Reply) Script {
	return func(request ChatRequest) Reply {
		if request.Tag() == tag {
			return reply
		}
		return s(request)
	}
}

// Recorded returns s, and a function that lists the requests that it has had.
func (s Script) Recorded() (Script, func() []ChatRequest) {
	var mu sync.Mutex
	var requests []ChatRequest
	record := func(request ChatRequest) Reply {
		mu.Lock()
		requests = append(requests, request)
		mu.Unlock()
		return s(request)
	}
	return record, func() []ChatRequest {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(requests)
	}
}
