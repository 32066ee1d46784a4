package harness

import (
	"fmt"
	"strings"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

func read(path string) standin.Reply { return standin.Use("read_file", map[string]any{"path": path}) }

func compactWith(text string, files ...string) standin.Reply {
	return standin.Use("compact", map[string]any{"summary": text, "files": files})
}

// cramped has a window of 20,000 tokens, which reading the file big takes past 80%.
func cramped(t *testing.T) *rig {
	r := newRig(t, testModel)
	r.enable("context-window-override", "", `{"windowLimit":2e4}`)
	r.write("big", strings.Repeat("bulk ", 15_000))
	r.write("small", "a small file")
	return r
}

func (got ran) lastSources(t *testing.T) string {
	prompts := got.wholeRequests(t)
	return joined(prompts[len(prompts)-1], func(e telemetry.PromptEntry) string { return string(e.Source) })
}

func TestCompactionStrategies(t *testing.T) {
	remember := func(name string) standin.Reply {
		return standin.Use("write_memory", map[string]any{"name": name, "description": "d", "body": "the gist"})
	}
	for _, tt := range []struct {
		strategy    string
		script      replies
		turns, kept string
	}{
		{selfSummarization, replies{{Text: "the gist"}}, "progressed ", "memory task_list file_view"},
		{selfCompaction, replies{done(), {Text: "Hm."}, compactWith("the gist", "small", "small")},
			"progressed missing_completion_compaction progressed ", "memory task_list file_view file_view"},
		{memoryCompaction, replies{look(), remember("first"), remember("second")}, "progressed progressed progressed ", "memory task_list file_view"},
		{handoffSummarization, replies{{Text: "the gist"}}, "", "memory task_list file_view"},
		{handoffCompaction, replies{compactWith("the gist", "small")}, "", "memory task_list file_view file_view"},
	} {
		t.Run(tt.strategy, func(t *testing.T) {
			r := cramped(t)
			r.enable("compaction", tt.strategy, `{"summaryHeadroom":0.2}`)
			r.enable("autoload-specs", "locked", `{"images":true}`)
			r.write("spec.md", "the rules")
			r.ProvidedFiles = []string{"spec.md"}
			r.root().Hooks = []capset.Hook{commandHook("pre-compact", "echo x >> count"), commandHook("post-compact", "echo afterwards")}
			first := standin.Reply{Calls: []standin.Call{
				{Name: "read_skill", Arguments: `{"name":"gg-shell"}`}, {Name: "add_task", Arguments: `{"id":"t","title":"the chore"}`},
				{Name: "write_memory", Arguments: `{"name":"first","description":"d","body":"a note"}`},
			}}
			got := r.run(standin.InOrder(append(append(replies{first, read("big")}, tt.script...), done())...))

			check(t, "turns", got.outcomes(t), "progressed progressed "+tt.turns+"finished")
			check(t, "the new window", got.lastSources(t), "system user_prompt skill "+tt.kept+" history user_prompt")
			checkHolds(t, "the new window", got.requests[len(got.requests)-1].Body, "the gist", "the chore", "a note", "the rules", "afterwards")
			event := all[telemetry.Compaction](t, got)[0]
			check(t, "the compaction", []any{event.Strategy, event.TriggerFullness >= 0.8, event.AfterTokens < 5000, event.SummaryFallback, r.read("count")},
				[]any{tt.strategy, true, true, false, "x\n"})
		})
	}
}

func TestCompactionFiresAtOneLessHeadroom(t *testing.T) {
	r := cramped(t)
	r.enable("compaction", handoffSummarization, `{"summaryHeadroom":0}`)
	tokens := all[telemetry.ContextBreakdown](t, r.run(standin.ByTurn(read("big"), done())))[1].TotalTokens
	r.enable("compaction", handoffSummarization, `{"summaryHeadroom":0.5}`)
	for limit, want := range map[int]int{2 * tokens: 1, 2*tokens + 1: 0} {
		r.enable("context-window-override", "", fmt.Sprintf(`{"windowLimit":%d}`, limit))
		check(t, fmt.Sprint("compactions of ", tokens, " tokens in ", limit), r.run(standin.InOrder(read("big"), done())).summary.Compactions, want)
	}
}

func TestHandoffToAnotherModel(t *testing.T) {
	r := cramped(t)
	r.addModel("lab/scribe")
	r.root().Reasoning = &capset.Reasoning{Effort: "high"}
	r.enable("compaction", handoffCompaction, `{"summaryHeadroom":0.2,"model":"lab/scribe"}`)
	summary := compactWith(" ")
	summary.Usage = &standin.Usage{Completion: 5, Cost: "0.5"}
	got := r.run(standin.InOrder(read("big"), standin.Fail(400, "tool_choice is not supported"), summary, done()))

	forced, unforced := got.requests[1], got.requests[2]
	checkHolds(t, "the first try", forced.Body, `"model":"lab/scribe"`, `"tool_choice":{"function":{"name":"compact"},"type":"function"}`, `tool big\n----\nbulk`)
	checkHolds(t, "the second try", unforced.Body, `"tool_choice":"auto"`)
	check(t, "roles", joined(forced.Messages, func(m standin.ChatMessage) string { return m.Role }), "system user user user user")
	check(t, "requests with reasoning", joined(got.requests, func(r standin.ChatRequest) string {
		return fmt.Sprint(strings.Contains(string(r.Body), `"reasoning":{"effort":"high"}`))
	}), "true false false true")
	slot := got.summary.SlotCosts[1]
	check(t, "its cost", fmt.Sprint(slot.ModelID, " ", slot.Cost.Actual, slot.WorkCost), "lab/scribe 0.5 <nil>")
	check(t, "fallback", all[telemetry.Compaction](t, got)[0].SummaryFallback, true)
}

func TestCompactionThatFails(t *testing.T) {
	for want, tt := range map[string]struct {
		params string
		reply  standin.Reply
	}{
		"0 compaction_failed 1 ":            {``, compactWith("s", "big")},
		"0 compaction_failed 3 ":            {`,"maxRetries":2`, compactWith("s", "big")},
		"1 internal_error 0 harness_failed": {``, standin.Fail(500, "x")},
		"1 internal_error 0 no_credit":      {``, standin.Fail(402, "x")},
	} {
		r := cramped(t)
		r.enable("compaction", handoffCompaction, `{"summaryHeadroom":0.2`+tt.params+`}`)
		got := r.run(standin.InOrder(read("big"), tt.reply))
		check(t, "ending", fmt.Sprint(got.exit, " ", got.Status, " ", got.summary.Compactions, " ", got.Outage()), want)
	}
}

func TestAMockCompactsByEveryStrategy(t *testing.T) {
	for _, strategy := range []string{selfSummarization, selfCompaction, memoryCompaction, handoffSummarization, handoffCompaction} {
		r := newRig(t, "mock/demo")
		r.ModelWindows["mock/demo"], r.ProvidedFiles = 20_000, []string{"big"}
		r.write("big", strings.Repeat("bulk ", 15_000))
		r.enable("autoload-specs", "", `{"images":false}`)
		r.enable("compaction", strategy, `{"summaryHeadroom":0.2}`)
		got := r.run(standin.ByTurn(done()))
		check(t, strategy, []any{got.Status, got.summary.Compactions, got.summary.Errors.Errors}, []any{"completed", 1, 0})
	}
}

func TestAgentManagedContext(t *testing.T) {
	r := cramped(t)
	r.enable("agent-managed-context", "", `{"topFileViews":1}`)
	r.root().Tools = append(r.root().Tools, "evict_file_view", "archive_thread", "search_archive")
	archive := func(first, last int) standin.Reply {
		return standin.Use("archive_thread", map[string]any{"ranges": [][]int{{first, last}}})
	}
	evict := standin.Use("evict_file_view", map[string]any{"path": "./big"})
	got := r.run(standin.InOrder(standin.Use("read_skill", map[string]any{"name": "gg-shell"}), read("small"), read("big"),
		evict, evict, archive(1, 6), archive(1, 6), standin.Use("search_archive", map[string]any{"query": "SMALL FILE"}), done()))

	check(t, "the last role of each request", joined(got.requests, func(r standin.ChatRequest) string { return r.Messages[len(r.Messages)-1].Role }),
		"user tool tool user tool tool tool tool tool")
	if signal := got.requests[3].Last(); !strings.Contains(signal, "- big: 15") || strings.Contains(signal, "small") {
		t.Errorf("signal = %q, want the largest view alone", signal)
	}
	check(t, "failures", got.summary.Errors.ToolFailures, map[string]int{"not-found": 1, "invalid-argument": 1})
	check(t, "freed", joined(all[telemetry.ContextManaged](t, got), func(e telemetry.ContextManaged) string {
		return fmt.Sprint(e.Action, ":", e.Items, ":", e.ReclaimedTokens > 14_000)
	}), "evict_file_views:1:true archive_thread:11:false")
	check(t, "the window", got.lastSources(t), "system user_prompt skill assistant tool_output assistant search_results")
	checkHolds(t, "the search", got.requests[8].Last(), "turn 2, tool: a small file")
}
