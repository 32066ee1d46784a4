package runner

import (
	"context"
	"net/http"
	"time"

	"git.example/cabinet.git/shared/runs"
)

// startHeartbeats sends a heartbeat every Timing.Heartbeat, and sooner when the spend has changed, so that a
// runner that is killed loses almost none of it. onRejected gets the error once the job's token is no longer accepted.
func (j *job) startHeartbeats(ctx context.Context, onRejected func(error)) (stop func()) {
	minInterval := j.timing.Heartbeat / 6
	return every(ctx, minInterval, func(ctx context.Context) {
		select {
		case <-ctx.Done():
			return
		case <-j.spendChanged:
		case <-time.After(j.timing.Heartbeat - minInterval):
		}
		if err := j.heartbeat(ctx); refusedWith(err, http.StatusUnauthorized) {
			onRejected(err)
		}
	})
}

func (j *job) noteSpendChange() {
	select {
	case j.spendChanged <- struct{}{}:
	default:
	}
}

// heartbeat renews the lease, reports the spend so far, and releases a run whose job has ended without it.
func (j *job) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, runs.LeaseTime/6)
	defer cancel()
	var beat runs.Heartbeat
	err := j.api.once(ctx, http.MethodPost, j.path("heartbeat"), runs.HeartbeatInput{Spend: j.getSpend()}, &beat)
	if beat.State == runs.Canceled {
		j.release(errCanceled)
	} else if beat.State.Ended() {
		j.release(errLost)
	}
	return err
}

// getSpend returns the spend by model: the meter's or, for a harness that bypasses it, what its events add up to.
func (j *job) getSpend() []runs.ModelSpend {
	if sessionMeter := j.meter.Load(); sessionMeter != nil {
		return sessionMeter.GetSpend()
	}
	if spend := j.reportedSpend.Load(); spend != nil {
		return *spend
	}
	return nil
}
