package standin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

// SetChat makes script answer POST /chat/completions, for any model and any key.
// A conversation whose tool calls and answers do not pair up gets a 400 instead.
func (s *Server) SetChat(script Script) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = script
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request, script Script) {
	request := ChatRequest{Header: r.Header}
	var err error
	if request.Body, err = io.ReadAll(r.Body); err == nil {
		err = json.Unmarshal(request.Body, &request)
	}
	if err != nil {
		WriteError(w, http.StatusBadRequest, err.Error())
		return
	}
	if flaw := request.flaw(); flaw != "" {
		WriteError(w, http.StatusBadRequest, flaw)
		return
	}
	reply := script(request)
	if reply.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(reply.RetryAfter))
	}
	switch {
	case reply.Fault == ErrorBody:
		write(w, http.StatusOK, written.JSON(object{"error": reply.wireError()}))
	case reply.Status != 0 && reply.Fault != ErrorChunk:
		write(w, reply.Status, written.JSON(object{"error": reply.wireError()}))
	default:
		endpoint, id := s.pinned(request), fmt.Sprintf("gen-%d", s.replies.Add(1))
		usage, truncated := measureUsage(request, reply)
		if truncated {
			reply.Finish = "length"
		}
		usage.Cost = cmp.Or(usage.Cost, endpoint.price(usage))
		s.recordGeneration(Generation{id, request.Session, usage})
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("X-Generation-Id", id)
		out := chatStream{w, id, request.Model, cmp.Or(reply.Provider, endpoint.Provider)}
		out.reply(r, reply, usage.encode(reply.OmitCost))
	}
}

func (r Reply) wireError() object {
	return object{"code": r.Status, "message": r.Message, "metadata": r.Metadata}
}

type listedEndpoint struct {
	Provider string         `json:"provider_name"`
	Tag      string         `json:"tag"`
	Pricing  map[string]any `json:"pricing"`
}

// pinned returns the endpoint that a request names, the first if it names none, or the zero one.
func (s *Server) pinned(request ChatRequest) listedEndpoint {
	s.mu.Lock()
	listing := s.entries[request.Model].listing
	s.mu.Unlock()
	var reply struct {
		Data struct {
			Endpoints []listedEndpoint `json:"endpoints"`
		} `json:"data"`
	}
	if json.Unmarshal(listing, &reply) == nil {
		if i := slices.IndexFunc(reply.Data.Endpoints, func(e listedEndpoint) bool { return request.Tag() == "" || e.Tag == request.Tag() }); i >= 0 {
			return reply.Data.Endpoints[i]
		}
	}
	return listedEndpoint{}
}

// measureUsage returns the usage of a reply, and whether the request's max_tokens cuts it short. An
// estimate takes the conversation before the latest reply as cached. Silence uses nothing by default.
func measureUsage(request ChatRequest, reply Reply) (usage Usage, truncated bool) {
	const bytesPerToken = 4
	if reply.Usage != nil {
		usage = *reply.Usage
	} else if reply.Fault != Silence {
		usage.Prompt, usage.Reasoning = int64(len(request.Body)/bytesPerToken), int64(len(reply.Reasoning)/bytesPerToken)
		usage.Completion = usage.Reasoning + int64(len(reply.Text)+len(written.JSON(reply.Calls)))/bytesPerToken + 1
		var fresh int
		for _, message := range slices.Backward(request.Messages) {
			if fresh += len(message.Content); message.Role == "assistant" {
				usage.Cached = usage.Prompt - int64(fresh/bytesPerToken)
				break
			}
		}
	}
	if truncated = request.MaxTokens > 0 && usage.Completion > request.MaxTokens; truncated {
		usage.Completion, usage.Reasoning = request.MaxTokens, min(usage.Reasoning, request.MaxTokens)
	}
	return usage, truncated
}

func (u Usage) encode(omitCost bool) object {
	promptDetails := object{"cached_tokens": u.Cached}
	if u.CacheWrite > 0 {
		promptDetails["cache_write_tokens"] = u.CacheWrite
	}
	wire := object{
		"prompt_tokens": u.Prompt, "completion_tokens": u.Completion, "total_tokens": u.Prompt + u.Completion,
		"prompt_tokens_details": promptDetails, "completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
	if u.Cost != "" && !omitCost {
		wire["cost"] = jsontext.Value(u.Cost)
	}
	return wire
}

func (e listedEndpoint) price(usage Usage) string {
	var total money.USD
	for _, class := range []struct {
		rate   any
		tokens int64
	}{
		{e.Pricing["prompt"], usage.Prompt - usage.Cached - usage.CacheWrite},
		{cmp.Or(e.Pricing["input_cache_write"], e.Pricing["prompt"]), usage.CacheWrite},
		{cmp.Or(e.Pricing["input_cache_read"], e.Pricing["prompt"]), usage.Cached},
		{e.Pricing["completion"], usage.Completion},
	} {
		rate, err := money.Parse(fmt.Sprint(class.rate))
		if err != nil {
			return ""
		}
		total = total.Add(rate.Times(class.tokens))
	}
	return total.String()
}
