package runs

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
)

// Outcome is how a run ended.
type Outcome string

// The outcomes. All but the last two are the model's doing.
const (
	Completed      Outcome = "completed"
	Catastrophic   Outcome = "catastrophic"
	LimitExceeded  Outcome = "limit_exceeded"
	HarnessError   Outcome = "harness_error"
	TimedOut       Outcome = "timed_out"
	Hung           Outcome = "hung"
	Infrastructure Outcome = "infrastructure"
	RunCanceled    Outcome = "canceled"
)

// ByModel reports whether the model caused the ending, which makes it final: only an Infrastructure run is retried.
func (o Outcome) ByModel() bool { return o != Infrastructure && o != RunCanceled }

// JobState is how the job of such a run ends.
func (o Outcome) JobState() State {
	switch o {
	case Completed, Catastrophic:
		return Succeeded
	case RunCanceled:
		return Canceled
	}
	return Failed
}

// RunRecord is a finished run.
//
// A runner fills in the times, Status, Environment, Validation, Artifacts, SeedCommit, the
// subject's HarnessVersion and Summary, and the metrics' durations and Models, each with its
// tokens and billed cost. The server works out the rest, whatever was sent.
type RunRecord struct {
	ID         string     `json:"id" required:"false" doc:"The job's id or, for an import, the one that it came with."`
	StartedAt  time.Time  `json:"startedAt"`
	FinishedAt time.Time  `json:"finishedAt"`
	Subject    RunSubject `json:"subject" required:"false"`
	Status     RunStatus  `json:"status"`
	Score      *float64   `json:"score" required:"false" doc:"The weight of the checks passed over that of all checks. Null without checks, and for a run that is not counted."`
	Metrics    RunMetrics `json:"metrics" required:"false"`
	RunOrigin
	RunEvidence
}

// RunOrigin is the server's word on where a run came from.
type RunOrigin struct {
	Account   string        `json:"account" required:"false"`
	Counted   bool          `json:"counted" required:"false" doc:"This is the model's result: the model caused the ending, and no other attempt stands for the same run."`
	LaunchID  string        `json:"launchId,omitzero" doc:"Absent for an import."`
	Label     string        `json:"label,omitzero"`
	Attempt   int           `json:"attempt,omitzero"`
	RescoreOf string        `json:"rescoreOf,omitzero" doc:"Present if this is not a run, but a new score for the stored workspace of that run. It is listed only under its launch."`
	Rescores  []RescoreLink `json:"rescores,omitempty" doc:"The run's later scores, oldest first. The report of its launch uses the last."`
}

// RunEvidence is the part of a record that lists leave out.
type RunEvidence struct {
	Validation  RunValidation         `json:"validation,omitzero"`
	Artifacts   []Artifact            `json:"artifacts,omitempty" doc:"Those that were uploaded."`
	Prices      map[string]money.Rate `json:"prices,omitempty" doc:"The list prices that the comparable cost was taken at, in USD per token, by model id."`
	Environment RunEnvironment        `json:"environment,omitzero"`
	SeedCommit  string                `json:"seedCommit,omitzero"`
	Tooling     jsontext.Value        `json:"tooling,omitzero" doc:"Kept as an import gives it."`
	Links       jsontext.Value        `json:"links,omitzero" doc:"Kept as an import gives it."`
}

// RunSubject is what ran.
type RunSubject struct {
	TestCaseSlug     string         `json:"testCaseSlug" required:"false"`
	TestCaseVersion  string         `json:"testCaseVersion" required:"false"`
	Variant          string         `json:"variant" required:"false"`
	HarnessSlug      string         `json:"harnessSlug" required:"false"`
	HarnessVersion   string         `json:"harnessVersion,omitzero"`
	ModelID          string         `json:"modelId" required:"false" doc:"The root agent's model, with its tag."`
	Preset           string         `json:"ggPreset,omitzero" doc:"The configuration's name at launch."`
	ConfigID         string         `json:"ggConfigId,omitzero"`
	Fingerprint      string         `json:"fingerprint,omitzero" doc:"Equal for launched sets that differ only in names."`
	TestType         string         `json:"testType,omitzero"`
	OrchestratorSlug string         `json:"orchestratorSlug,omitzero"`
	EngineSlug       string         `json:"engineSlug,omitzero"`
	EngineVersion    string         `json:"engineVersion,omitzero"`
	CapabilitySet    *capset.Set    `json:"ggCapabilitySet,omitzero" doc:"Left out of lists."`
	Summary          jsontext.Value `json:"ggSummary,omitzero" doc:"The session summary, as the harness wrote it. Left out of lists."`
}

// RunStatus is how a run ended, and why.
type RunStatus struct {
	State           Outcome `json:"state" enum:"completed,catastrophic,limit_exceeded,harness_error,timed_out,hung,infrastructure,canceled"`
	Detail          string  `json:"detail,omitzero" doc:"Kept to 2000 characters."`
	StoppedByBudget bool    `json:"stoppedByBudget,omitzero" doc:"With canceled: the launch's budget could not pay for the run's next request."`
}

// RunMetrics is what a run took. Unknown is null or absent, never 0.
type RunMetrics struct {
	RunTimeSeconds    *float64 `json:"runTimeSeconds,omitzero" doc:"Setup, session and teardown."`
	SetupSeconds      *float64 `json:"setupSeconds,omitzero"`
	SessionSeconds    *float64 `json:"sessionSeconds,omitzero"`
	TeardownSeconds   *float64 `json:"teardownSeconds,omitzero"`
	ValidationSeconds *float64 `json:"validationSeconds,omitzero"`
	Spend
	Models []ModelSpend `json:"models,omitempty" doc:"One entry per model, of which tokens and cost are the sums. Left out of lists."`
}

// card is the record as lists show it.
func (r RunRecord) card() RunRecord {
	r.RunEvidence, r.Subject.CapabilitySet, r.Subject.Summary, r.Metrics.Models = RunEvidence{}, nil, nil, nil
	return r
}

// withVerdict is r with what was decided when its job ended and its rescores, which card holds.
func (r RunRecord) withVerdict(card RunRecord) RunRecord {
	r.Status, r.Score, r.Counted, r.Rescores = card.Status, card.Score, card.Counted, card.Rescores
	return r
}
