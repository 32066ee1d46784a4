package harness

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// signReasoning signs each reply's reasoning over its endpoint and its request's messages, as Claude does.
// It rejects a request that replays a signature over anything else, or that has a late system message.
func signReasoning(script standin.Script) standin.Script {
	return func(request standin.ChatRequest) standin.Reply {
		prefix := sha256.New()
		fmt.Fprint(prefix, request.Tag(), request.ToolNames())
		for i, message := range request.Messages {
			if details := string(message.ReasoningDetails); details != "" && !strings.Contains(details, fmt.Sprintf("%x", prefix.Sum(nil))) || i > 0 && message.Role == "system" {
				return standin.Fail(400, "invalid request")
			}
			fmt.Fprint(prefix, message.Role, message.Text(), message.ToolCalls, string(message.ReasoningDetails))
		}
		reply := script(request)
		reply.Reasoning, reply.Signature = "Let me think.", fmt.Sprintf("%x", prefix.Sum(nil))
		return reply
	}
}

func (got ran) countReplayedReasoning() string {
	return joined(got.requests, func(request standin.ChatRequest) string {
		return fmt.Sprint(strings.Count(string(request.Body), `"reasoning_details"`))
	})
}

func TestReasoning_IsReplayedOnlyWhereItIsValid(t *testing.T) {
	const claude = "anthropic/claude-test"
	evict, archive := use("evict_file_view", nil), use("archive_thread", args{"ranges": [][]int{{2, 2}}})
	for name, tt := range map[string]struct {
		script   replies
		expected string
	}{
		"the context trailer":  {replies{read("big"), look(), look()}, "0 1 2 3"},
		"an eviction":          {replies{look(), read("small"), look(), evict, look()}, "0 1 2 3 2 3"},
		"archiving":            {replies{look(), look(), look(), archive, look()}, "0 1 2 3 1 2"},
		"a change of provider": {replies{look(), look(), standin.Fail(404, "gone"), look()}, "0 1 2 0 1"},
	} {
		t.Run(name, func(t *testing.T) {
			r := cramped(t)
			r.staff(member("lead", "", on("agent-managed-context", `{"topFileViews":3}`), on("context-window-override", `{"windowLimit":2e4}`)))
			r.root().ModelID = claude
			r.addModel(claude)
			got := r.run(signReasoning(standin.InOrder(append(tt.script, done())...)))
			check(t, "status and blocks replayed", []string{got.Status, got.countReplayedReasoning()}, []string{"completed", tt.expected})
			check(t, "a trailer was sent", strings.Contains(string(got.requests[1].Body), "Your context holds"), name == "the context trailer")
		})
	}
}

func TestReasoning_OfOtherModelsSurvivesAnEditUntilItIsRejected(t *testing.T) {
	withReasoning := func(reply standin.Reply) standin.Reply {
		reply.Reasoning = "Let me think."
		return reply
	}
	r := cramped(t)
	r.staff(member("lead", "", on("agent-managed-context", `{"topFileViews":3}`)))
	got := r.run(standin.InOrder(withReasoning(read("small")), withReasoning(use("evict_file_view", nil)), standin.Fail(400, "Corrupted thought signature."), done()))
	check(t, "turns, blocks replayed and endpoints", []string{got.outcomes(t), got.countReplayedReasoning(), got.tags()},
		[]string{"progressed progressed finished", "0 1 2 0", "a/fp8 a/fp8 a/fp8 a/fp8"})
}

func TestToolCalls_AreSentBackInAFormThatProvidersAccept(t *testing.T) {
	repeated := together(look(), look())
	repeated.CallID = "call_0"
	withBlank := together(look(), standin.Reply{Calls: []standin.Call{{}}})
	nameless := standin.Reply{Calls: []standin.Call{{Arguments: `{"path":"a"}`}}}
	got := newRig(t, testModel).run(standin.InOrder(repeated, repeated, withBlank, nameless, use("functions.list dir", nil), done()))
	check(t, "turns", got.outcomes(t), "progressed progressed progressed model_parse progressed finished")
	check(t, "calls run", joined(all[telemetry.ToolCall](t, got), func(call telemetry.ToolCall) string { return call.Name }),
		strings.Repeat("list_dir ", 5)+"functions-list-dir finish")
}

func TestTruncatedReply_IsExplainedToTheModel(t *testing.T) {
	got := newRig(t, testModel).run(func(request standin.ChatRequest) standin.Reply {
		if request.Last() == prompt.ReplyTruncated {
			return done()
		}
		return standin.Reply{Text: "So", Finish: "length"}
	})
	check(t, "turns", got.outcomes(t), "model_length_capped finished")
}

// tokenizeDensely reports one token for every two bytes, and rejects a request over window.
func tokenizeDensely(window int64, script standin.Script) standin.Script {
	return func(request standin.ChatRequest) standin.Reply {
		tokens := int64(len(request.Body) / 2)
		if tokens > window {
			return standin.Fail(400, "prompt is too long")
		}
		reply := standin.Reply{Text: "the summary"}
		if len(request.Tools) > 0 && request.Last() != prompt.AskSummary {
			reply = script(request)
		}
		reply.Usage = &standin.Usage{Prompt: tokens, Completion: 10}
		return reply
	}
}

func TestCompaction_FollowsReportedUsageAndOverflows(t *testing.T) {
	const window = 60_000
	for name, tt := range map[string]struct {
		words     int
		reads     int
		overflows bool
	}{"gradual growth": {1000, 16, false}, "one large read": {18_000, 1, true}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testModel)
			r.ModelWindows[testModel], r.ModelProviders[testModel] = window, r.ModelProviders[testModel][:1]
			r.enable("compaction", selfSummarization, `{"summaryHeadroom":0.2}`)
			r.write("text", strings.Repeat("sixsix ", tt.words))
			var script replies
			for range tt.reads {
				script = append(script, read("text"))
			}
			got := r.run(tokenizeDensely(window, standin.InOrder(append(script, done())...)))
			check(t, "status, compactions, errors and whether a request overflowed",
				[]any{got.Status, got.summary.Compactions, got.summary.Errors.Errors, len(all[telemetry.AttemptFailed](t, got)) > 0}, []any{"completed", 1, 0, tt.overflows})
			for _, breakdown := range all[telemetry.ContextBreakdown](t, got) {
				sum := 0
				for _, band := range breakdown.BySource {
					sum += band.Tokens
				}
				check(t, "the sum of the bands", sum, breakdown.TotalTokens)
			}
		})
	}
}

func TestRejectedImage_DoesNotDisableImages(t *testing.T) {
	r := newRig(t, testModel)
	for name, width := range map[string]string{"first.gif": "\x01", "bad.gif": "\x02", "last.gif": "\x03"} {
		r.write(name, "GIF89a"+width+"\x00\x01\x00\x00\x00\x00")
	}
	got := r.run(standin.InOrder(read("first.gif"), read("bad.gif"), standin.Fail(400, "Could not process image"), read("last.gif"), done()))
	check(t, "images in each request", joined(got.requests, func(request standin.ChatRequest) string {
		return fmt.Sprint(strings.Count(string(request.Body), "data:image/gif"))
	}), "0 1 2 1 2")
}

func TestLoweredMaxTokens_LeavesRoomAboveTheReasoningBudget(t *testing.T) {
	r := newPricedRig(t, "0.1")
	if err := json.Unmarshal([]byte(`{"maxTokens":32000}`), &r.root().Reasoning); err != nil {
		t.Fatal(err)
	}
	var sent struct {
		MaxTokens int `json:"max_tokens"`
		Reasoning struct {
			MaxTokens int `json:"max_tokens"`
		} `json:"reasoning"`
	}
	err := json.Unmarshal(r.run(standin.ByTurn(done())).requests[0].Body, &sent)
	if err != nil || cmp.Or(sent.MaxTokens, 10_000) >= 10_000 || sent.Reasoning.MaxTokens != sent.MaxTokens/2 {
		t.Errorf("sent %+v (%v); expected max_tokens under 10,000 and a reasoning budget of half that", sent, err)
	}
}

// newPricedRig has candidates that bill 1 USD per million input tokens and 10 per million output tokens.
func newPricedRig(t *testing.T, maxCost string) *rig {
	r := newRig(t, testModel)
	r.limits().MaxCost = new(money.MustParse(maxCost))
	input := money.MustParse("1").PerToken()
	for i := range r.ModelProviders[testModel] {
		r.ModelProviders[testModel][i].Tariff.Tiers = []money.PriceTier{{Input: input, CachedInput: input, Output: input.Times(10)}}
	}
	return r
}
