package outcomes

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform/platformtest"
)

var (
	must    = platformtest.Must
	maxCost = money.MustParse("0.3")
)

// plantedBug rewrites the bodies of the requests that runners send to Cabinet and to the provider.
type plantedBug struct{ old, replacement string }

// world is one Cabinet, its runners and their provider.
type world struct {
	t          *testing.T
	user       servertest.Client
	openRouter *standin.Server
	request    launch.FanOut
	// slots is keyed by the API key of each one's runner.
	slots map[string]*slot

	mu sync.Mutex
	// seeds gives each launch's seed, and jobOfSession the job of each routing key.
	seeds        map[string]uint64
	jobOfSession map[string]string
	attempts     map[string]*attempt
}

func newWorld(t *testing.T, start startTarget, bug plantedBug) *world {
	w := &world{
		t: t, openRouter: standin.New(), slots: map[string]*slot{},
		seeds: map[string]uint64{}, jobOfSession: map[string]string{}, attempts: map[string]*attempt{},
	}
	w.openRouter.SetChat(w.respond)
	// OpenRouter records a third of the generations too late for their runner, so the server has to look those up.
	w.openRouter.SetFault(func(out http.ResponseWriter, r *http.Request) bool {
		late := r.URL.Path == "/generation" && w.findSlot(r.Header) != nil && crc32.ChecksumIEEE([]byte(r.URL.RawQuery))%3 == 0
		if late {
			standin.WriteError(out, http.StatusNotFound, "Not Found")
		}
		return late
	})
	for i := range 4 {
		w.slots[fmt.Sprint("sk-or-runner-", i)] = &slot{}
	}
	providerURL := serve(t, bug, w.openRouter)
	var runnerToken string
	w.user, runnerToken = start(t, providerURL)
	w.addMembers()
	for key, s := range w.slots {
		w.startRunner(s, bug, runner.Options{Token: runnerToken, OpenRouterURL: providerURL, APIKey: key, Clock: &s.clock})
	}
	return w
}

func serve(t *testing.T, bug plantedBug, handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if bug.old != "" && r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			body = bytes.ReplaceAll(body, []byte(bug.old), []byte(bug.replacement))
			r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		handler.ServeHTTP(out, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (w *world) addMembers() {
	var config capset.ConfigInput
	minimal, err := os.ReadFile("../../examples/configs/01-minimal.json")
	must(w.t, err)
	must(w.t, json.Unmarshal(minimal, &config))
	config.CapabilitySet.Limits.MaxCost, config.CapabilitySet.Limits.ModelStreamIdleSecs = &maxCost, new(uint64(idleSecs))
	configID := servertest.Read[configs.Config](w.user.Do("POST /gg/configs", config)).ID
	w.user.Do("PUT /test-cases/answer/versions/v1", cases.CaseInput{
		Name: "Answer", Prompt: "Write answer.txt.", MaxRuntimeSeconds: new(runtimeCapSecs), Checks: []cases.Check{{Name: "answer", Command: "test -s answer.txt"}},
	}).Want(http.StatusCreated)
	w.request = launch.FanOut{Runs: 2, Cases: []launch.CaseChoice{{Slug: "answer", Version: "v1"}}}
	for _, id := range modelIDs {
		w.openRouter.Put(buildListing(id))
	}
	for _, id := range modelIDs {
		w.user.Do("POST /models/import", map[string]any{"id": id}).Want(http.StatusOK)
		w.request.Members = append(w.request.Members, launch.MemberChoice{ConfigID: configID, SlotModels: map[string]string{"root.primary": id}})
	}
}

// startRunner puts a proxy before Cabinet, which notes the job that the runner is reporting on.
func (w *world) startRunner(s *slot, bug plantedBug, options runner.Options) {
	target, err := url.Parse(w.user.URL)
	must(w.t, err)
	options.URL = serve(w.t, bug, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if id, found := strings.CutSuffix(strings.TrimPrefix(r.In.URL.Path, "/jobs/"), "/status"); found {
			s.mu.Lock()
			s.jobID = id
			s.mu.Unlock()
		}
		r.SetURL(target)
	}})
	options.Timing = runner.DefaultTiming()
	options.Timing.Poll, options.Timing.FirstPause = 200*time.Millisecond, 100*time.Millisecond
	r, err := runner.New(w.t.Context(), options)
	sandboxtest.Require(w.t, err)
	ctx, stop := context.WithCancel(w.t.Context())
	stopped := make(chan error)
	go func() { stopped <- r.Serve(ctx, 1, nil) }()
	w.t.Cleanup(func() {
		stop()
		must(w.t, <-stopped)
		must(w.t, r.Close())
	})
}

func (w *world) findSlot(header http.Header) *slot {
	return w.slots[strings.TrimPrefix(header.Get("Authorization"), "Bearer ")]
}

// respond draws each attempt from its study's seed and its job's number, so that neither depends on which runner has it.
func (w *world) respond(request standin.ChatRequest) standin.Reply {
	s := w.findSlot(request.Header)
	s.mu.Lock()
	defer s.mu.Unlock()
	w.mu.Lock()
	a := w.attempts[s.jobID]
	if a == nil {
		launchID, number, _ := strings.Cut(s.jobID, "-")
		a = drawAttempt(rand.New(rand.NewPCG(w.seeds[launchID], uint64(crc32.ChecksumIEEE([]byte(number))))), request.Model)
		w.attempts[s.jobID], w.jobOfSession[request.Session] = a, s.jobID
	}
	w.mu.Unlock()
	return a.respond(request, &s.clock)
}
