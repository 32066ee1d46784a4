package harness

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

func TestAFreshConfigurationDoesATask(t *testing.T) {
	r := newRig(t, testModel)
	write := standin.Use("write_file", map[string]any{"path": "a.txt", "contents": "one"})
	write.Text, write.Usage = "Writing.", &standin.Usage{Prompt: 1000, Cached: 400, Completion: 300, Reasoning: 100, Cost: "0.1"}
	finish := done()
	finish.Usage = &standin.Usage{Prompt: 10, Completion: 20, Cost: "0.2000000000000000001"}
	got := r.run(standin.ByTurn(write, standin.Use("shell", map[string]any{"command": "cp a.txt b.txt"}), finish))

	check(t, "ending", fmt.Sprint(got.exit, " ", got.Status, " ", r.read("b.txt")), "0 completed one")
	const turn = "turn_started context_breakdown usage context_message context_message "
	check(t, "events", strings.Join(got.types, " "),
		"session_started agent_spawned agent_modules agent_surface memory_state tasks_state skills_state agent_status "+
			turn+"context_message prompt assistant_message tool_call tool_result turn_outcome turn_timing "+
			turn+"prompt tool_call shell tool_result turn_outcome turn_timing "+
			turn+"prompt tool_call tool_result turn_outcome turn_timing "+
			"agent_status slot_usage session_summary session_ended")
	check(t, "cost", got.summary.WorkCost.Actual.String(), "0.3000000000000000001")
	check(t, "tokens", jsonOf(t, all[telemetry.Usage](t, got)[0].Tokens), `{"uncachedInput":600,"cachedInput":400,"output":200,"reasoning":100}`)
	check(t, "tools", got.summary.EffectiveTools, got.requests[0].ToolNames())
	spelt := map[string]string{}
	for _, message := range all[telemetry.ContextMessage](t, got) {
		spelt[message.ID] = message.Content
	}
	check(t, "the last request, rebuilt from telemetry",
		joined(got.wholeRequests(t)[2], func(e telemetry.PromptEntry) string { return spelt[e.ID] }),
		joined(got.requests[2].Messages, standin.ChatMessage.Text))
}

func TestTheRequestIsPinned(t *testing.T) {
	r := newRig(t, testModel)
	r.root().Reasoning, r.root().CustomInstructions = &capset.Reasoning{MaxTokens: new(uint64(2048))}, "Prefer <tabs>."
	r.root().Tools = []string{"list_dir"}
	thinking := look()
	thinking.Reasoning = "Let me look at the folder first."
	got := r.run(standin.ByTurn(thinking, standin.Use("shell", map[string]any{"command": "true"}), done()))

	request := got.requests[1]
	var body map[string]any
	if err := json.Unmarshal(request.Body, &body); err != nil {
		t.Fatal(err)
	}
	delete(body, "messages")
	delete(body, "tools")
	key := all[telemetry.SessionStarted](t, got)[0].RoutingKey
	check(t, "body", strings.ReplaceAll(jsonOf(t, body), key, "K"), `{"model":"lab/model",`+
		`"plugins":[{"enabled":false,"id":"context-compression"},{"enabled":false,"id":"web"}],"prompt_cache_key":"K",`+
		`"provider":{"allow_fallbacks":false,"order":["a/fp8"],"quantizations":["fp8"]},"reasoning":{"max_tokens":2048},`+
		`"service_tier":"default","session_id":"K","stream":true,"stream_options":{"include_usage":true},"tool_choice":"auto","usage":{"include":true}}`)
	check(t, "headers", []any{request.Header.Get("Authorization"), request.Header.Get("X-Session-Id"), len(key)}, []any{"Bearer " + testKey, key, 24})
	check(t, "reasoning", string(request.Messages[2].ReasoningDetails),
		`[{"format":"unknown","index":0,"signature":"signed","text":"Let me look at the folder first.","type":"reasoning.text"}]`)
	check(t, "tools", request.ToolNames(), []string{"list_dir", "finish"})
	check(t, "the task", string(request.Messages[1].Content), `"Do the task."`)
	check(t, "a call outside the allowlist", all[telemetry.ToolResult](t, got)[1].Failure, telemetry.FailureUnavailable)
	checkHolds(t, "the system prompt", request.Messages[0].Text(), "Prefer <tabs>.", r.box.Workspace())
}

func TestCacheMarkers(t *testing.T) {
	r := newRig(t, "anthropic/claude-test")
	r.root().PromptCacheTTL = "extended"
	got := r.run(standin.ByTurn(append(slices.Repeat([]standin.Reply{look()}, 13), done())...))
	markers := func(request standin.ChatRequest) (found []string) {
		for i, message := range request.Messages {
			if _, marker, ok := strings.Cut(string(message.Content), `"cache_control":`); ok {
				found = append(found, fmt.Sprint(i, marker))
			} else if message.Content.Kind() == '"' {
				t.Errorf("message %d is a string, want parts", i)
			}
		}
		return found
	}
	const hour, standard = `{"ttl":"1h","type":"ephemeral"}}]`, `{"type":"ephemeral"}}]`
	check(t, "turn 1", markers(got.requests[0]), []string{"1" + hour})
	check(t, "turn 14", markers(got.requests[13]), []string{"1" + hour, "15" + hour, "23" + hour, "27" + standard})
}

func TestPinnedBlocksAreAppended(t *testing.T) {
	task := func(id string) standin.Reply {
		return standin.Use("add_task", map[string]any{"id": id, "title": "Title " + id})
	}
	got := newRig(t, testModel).run(standin.ByTurn(task("a"), look(), task("b"), done()))
	for i, request := range got.requests[1:] {
		before := got.requests[i].Messages
		check(t, "the start of a request", request.Messages[:len(before)], before)
	}
	checkHolds(t, "the task list", got.requests[3].Last(), "Title a", "Title b")
	check(t, "sources", joined(got.wholeRequests(t)[3], func(e telemetry.PromptEntry) string { return string(e.Source) }),
		"system user_prompt assistant tool_output history assistant tool_output assistant tool_output task_list")
}

func TestRefusals(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*rig)
		want   []string
	}{
		"every defect at once": {func(r *rig) {
			r.enable("fork", "", `{}`)
			r.limits().MaxParallel, r.ModelProviders[testModel][1].Tag, r.ModelWindows = nil, "", nil
		}, []string{"limits.maxParallel", "capabilities.fork", "no context window", "needs candidates"}},
		"programs": {func(r *rig) {
			r.enable("responses-as-code", "", `{"language":"python","timeoutSecs":1,"maxMemoryBytes":1,"docViewTypes":true}`)
		}, []string{"typescript and javascript"}},
		"no agents":        {func(r *rig) { r.CapabilitySet.Agents = nil }, []string{"agents"}},
		"no skills folder": {func(r *rig) { r.enable("skills", "", `{"dir":"gone","builtIns":{}}`) }, []string{"skills.params.dir"}},
		"a missing spec": {func(r *rig) {
			r.enable("autoload-specs", "", `{"images":false}`)
			r.ProvidedFiles = []string{"gone.md"}
		}, []string{"agent `root`: gone.md"}},
		"a template": {func(r *rig) { r.root().SystemPromptTemplate = "{{> a}}" }, []string{"agent `root`: systemPromptTemplate"}},
		"no way to write a memory": {func(r *rig) {
			r.enable("compaction", memoryCompaction, `{"summaryHeadroom":0.2}`)
			r.root().Tools = nil
		}, []string{"compaction.implementation"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, testModel)
			tt.change(r)
			got := r.run(standin.ByTurn(done()))
			check(t, "ending", fmt.Sprint(got.exit, " ", got.Status, " ", len(got.requests)), "1 error 0")
			check(t, "events", strings.Join(got.types, " "), "session_started "+strings.Repeat("log ", len(tt.want))+"session_ended")
			checkHolds(t, "the errors", strings.Join(got.Errors, "\n"), tt.want...)
		})
	}
}

func TestHooks(t *testing.T) {
	r := newRig(t, testModel)
	r.CapabilitySet.Hooks = []capset.Hook{commandHook("session-start", "echo welcome"), commandHook("session-end", "echo over > end")}
	r.root().Hooks = []capset.Hook{commandHook("agent-start", "echo begin"), commandHook("agent-stop", "test -f ok || { echo write ok first; exit 1; }")}
	both := done()
	both.Calls = append(both.Calls, standin.Call{Name: "write_file", Arguments: `{"path":"ok","contents":"y"}`})
	got := r.run(standin.ByTurn(standin.Finish(" "), done(), both))
	check(t, "turns", got.outcomes(t), "progressed progressed finished")
	checkHolds(t, "the opening", got.requests[0].Body, "welcome", "begin")
	checkHolds(t, "the answer to finish", got.requests[2].Last(), "write ok first")
	check(t, "the session-end hook's file", r.read("end"), "over\n")
}

func TestABrokenHookEndsTheAgent(t *testing.T) {
	for _, event := range []string{"agent-start", "pre-shell", "agent-stop"} {
		r := newRig(t, testModel)
		r.root().Hooks = []capset.Hook{{Event: event, Action: capset.HookAction{Type: "custom", Source: new("exit 1")}}}
		got := r.run(standin.ByTurn(standin.Use("shell", map[string]any{"command": "true"}), done()))
		check(t, event, fmt.Sprint(got.exit, " ", got.Status), "0 hook_error")
	}
}

func TestCancel(t *testing.T) {
	for name, tt := range map[string]struct {
		reply standin.Reply
		turns string
	}{
		"file": {look(), "progressed"}, "file, between retries": {standin.Fail(500, "x"), ""}, "context": {standin.Reply{Fault: standin.Silence}, ""},
	} {
		r := newRig(t, testModel)
		var cancel func()
		r.ctx, cancel = context.WithCancel(r.ctx)
		got := r.run(func(standin.ChatRequest) standin.Reply {
			if name == "context" {
				cancel()
			} else if err := os.WriteFile(r.CancelFile, nil, 0o600); err != nil {
				t.Error(err)
			}
			return tt.reply
		})
		cancel()
		check(t, name, []any{got.exit, got.summary.TerminalStatus, got.tags(), got.outcomes(t)}, []any{0, "canceled", "a/fp8", tt.turns})
	}
}

func TestAPanicEndsOnlyItsSession(t *testing.T) {
	r := newRig(t, testModel)
	broken := &http.Client{Transport: &http.Transport{Proxy: func(*http.Request) (*url.URL, error) { panic("a defect") }}}
	var stream []byte
	options := r.buildOptions("http://127.0.0.1", r.clock, func(line []byte) { stream = append(stream, line...) })
	options.Chat.HTTP = broken
	exit := Run(r.ctx, r.Invocation, options)
	check(t, "exit code", exit, outcome.ExitFailed)
	checkHolds(t, "the events", stream, "a defect", `"outcome":"fatal"`, `"terminalStatus":"internal_error"`)
}

func TestAMockNeedsNoProvider(t *testing.T) {
	r := newRig(t, "mock/demo")
	r.ModelProviders = nil
	got := r.run(standin.ByTurn(done()))
	check(t, "ending", fmt.Sprint(got.Status, len(got.requests), got.summary.Errors.ToolFailures, got.summary.Cost.Actual), "completed0 map[] 0")
	check(t, "calls", joined(all[telemetry.ToolCall](t, got), func(c telemetry.ToolCall) string { return c.Name }),
		"read_skill write_memory add_task write_file complete_task finish")
	checkHolds(t, "index.html", r.read("index.html"), "<h1>")
}
