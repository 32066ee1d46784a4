// Package standin is a stand-in for OpenRouter, for the demo, tests and
// benchmarks. At its root it serves /models and /models/{id}/endpoints, and
// /chat/completions from a script, whose bills /generation looks up.
package standin

import (
	"bytes"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/written"
)

// Server is an http.Handler. Every method is safe to call while it serves.
type Server struct {
	mu      sync.Mutex
	ids     []string
	entries map[string]entry
	// index is the encoded models listing; nil after a change.
	index       []byte
	reads       map[string]int
	latency     time.Duration
	fault       func(http.ResponseWriter, *http.Request) bool
	script      Script
	replies     atomic.Int64
	generations []Generation
}

// entry is a model as it goes on the wire: its element of the models listing,
// and its whole endpoints reply.
type entry struct{ model, listing []byte }

// New returns a server that lists the given models.
func New(models ...Model) *Server {
	s := &Server{entries: map[string]entry{}, reads: map[string]int{}}
	s.Put(models...)
	return s
}

// Put adds models, replacing any of the same id.
func (s *Server) Put(models ...Model) {
	for _, model := range models {
		s.put(model.ID, model.entry())
	}
}

func (s *Server) put(id string, e entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, listed := s.entries[id]; !listed {
		s.ids = append(s.ids, id)
	}
	s.entries[id], s.index = e, nil
}

// Remove takes a model out of both listings.
func (s *Server) Remove(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.entries, id)
	s.ids, s.index = slices.DeleteFunc(s.ids, func(other string) bool { return other == id }), nil
}

// IDs returns the listed ids, in listing order.
func (s *Server) IDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ids)
}

// Reads counts the requests for a model's endpoints listing, failed ones too.
// The id "" counts those for the models listing.
func (s *Server) Reads(id string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reads[id]
}

// SetLatency delays every answer.
func (s *Server) SetLatency(latency time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = latency
}

// SetFault offers every request to fault first, which may be called
// concurrently. nil removes it.
func (s *Server) SetFault(fault func(w http.ResponseWriter, r *http.Request) (handled bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Shuffle reorders the models listing and every model's endpoints.
func (s *Server) Shuffle(seed uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shuffle(s.ids, seed, "")
	s.index = nil
	for id, e := range s.entries {
		var reply struct {
			Data map[string]jsontext.Value `json:"data"`
		}
		var endpoints []jsontext.Value
		// A replayed reply that is broken on purpose stays as it is.
		if json.Unmarshal(e.listing, &reply) != nil || json.Unmarshal(reply.Data["endpoints"], &endpoints) != nil {
			continue
		}
		shuffle(endpoints, seed, id)
		reply.Data["endpoints"] = written.JSON(endpoints)
		s.entries[id] = entry{e.model, written.JSON(reply)}
	}
}

func shuffle[T any](list []T, seed uint64, salt string) {
	hash := fnv.New64()
	hash.Write([]byte(salt))
	rand.New(rand.NewPCG(seed, hash.Sum64())).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	body := s.lookUp(r)
	latency, fault, script := s.latency, s.fault, s.script
	s.mu.Unlock()

	select {
	case <-time.After(latency):
	case <-r.Context().Done():
		return
	}
	switch {
	case fault != nil && fault(w, r):
	case script != nil && r.Method == http.MethodPost && r.URL.Path == "/chat/completions":
		s.chat(w, r, script)
	case body == nil:
		WriteError(w, http.StatusNotFound, "Not Found")
	default:
		write(w, http.StatusOK, body)
	}
}

// lookUp counts a read and returns its reply, or nil. The caller holds the lock.
func (s *Server) lookUp(r *http.Request) []byte {
	if r.Method != http.MethodGet {
		return nil
	}
	if r.URL.Path == "/generation" {
		return s.encodeGeneration(r)
	}
	if r.URL.Path == "/models" {
		s.reads[""]++
		if s.index == nil {
			s.index = s.encodeIndex()
		}
		return s.index
	}
	rest, underModels := strings.CutPrefix(r.URL.Path, "/models/")
	id, isListing := strings.CutSuffix(rest, "/endpoints")
	if !underModels || !isListing || id == "" {
		return nil
	}
	s.reads[id]++
	return s.entries[id].listing
}

func (s *Server) encodeIndex() []byte {
	models := make([][]byte, len(s.ids))
	for i, id := range s.ids {
		models[i] = s.entries[id].model
	}
	return slices.Concat([]byte(`{"data":[`), bytes.Join(models, []byte(",")),
		[]byte(`],"total_count":`+strconv.Itoa(len(models))+`,"links":{"next":null}}`))
}

// WriteError answers with OpenRouter's error envelope.
func WriteError(w http.ResponseWriter, status int, message string) {
	write(w, status, written.JSON(object{"error": object{"code": status, "message": message}}))
}

func write(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}
