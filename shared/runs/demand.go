package runs

import (
	"context"
	"fmt"

	"git.example/cabinet.git/shared/platform"
)

// Claimable estimates how many claims, up to most, would now get a job. It errs on the
// high side, by jobs that a claim would pass over or cancel. It needs ListAccess.
func (q Queue) Claimable(ctx context.Context, most int) (count int, err error) {
	status, err := q.Status(ctx)
	if err != nil || status.Paused.blocks(RescoreJob) {
		return 0, err
	}
	balances := map[string]Balance{}
	for item, err := range platform.Items(ctx, q.ports.Table, platform.Range{Table: QueueTable, Partition: waiting, Limit: 100}) {
		if err != nil {
			return 0, fmt.Errorf("reading the queue: %w", err)
		}
		entry, err := platform.Decode[span](item)
		if err != nil {
			return 0, err
		}
		if status.Paused.blocks(entry.Value.getJobKind()) {
			continue
		}
		admitted, err := q.admissible(ctx, entry.Value, most-count, balances)
		if count += admitted; err != nil || count >= most {
			return count, err
		}
	}
	return count, nil
}

// admissible counts the entry's jobs that its launch's budget has room for, and adds them to balances.
func (q Queue) admissible(ctx context.Context, entry span, most int, balances map[string]Balance) (count int, err error) {
	most = min(most, entry.End-entry.Next.Index)
	launch, err := q.launch(ctx, entry.Next.Launch)
	if err != nil {
		return 0, err
	}
	terms, err := q.termsOf(ctx, launch)
	if err != nil || terms.budget == nil {
		return most, err
	}
	charged := purse(launch.ID, launch.Origin)
	sum, known := balances[charged]
	if !known {
		if sum, _, _, err = q.balance(ctx, charged); err != nil {
			return 0, err
		}
	}
	for ; count < most; count++ {
		_, _, member := launch.cell(entry.Next.Index + count)
		allowance, admitted := sum.computeAllowance(launch.Members[member].MaxCost, terms.budget)
		// With nothing running, it takes a claim to cancel the jobs that can never fit.
		if !admitted && sum.Running > 0 {
			break
		}
		sum = sum.plus(Balance{Committed: allowance, Running: 1})
	}
	balances[charged] = sum
	return count, nil
}

// ClaimState is what has become of a claim id.
type ClaimState int

// The states of a claim id, in order.
const (
	Unclaimed ClaimState = iota
	Holding
	Released
)

// ClaimStates looks claim ids up by their platform.Digest. A claim holds until the last
// report, so also while a canceled run winds down. It needs ListAccess.
func (q Queue) ClaimStates(ctx context.Context, digests []string) ([]ClaimState, error) {
	keys := make([]platform.Key, len(digests))
	for i, digest := range digests {
		keys[i] = claimKey(digest)
	}
	claims, err := platform.LoadAll[string](ctx, q.ports.Table, keys...)
	if err != nil {
		return nil, fmt.Errorf("reading claims: %w", err)
	}
	var refs []ref
	for _, claim := range claims {
		if at, ok := parseRef(claim.Value); ok {
			refs = append(refs, at)
		}
	}
	jobs, err := q.loadAll(ctx, refs)
	if err != nil {
		return nil, err
	}
	holding := map[string]bool{}
	for _, row := range jobs {
		job := row.Value
		holding[job.ClaimID] = job.Job.State.held() || job.Awaited && q.now().Before(job.HeardUntil)
	}
	states := make([]ClaimState, len(digests))
	for i, digest := range digests {
		if holding[digest] {
			states[i] = Holding
		} else if claims[i].Exists() {
			states[i] = Released
		}
	}
	return states, nil
}
