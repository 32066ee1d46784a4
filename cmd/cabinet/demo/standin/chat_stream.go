package standin

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"git.example/cabinet.git/shared/written"
)

const keepAlive = ": OPENROUTER PROCESSING"

// chatStream writes one reply as server-sent events.
type chatStream struct {
	w                   http.ResponseWriter
	id, model, provider string
}

func (s chatStream) reply(r *http.Request, reply Reply, usage object) {
	s.send(keepAlive)
	if reply.Fault != Silence {
		s.content(reply)
	}
	switch reply.Fault {
	case Silence, Stall:
		s.send(keepAlive)
		s.flush()
		<-r.Context().Done()
	case Cut:
		s.flush()
		panic(http.ErrAbortHandler)
	case Garbage:
		s.send(`data: {"choices":[`)
	case ErrorChunk:
		last := object{"error": reply.wireError()}
		if reply.Usage != nil {
			last["usage"] = usage
		}
		s.chunk(object{"content": ""}, "error", last)
	default:
		finish := "stop"
		if len(reply.Calls) > 0 {
			finish = "tool_calls"
		}
		s.chunk(object{"content": ""}, cmp.Or(reply.Finish, finish), object{})
		s.chunk(object{"content": ""}, nil, object{"usage": usage})
		s.send("data: [DONE]")
	}
}

func (s chatStream) content(reply Reply) {
	delta := func(delta object) { s.chunk(delta, nil, object{}) }
	detail := func(key, value string) []object {
		return []object{{"type": "reasoning.text", "format": "unknown", "index": 0, key: value}}
	}
	for text := range fragments(reply.Reasoning) {
		delta(object{"reasoning": text, "reasoning_details": detail("text", text)})
	}
	if reply.Reasoning != "" {
		delta(object{"reasoning_details": detail("signature", cmp.Or(reply.Signature, "signed"))})
	}
	for text := range fragments(reply.Text) {
		delta(object{"content": text})
	}
	for i, call := range reply.Calls {
		delta(object{"tool_calls": []object{{
			"index": i, "id": cmp.Or(reply.CallID, fmt.Sprintf("call-%s-%d", s.id, i)), "type": "function", "function": object{"name": call.Name, "arguments": ""},
		}}})
		for text := range fragments(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": text}}}})
		}
	}
}

// fragments cuts text into pieces, without regard for its words.
func fragments(text string) iter.Seq[string] {
	const shortest, most = 7, 16
	return func(yield func(string) bool) {
		runes := []rune(text)
		for piece := range slices.Chunk(runes, max(shortest, len(runes)/most)) {
			if !yield(string(piece)) {
				return
			}
		}
	}
}

func (s chatStream) chunk(delta object, finish any, chunk object) {
	delta["role"] = "assistant"
	chunk["id"], chunk["object"], chunk["model"] = s.id, "chat.completion.chunk", s.model
	chunk["choices"] = []object{{"index": 0, "delta": delta, "finish_reason": finish}}
	if s.provider != "" {
		chunk["provider"] = s.provider
	}
	s.send("data: " + string(written.JSON(chunk)))
}

func (s chatStream) send(line string) { _, _ = fmt.Fprint(s.w, line, "\n\n") }

func (s chatStream) flush() { _ = http.NewResponseController(s.w).Flush() }
