package harness

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

func delegating(maxDepth int) capset.Capability {
	return on("subagents", fmt.Sprintf(`{"maxDepth":%d}`, maxDepth))
}

func TestTheExampleMachine(t *testing.T) {
	text, err := os.ReadFile("../../examples/configs/03-fsm.json")
	sandboxtest.Require(t, err)
	var config capset.ConfigInput
	sandboxtest.Require(t, json.Unmarshal([]byte(strings.ReplaceAll(string(text), "z-ai/glm-5.3", "lab/worker")), &config))
	set, defects := capset.BindAndPin(config.CapabilitySet, map[string]string{"planner.primary": "lab/planner"})
	check(t, "defects", len(defects), 0)
	r := newRig(t, testModel)
	r.CapabilitySet = set
	r.staff(set.Agents...)
	move := func(state string) standin.Reply {
		return use("transition_state", args{"state": state, "note": "On to " + state + "."})
	}
	plan := use("add_task", args{"id": "page", "title": "Write the page", "inScope": "a", "outOfScope": "b", "completionCriteria": "c"})
	plan.Reasoning = "Signed by the planner."
	got := r.run(cast{
		"lab/planner":         {together(spawn("planner", "Survey the north."), waitAll()), plan, together(move("verify"), move("build"), move("build"))},
		"Survey the north.":   {spawn("planner", "Deeper."), standin.Finish("All quiet.")},
		"in the state `build": {3: together(put("page.html", "<p>"), use("complete_task", args{"id": "page"})), 4: move("verify")},
	}.play)

	check(t, "status", got.Status, telemetry.StatusCompleted)
	check(t, "the workspace", r.read("page.html"), "<p>")
	check(t, "instances", joined(sent[telemetry.AgentSpawned](t, got), func(e from[telemetry.AgentSpawned]) string {
		return fmt.Sprintf("%s<%s:%s:%d", e.AgentID, e.ParentAgentID, e.is.ProfileID, e.is.Depth)
	}), "root<:planner:0 agent-1<root:planner:1 agent-2<root:worker:0 agent-3<agent-2:worker:0")
	check(t, "states", joined(all[telemetry.FSMState](t, got), func(s telemetry.FSMState) string { return s.FSMID + ":" + s.From + ">" + s.State }),
		"process:>plan process:plan>build process:build>verify")
	check(t, "the planner's calls", got.results(t, "root"), "spawn_subagent wait_for_subagents add_task transition_state:refused transition_state transition_state:refused")
	check(t, "the child's calls", got.results(t, "agent-1"), "spawn_subagent:limit-exceeded finish")
	check(t, "transfers", got.dispositions(t), []string{
		"fsm agent-2: carried absent carried absent absent absent", "fsm agent-3: initialized absent initialized absent absent absent",
	})
	check(t, "who may move", joined(all[telemetry.AgentSurface](t, got), func(s telemetry.AgentSurface) string {
		return fmt.Sprint(slices.Contains(s.Tools, "transition_state"))
	}), "true false true false")
	checkHolds(t, "the planner's window", got.shown(t, "root"), "- build: The task list covers the whole brief.", "- planner: Survey one area")
	checkHolds(t, "the builder's window", got.shown(t, "agent-2"), "All quiet.", "Write the page", "Carried over: history, tasks.", "On to build.")
	last := got.requests[len(got.requests)-1]
	check(t, "the verifier's window", []any{len(last.Messages), last.Prompt()}, []any{3, r.Prompt})
	for _, request := range got.requests {
		if request.Model == "lab/worker" && strings.Contains(string(request.Body), "Signed by") {
			t.Error("one model's reasoning went to another")
		}
	}
	check(t, "turns, counted across successors", all[telemetry.TurnOutcome](t, got)[len(got.requests)-1].Turns, 6)
	got.checkCosts(t)
}

func TestMessagesAndMemories(t *testing.T) {
	r := newTeam(t, member("lead", "heir reader pool", delegating(1), memoriesOn("isolated")),
		member("heir", "", memoriesOn("inherited")), member("reader", "", memoriesOn("read-only")), member("pool", "", memoriesOn("shared")))
	r.limits().MaxParallel, r.limits().MaxTurns = new(uint64(1)), new(uint64(5))
	tell := func(id string) standin.Reply {
		return use("send_message", args{"agentId": id, "message": "Mind the gap."})
	}
	got := r.run(cast{
		"lab/lead": {
			together(note("plan"), spawn("heir", "Go."), spawn("reader", "Go."), spawn("pool", "Go."), spawn("pool", "Go."), spawn("lead", "Go."), tell("agent-1"), tell("root")),
			use("wait_for_subagents", args{"ids": []string{"agent-1", "agent-4"}}), together(tell("agent-1"), waitAll()), done(),
		},
		"lab/heir": {note("found"), done()}, "lab/reader": {note("nope")}, "lab/pool": {note("same"), done()},
	}.play)
	check(t, "the lead's calls", got.results(t, "root"),
		"write_memory"+strings.Repeat(" spawn_subagent", 4)+" spawn_subagent:refused send_message send_message:not-found wait_for_subagents send_message:conflict wait_for_subagents finish")
	check(t, "stores", joined(all[telemetry.AgentModules](t, got), func(m telemetry.AgentModules) string {
		return fmt.Sprint(m.Modules[1].ModuleID, ":", m.Modules[1].Origin, ":", m.Modules[1].Writable)
	}), "memories-0:created:true memories-0:inherited:true memories-0:inherited:false memories-1:profile:true memories-1:profile:true")
	checkHolds(t, "the heir's window", got.shown(t, "agent-1"), "Mind the gap.", "body of plan")
	checkHolds(t, "the lead's window", got.shown(t, "root"), "body of found", "Subagent agent-2 ended: exhausted", "Subagent agent-3 ended: completed.\nDone.")
	check(t, "the second of the pool", got.results(t, "agent-4"), "write_memory:conflict finish")
	check(t, "a child's breach", []any{got.Status, got.exit, got.summary.LimitHit == nil}, []any{telemetry.StatusCompleted, outcome.ExitLimit, true})
	for _, tool := range all[telemetry.AgentSurface](t, got)[2].Tools {
		if strings.Contains(tool, "memor") || strings.Contains(tool, "subagent") {
			t.Errorf("the reader was offered %s", tool)
		}
	}
	got.checkCosts(t)
}

func TestForkAndExec(t *testing.T) {
	r := newTeam(t, member("lead", "closer", delegating(1), on("fork", `{}`), on("exec", `{}`), on("agent-managed-context", `{"topFileViews":1}`)),
		member("closer", "", delegating(1), capset.Capability{ID: "tasks"}))
	r.CapabilitySet.Hooks = []capset.Hook{commandHook("session-start", "echo start >> hooks.txt"), commandHook("session-end", "echo end >> hooks.txt")}
	got := r.run(cast{
		"lab/lead": {
			together(note("before"), use("read_skill", args{"name": "gg-delegation"}), use("fork", args{"prompt": "Take the left."}),
				use("wait_for_subagents", args{"ids": []string{"agent-1"}})),
			use("exec", args{"agent": "closer", "prompt": "Wrap up."}),
		},
		"Take the left.":     {1: note("after"), 2: standin.Finish("Left is done.")},
		"You take over from": {2: waitAll(), 3: done()},
	}.play)
	check(t, "the lead's calls", got.results(t, "root"), "write_memory read_skill fork wait_for_subagents:conflict exec")
	check(t, "transfers", got.dispositions(t), []string{
		"fork agent-1: copied copied copied absent copied copied", "exec agent-2: carried carried dropped absent carried dropped",
	})
	checkHolds(t, "the fork's window", got.shown(t, "agent-1"), r.Prompt, "body of before", "# Skill: gg-delegation")
	closer := got.shown(t, "agent-2")
	checkHolds(t, "the successor's window", closer, "body of before", "Left is done.", "Wrap up.", "Dropped: tasks, archive.")
	check(t, "the fork's memory reached its forker", strings.Contains(closer, "body of after"), false)
	check(t, "session hooks", r.read("hooks.txt"), "start\nend\n")
	got.checkCosts(t)
}

func TestWhatStopsAWholeTeam(t *testing.T) {
	for name, tt := range map[string]struct {
		child  standin.Reply
		status string
		outage telemetry.Outage
	}{
		"a refused key": {standin.Fail(401, "no"), telemetry.StatusAuthError, telemetry.OutageKey},
		"no credit":     {standin.Fail(402, "no"), telemetry.StatusModelError, telemetry.OutageCredit},
		"maxCost":       {look(), telemetry.StatusLimitExceeded, ""},
		// The lead carries on, but its result says nothing of the team.
		"a child's providers": {standin.Fail(503, "busy"), telemetry.StatusCompleted, telemetry.OutageProviders},
		"a child's own doing": {standin.Reply{Text: "No call."}, telemetry.StatusCompleted, ""},
		"a child's refusal":   {standin.Reply{Status: 403, Message: "No.", Metadata: map[string]any{"error_type": "refusal"}}, telemetry.StatusCompleted, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTeam(t, member("lead", "helper", delegating(1)), member("helper", ""))
			r.limits().MaxParallel, r.limits().MaxCost = new(uint64(2)), new(money.MustParse("0.3"))
			got := r.run(cast{"lab/lead": {together(spawn("helper", "A."), spawn("helper", "B."), spawn("helper", "C."), waitAll()), done()}, "lab/helper": {tt.child}}.play)
			check(t, "the ending", []any{got.Status, got.Outage()}, []any{tt.status, tt.outage})
			if len(got.requests) > 31 {
				t.Errorf("%d requests at a cent each passed maxCost by more than the calls in flight", len(got.requests))
			}
		})
	}
}

func TestEveryProfileIsCheckedBeforeAnySpend(t *testing.T) {
	r := newTeam(t, member("lead", "helper", delegating(1)), member("helper", "", on("skills", `{"dir":"gone","builtIns":{}}`)))
	got := r.run(cast{}.play)
	check(t, "status and requests", []any{got.Status, len(got.requests)}, []any{telemetry.StatusRefused, 0})
	checkHolds(t, "the refusal", strings.Join(got.Errors, "\n"), "helper", "skills.params.dir")
}

func TestAPromptNamesOnlyWhatIsNew(t *testing.T) {
	got := newRig(t, testModel).run(standin.ByTurn(look()))
	for i, prompt := range all[telemetry.Prompt](t, got) {
		check(t, "entries kept and named", []int{prompt.RequestKept, len(prompt.Request)}, []int{2 * i, 2})
	}
	check(t, "requests", len(got.requests), 50)
}
