package runs

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// The queue's tables.
const (
	// JobTable holds launches, their pins and their jobs, for good.
	JobTable platform.TableName = "job"
	// QueueTable holds what is waiting, what is leased, and the budgets.
	QueueTable platform.TableName = "queue"
)

// What the methods of Queue need.
var (
	// ListAccess covers reading jobs and launches.
	ListAccess = platform.Reads(JobTable, QueueTable)
	// PinAccess covers reading a job's pin, which Request and Claim do.
	PinAccess = platform.Reads(JobTable).And(platform.ReadsObjects(platform.DataBucket))
	// RenewAccess covers Renew.
	RenewAccess = platform.Edits(JobTable)
	// HeartbeatAccess covers Heartbeat.
	HeartbeatAccess = RenewAccess.And(platform.Writes(task.Table))
	// PauseAccess covers Resume.
	PauseAccess = platform.Edits(QueueTable).And(platform.Sends(platform.RunsTopic))
	// ClaimAccess covers Claim.
	ClaimAccess = RenewAccess.And(PauseAccess, PinAccess, task.RequestAccess)
	// EnqueueAccess covers Enqueue and Replay.
	EnqueueAccess = RenewAccess.And(PauseAccess, platform.WritesObjects(platform.DataBucket), task.RequestAccess)
	// MoveAccess covers canceling and reaping, which end jobs and file their records.
	MoveAccess = RenewAccess.And(PauseAccess, platform.Writes(RunTable), task.RequestAccess)
	// ReportAccess covers Report.
	ReportAccess = MoveAccess.And(PinAccess, platform.Reads(RunTable), platform.WritesObjects(platform.DataBucket))
	// CaseAccess covers Case and Checks.
	CaseAccess = platform.Reads(JobTable).And(cases.ReadAccess, RecordAccess)
	// UploadAccess covers BeginArtifact.
	UploadAccess = platform.Reads(JobTable).And(platform.WritesObjects(platform.DataBucket))
	// AppendAccess covers Append.
	AppendAccess = UploadAccess.And(platform.Edits(EventTable), task.RequestAccess)
	// EventsAccess covers Events.
	EventsAccess = platform.Reads(JobTable, EventTable).And(platform.ReadsObjects(platform.DataBucket))
)

const launches, waiting, leased = "launch", "waiting", "leased"

func launchKey(id string) platform.Key { return JobTable.Key(launches, id) }
func stopKey(id string) platform.Key   { return JobTable.Key("stop", id) }
func jobsOf(launch string) string      { return "job/" + launch }

func pinKey(launch string, member int) platform.Key {
	return JobTable.Key("pin/"+launch, strconv.Itoa(member))
}

func (r ref) key() platform.Key       { return JobTable.Key(jobsOf(r.Launch), r.order()) }
func (r ref) leasedKey() platform.Key { return QueueTable.Key(leased, r.order()) }

// waitingKey is the entry of a job that came back to the queue. It sorts before restKey.
func (r ref) waitingKey() platform.Key { return QueueTable.Key(waiting, r.order()) }

// restKey is the entry of all of a launch's jobs that have not been reached.
func restKey(launch string) platform.Key { return QueueTable.Key(waiting, launch+"/~") }

// span is a queue entry: the jobs from Next up to, not including, number End.
type span struct {
	Next      ref    `json:"next"`
	End       int    `json:"end"`
	Account   string `json:"account"`
	Origin    Origin `json:"origin,omitzero"`
	IsRescore bool   `json:"isRescore,omitzero"`
	// Cell is set in the entry of a single job.
	Cell CellID `json:"cell,omitzero"`
}

func (j Job) span() span {
	return span{Next: j.ref(), End: j.ref().Index + 1, Account: j.Account, Origin: j.Origin, IsRescore: j.RescoreOf != "", Cell: j.cellID()}
}

// cancelReason says why jobs are canceled.
type cancelReason struct {
	Detail   string `json:"detail"`
	ByBudget bool   `json:"byBudget,omitzero"`
}

// stop cancels every job of a launch that has no row.
type stop struct {
	At time.Time `json:"at"`
	cancelReason
}

// Queue enqueues, hands out and follows jobs. It is cheap to make, one per call.
type Queue struct{ ports platform.Ports }

// NewQueue returns the queue over the ports.
func NewQueue(ports platform.Ports) Queue { return Queue{ports} }

func (q Queue) now() time.Time { return q.ports.Now().UTC().Truncate(time.Millisecond) }

// wake tells the dispatcher that a job may have become claimable.
func (q Queue) wake(ctx context.Context, launch string) {
	platform.Notify(ctx, q.ports.Signals, wakeSignal(launch))
}

func wakeSignal(launch string) platform.Signal {
	return platform.Signal{Topic: platform.RunsTopic, Kind: "launch", Key: launch}
}

func (q Queue) launch(ctx context.Context, id string) (LaunchRecord, error) {
	if platform.IsID(id) {
		row, err := platform.Load[LaunchRecord](ctx, q.ports.Table, launchKey(id))
		if err != nil || row.Exists() {
			return row.Value, err
		}
	}
	return LaunchRecord{}, defect.Errorf(defect.NotFound, "There is no launch `%s`.", defect.Excerpt(id))
}

// load returns one job, or NotFound. A job with no row comes back with Absent as
// its revision, so replacing it creates the row.
func (q Queue) load(ctx context.Context, id string) (platform.Row[jobRow], error) {
	if at, ok := parseRef(id); ok {
		rows, err := q.loadAll(ctx, []ref{at})
		if err != nil {
			return platform.Row[jobRow]{}, err
		}
		if rows[0].Value.Job.ID != "" {
			return rows[0], nil
		}
	}
	return platform.Row[jobRow]{}, defect.Errorf(defect.NotFound, "There is no job `%s`.", defect.Excerpt(id))
}

// loadAll returns a row per ref, in two round trips. One that names no job has a zero Value.
func (q Queue) loadAll(ctx context.Context, refs []ref) ([]platform.Row[jobRow], error) {
	keys := make([]platform.Key, len(refs))
	for i, at := range refs {
		keys[i] = at.key()
	}
	rows, err := platform.LoadAll[jobRow](ctx, q.ports.Table, keys...)
	if err != nil {
		return nil, fmt.Errorf("reading jobs: %w", err)
	}
	untouched := map[string][]int{}
	keys = nil
	for i, at := range refs {
		if !rows[i].Exists() && at.Attempt == 0 {
			if untouched[at.Launch] == nil {
				keys = append(keys, launchKey(at.Launch), stopKey(at.Launch))
			}
			untouched[at.Launch] = append(untouched[at.Launch], i)
		}
	}
	if len(keys) == 0 {
		return rows, nil
	}
	items, err := q.ports.Table.Get(ctx, keys...)
	if err != nil {
		return nil, fmt.Errorf("reading launches: %w", err)
	}
	for ; len(items) > 0; items = items[2:] {
		launch, err := platform.Decode[LaunchRecord](items[0])
		if err != nil {
			return nil, err
		}
		stopped, err := platform.Decode[stop](items[1])
		if err != nil {
			return nil, err
		}
		for _, i := range untouched[launch.Key.Sort] {
			if refs[i].Index < launch.Value.Size() {
				rows[i].Value = launch.Value.queued(refs[i].Index)
				if job := &rows[i].Value.Job; stopped.Exists() {
					job.State, job.EndedAt = Canceled, stopped.Value.At
					job.Detail, job.StoppedByBudget = stopped.Value.Detail, stopped.Value.ByBudget
				}
			}
		}
	}
	return rows, nil
}
