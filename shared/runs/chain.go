package runs

import (
	"cmp"
	"context"
	"fmt"

	"git.example/cabinet.git/shared/platform"
)

// resultKey names the one attempt at a run that counts. It is written once.
func (r ref) resultKey() platform.Key {
	return JobTable.Key("result/"+r.Launch, ref{Launch: r.Launch, Index: r.Index}.order())
}

// end finishes a job that next shows as ended, and decides what that means for
// its chain of attempts: a retry, the counted result, or neither. Attempts can end
// in any order, since the holder of a lost one may still report.
func (q Queue) end(ctx context.Context, row platform.Row[jobRow], next *jobRow, refused bool) (writes []platform.Write, err error) {
	outcome := Infrastructure
	if next.Record != nil {
		held := *next.Record
		if refused {
			held.Card.Status.State = Infrastructure
		}
		outcome, next.Record = held.Card.Status.State, &held
		next.Job.State, next.Job.Detail = outcome.JobState(), cmp.Or(next.Job.Detail, held.Card.Status.Detail)
		next.Job.StoppedByBudget = held.Card.Status.StoppedByBudget
	} else if next.Job.State == Canceled {
		outcome = RunCanceled
	}
	next.Job.EndedAt, next.Refused = q.now(), refused
	result, err := platform.Load[string](ctx, q.ports.Table, next.Job.ref().resultKey())
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading the result of job %s: %w", next.Job.ID, err)
	case result.Exists(), outcome == Infrastructure && next.Followed:
	case outcome == Infrastructure && (refused || next.RetriesLeft > 0):
		// In a halted round the run has no result, as if its retry had been canceled.
		guards, allowed, err := q.mayRetry(ctx, next.Job)
		if err != nil {
			return nil, err
		}
		if allowed {
			writes = append(append(next.retry(), guards...), platform.Check(result.Key, platform.Absent))
		}
	case outcome.ByModel():
		if writes, err = q.withdrawRetry(ctx, *next); err != nil {
			return nil, err
		}
		next.Record.Card.Counted, next.Job.RetryJobID = true, ""
		writes = append(writes, result.Replace(next.Job.ID))
	}
	if next.Job.RescoreOf != "" && next.Record != nil {
		links, err := q.linkRescore(ctx, next)
		if err != nil {
			return nil, err
		}
		writes = append(writes, links...)
	}
	return append(writes, move(row, *next)...), nil
}

// retry queues the attempt after j. One that follows a refusal is free.
func (j *jobRow) retry() []platform.Write {
	retry := j.requeued(j.Job.Attempt + 1)
	if !j.Refused {
		retry.RetriesLeft--
	}
	j.Job.RetryJobID, j.Followed = retry.Job.ID, true
	at := retry.Job.ref()
	return []platform.Write{platform.Put(at.key(), retry), platform.Put(at.waitingKey(), retry.Job.span())}
}

// withdrawRetry cancels the latest attempt after job, if that is unfinished.
func (q Queue) withdrawRetry(ctx context.Context, job jobRow) (writes []platform.Write, err error) {
	if !job.Followed {
		return nil, nil
	}
	latest := platform.Row[jobRow]{Value: job}
	for at := job.Job.ref(); latest.Value.Followed; {
		at.Attempt++
		if latest, err = q.load(ctx, at.id()); err != nil {
			return nil, err
		}
	}
	if latest.Value.Job.State.Ended() {
		return []platform.Write{platform.Check(latest.Key, latest.Rev)}, nil
	}
	return move(latest, q.canceled(latest.Value, cancelReason{Detail: "The attempt that this one was to replace has reported after all."})), nil
}
