package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// Why a run is called off.
var (
	errCanceled = errors.New("the job was canceled")
	errLost     = errors.New("the runner's lease lapsed while it could not reach Cabinet")
	errStopped  = errors.New("the runner was stopped")
)

// errCaseInvalid marks a case version that cannot be solved in this runner's environment. Its job is not retried.
var errCaseInvalid = errors.New("the case cannot be solved in this environment")

// job is one claim while it is being conducted.
type job struct {
	*Runner
	runs.Claim
	// api carries the job's token.
	api    api
	events *stream
	// release says that the run is no longer wanted. A session then winds down; anything else stops.
	release context.CancelCauseFunc

	// clock stands still while the runner is suspended.
	clock clock.Clock
	// meter is set once a metered session has begun. reportedSpend takes its place for an external harness.
	meter         atomic.Pointer[meter.Meter]
	reportedSpend atomic.Pointer[[]runs.ModelSpend]
	spendChanged  chan struct{}

	record    runs.RunRecord
	refusal   runs.PauseReason
	noRetry   bool
	artifacts []*artifact
}

func (j *job) path(route string) string { return "/jobs/" + url.PathEscape(j.JobID) + "/" + route }

// conduct takes a job from its claim to its last report.
func (r *Runner) conduct(ctx context.Context, claim runs.Claim) error {
	j := &job{Runner: r, Claim: claim, api: r.api, spendChanged: make(chan struct{}, 1)}
	j.api.token = claim.JobToken
	j.record.StartedAt, j.record.Subject.HarnessVersion = time.Now(), r.harness.version
	j.record.Environment = runs.RunEnvironment{OS: runtime.GOOS + "/" + runtime.GOARCH, Sandbox: string(r.sandbox.Mode()), AuthMode: "apiKey"}
	spool, err := scratch()
	if err != nil {
		return err
	}
	defer spool.Close()
	j.events = &stream{api: j.api, path: j.path("events"), spool: spool}
	if err := j.report(ctx, runs.StatusReport{State: runs.Starting}); refusedWith(err, http.StatusConflict) {
		return j.report(ctx, runs.StatusReport{State: runs.Canceled})
	} else if err != nil {
		return err
	}

	// Each context outlives the next: reports go on after the runner is stopped, and a session after its release.
	reporting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	working, abort := context.WithCancelCause(reporting)
	defer abort(nil)
	wanted, release := context.WithCancelCause(working)
	defer release(nil)
	j.release = release
	if j.clock = r.injectedClock; j.clock == nil {
		j.clock = clock.NewAwake(reporting, clock.System{})
	}
	defer context.AfterFunc(ctx, func() {
		abort(errStopped)
		time.AfterFunc(r.timing.Farewell, giveUp)
	})()

	defer j.startHeartbeats(reporting, abort)()
	stopSending := every(reporting, r.timing.Batch, func(ctx context.Context) {
		_, _ = j.events.send(ctx) // The batch stays in the spool, and the last flush tells of a failure that lasts.
	})
	if j.Request.RescoreOf != "" {
		err = j.rescore(wanted)
	} else {
		err = j.run(working, wanted)
	}
	if err != nil {
		j.callOff(wanted, err)
	}
	j.record.FinishedAt = time.Now()
	if sessionMeter := j.meter.Load(); sessionMeter != nil {
		sessionMeter.ResolveAll(working, r.timing.LookupTimeout)
	}
	if j.record.Metrics.Models = j.getSpend(); len(j.record.Metrics.Models) == 0 && j.meter.Load() != nil {
		unspent := runs.ModelSpend{ModelID: j.Request.Model}
		unspent.AddFree()
		j.record.Metrics.Models = []runs.ModelSpend{unspent}
	}
	stopSending()
	return j.finish(reporting)
}

// every calls do with that pause before each call, until stop is called.
func every(ctx context.Context, pause time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	loop.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				do(ctx)
			}
		}
	})
	return func() {
		cancel()
		loop.Wait()
	}
}

// callOff ends a run that reached no verdict, which is never the model's doing.
func (j *job) callOff(wanted context.Context, err error) {
	if cause := context.Cause(wanted); cause != nil {
		err = cause
	}
	j.record.Status = runs.RunStatus{State: runs.Infrastructure, Detail: "The run was called off: " + err.Error()}
	if errors.Is(err, errCaseInvalid) {
		j.record.Status.Detail, j.noRetry = err.Error(), true
	}
	if errors.Is(err, errCanceled) {
		j.record.Status = runs.RunStatus{State: runs.RunCanceled}
	}
}

// finish delivers the events, the artifacts and the record. A result is handed over
// before the uploads, so that it stands if the runner is lost during them.
func (j *job) finish(ctx context.Context) error {
	status := j.record.Status
	j.flush(ctx)
	if status.State.ByModel() {
		_ = j.report(ctx, runs.StatusReport{State: runs.Storing, Record: &j.record}) // The last report meets the same fault, and deals with it.
	}
	j.upload(ctx)
	j.flush(ctx)
	last := runs.StatusReport{State: status.State.JobState(), Record: &j.record, Refusal: j.refusal, NoRetry: j.noRetry}
	if j.record.Metrics.SessionSeconds == nil && status.State == runs.RunCanceled {
		last.Record = nil
	}
	err := j.report(ctx, last)
	if last.Record != nil && (refusedWith(err, http.StatusUnprocessableEntity) || refusedWith(err, http.StatusRequestEntityTooLarge)) {
		err = errors.Join(err, j.report(ctx, runs.StatusReport{State: runs.Failed, Detail: err.Error(), Refusal: j.refusal}))
	}
	if err == nil {
		slog.InfoContext(ctx, "run ended", "job", j.JobID, "case", j.Request.TestCase, "model", j.Request.Model, "state", status.State)
	}
	return err
}

func (j *job) flush(ctx context.Context) {
	if err := j.events.flush(ctx); err != nil {
		slog.ErrorContext(ctx, "events were not delivered", "job", j.JobID, "error", err)
	}
}

func (j *job) report(ctx context.Context, report runs.StatusReport) error {
	if err := j.api.call(ctx, http.MethodPost, j.path("status"), report, nil); err != nil {
		return fmt.Errorf("reporting %s: %w", report.State, err)
	}
	return nil
}

func (j *job) tell(event telemetry.RunEvent) {
	event.Timestamp, event.SessionID = time.Now().UTC(), j.JobID
	j.events.add(event)
}

func (j *job) warn(format string, args ...any) {
	j.tell(telemetry.RunEvent{Type: telemetry.RunWarning, Message: fmt.Sprintf(format, args...)})
}
