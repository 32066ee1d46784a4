package runner_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	servertest.Main(m)
}

type object = map[string]any

var must = platformtest.Must

func read[T any](reply servertest.Reply) T { return servertest.Read[T](reply) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t *testing.T, what, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%s = %.3000q, want it to hold %q", what, got, want)
		}
	}
}

// eventually polls, since sandboxed processes and workers share no clock with the test.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

const model, key = "acme/one", "sk-or-a-key-that-no-run-may-see"

// acme is served by its developer at that input price, and more cheaply by a reseller.
func acme(input string) standin.Model {
	return standin.Model{ID: model, Endpoints: []standin.Endpoint{
		{Provider: "Acme", Quantization: "fp8", Input: input, CacheRead: "0.2", Output: "8"},
		{Provider: "Reseller", Quantization: "fp8", Input: "1", CacheRead: "0.1", Output: "4"},
	}}
}

// lab is a server with one model, and what its next launch and runner are made from.
type lab struct {
	servertest.Cabinet
	t       *testing.T
	owner   servertest.Client
	options runner.Options
	config  capset.ConfigInput
	task    cases.CaseInput
	fanOut  launch.FanOut
	// between, if set, sees each of the runner's requests first, and may answer it.
	between atomic.Pointer[func(w http.ResponseWriter, r *http.Request, pass http.Handler)]
}

func newLab(t *testing.T, script standin.Script) *lab {
	t.Parallel()
	l := &lab{Cabinet: servertest.Start(t, standin.New(acme("2")), servertest.WithOpenRouterKey), t: t}
	l.owner, l.options.Token = l.As(t, "owner", auth.Member), l.Token(t, "runner", auth.Runner)
	l.furnish(script)
	return l
}

func (l *lab) furnish(script standin.Script) {
	l.OpenRouter.SetChat(script)
	chat := httptest.NewServer(l.OpenRouter)
	front := httptest.NewServer(http.HandlerFunc(l.relay))
	l.t.Cleanup(chat.Close)
	l.t.Cleanup(front.Close)
	const brisk = 20 * time.Millisecond
	l.options.URL, l.options.OpenRouterURL, l.options.APIKey, l.options.Version = front.URL, chat.URL, key, "built-in"
	l.options.Timing = runner.Timing{Poll: brisk, Heartbeat: 5 * brisk, Batch: brisk, FirstPause: brisk, Hang: time.Hour, WindDown: time.Hour, Farewell: time.Minute}

	l.owner.Do("POST /models/import", object{"id": model, "slug": "one"}).Want(http.StatusOK)
	minimal, err := os.ReadFile("../examples/configs/01-minimal.json")
	must(l.t, err)
	must(l.t, json.Unmarshal(minimal, &l.config))
	l.fanOut = launch.FanOut{Runs: 1, RunOptions: launch.RunOptions{RetryCount: new(0)}}
	l.task = cases.CaseInput{
		Name: "Answer", Prompt: "Correct answer.txt.", Files: cases.Files{"answer.txt": {Text: "wrong\n"}}, Specs: cases.Files{"SPEC.md": {Text: "It is right.\n"}},
		Checks: []cases.Check{
			{Name: "answer", Command: "cmp answer.txt hidden/answer.txt", Weight: new(3.0), Files: cases.Files{"hidden/answer.txt": {Text: "right\n"}}},
			{Name: "spec", Command: "test -f SPEC.md"},
		},
	}
}

func (l *lab) relay(w http.ResponseWriter, r *http.Request) {
	pass := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		if r.Out.URL.Host == "" {
			target, _ := url.Parse(l.URL)
			r.SetURL(target)
		}
	}}
	if between := l.between.Load(); between != nil {
		(*between)(w, r, pass)
		return
	}
	pass.ServeHTTP(w, r)
}

func (l *lab) intercept(between func(http.ResponseWriter, *http.Request, http.Handler)) {
	l.between.Store(&between)
}

// awaitRequest returns a channel that is closed once the server has answered a request whose body holds text.
func (l *lab) awaitRequest(text string) <-chan struct{} {
	answered := make(chan struct{})
	closeOnce := sync.OnceFunc(func() { close(answered) })
	l.intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if pass.ServeHTTP(w, r); bytes.Contains(body, []byte(text)) {
			closeOnce()
		}
	})
	return answered
}

// launch returns the first job's id. A later call launches the same again.
func (l *lab) launch() string {
	l.t.Helper()
	if l.fanOut.Cases == nil {
		l.owner.Do("PUT /test-cases/answer/versions/v1", l.task).Want(http.StatusCreated)
		config := read[configs.Config](l.owner.Do("POST /gg/configs", l.config))
		l.fanOut.Cases = []launch.CaseChoice{{Slug: "answer", Version: "v1"}}
		l.fanOut.Members = []launch.MemberChoice{{ConfigID: config.ID, SlotModels: map[string]string{"root.primary": model}}}
	}
	return read[launch.FanOutResult](l.owner.Do("POST /gg/launches", l.fanOut)).JobIDs[0]
}

func (l *lab) runner() *runner.Runner {
	l.t.Helper()
	r, err := runner.New(l.t.Context(), l.options)
	sandboxtest.Require(l.t, err)
	l.t.Cleanup(func() { must(l.t, r.Close()) })
	return r
}

// once conducts the next job, and returns its record.
func (l *lab) once() runs.RunRecord {
	l.t.Helper()
	id, err := l.runner().Once(l.t.Context())
	must(l.t, err)
	return l.record(id)
}

func (l *lab) run() runs.RunRecord {
	l.t.Helper()
	l.launch()
	return l.once()
}

// start conducts the next job in the background. The result waits for it.
func (l *lab) start() (wait func()) {
	r, done := l.runner(), make(chan error, 1)
	go func() {
		_, err := r.Once(l.t.Context())
		done <- err
	}()
	return func() { must(l.t, <-done) }
}

func (l *lab) job(id string) runs.Job { return read[runs.Job](l.owner.Do("GET /jobs/"+id, nil)) }

func (l *lab) record(id string) runs.RunRecord {
	l.t.Helper()
	return read[runs.RunRecord](l.owner.Do("GET /runs/"+id, nil))
}

// verdict is a record as "state score", with "counted" if it is.
func verdict(record runs.RunRecord) string {
	text := string(record.Status.State)
	if record.Score != nil {
		text += fmt.Sprint(" ", *record.Score)
	}
	if record.Counted {
		text += " counted"
	}
	return text
}

func (l *lab) events(id string) (all []telemetry.RunEvent) {
	l.t.Helper()
	for {
		page := read[struct {
			Events []telemetry.RunEvent `json:"events"`
		}](l.owner.Do(fmt.Sprintf("GET /jobs/%s/events?after=%d", id, len(all)), nil))
		if len(page.Events) == 0 {
			return all
		}
		all = append(all, page.Events...)
	}
}

// told is a job's events as text.
func (l *lab) told(id string) string {
	var text []byte
	for _, event := range l.events(id) {
		text = append(append(text, event.Line()...), '\n')
	}
	return string(text)
}

// artifact returns a kept file, uncompressed.
func (l *lab) artifact(id, name string) string {
	l.t.Helper()
	signed := read[platform.SignedRequest](l.owner.Do("GET /runs/"+id+"/artifacts/"+name, nil))
	data := l.owner.With("").Do("GET "+signed.URL, nil).Want(http.StatusOK).Body
	if strings.HasSuffix(name, ".gz") {
		unzip, err := gzip.NewReader(bytes.NewReader(data))
		must(l.t, err)
		data, err = io.ReadAll(unzip)
		must(l.t, err)
	}
	return string(data)
}

func shell(command string) standin.Reply { return standin.Use("shell", object{"command": command}) }

var (
	fix    = standin.Use("edit_file", object{"path": "answer.txt", "old_string": "wrong", "new_string": "right"})
	finish = standin.Finish("Done.")
)
