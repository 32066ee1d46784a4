// Package runs is the queue, with its launches, jobs, claims and leases, and the
// archive of the runs that the jobs leave.
//
// A launch of any size is one commit. Its jobs are numbered, and a job gets a
// row only when something happens to it; until then it is read off the launch.
// The queue holds one entry per launch, with the number of the next job.
package runs

import (
	"time"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
)

// LaunchRecord is what was asked for. It never changes.
type LaunchRecord struct {
	ID         string         `json:"id"`
	Account    string         `json:"account"`
	Label      string         `json:"label,omitzero"`
	CreatedAt  time.Time      `json:"createdAt"`
	Cases      []PinnedCase   `json:"cases"`
	Members    []MemberSketch `json:"members"`
	Runs       int            `json:"runs" doc:"Repeats of each member on each case."`
	RetryCount int            `json:"retryCount"`
	Budget     *money.USD     `json:"budget,omitzero" doc:"USD. With an origin, it is shared by all of that one's launches, and may have changed since."`
	Origin     Origin         `json:"origin,omitzero" doc:"What launched it, as in plan:<id>/<fillId>. Absent for a hand launch."`
	Rescore    *RescoreSource `json:"rescore,omitzero" doc:"Present if the jobs score the stored workspaces of another launch, whose cases, members and runs this one repeats."`
}

// PinnedCase is one case of a launch.
type PinnedCase struct {
	Slug              string `json:"slug"`
	Version           string `json:"version"`
	Variant           string `json:"variant"`
	MaxRuntimeSeconds int    `json:"maxRuntimeSeconds"`
}

// MemberSketch is what lists show of a member. Its Pin is stored apart.
type MemberSketch struct {
	ModelID     string     `json:"modelId" doc:"The model of the root agent."`
	Preset      string     `json:"ggPreset,omitzero" doc:"The configuration's name at launch."`
	ConfigID    string     `json:"ggConfigId,omitzero"`
	Fingerprint string     `json:"fingerprint" doc:"Equal for sets that differ only in names."`
	Binding     string     `json:"binding,omitzero" doc:"Equal for one configuration on the same models. With a case, it makes a cell."`
	MaxCost     *money.USD `json:"maxCost,omitzero" doc:"USD per run."`
}

// Pin is everything that enqueue fixes about a member. The maps are keyed by model id.
type Pin struct {
	CapabilitySet capset.Set                  `json:"ggCapabilitySet"`
	Windows       map[string]int              `json:"ggModelWindows" doc:"Tokens."`
	Providers     map[string][]PinnedProvider `json:"ggModelProviders" doc:"In the order that the run tries them."`
	Modalities    map[string][]string         `json:"ggModelModalities" doc:"A model that is missing has unknown modalities."`
	Prices        map[string]money.Rate       `json:"ggModelPrices" doc:"List prices, in USD per token."`
}

// PinnedProvider is a candidate as a job keeps it.
type PinnedProvider struct {
	Provider      string       `json:"provider"`
	Quantization  string       `json:"quantization"`
	Tag           string       `json:"tag"`
	ContextLength int          `json:"contextLength"`
	Ignore        []string     `json:"ignore,omitempty" doc:"The provider's other endpoints that the tag also matches, which a request rules out."`
	Tariff        money.Tariff `json:"tariff,omitzero" doc:"The endpoint's own prices, at which each request's worst case is reserved."`
}

// JobRequest is all that a runner needs to conduct a job.
type JobRequest struct {
	TestCase          string `json:"testCase"`
	Version           string `json:"version"`
	Variant           string `json:"variant"`
	Harness           string `json:"harness"`
	Model             string `json:"model"`
	MaxRuntimeSeconds int    `json:"maxRuntimeSeconds"`
	RetryCount        int    `json:"retryCount"`
	Fingerprint       string `json:"fingerprint"`
	RescoreOf         string `json:"rescoreOf,omitzero" doc:"The run whose stored workspace the job scores. Such a job has no session, and its pin is empty."`
	Pin
}

const harness = "gg"

// Size is the number of jobs, retries aside.
func (l LaunchRecord) Size() int {
	if l.Rescore != nil {
		return len(l.Rescore.RunSuffixes)
	}
	return len(l.Cases) * len(l.Members) * l.Runs
}

// JobIDs lists the jobs in queue order.
func (l LaunchRecord) JobIDs() []string {
	ids := make([]string, l.Size())
	for i := range ids {
		ids[i] = ref{Launch: l.ID, Index: i}.id()
	}
	return ids
}

// cell says what job number index runs. Jobs go repeat by repeat, so a launch
// that is stopped early is still balanced.
func (l LaunchRecord) cell(index int) (repeat, testCase, member int) {
	if l.Rescore != nil {
		index = l.Rescore.getRunRef(index).Index
	}
	members, cells := len(l.Members), len(l.Members)*len(l.Cases)
	return index / cells, index % cells / members, index % members
}
