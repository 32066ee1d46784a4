// Package openrouter reads OpenRouter's public listings, which need no key. It
// keeps three answers apart: listed, not listed, and could not be asked.
// Chat streams completions, which do need one.
package openrouter

import (
	"time"

	"git.example/cabinet.git/shared/money"
)

// UnknownQuantization is the level of an endpoint that declares none.
const UnknownQuantization = "unknown"

// Model is one entry of the models listing.
type Model struct {
	ID   string
	Name string
	// Created is when OpenRouter added the model, in UTC; zero if it does not say.
	Created time.Time
	// ContextLength is the largest endpoint's window; 0 is unknown.
	ContextLength   int
	InputModalities []string
	// Pricing is that of one provider, which need not be the developer.
	Pricing Pricing
	// ReasoningEfforts is nil where the listing does not say.
	ReasoningEfforts   []string
	ReasoningMandatory bool
	// SupportsReasoningBudget says that the model honors reasoning.max_tokens.
	SupportsReasoningBudget bool
}

// Listing is a model's endpoints listing. The order of Endpoints means nothing,
// and routers and moving aliases have none.
type Listing struct {
	// ID is the model whose endpoints these are. For a retired id it is the successor. It is "" if the reply does not say.
	ID              string
	Name            string
	Description     string
	InputModalities []string
	Endpoints       []Endpoint
}

// Endpoint is one way in which a provider serves a model. Neither Provider nor
// Tag is unique within a listing.
type Endpoint struct {
	// Provider is the display name, never blank. Compare by ProviderKey.
	Provider string
	// Tag is the routing slug, such as google-vertex/global/flex.
	Tag string
	// ServiceTier is lowercase, and "" where the listing names none.
	ServiceTier string
	// Quantization is lowercase, and never blank.
	Quantization  string
	ContextLength int
	Pricing       Pricing
	// Tariff adds cache writes, long-prompt tiers and fees to Pricing.
	Tariff money.Tariff
	// Parameters are the request parameters it supports, in lowercase.
	Parameters []string
}

// Pricing holds prices in USD per token. A nil price is unknown, and a price
// that follows the clock is at its peak.
type Pricing struct {
	Input     *money.USD
	Output    *money.USD
	CacheRead *money.USD
	// CacheReadUnknown marks a nil CacheRead that was listed but is no price,
	// as opposed to one that is absent.
	CacheReadUnknown bool
	// Discount is the fraction that has already been taken off these prices.
	Discount float64
}
