package runs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// ReconcileAccess is what ReconcileSpend needs.
var ReconcileAccess = ReportAccess

// ReconcileTask completes the spend of a job that ended without all of it in its record.
func ReconcileTask(jobID string) task.Task { return task.Task{Kind: "reconcile-spend", Key: jobID} }

// How long after a job's end each wait lasts.
const (
	// budgetWaitTimeout is how long the job's budget waits for look-ups before it treats the reservations as spent.
	budgetWaitTimeout = 5 * time.Minute
	// notFoundTimeout is how long OpenRouter may take to record a generation. Some providers finish one after the client has left.
	notFoundTimeout = time.Hour
	// lookupTimeout is how long a look-up that fails in any other way is repeated.
	lookupTimeout = 24 * time.Hour
)

// GenerationLookup is openrouter.Chat.GetGeneration.
type GenerationLookup func(ctx context.Context, id string) (openrouter.Usage, error)

func (j jobRow) needsReconciling() bool {
	return j.Job.State.Ended() && (len(j.Spend) > 0 || j.LookupPending || j.BlocksBudget)
}

// requestReconciling returns the write that requests the job's ReconcileTask, if it needs one.
func (j jobRow) requestReconciling() []platform.Write {
	if !j.needsReconciling() {
		return nil
	}
	return []platform.Write{ReconcileTask(j.Job.ID).Request()}
}

// ReconcileSpend is the body of ReconcileTask. It records the spend that a lost runner sent
// with its heartbeats, and replaces reservations by the costs that lookup returns. lookup
// is nil where the server has no OpenRouter key. The error is task.ErrLater while work remains.
func (q Queue) ReconcileSpend(ctx context.Context, jobID string, lookup GenerationLookup) error {
	if _, err := q.change(ctx, jobID, func(row platform.Row[jobRow], next *jobRow) ([]platform.Write, error) {
		return q.recordLostRun(ctx, row, next)
	}); err != nil {
		return err
	}
	var remaining bool
	_, err := q.change(ctx, jobID, func(row platform.Row[jobRow], next *jobRow) (writes []platform.Write, err error) {
		if next.LookupPending {
			writes, err = q.resolveGenerations(ctx, row, next, lookup)
		}
		remaining = next.needsReconciling()
		return writes, err
	})
	if err == nil && remaining {
		return task.ErrLater
	}
	return err
}

// recordLostRun files a record from the last heartbeat, once the job's holder has fallen silent. A late report replaces it.
func (q Queue) recordLostRun(ctx context.Context, row platform.Row[jobRow], next *jobRow) ([]platform.Write, error) {
	job := next.Job
	if !next.needsReconciling() || next.Awaited && q.now().Before(next.HeardUntil) || next.LookupPending && len(next.Spend) == 0 {
		return nil, nil
	}
	if next.BlocksBudget = false; len(next.Spend) > 0 {
		record := RunRecord{StartedAt: job.StartedAt, FinishedAt: job.EndedAt, Status: RunStatus{State: Infrastructure, Detail: job.Detail}}
		if record.StartedAt.IsZero() || record.StartedAt.After(record.FinishedAt) {
			record.StartedAt = record.FinishedAt
		}
		for _, model := range next.Spend {
			model.Cost.RunnerLost = next.Awaited
			record.Metrics.Models = append(record.Metrics.Models, model)
		}
		if err := q.acceptRecord(ctx, next, record); err != nil {
			return nil, err
		}
	}
	return move(row, *next), nil
}

// resolveGenerations amends the job's record with the costs that can be looked up now.
func (q Queue) resolveGenerations(ctx context.Context, row platform.Row[jobRow], next *jobRow, lookup GenerationLookup) ([]platform.Write, error) {
	stored, err := platform.Load[storedRun](ctx, q.ports.Table, storedKey(next.Job.ID))
	if err != nil {
		return nil, fmt.Errorf("reading the record of job %s: %w", next.Job.ID, err)
	}
	if lookup == nil || !stored.Exists() || stored.Value.Deleted {
		next.LookupPending = false
		return move(row, *next), nil
	}
	record, err := stored.Value.open(ctx, q.ports.Objects)
	if err != nil {
		return nil, err
	}
	age := q.now().Sub(next.Job.EndedAt)
	usages, retry := lookUpGenerations(ctx, ListUnpricedGenerations(record.Metrics.Models), lookup, age)
	next.LookupPending, next.BlocksBudget = retry, next.BlocksBudget && age < budgetWaitTimeout
	if len(usages) == 0 && retry && next.BlocksBudget == row.Value.BlocksBudget {
		return nil, nil
	}
	if len(usages) > 0 {
		for id, usage := range usages {
			for i := range record.Metrics.Models {
				record.Metrics.Models[i].ResolveGeneration(id, usage)
			}
		}
		record.price(record.Prices)
		if next.Record, err = stash(ctx, q.ports.Objects, next.Job.ID, record); err != nil {
			return nil, err
		}
		next.Record.previous = &stored
	}
	return move(row, *next), nil
}

// lookUpGenerations returns the usages that it finds, by id, and whether to ask again for the rest.
// A request that delivered nothing and that OpenRouter never records was not billed.
func lookUpGenerations(ctx context.Context, generations []UnpricedGeneration, lookup GenerationLookup, age time.Duration) (usages map[string]openrouter.Usage, retry bool) {
	usages = map[string]openrouter.Usage{}
	var mu sync.Mutex
	_ = inParallel(generations, func(generation UnpricedGeneration) error { // Each failure is handled here.
		usage, err := lookup(ctx, generation.ID)
		mu.Lock()
		defer mu.Unlock()
		switch notFound := errors.Is(err, openrouter.ErrGenerationNotFound); {
		case err == nil:
			usages[generation.ID] = usage
		case notFound && age < notFoundTimeout:
			retry = true
		case notFound && !generation.HasOutput:
			usages[generation.ID] = openrouter.BuildFreeUsage()
		case !notFound:
			slog.WarnContext(ctx, "a generation look-up failed", "error", err)
			retry = retry || age < lookupTimeout
		}
		return nil
	})
	return usages, retry
}
