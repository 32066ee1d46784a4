package runs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/platform"
)

// State is where a job is. It only moves forward, except that a job whose runner
// never reported goes from Dispatched back to Queued.
type State string

// The states, in order. The last three are the ends.
const (
	// Pending is how a Queued job shows while the queue is paused. It is never stored.
	Pending State = "pending"

	Queued     State = "queued"
	Dispatched State = "dispatched"
	Starting   State = "starting"
	Running    State = "running"
	Validating State = "validating"
	Storing    State = "storing"
	Succeeded  State = "succeeded"
	Failed     State = "failed"
	Canceled   State = "canceled"
)

func (s State) rank() int {
	return slices.Index([]State{Queued, Dispatched, Starting, Running, Validating, Storing, Succeeded, Failed, Canceled}, s)
}

// Ended reports whether the job is over.
func (s State) Ended() bool { return s.rank() >= Succeeded.rank() }

// held reports whether a runner has the job.
func (s State) held() bool { return s.rank() > Queued.rank() && !s.Ended() }

// Job is one attempt at one run.
type Job struct {
	ID              string `json:"id"`
	State           State  `json:"state" enum:"queued,pending,dispatched,starting,running,validating,storing,succeeded,failed,canceled"`
	Detail          string `json:"detail,omitzero"`
	StoppedByBudget bool   `json:"stoppedByBudget,omitzero" doc:"The job was canceled because its launch's budget was used up."`
	LaunchID        string `json:"launchId"`
	Label           string `json:"label,omitzero"`
	Account         string `json:"account"`
	Origin          Origin `json:"origin,omitzero" doc:"The plan, ladder or comparison that launched it."`
	TestCaseSlug    string `json:"testCaseSlug"`
	TestCaseVersion string `json:"testCaseVersion"`
	Variant         string `json:"variant"`
	HarnessSlug     string `json:"harnessSlug"`
	MemberSketch
	Repeat         int       `json:"repeat" doc:"From 0."`
	Attempt        int       `json:"attempt" doc:"0, or the number of the automatic retry."`
	RetryJobID     string    `json:"retryJobId,omitzero" doc:"The attempt that replaces this one."`
	RecordID       string    `json:"recordId,omitzero" doc:"The run that the job left, which has the same id."`
	RescoreOf      string    `json:"rescoreOf,omitzero" doc:"The run whose stored workspace the job scores, with no model call."`
	LaunchedAt     time.Time `json:"launchedAt"`
	StartedAt      time.Time `json:"startedAt,omitzero"`
	EndedAt        time.Time `json:"endedAt,omitzero"`
	LeaseExpiresAt time.Time `json:"leaseExpiresAt,omitzero"`
}

// jobRow is a job as it is stored.
type jobRow struct {
	Job         Job `json:"job"`
	RetriesLeft int `json:"retriesLeft"`
	// TokenDigests has one entry for each time the holder repeated its claim.
	TokenDigests []string `json:"tokenDigests,omitempty"`
	ClaimID      string   `json:"claimId,omitzero"`
	// Awaited says that the job was lost or canceled under its holder, who may still report.
	Awaited bool `json:"awaited,omitzero"`
	// HeardUntil is how long an awaited holder is taken to be alive.
	HeardUntil time.Time `json:"heardUntil,omitzero"`
	// Followed says that a later attempt exists, even if it was withdrawn.
	Followed bool `json:"followed,omitzero"`
	// Refused says that OpenRouter refused the key or had no credit.
	Refused bool `json:"refused,omitzero"`
	// Record is held here until the job ends, and is then filed in the archive.
	Record *storedRun `json:"record,omitzero"`
	// ToolCalls is from that record's session summary.
	ToolCalls *int `json:"toolCalls,omitzero"`
	// Deleted says that the job's run has been deleted.
	Deleted bool `json:"deleted,omitzero"`
	// Charged is what the job counts for in its launch's budget; nil without a budget.
	Charged *money.USD `json:"charged,omitzero"`
	// BlocksBudget says that the job has ended but Charged may yet fall, so its budget still counts it as running.
	BlocksBudget bool `json:"blocksBudget,omitzero"`
	// Spend is from the holder's last heartbeat, until a record replaces it.
	Spend []ModelSpend `json:"spend,omitempty"`
	// LookupPending says that the job's record has unpriced generations to look up.
	LookupPending bool `json:"lookupPending,omitzero"`
}

// ref is a job's id taken apart.
type ref struct {
	Launch  string `json:"launch"`
	Index   int    `json:"index"`
	Attempt int    `json:"attempt"`
}

func (r ref) id() string {
	id := r.Launch + "-" + strconv.Itoa(r.Index)
	if r.Attempt > 0 {
		id += "-" + strconv.Itoa(r.Attempt)
	}
	return id
}

func parseRef(id string) (r ref, ok bool) {
	parts := strings.SplitN(id+"-0", "-", 4)
	if len(parts) < 3 {
		return r, false
	}
	r.Launch = parts[0]
	r.Index, _ = strconv.Atoi(parts[1])
	r.Attempt, _ = strconv.Atoi(parts[2])
	return r, platform.IsID(r.Launch) && r.id() == id
}

func (j Job) ref() ref {
	r, _ := parseRef(j.ID)
	return r
}

// order sorts jobs as the queue does: by launch, then number, then attempt.
func (r ref) order() string { return fmt.Sprintf("%s/%05d.%02d", r.Launch, r.Index, r.Attempt) }

// queued is the job as it stands before anything has happened to it.
func (l LaunchRecord) queued(index int) jobRow {
	repeat, testCase, member := l.cell(index)
	c := l.Cases[testCase]
	row := jobRow{RetriesLeft: l.RetryCount, Job: Job{
		ID: ref{Launch: l.ID, Index: index}.id(), State: Queued, LaunchID: l.ID, Label: l.Label, Account: l.Account, Origin: l.Origin,
		TestCaseSlug: c.Slug, TestCaseVersion: c.Version, Variant: c.Variant, HarnessSlug: harness,
		MemberSketch: l.Members[member], Repeat: repeat, LaunchedAt: l.CreatedAt,
	}}
	if l.Rescore != nil {
		row.Job.RescoreOf = l.Rescore.getRunRef(index).id()
	}
	if l.Budget != nil || l.Origin != "" { // An owner may get a budget later.
		row.Charged = &money.USD{}
	}
	return row
}

// requeued is the job waiting again, as the given attempt, with no trace of a holder.
func (j jobRow) requeued(attempt int) jobRow {
	at := j.Job.ref()
	next := jobRow{Job: j.Job, RetriesLeft: j.RetriesLeft}
	at.Attempt = attempt
	job := &next.Job
	job.ID, job.Attempt, job.State = at.id(), attempt, Queued
	job.Detail, job.RecordID, job.RetryJobID = "", "", ""
	job.StartedAt, job.EndedAt, job.LeaseExpiresAt = time.Time{}, time.Time{}, time.Time{}
	if j.Charged != nil {
		next.Charged = &money.USD{}
	}
	return next
}
