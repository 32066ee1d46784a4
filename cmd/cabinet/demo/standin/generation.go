package standin

import (
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/written"
)

// maxGenerations bounds the memory of a demo that is left running.
const maxGenerations = 1 << 16

// Generation is a request that was billed, whether or not its response arrived whole.
type Generation struct {
	ID, Session string
	Usage
}

func (s *Server) recordGeneration(generation Generation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.generations = append(s.generations[max(0, len(s.generations)+1-maxGenerations):], generation)
}

// ListGenerations returns the latest generations, oldest first. Together they are the account's bill.
func (s *Server) ListGenerations() []Generation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.generations)
}

// encodeGeneration returns the body of GET /generation, or nil if the id is unknown or has no price. The caller holds the lock.
func (s *Server) encodeGeneration(r *http.Request) []byte {
	id := r.URL.Query().Get("id")
	for _, g := range slices.Backward(s.generations) {
		if g.ID == id && g.Cost != "" {
			return written.JSON(object{"data": object{
				"id": id, "total_cost": jsontext.Value(g.Cost), "is_byok": false, "native_tokens_prompt": g.Prompt,
				"native_tokens_cached": g.Cached, "native_tokens_completion": g.Completion, "native_tokens_reasoning": g.Reasoning,
			}})
		}
	}
	return nil
}
