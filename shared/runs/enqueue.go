package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// Receipt makes a launch safe to repeat. The zero Receipt asks for no such thing.
type Receipt struct {
	Account string
	// Key is the caller's Idempotency-Key.
	Key string
	// Request is a digest of what was asked for.
	Request string
}

type storedReceipt struct {
	Request  string `json:"request"`
	LaunchID string `json:"launchId"`
}

func (r Receipt) key() platform.Key {
	return JobTable.Key("receipt/"+r.Account, platform.Digest([]byte(r.Key)))
}

// Replay returns the launch that an earlier request with the receipt's key made,
// if there is one. The same key on a different request is a Conflict.
func (q Queue) Replay(ctx context.Context, receipt Receipt) (LaunchRecord, bool, error) {
	if receipt.Key == "" {
		return LaunchRecord{}, false, nil
	}
	row, err := platform.Load[storedReceipt](ctx, q.ports.Table, receipt.key())
	if err != nil || !row.Exists() {
		return LaunchRecord{}, false, err
	}
	if row.Value.Request != receipt.Request {
		return LaunchRecord{}, false, defect.Errorf(defect.Conflict,
			"This Idempotency-Key already made the launch %s, from a different request. Use a new key for a new launch.", row.Value.LaunchID)
	}
	launch, err := q.launch(ctx, row.Value.LaunchID)
	return launch, err == nil, err
}

// Enqueue gives the launch its id and time, and makes all its jobs claimable at
// once. pins has one entry per member. If a concurrent request with the same
// receipt wins, the result is that one's launch. The writes in with commit
// together with it, and it fails with platform.ErrStale if they cannot.
func (q Queue) Enqueue(ctx context.Context, launch LaunchRecord, pins []Pin, receipt Receipt, with ...platform.Write) (LaunchRecord, error) {
	launch.CreatedAt = q.now()
	launch.ID = platform.NewID(launch.CreatedAt)
	with = append(sweep{Launch: launch.ID}.announce(launch, FoldCellsTask(launch.Account)), with...)
	var writes []platform.Write
	for member, pin := range pins {
		stashed, err := platform.Stash(ctx, q.ports.Objects, "pins", pin)
		if err != nil {
			return LaunchRecord{}, err
		}
		writes = append(writes, platform.Put(pinKey(launch.ID, member), stashed))
	}
	// Pins that do not fit the launch's own transaction go first. Nothing reads
	// them until the launch exists.
	groups := slices.Collect(slices.Chunk(writes, platform.MaxCommitWrites-4-len(with)))
	last := &groups[len(groups)-1]
	*last = slices.Concat(*last, with, launch.buildEnqueueWrites())
	if launch.Label != "" && launch.Origin == "" {
		*last = append(*last, platform.Put(JobTable.Key(labelled(launch.Account, launch.Label), launch.ID), true))
	}
	if receipt.Key != "" {
		*last = append(*last, platform.Put(receipt.key(), storedReceipt{receipt.Request, launch.ID}).If(platform.Absent))
	}
	for _, group := range groups {
		err := q.ports.Table.Commit(ctx, group...)
		if errors.Is(err, platform.ErrStale) {
			if winner, found, err := q.Replay(ctx, receipt); found || err != nil {
				return winner, err
			}
		}
		if err != nil {
			return LaunchRecord{}, fmt.Errorf("enqueuing a launch: %w", err)
		}
	}
	platform.Notify(ctx, q.ports.Signals, wakeSignal(launch.ID), FoldCellsTask(launch.Account).Signal())
	return launch, nil
}

// buildEnqueueWrites stores the launch and its entry in the queue.
func (l LaunchRecord) buildEnqueueWrites() []platform.Write {
	entry := span{Next: ref{Launch: l.ID}, End: l.Size(), Account: l.Account, Origin: l.Origin, IsRescore: l.Rescore != nil}
	return []platform.Write{platform.Put(launchKey(l.ID), l), platform.Put(restKey(l.ID), entry).If(platform.Absent)}
}

// Request returns what a job was pinned to at enqueue, or NotFound.
func (q Queue) Request(ctx context.Context, id string) (JobRequest, error) {
	row, err := q.load(ctx, id)
	if err != nil {
		return JobRequest{}, err
	}
	return q.requestOf(ctx, row.Value.Job)
}

func (q Queue) requestOf(ctx context.Context, job Job) (JobRequest, error) {
	launch, err := q.launch(ctx, job.LaunchID)
	if err != nil {
		return JobRequest{}, err
	}
	return q.request(ctx, launch, job.ref())
}

// request starts each retry one candidate further down every model's list, so that it does not begin with the provider that failed.
func (q Queue) request(ctx context.Context, launch LaunchRecord, job ref) (JobRequest, error) {
	_, testCase, member := launch.cell(job.Index)
	c, m := launch.Cases[testCase], launch.Members[member]
	request := JobRequest{
		TestCase: c.Slug, Version: c.Version, Variant: c.Variant, MaxRuntimeSeconds: c.MaxRuntimeSeconds,
		Harness: harness, Model: m.ModelID, Fingerprint: m.Fingerprint, RetryCount: launch.RetryCount,
	}
	if launch.Rescore != nil {
		request.RescoreOf = launch.Rescore.getRunRef(job.Index).id()
		return request, nil
	}
	row, err := platform.Load[platform.Stashed[Pin]](ctx, q.ports.Table, pinKey(launch.ID, member))
	if err != nil {
		return JobRequest{}, fmt.Errorf("reading a pin of launch %s: %w", launch.ID, err)
	}
	pin, err := row.Value.Open(ctx, q.ports.Objects)
	for modelID, candidates := range pin.Providers {
		first := job.Attempt % max(len(candidates), 1)
		pin.Providers[modelID] = slices.Concat(candidates[first:], candidates[:first])
	}
	request.Pin = pin
	return request, err
}
