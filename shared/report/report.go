// Package report says what the runs of a launch, a plan or a comparison show:
// how each member does, at what cost, and which members the runs tell apart.
//
// Every case weighs the same in a member's figures, however many runs it has.
package report

import (
	"slices"

	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/stats"
)

// Report is worked out afresh on every read.
type Report struct {
	Summary      string             `json:"summary" doc:"The answer, in a sentence or two."`
	Notes        []string           `json:"notes" doc:"What to bear in mind when reading the figures."`
	Cases        []CaseVariant      `json:"cases"`
	Members      []MemberFigures    `json:"members" doc:"In the order that they were given."`
	Ranking      []int              `json:"ranking" doc:"Indexes of members from best to worst: complete ones first, then by score, then by comparable cost."`
	Differences  []MemberDifference `json:"differences" doc:"Every pair or, past 16 members, each against the best. The better members' pairs come first."`
	Counted      int                `json:"counted" doc:"The runs that the figures rest on."`
	Unfinished   int                `json:"unfinished" doc:"Jobs that are waiting or under way."`
	LeftOut      []LeftOut          `json:"leftOut"`
	Spent        *money.USD         `json:"spent,omitzero" doc:"For a launch, the USD billed for every attempt, counted or not. Absent if any of it is unknown."`
	SpentAtLeast *money.USD         `json:"spentAtLeast,omitzero" doc:"For a launch without spent, the part of it that is known."`
	Missing      *MissingRuns       `json:"missing,omitzero" doc:"Present if some runs have a score and others, which were asked for, have no result."`
	BudgetStop   *BudgetStop        `json:"budgetStop,omitzero"`
	Rescored     []RescoredCase     `json:"rescored,omitempty" doc:"For a launch, the cases whose runs have been rescored."`
	Baseline     *Baseline          `json:"baseline,omitzero"`
}

// CaseVariant is a variant of a case's version.
type CaseVariant struct {
	Slug    string `json:"slug"`
	Version string `json:"version"`
	Variant string `json:"variant"`
}

// String is SLUG@VERSION, with :VARIANT unless that is the base one.
func (c CaseVariant) String() string {
	if c.Variant == "" || c.Variant == cases.BaseVariant {
		return c.Slug + "@" + c.Version
	}
	return c.Slug + "@" + c.Version + ":" + c.Variant
}

// Identity says which member this is.
type Identity struct {
	Name     string   `json:"name" doc:"Unlike that of any other member."`
	ConfigID string   `json:"ggConfigId,omitzero"`
	Preset   string   `json:"ggPreset,omitzero" doc:"The configuration's name."`
	Models   []string `json:"models"`
}

// MemberFigures is one member's figures.
type MemberFigures struct {
	Identity
	Runs          int                       `json:"runs"`
	Complete      bool                      `json:"complete" doc:"It has runs on every case that any member has. Only such members are ranked."`
	MeanScore     *float64                  `json:"meanScore" doc:"From 0 to 1: the mean over its cases of each one's mean."`
	Interval      *stats.ConfidenceInterval `json:"interval,omitzero" doc:"95%, over its cases or, with one case, over its runs."`
	Bounds        *Bounds                   `json:"bounds,omitzero" doc:"Of the mean score, if any of its runs has no result."`
	PassAtK       []PassAtK                 `json:"passAtK"`
	Comparable    MemberCost                `json:"comparable" doc:"At list prices."`
	Billed        MemberCost                `json:"billed"`
	BilledDiffers bool                      `json:"billedDiffers,omitzero" doc:"The billed cost per run is more than a tenth away from the comparable one."`
	OnFrontier    bool                      `json:"onFrontier" doc:"No other member scores as well for less, or better for as much, at list prices."`
	Cells         []CellFigures             `json:"cells" doc:"One for each case that it has runs on."`
	Mixtures      []Mixture                 `json:"mixtures,omitempty"`
	Outdated      *OutdatedRuns             `json:"outdated,omitzero" doc:"For a plan or a comparison. Its name then says so too."`
}

// Cell returns the member's cell of a case, which is empty if it has no runs there.
func (m MemberFigures) Cell(testCase int) CellFigures {
	if at, found := slices.BinarySearchFunc(m.Cells, testCase, func(c CellFigures, want int) int { return c.Case - want }); found {
		return m.Cells[at]
	}
	return CellFigures{Case: testCase}
}

// PassAtK is the chance of full marks within K runs of a case.
type PassAtK struct {
	K    int     `json:"k"`
	Rate float64 `json:"rate"`
}

// MemberCost is in USD, to twelve decimals.
type MemberCost struct {
	PerRun      *money.USD `json:"perRun" doc:"Null if the cost of any run is unknown."`
	PerSolved   *money.USD `json:"perSolved" doc:"perRun over pass@1. Also null if nothing was solved."`
	AtLeast     *money.USD `json:"atLeast,omitzero" doc:"Where perRun is null, what the known costs come to per run."`
	UnknownRuns int        `json:"unknownRuns,omitzero"`
}

// CellFigures is one member's runs of one case.
type CellFigures struct {
	Case          int        `json:"case" doc:"An index of cases."`
	Runs          int        `json:"runs"`
	Solved        int        `json:"solved" doc:"Runs with full marks."`
	MeanScore     *float64   `json:"meanScore"`
	Comparable    *money.USD `json:"comparable" doc:"USD per run."`
	Billed        *money.USD `json:"billed,omitzero" doc:"USD per run."`
	BilledDiffers bool       `json:"billedDiffers,omitzero" doc:"billed is more than a tenth away from comparable."`
	RunIDs        []string   `json:"runIds"`
}

// Mixture is a control that is not the same in all of a member's runs.
type Mixture struct {
	Variable string         `json:"variable" enum:"fingerprint,harnessVersion"`
	Values   []MixtureValue `json:"values" doc:"The commonest first."`
}

// MixtureValue is one of the values that were pooled.
type MixtureValue struct {
	Value       string                `json:"value"`
	Runs        int                   `json:"runs"`
	RunID       string                `json:"runId" doc:"One run that has it."`
	Differences []portable.Difference `json:"differences,omitempty" doc:"How a fingerprint's set differs from the first value's."`
}

// Difference is one score less another, paired by case.
type Difference struct {
	Cases              int                       `json:"cases" doc:"Those that both sides have runs on."`
	Points             *float64                  `json:"difference" doc:"From -1 to 1. Null without a shared case."`
	Interval           *stats.ConfidenceInterval `json:"interval,omitzero" doc:"95%, clustered by case. With one case it is over that case's runs, and needs two a side."`
	Bounds             *Bounds                   `json:"bounds,omitzero" doc:"Of the difference, if any run of either side has no result."`
	CouldChangeVerdict bool                      `json:"couldChangeVerdict,omitzero" doc:"The verdict is another with the missing runs at the worst score or the best."`
	Sentence           string                    `json:"sentence"`
}

// MemberDifference is member A's score less member B's, where A's is not the lower.
type MemberDifference struct {
	A int `json:"a" doc:"An index of members."`
	B int `json:"b"`
	Difference
	Apart bool `json:"apart" doc:"The interval leaves out 0."`
}

// LeftOut counts the runs that the figures do not include, for one reason.
type LeftOut struct {
	Reason  Reason `json:"reason" enum:"infrastructure,canceled,budget,retried,unscored,surplus,restarted,deleted"`
	Runs    int    `json:"runs"`
	Message string `json:"message"`
}

// Reason is why a run is left out.
type Reason string

// The reasons.
const (
	Infrastructure Reason = "infrastructure"
	Canceled       Reason = "canceled"
	Budget         Reason = "budget"
	Retried        Reason = "retried"
	Unscored       Reason = "unscored"
	Surplus        Reason = "surplus"
	Restarted      Reason = "restarted"
	Deleted        Reason = "deleted"
)
