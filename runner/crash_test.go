package runner_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// lapse lets every lease run out.
func (l *lab) lapse() {
	l.Clock.Advance(runs.LeaseTime + 1e9)
	must(l.t, runs.NewQueue(l.Env.Ports).Reap(l.t.Context()))
}

func TestAKilledRunnerLeavesExactlyOneCountedResult(t *testing.T) {
	for _, tt := range []struct {
		// The runner is killed once the server has acted on the first request that holds this text.
		at           string
		state        runs.State
		wantAttempts int
	}{
		{"/jobs/next", runs.Dispatched, 1},
		{"/case", runs.Starting, 2},
		{"/events", runs.Running, 2},
		{"/checks", runs.Validating, 2},
		{"/artifacts", runs.Storing, 1},
		{`{"state":"succeeded"`, runs.Succeeded, 1},
	} {
		t.Run(string(tt.state), func(t *testing.T) {
			script, _, release := held(t, fix, finish)
			if tt.state != runs.Running {
				release()
			}
			l := newLab(t, script)
			l.fanOut.RetryCount = new(1)
			id, survivor := l.launch(), l.runner()
			process := servertest.NewProcess(t)
			process.Env = []string{"CABINET_TOKEN=" + l.options.Token, "OPENROUTER_API_KEY=" + key}
			process.Cmd = process.Command("runner", "--once", "--url", l.options.URL, "--openrouter-url", l.options.OpenRouterURL)
			arrived, killed := make(chan struct{}), make(chan struct{})
			arrive := sync.OnceFunc(func() { close(arrived) })
			l.intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				early := tt.state == runs.Running && !bytes.Contains(body, []byte("tool_result"))
				if early || !strings.HasSuffix(r.URL.Path, tt.at) && !bytes.HasPrefix(body, []byte(tt.at)) {
					pass.ServeHTTP(w, r)
					return
				}
				pass.ServeHTTP(httptest.NewRecorder(), r)
				arrive()
				<-killed
			})
			must(t, process.Cmd.Start())
			<-arrived
			process.Kill()
			close(killed)
			l.between.Store(nil)
			release()
			equal(t, "the job when its runner died", l.job(id).State, tt.state)

			l.lapse()
			for range 2 {
				_, err := survivor.Once(t.Context())
				must(t, err)
			}
			// The killed attempt leaves a record too if a heartbeat carried its spend.
			results := slices.DeleteFunc(l.verdicts(), func(result string) bool { return result == "infrastructure" && tt.wantAttempts == 2 })
			equal(t, "results", results, []string{"completed 1 counted"})
			equal(t, "attempts", len(servertest.Pages[runs.Job](l.owner, "/jobs")), tt.wantAttempts)
		})
	}
}

func TestARunnerThatOutlivesItsLeaseOnlyReportsItsSpend(t *testing.T) {
	script, reached, release := held(t, fix, finish)
	l := newLab(t, script)
	l.fanOut.RetryCount, l.options.Timing.Heartbeat = new(1), runs.LeaseTime
	id, wait := l.launch(), l.start()
	reached()
	l.lapse()
	release()
	wait()
	late := l.record(id)
	equal(t, "the late verdict", verdict(late), "infrastructure")
	holds(t, "detail", late.Status.Detail, "lease lapsed")
	equal(t, "has a cost", late.Metrics.Cost.Actual != nil, true)
	equal(t, "the retry", verdict(l.once()), "completed 1 counted")
}

func TestAServerRestartLosesNoEvent(t *testing.T) {
	t.Parallel()
	const turns = 30
	l := &lab{Cabinet: servertest.Cabinet{OpenRouter: standin.New(acme("2"))}, t: t}
	listings := httptest.NewServer(l.OpenRouter)
	t.Cleanup(listings.Close)
	server := servertest.NewProcess(t, "--openrouter-url", listings.URL)
	server.Start()
	l.owner, l.options.Token = server.As(auth.Member), server.As(auth.Runner).Token

	// The server is down from turn 10 until the model has finished, and it stores some batches without saying so.
	var address atomic.Pointer[string]
	var batches atomic.Int64
	address.Store(new(server.URL))
	l.intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		r.URL.Scheme, r.URL.Host, _ = strings.Cut(*address.Load(), "://")
		if strings.HasSuffix(r.URL.Path, "/events") && batches.Add(1)%2 == 1 {
			pass.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		pass.ServeHTTP(w, r)
	})
	pause, resume := make(chan struct{}), make(chan struct{})
	l.furnish(func(request standin.ChatRequest) standin.Reply {
		turn := request.Turn()
		if turn == 10 || turn == turns {
			pause <- struct{}{}
			<-resume
		}
		if turn == turns {
			return finish
		}
		return shell(fmt.Sprint("echo right > answer.txt # ", turn))
	})
	id, wait := l.launch(), l.start()
	<-pause
	eventually(t, "some events to be stored", func() bool { return len(l.events(id)) > 0 })
	server.Kill()
	resume <- struct{}{}
	<-pause
	resume <- struct{}{}
	server.Start()
	address.Store(new(server.URL))
	l.owner.URL = server.URL
	wait()

	equal(t, "verdict", verdict(l.record(id)), "completed 1 counted")
	var stored []string
	for _, event := range l.events(id) {
		if event.Type == telemetry.RunHarness {
			stored = append(stored, string(event.Event)+"\n")
		}
	}
	written := slices.Collect(strings.Lines(l.artifact(id, runs.JournalArtifact)))
	equal(t, "the events stored, against those written", stored, written)
	equal(t, "turns", strings.Count(strings.Join(stored, ""), `"type":"turn_outcome"`), turns+1)
}
