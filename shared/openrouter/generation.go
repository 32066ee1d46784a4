package openrouter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/money"
)

// MaxGenerationIDLength bounds the generation id that a reply keeps. A longer one is dropped.
const MaxGenerationIDLength = 128

// ErrGenerationNotFound means that OpenRouter has no record of the generation. It writes one some seconds after a request ends.
var ErrGenerationNotFound = errors.New("OpenRouter has no record of the generation")

// BuildFreeUsage returns the usage of a request that was not billed, which is known to be zero and not unknown.
func BuildFreeUsage() Usage {
	return Usage{Prompt: new(int64), Completion: new(int64), Cost: &money.USD{}}
}

type wireGeneration struct {
	TotalCost    wirePrice `json:"total_cost"`
	UpstreamCost wirePrice `json:"upstream_inference_cost"`
	OwnKey       bool      `json:"is_byok"`
	// The native counts are the ones that are billed. The others come from a normalizing tokenizer.
	NativePrompt     *int64 `json:"native_tokens_prompt"`
	NativeCompletion *int64 `json:"native_tokens_completion"`
	NativeCached     *int64 `json:"native_tokens_cached"`
	NativeReasoning  *int64 `json:"native_tokens_reasoning"`
	Prompt           *int64 `json:"tokens_prompt"`
	Completion       *int64 `json:"tokens_completion"`
}

// GetGeneration returns what the request with that generation id used and cost. Usage.Cost is never nil.
func (c Chat) GetGeneration(ctx context.Context, id string) (Usage, error) {
	const maxBodyBytes = 1 << 20
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.URL, "/")+"/generation?id="+url.QueryEscape(id), nil)
	if err != nil {
		return Usage{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	response, err := c.HTTP.Do(request)
	if err != nil {
		return Usage{}, fmt.Errorf("looking up generation %s: %w", id, err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return Usage{}, ErrGenerationNotFound
	} else if response.StatusCode != http.StatusOK {
		return Usage{}, fmt.Errorf("looking up generation %s: HTTP %d", id, response.StatusCode)
	}
	var body wireReply[wireGeneration]
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxBodyBytes), &body); err != nil {
		return Usage{}, fmt.Errorf("decoding generation %s: %w", id, err)
	}
	data := body.Data
	usage := Usage{Prompt: cmp.Or(data.NativePrompt, data.Prompt), Completion: cmp.Or(data.NativeCompletion, data.Completion)}
	usage.PromptDetails.Cached, usage.CompletionDetails.Reasoning = data.NativeCached, data.NativeReasoning
	if usage.Cost = sumBill(data.TotalCost.amount, data.UpstreamCost.amount, data.OwnKey); usage.Cost == nil {
		return Usage{}, fmt.Errorf("generation %s has no cost", id)
	}
	return usage, nil
}
