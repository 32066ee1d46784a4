package harness

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/harness/model"
	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// handOff has the window summarized by a call between turns. The summary is
// blank if the reply was of no use.
func (a *agent) handOff(ctx context.Context) summary {
	request := model.Request{ModelID: strings.TrimSpace(a.compactor.Model), Loops: a.profile.LoopDetection, Aside: true}
	if request.ModelID == "" {
		request.ModelID, request.Reasoning = a.profile.ModelID, a.profile.Reasoning
	}
	var declared *summary
	var offered []tools.Tool
	ask := prompt.HandoffAskSummary
	if a.compactor.strategy == handoffCompaction {
		offered, request.ForcedTool, ask = []tools.Tool{compactTool(&declared)}, compactCall, prompt.HandoffAskCompact
	}
	// Each overflow halves the part of the conversation that is shown.
	const maxAttempts = 3
	result, limit := model.Result{Overflowed: true}, float64(a.windowOf(request.ModelID))/a.window.GetScale()
	for attempt := 0; attempt < maxAttempts && result.Overflowed; attempt, limit = attempt+1, limit/2 {
		request.Window = newWindow(offered...)
		request.Window.Append(window.SystemText(prompt.HandoffSystem))
		request.Window.Append(a.thread(int(limit))...)
		request.Window.Append(window.UserText(telemetry.SourceUserPrompt, ask))
		result = a.ask(ctx, request)
	}
	switch {
	case a.endIfStopped(ctx, result):
	case result.Final() && !result.ByModel:
		a.fail(telemetry.StatusInternalError, "No summary could be had. "+result.Detail)
	case result.ErrorType != "":
		a.log(telemetry.LevelWarn, "%s", result.Detail)
	default:
		for _, call := range result.Reply.Calls {
			tools.Call(ctx, offered, call.Name, jsontext.Value(call.Arguments))
		}
		if declared != nil {
			return *declared
		}
		return summary{Text: result.Reply.Text}
	}
	return summary{}
}

// thread shows the conversation to a model with the given window. Where it does
// not fit, the task and the latest messages are kept.
func (a *agent) thread(limit int) []*window.Entry {
	const shareForThread = 0.9
	var shown []*window.Entry
	excess := -int(shareForThread * float64(limit))
	for _, entry := range a.window.Entries() {
		if !slices.Contains([]telemetry.Source{telemetry.SourceSystem, telemetry.SourceSkill, telemetry.SourceMemory}, entry.Source) {
			message := window.UserText(entry.Source, prompt.Labelled(strings.TrimSpace(entry.Role+" "+entry.Label), entry.Transcript()))
			shown, excess = append(shown, message), excess+message.Tokens()
		}
	}
	first := 1
	for ; excess > 0 && first < len(shown); first++ {
		excess -= shown[first].Tokens()
	}
	if first > 1 {
		a.log(telemetry.LevelWarn, "The summarizing model's window is too small, so it is not shown the oldest %d messages.", first-1)
	}
	return slices.Delete(shown, 1, first)
}
