package runs

import (
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

// Spend is tokens and what they cost.
type Spend struct {
	Tokens telemetry.Tokens `json:"tokens" required:"false"`
	Cost   RunCost          `json:"cost" required:"false"`
}

// ModelSpend is one model's part of a run.
type ModelSpend struct {
	ModelID string `json:"modelId" doc:"As the set binds it."`
	Spend
	Unpriced []UnpricedGeneration `json:"unpricedGenerations,omitempty" doc:"The requests whose cost is not known yet. Each leaves the list when its look-up succeeds."`
}

// RunCost is a cost in USD, taken two ways.
type RunCost struct {
	Comparable      *money.USD `json:"comparable" required:"false" doc:"Each model's tokens at its own list price."`
	Actual          *money.USD `json:"actual" required:"false" doc:"What was billed. Null unless all of it is known."`
	AtLeast         *money.USD `json:"atLeast,omitzero" doc:"Where actual is null, the part of the bill that is known."`
	AtMost          *money.USD `json:"atMost,omitzero" doc:"Where actual is null, atLeast plus the worst case of each unpriced request, if that is known."`
	RunnerLost      bool       `json:"runnerLost,omitzero" doc:"The spend is that of a lost runner's last heartbeat, so both costs are null and the tokens are a lower bound."`
	UnpricedReplies int        `json:"unpricedReplies,omitzero" doc:"Replies that began and never told their usage. With any, both costs are null and the tokens are a lower bound."`
}
