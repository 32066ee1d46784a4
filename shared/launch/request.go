// Package launch turns a request for runs into a pinned launch on the queue, or
// into one refusal that lists every defect.
package launch

import (
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// The limits of a launch.
const (
	MaxRuns    = 10_000
	MaxCases   = 250
	MaxMembers = 250
	MaxRetries = 10
	// MaxSetBytes bounds the members' configurations, each counted once per member.
	MaxSetBytes = 8 << 20
)

// RunOptions apply to every run of a request.
type RunOptions struct {
	MaxRuntimeSeconds *int `json:"maxRuntimeSeconds,omitzero" doc:"Overrides the case's cap; 1 to 86400."`
	RetryCount        *int `json:"retryCount,omitzero" doc:"Automatic retries. The default is 1, 0 turns them off, and more than 10 means 10."`
}

// RunRequest asks for one run of a set whose models are already bound.
type RunRequest struct {
	TestCase      string     `json:"testCase"`
	Version       string     `json:"version"`
	Variant       string     `json:"variant,omitzero" doc:"The default is base."`
	CapabilitySet capset.Set `json:"capabilitySet" doc:"With profile ids, and without slots."`
	Engine        string     `json:"engine,omitzero" enum:"none"`
	RunOptions
}

// RunReceipt acknowledges one run.
type RunReceipt struct {
	JobID     string      `json:"jobId"`
	StatusURL string      `json:"statusUrl"`
	Warnings  defect.List `json:"warnings"`
}

// FanOut asks for cases × members × runs.
type FanOut struct {
	Cases         []CaseChoice          `json:"cases"`
	Members       []MemberChoice        `json:"members"`
	Runs          int                   `json:"runs" doc:"Repeats of each member on each case."`
	Label         string                `json:"label,omitzero"`
	Budget        *money.USD            `json:"budget,omitzero" doc:"USD. Every member needs limits.maxCost."`
	DryRun        bool                  `json:"dryRun,omitzero" doc:"Answer with the plan, and change nothing."`
	InlineConfigs map[string]capset.Set `json:"inlineConfigs,omitempty" doc:"Configurations to launch without storing them, by name, with imports resolved. A member selects one with the ggConfigId inline:NAME. Their runs fill no cell."`
	Assume        *Assumptions          `json:"assume,omitzero" doc:"Only for a dry run."`
	RunOptions
}

// CaseChoice names a variant of a case's version.
type CaseChoice struct {
	Slug    string `json:"slug"`
	Version string `json:"version"`
	Variant string `json:"variant,omitzero" doc:"The default is base."`
}

// MemberChoice is a configuration with a model for each of its launch inputs.
type MemberChoice struct {
	ConfigID   string            `json:"ggConfigId"`
	SlotModels map[string]string `json:"ggSlotModels,omitempty" doc:"Defaults do not apply: name every input."`
}

// FanOutResult is a launch's receipt or, for a dry run, its plan.
type FanOutResult struct {
	LaunchID string      `json:"launchId,omitzero"`
	JobIDs   []string    `json:"jobIds,omitempty" doc:"In queue order."`
	Jobs     int         `json:"jobs"`
	Warnings defect.List `json:"warnings"`
	// WorstCase is null when there is no bound.
	WorstCase *money.USD `json:"worstCase" doc:"USD if every run and retry reached its maxCost, within the budget. Null if a member has no maxCost."`
	*DryRun
}

// DryRun is what a launch would be pinned to.
type DryRun struct {
	Cases          []runs.PinnedCase `json:"cases" required:"false"`
	Members        []PlannedMember   `json:"members" required:"false"`
	Models         []PlannedModel    `json:"models" required:"false"`
	ModelsToImport []string          `json:"modelsToImport,omitempty" doc:"With assume.importModels, the ids that the catalog lacks."`
	runs.CostEstimate
}

// PlannedMember is one member, pinned.
type PlannedMember struct {
	runs.MemberSketch
	runs.Pin
}

// PlannedModel is a bound model's whole candidate list. A model that some members
// use with reasoning and others without appears twice.
type PlannedModel struct {
	ID         string                `json:"id"`
	Reasoning  bool                  `json:"reasoning"`
	Candidates pricing.CandidateList `json:"candidates"`
}
