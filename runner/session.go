package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// session conducts the agent, and records its ending.
func (j *job) session(working, wanted context.Context, box *sandbox.Box, posed runs.JobCase) error {
	file, err := scratch()
	if err != nil {
		return err
	}
	defer file.Close()
	heard := &transcript{journal: file, room: math.MaxInt64}
	if most := j.Request.CapabilitySet.Limits.ReplayMaxBytes; most != nil {
		heard.room = *most
	}

	ctx, stop := context.WithCancelCause(working)
	defer stop(nil)
	runtimeCap := time.Duration(j.Request.MaxRuntimeSeconds) * time.Second
	timer := meter.StartTimer(j.clock, runtimeCap, func() { stop(errRuntimeCap) })
	defer timer.Stop()
	sessionMeter := meter.New(meter.Options{
		Clock: j.clock, Timer: timer, Limit: cmp.Or(j.Allowance, j.Request.CapabilitySet.Limits.MaxCost), StopOnTruncation: j.Allowance != nil,
		Lookup: j.chat.GetGeneration, OnChange: j.noteSpendChange,
	})
	// The built-in harness reports each minute of a wait, so only an external one can fall silent.
	stopIdleTimer := func() bool { return false }
	restartIdleTimer := func() {
		stopIdleTimer()
		stopIdleTimer = j.clock.AfterFunc(j.timing.Hang, func() { stop(errHung) })
	}
	if j.harness.metered {
		j.meter.Store(sessionMeter)
	} else {
		restartIdleTimer()
		defer func() { stopIdleTimer() }()
	}
	defer context.AfterFunc(wanted, func() { time.AfterFunc(j.timing.WindDown, func() { stop(context.Cause(wanted)) }) })()
	go func() {
		select {
		case <-box.ResourceFailed():
			stop(errResources)
		case <-ctx.Done():
		}
	}()

	ended := j.harness.run(ctx, assignment{id: j.JobID, box: box, posed: posed, pin: j.Request.Pin, meter: sessionMeter, wanted: wanted, emit: func(line []byte) {
		heard.note(line)
		for _, event := range heard.Relay(line, time.Now().UTC(), j.JobID) {
			j.events.add(event)
		}
		if !j.harness.metered {
			restartIdleTimer()
			if bytes.Contains(line, []byte(telemetry.Usage{}.EventType())) {
				j.reportedSpend.Store(new(runs.SpendByModel(heard.Summary())))
				j.noteSpendChange()
			}
		}
	}})
	evidence := outcome.Evidence{
		ExitCode: ended.code, Stderr: ended.stderr, Ending: heard.Ending(),
		Allowance: j.Allowance, Exhaustion: sessionMeter.GetExhaustion(), RuntimeCap: runtimeCap,
	}
	evidence.StopCause, evidence.StopDetail = findStopCause(context.Cause(ctx), ended.limitError, box.ResourceFailure())
	if !j.harness.metered {
		j.reportedSpend.Store(new(runs.SpendByModel(heard.Summary())))
		if since := evidence.Ending.FailingSince; !since.IsZero() {
			evidence.FailingFor = time.Since(since)
		}
	}
	result := outcome.Classify(evidence)
	j.record.Status, j.refusal, j.noRetry = result.Status, result.Pause, result.NoRetry
	j.record.Subject.Summary = heard.summary()
	if heard.full {
		j.warn("The journal stops short, at replayMaxBytes or for want of disk space.")
	}
	j.keep(working, runs.JournalArtifact, gzipped(func(_ context.Context, to io.Writer) error {
		_, err := io.Copy(to, io.NewSectionReader(file, 0, heard.size))
		return err
	}))
	return nil
}

// Why the runner ends a session that is still wanted.
var (
	errRuntimeCap = errors.New("the session reached its runtime cap")
	errResources  = errors.New("a resource was exhausted")
	errHung       = errors.New("the harness fell silent")
)

// findStopCause says why a session did not end by itself. Each argument may be nil.
func findStopCause(cause, limitError error, failure *sandbox.ResourceFailure) (outcome.StopCause, string) {
	switch {
	case failure != nil && failure.CausedByRun:
		return outcome.ResourceLimit, failure.Detail
	case failure != nil:
		return outcome.Interrupted, failure.Detail
	case limitError != nil:
		return outcome.ResourceLimit, limitError.Error()
	case cause == nil:
		return outcome.NotStopped, ""
	case errors.Is(cause, errRuntimeCap):
		return outcome.RuntimeCap, cause.Error()
	case errors.Is(cause, errHung):
		return outcome.IdleTimeout, cause.Error()
	}
	return outcome.Interrupted, cause.Error()
}

// transcript is all that a harness has written: summed up, and as it was in the journal.
type transcript struct {
	telemetry.Fold
	reported jsontext.Value

	journal *os.File
	size    int64
	room    uint64
	full    bool
}

func (t *transcript) note(line []byte) {
	if t.full = t.full || uint64(len(line)) >= t.room; !t.full {
		n, err := t.journal.Write(append(slices.Clip(line), '\n'))
		if t.full = err != nil; !t.full {
			t.size, t.room = t.size+int64(n), t.room-uint64(n)
		}
	}
	var event struct {
		Type    string         `json:"type"`
		Summary jsontext.Value `json:"summary"`
	}
	summaryType := telemetry.SessionSummarized{}.EventType()
	if bytes.Contains(line, []byte(summaryType)) && json.Unmarshal(line, &event) == nil && event.Type == summaryType && runs.Storable(event.Summary) {
		t.reported = event.Summary
	}
}

// summary is the harness's own or, for a session that was cut short, what its events add up to.
func (t *transcript) summary() jsontext.Value {
	if folded := t.Summary(); t.reported == nil && folded.AgentsSpawned > 0 {
		encoded, _ := json.Marshal(folded, json.Deterministic(true)) // It was decoded from JSON.
		return encoded
	}
	return t.reported
}
