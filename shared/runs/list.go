package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
)

// Job returns one job, or NotFound.
func (q Queue) Job(ctx context.Context, id string) (Job, error) {
	row, err := q.load(ctx, id)
	if err != nil {
		return Job{}, err
	}
	jobs := []Job{row.Value.Job}
	err = q.showPause(ctx, jobs)
	return jobs[0], err
}

var errCursor = defect.Errorf(defect.BadRequest, "The cursor is not one that this list returned.")

// Jobs returns a page of the jobs of one launch or, for "", of all launches, and
// the next page's start. The newest launch comes first, its jobs in queue order,
// each followed by its retries, which do not count towards the limit.
func (q Queue) Jobs(ctx context.Context, launchID, after string, limit int) (jobs []Job, next string, err error) {
	from := ref{Launch: launchID, Index: -1}
	if after != "" {
		var ok bool
		if from, ok = parseRef(after); !ok || launchID != "" && from.Launch != launchID {
			return nil, "", errCursor
		}
	}
	var refs []ref
	take := func(launch LaunchRecord, first int) {
		for index := first; index < launch.Size() && len(refs) <= limit; index++ {
			refs = append(refs, ref{Launch: launch.ID, Index: index})
		}
	}
	if from.Launch != "" {
		launch, err := q.launch(ctx, from.Launch)
		if err != nil {
			return nil, "", err
		}
		take(launch, from.Index+1)
	}
	for older := from.Launch; launchID == "" && len(refs) <= limit; {
		var page []LaunchRecord
		if page, older, err = q.Launches(ctx, older, min(50, limit+1)); err != nil {
			return nil, "", err
		}
		for _, launch := range page {
			take(launch, 0)
		}
		if older == "" {
			break
		}
	}
	refs, next = cut(refs, limit)
	if jobs, err = q.withRetries(ctx, refs); err != nil {
		return nil, "", err
	}
	return jobs, next, q.showPause(ctx, jobs)
}

func cut(refs []ref, limit int) (page []ref, next string) {
	if len(refs) <= limit {
		return refs, ""
	}
	return refs[:limit], refs[limit-1].id()
}

func (q Queue) withRetries(ctx context.Context, refs []ref) (jobs []Job, err error) {
	for len(refs) > 0 {
		rows, err := q.loadAll(ctx, refs)
		if err != nil {
			return nil, err
		}
		refs = nil
		for _, row := range rows {
			job := row.Value.Job
			if job.ID != "" {
				jobs = append(jobs, job)
			}
			if at := job.ref(); row.Value.Followed {
				refs = append(refs, ref{at.Launch, at.Index, at.Attempt + 1})
			}
		}
	}
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(b.LaunchID, a.LaunchID), cmp.Compare(a.ref().Index, b.ref().Index), cmp.Compare(a.Attempt, b.Attempt))
	})
	return jobs, nil
}

// Unfinished returns a page of the jobs that are waiting or held, in queue
// order, and the next page's start.
func (q Queue) Unfinished(ctx context.Context, after string, limit int) (jobs []Job, next string, err error) {
	var past string
	if after != "" {
		from, ok := parseRef(after)
		if !ok {
			return nil, "", errCursor
		}
		past = from.order()
	}
	// Waiting is read first, so a job that is claimed meanwhile is seen twice and not missed.
	var refs []ref
	for _, partition := range []string{waiting, leased} {
		entries, _, err := platform.LoadRange[span](ctx, q.ports.Table, platform.Range{Table: QueueTable, Partition: partition, After: past, Limit: limit + 2})
		if err != nil {
			return nil, "", fmt.Errorf("reading the queue: %w", err)
		}
		most := len(refs) + limit + 1
		for _, entry := range entries {
			for at := entry.Value.Next; at.Index < entry.Value.End && len(refs) < most; at.Index++ {
				if at.order() > past {
					refs = append(refs, at)
				}
			}
		}
	}
	slices.SortFunc(refs, func(a, b ref) int {
		return cmp.Or(cmp.Compare(a.Launch, b.Launch), cmp.Compare(a.Index, b.Index), cmp.Compare(a.Attempt, b.Attempt))
	})
	refs, next = cut(slices.Compact(refs), limit)
	rows, err := q.loadAll(ctx, refs)
	if err != nil {
		return nil, "", err
	}
	for _, row := range rows {
		if !row.Value.Job.State.Ended() {
			jobs = append(jobs, row.Value.Job)
		}
	}
	return jobs, next, q.showPause(ctx, jobs)
}

// Launches returns a page of the launches, newest first, and the next page's start.
func (q Queue) Launches(ctx context.Context, after string, limit int) ([]LaunchRecord, string, error) {
	rows, next, err := platform.LoadRange[LaunchRecord](ctx, q.ports.Table,
		platform.Range{Table: JobTable, Partition: launches, After: after, Descending: true, Limit: limit})
	return platform.Values(rows), next, err
}

// LaunchProgress is a launch with the state of its jobs.
type LaunchProgress struct {
	LaunchRecord
	States          map[State]int `json:"states" doc:"How many jobs are in each state, retries included."`
	Committed       *money.USD    `json:"committed,omitzero" doc:"With a budget: the billed spend plus the allowance of every running job. A run whose bill is not wholly known counts at its upper bound or, without one, at its allowance."`
	StoppedByBudget int           `json:"stoppedByBudget,omitzero" doc:"How many of the canceled jobs the budget stopped or kept from starting."`
	QueueStatus
}

// Progress returns a launch and counts its jobs, or fails with NotFound.
func (q Queue) Progress(ctx context.Context, id string) (LaunchProgress, error) {
	launch, err := q.launch(ctx, id)
	if err != nil {
		return LaunchProgress{}, err
	}
	stopped, err := platform.Load[stop](ctx, q.ports.Table, stopKey(id))
	if err != nil {
		return LaunchProgress{}, err
	}
	type counted struct {
		Job struct {
			State           State `json:"state"`
			Attempt         int   `json:"attempt"`
			StoppedByBudget bool  `json:"stoppedByBudget"`
		} `json:"job"`
	}
	rows, _, err := platform.LoadRange[counted](ctx, q.ports.Table, JobTable.Partition(jobsOf(id)))
	if err != nil {
		return LaunchProgress{}, err
	}
	progress, untouched := LaunchProgress{LaunchRecord: launch, States: map[State]int{}}, launch.Size()
	for _, row := range rows {
		progress.StoppedByBudget += int(one(row.Value.Job.StoppedByBudget))
		if progress.States[row.Value.Job.State]++; row.Value.Job.Attempt == 0 {
			untouched--
		}
	}
	if untouched > 0 && stopped.Exists() {
		progress.States[Canceled] += untouched
		progress.StoppedByBudget += untouched * int(one(stopped.Value.ByBudget))
	} else if untouched > 0 {
		progress.States[Queued] += untouched
	}
	if progress.QueueStatus, err = q.Status(ctx); err != nil {
		return LaunchProgress{}, err
	}
	if launch.Rescore != nil && !progress.Paused.blocks(RescoreJob) {
		progress.Paused = nil
	}
	if queued := progress.States[Queued]; queued > 0 && progress.Paused != nil {
		progress.States[Pending] = queued
		delete(progress.States, Queued)
	}
	if launch.Budget != nil {
		var sum Balance
		sum, _, _, err = q.balance(ctx, purse(id, launch.Origin))
		progress.Committed = &sum.Committed
	}
	return progress, err
}
