// Package runner turns queued jobs into records. It claims a job, seeds its workspace,
// conducts the session, runs the checks and reports, and speaks to Cabinet only over HTTP.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/runs"
)

// Options configure a Runner.
type Options struct {
	// URL is the API's address, without a final slash.
	URL string
	// Token is a runner's, or a ticket for one claim.
	Token string
	// OpenRouterURL defaults to the real OpenRouter. An external harness has its own.
	OpenRouterURL string
	APIKey        string
	// Harness is the path of an external gg, or "" for the built-in harness.
	Harness string
	// Version is what records give as the built-in harness's.
	Version string
	Sandbox sandbox.Options
	// RescoreOnly leaves the jobs that need a model to other runners.
	RescoreOnly bool
	// Timing is DefaultTiming when zero.
	Timing Timing
	// Clock, if set, times the sessions in place of the machine's clock.
	Clock clock.Clock
}

// Timing holds a runner's intervals and its patience.
type Timing struct {
	// Poll is between looks at an empty queue, for a runner that no signal wakes.
	Poll      time.Duration
	Heartbeat time.Duration
	// Batch is between batches of events.
	Batch time.Duration
	// FirstPause precedes the first retry of a call. Pauses double, up to 12 times this.
	FirstPause time.Duration
	// Hang is how long a harness may be silent.
	Hang time.Duration
	// WindDown is how long a canceled session has to end by itself.
	WindDown time.Duration
	// Farewell is how long a runner that is stopped goes on trying to report.
	Farewell time.Duration
	// LookupTimeout is how long a finished run waits for the costs of its unpriced requests, before it leaves them to the server.
	LookupTimeout time.Duration
}

// DefaultTiming is what the program uses.
func DefaultTiming() Timing {
	return Timing{
		Poll: 3 * time.Second, Heartbeat: 3 * time.Second, Batch: time.Second, FirstPause: 5 * time.Second,
		Hang: 30 * time.Minute, WindDown: 10 * time.Minute, Farewell: 20 * time.Second, LookupTimeout: 10 * time.Second,
	}
}

// Runner conducts jobs, any number at once.
type Runner struct {
	timing        Timing
	api           api
	sandbox       *sandbox.Sandbox
	harness       driver
	chat          openrouter.Chat
	injectedClock clock.Clock
	kinds         []runs.JobKind
	// copied is the folder that holds the copy of an external harness.
	copied string
}

// New proves the sandbox and, if there is one, that the external harness runs in it.
func New(ctx context.Context, options Options) (*Runner, error) {
	address, err := url.Parse(options.URL)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	transport.DisableCompression = net.ParseIP(address.Hostname()).IsLoopback()
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

	r := &Runner{timing: cmp.Or(options.Timing, DefaultTiming()), injectedClock: options.Clock, kinds: []runs.JobKind{runs.RescoreJob}}
	if !options.RescoreOnly {
		r.kinds = append(r.kinds, runs.RunJob)
	}
	r.api = api{url: options.URL, token: options.Token, web: &http.Client{Transport: transport, CheckRedirect: stay}, firstPause: r.timing.FirstPause}
	if options.Harness == "" {
		// Following no redirect keeps the key to one address.
		modelTransport := transport.Clone()
		modelTransport.DisableCompression = false
		r.chat = openrouter.Chat{URL: cmp.Or(options.OpenRouterURL, openrouter.DefaultURL), Key: options.APIKey, HTTP: &http.Client{Transport: modelTransport, CheckRedirect: stay}}
		r.harness = builtIn(options.Version, r.chat)
		r.sandbox, err = sandbox.New(options.Sandbox)
	} else if err = r.adopt(ctx, options); err != nil {
		err = fmt.Errorf("the harness %s: %w", options.Harness, err)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Sandbox returns what confines the runs.
func (r *Runner) Sandbox() *sandbox.Sandbox { return r.sandbox }

// Close ends whatever the runs have left.
func (r *Runner) Close() (err error) {
	r.api.web.CloseIdleConnections()
	if r.chat.HTTP != nil {
		r.chat.HTTP.CloseIdleConnections()
	}
	if r.sandbox != nil {
		err = r.sandbox.Close()
	}
	return errors.Join(err, os.RemoveAll(r.copied))
}

// Once conducts the oldest claimable job, and returns its id, or "" if there is none.
// An error means that the job was not claimed or not reported; a run that failed is none.
func (r *Runner) Once(ctx context.Context) (string, error) {
	claim, err := r.claim(ctx)
	if claim == nil || err != nil {
		return "", err
	}
	return claim.JobID, r.conduct(ctx, *claim)
}

// Serve conducts up to slots jobs at once until ctx ends or its token is refused. It
// looks at an empty queue again on wake or, if that is nil, every Timing.Poll.
// Jobs in hand when ctx ends are stopped, and reported as not the model's doing.
func (r *Runner) Serve(ctx context.Context, slots int, wake <-chan struct{}) error {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	var poll <-chan time.Time
	if wake == nil {
		poll = time.Tick(r.timing.Poll)
	}
	ended := make(chan struct{}, slots)
	for busy := 0; ctx.Err() == nil; {
		if busy < slots {
			claim, err := r.claim(ctx)
			if _, final := errors.AsType[refused](err); final {
				return err
			}
			if claim != nil && err == nil {
				busy++
				jobs.Go(func() {
					if err := r.conduct(ctx, *claim); err != nil {
						slog.ErrorContext(ctx, "a job was not reported", "job", claim.JobID, "error", err)
					}
					ended <- struct{}{}
				})
				continue
			}
		}
		select {
		case <-ctx.Done():
		case <-wake:
		case <-poll:
		case <-ended:
			busy--
		}
	}
	return nil
}

func (r *Runner) claim(ctx context.Context) (claim *runs.Claim, err error) {
	if err = r.api.call(ctx, http.MethodPost, "/jobs/next", runs.ClaimInput{ClaimID: rand.Text(), Kinds: r.kinds}, &claim); err != nil {
		err = fmt.Errorf("claiming a job: %w", err)
	}
	return claim, err
}
