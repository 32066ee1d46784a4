package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// call is one request on its way through attempts and candidates.
type call struct {
	*Caller
	request Request
	route   *route
	result  Result

	place int
	// retries and loops count within the candidate at place.
	retries, loops uint64
	candidateSince time.Time
	droppedImages  bool
	// streamed is whether the attempt in hand has had a delta, and quietSince when it last did, or was sent.
	streamed   bool
	quietSince time.Time
}

func (c *call) candidate() Candidate { return c.route.candidates[c.place] }

func (c *call) run(ctx context.Context) {
	c.candidateSince = c.Meter.Clock.Now()
	for again := true; again; {
		place, move := c.route.choose(c.request.Window.Tokens(), *c.Limits.ProviderCacheMissLimit)
		c.announce(move)
		if place != c.place {
			c.place, c.retries, c.loops, c.candidateSince = place, 0, 0, c.Meter.Clock.Now()
		}
		err := c.attempt(ctx)
		if c.checkStopped(ctx, err) || err == nil {
			return
		}
		if again = c.respond(ctx, err); ctx.Err() != nil || again && c.Canceled() {
			c.result.Canceled = true
			return
		}
	}
}

// checkStopped reports whether the run or the meter has stopped the call, and records that in its result.
func (c *call) checkStopped(ctx context.Context, err error) bool {
	c.result.Canceled, c.result.CostLimited = ctx.Err() != nil, errors.Is(err, meter.ErrCostLimit)
	return c.result.Canceled || c.result.CostLimited
}

// respond acts on a failed attempt, and reports whether to make another. What a provider
// fails never becomes an error turn, so it uses up none of the model's turns or errors.
func (c *call) respond(ctx context.Context, err error) bool {
	failed, _ := errors.AsType[*openrouter.ChatError](err)
	if !errors.Is(err, errOverlong) && !errors.Is(err, errLoop) {
		c.reportFailure(err)
	}
	switch {
	case errors.Is(err, errOverlong):
		return c.fail(telemetry.ModelTimeout, err)
	case errors.Is(err, errGarbled):
		return c.leave(c.request.Window.Tokens(), telemetry.FaultFailedCall, err) || c.fail(telemetry.ModelParse, err)
	case errors.Is(err, errStall):
		c.reportStall()
	case errors.Is(err, errLoop):
		if c.loops++; c.loops > *c.Limits.MaxModelRetries {
			return c.fail(telemetry.ModelResponseLoop, err)
		}
		c.warn("%s. Retry %d of %d.", c.describe(err), c.loops, *c.Limits.MaxModelRetries)
		return true
	case errors.Is(err, errTimeout), failed.Kind == openrouter.ChatUnreadable:
		if !c.isOutageTooLong() && c.leave(c.request.Window.Tokens(), telemetry.FaultFailedCall, err) {
			return true
		}
	case failed.Kind == openrouter.ChatTransport, failed.Status == http.StatusRequestTimeout:
	case failed.Status == http.StatusTooManyRequests, failed.Status == http.StatusServiceUnavailable,
		failed.Settling && c.retries < *c.Limits.MaxModelRetries: // Spent retries would count against the provider.
		return c.retry(ctx, err, failed.RetryAfter)
	case failed.Status < http.StatusInternalServerError:
		return c.handleRejection(failed)
	}
	return c.retry(ctx, err, 0)
}

// isOutageTooLong reports whether failures alone have outlasted the runtime cap. Two call timeouts are allowed
// on top of it, since a silent provider cannot be told from a slow model any sooner, however short the cap.
func (c *call) isOutageTooLong() bool {
	_, lost := c.Meter.Timer.GetTimes()
	runtimeCap := c.Meter.Timer.GetLimit()
	return runtimeCap > 0 && (lost-runtimeCap)/2 > clock.Seconds(*c.Limits.ModelCallTimeoutSecs)
}

func (c *call) silence() time.Duration { return c.Meter.Clock.Now().Sub(c.quietSince) }

func (c *call) reportFailure(err error) {
	c.emit(telemetry.AttemptFailed{ModelID: c.request.ModelID, Provider: c.candidate().Provider, SilentMs: c.silence().Milliseconds(), Detail: c.describe(err)})
}

func (c *call) reportStall() {
	c.emit(telemetry.ProviderFault{ModelID: c.request.ModelID, Provider: c.candidate().Provider, Fault: telemetry.FaultStall})
}

// retry waits before another attempt at the same candidate. It moves on instead
// once the retries are spent, or if this candidate would then have failed for longer than the runtime cap.
func (c *call) retry(ctx context.Context, err error, retryAfter time.Duration) bool {
	const maxDoublings = 62
	maxRetries, runtimeCap := *c.Limits.MaxModelRetries, c.Meter.Timer.GetLimit()
	pause := max(retryAfter, clock.Seconds(min(1<<min(c.retries, maxDoublings), *c.Limits.ModelRetryMaxDelaySecs)))
	if c.isOutageTooLong() {
		return c.fail(telemetry.ModelRetryExhausted, err)
	}
	if c.retries == maxRetries || runtimeCap > 0 && pause > runtimeCap-c.Meter.Clock.Now().Sub(c.candidateSince) {
		return c.leave(c.request.Window.Tokens(), telemetry.FaultFailedCall, err) || c.fail(telemetry.ModelRetryExhausted, err)
	}
	c.retries++
	c.warn("%s. Retry %d of %d in %s.", c.describe(err), c.retries, maxRetries, pause)
	span := c.Meter.Timer.StartSpan()
	c.Meter.Clock.Sleep(ctx, pause)
	span.End(true)
	return true
}

// leave reports whether a later candidate holds that many tokens, and moves to it.
func (c *call) leave(tokens int, fault string, err error) bool {
	move, ok := c.route.leave(c.place, tokens, fault, err.Error())
	c.announce(move)
	return ok
}

func (c *call) announce(move *telemetry.ProviderSwitch) {
	if move != nil {
		c.warn("%s moves from %s to %s: %s", move.ModelID, move.From, move.To, move.Detail)
		c.emit(*move)
	}
}

// fail gives the turn its error. It returns false, for no further attempt.
func (c *call) fail(errorType string, err error) bool {
	c.result.ErrorType, c.result.Detail = errorType, c.describe(err)
	return false
}

// describe puts the error first, where telemetry.Ending looks for its status.
func (c *call) describe(err error) string {
	return fmt.Sprintf("The model call failed: %v (%s on %s)", err, c.request.ModelID, c.candidate().Provider)
}

func (c *call) warn(format string, args ...any) {
	c.emit(telemetry.Log{Level: telemetry.LevelWarn, Message: fmt.Sprintf(format, args...)})
}

func (c *call) forcedTool() string {
	if c.route.unforced[c.place].Load() {
		return ""
	}
	return c.request.ForcedTool
}
