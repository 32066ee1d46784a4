package runs

import (
	"context"
	"fmt"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/platform"
)

// LaunchResults is what has come of a launch so far.
type LaunchResults struct {
	Launch LaunchRecord
	// Sets holds each member's launched set.
	Sets []capset.Set
	// Attempts is in queue order, with the retries last.
	Attempts []Attempt
}

// Attempt is a job, by its place in its launch.
type Attempt struct {
	JobID            string
	Member, Case     int
	State            State
	Started, Deleted bool
	StoppedByBudget  bool
	// Card is nil unless the job left a run that still exists.
	Card *RunRecord
}

// Results reads every job and run of a launch, or fails with NotFound. It needs ListAccess and RecordAccess.
// The id of a rescore stands for the launch that it rescored.
func (q Queue) Results(ctx context.Context, id string) (results LaunchResults, err error) {
	if results.Launch, err = q.getSourceLaunch(ctx, id); err != nil {
		return results, err
	}
	if results.Sets, err = q.sets(ctx, results.Launch); err != nil {
		return results, err
	}
	results.Attempts, err = q.listAttempts(ctx, results.Launch)
	return results, err
}

func (q Queue) listAttempts(ctx context.Context, launch LaunchRecord) (attempts []Attempt, err error) {
	var keys []platform.Key
	var ended []int
	refs := make([]ref, launch.Size())
	for i := range refs {
		refs[i] = ref{Launch: launch.ID, Index: i}
	}
	for len(refs) > 0 {
		rows, err := q.loadAll(ctx, refs)
		if err != nil {
			return nil, err
		}
		refs = nil
		for _, row := range rows {
			job, at := row.Value.Job, row.Value.Job.ref()
			if job.RecordID != "" {
				keys, ended = append(keys, cardKey(job.RecordID)), append(ended, len(attempts))
			}
			_, testCase, member := launch.cell(at.Index)
			attempts = append(attempts, Attempt{JobID: job.ID, Member: member, Case: testCase, State: job.State, Started: !job.StartedAt.IsZero(), Deleted: row.Value.Deleted, StoppedByBudget: job.StoppedByBudget})
			if row.Value.Followed {
				refs = append(refs, ref{launch.ID, at.Index, at.Attempt + 1})
			}
		}
	}
	cards, err := platform.LoadAll[cardRow](ctx, q.ports.Table, keys...)
	if err != nil {
		return nil, fmt.Errorf("reading the runs of launch %s: %w", launch.ID, err)
	}
	for i, row := range cards {
		if attempt := &attempts[ended[i]]; row.Exists() {
			attempt.Card = &cards[i].Value.Card
		} else {
			attempt.Deleted = true
		}
	}
	return attempts, nil
}

func (q Queue) sets(ctx context.Context, launch LaunchRecord) ([]capset.Set, error) {
	keys, sets := make([]platform.Key, len(launch.Members)), make([]capset.Set, len(launch.Members))
	for member := range keys {
		keys[member] = pinKey(launch.ID, member)
	}
	rows, err := platform.LoadAll[platform.Stashed[Pin]](ctx, q.ports.Table, keys...)
	if err != nil {
		return nil, fmt.Errorf("reading the pins of launch %s: %w", launch.ID, err)
	}
	for i, row := range rows {
		pin, err := row.Value.Open(ctx, q.ports.Objects)
		if err != nil {
			return nil, err
		}
		sets[i] = pin.CapabilitySet
	}
	return sets, nil
}
