package harness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

const racParams = `{"language":"typescript","timeoutSecs":%g,"maxMemoryBytes":33554432,"docViewTypes":{"return":true,"parameters":false,"errors":true}}`

// newRaCRig is a fresh profile as a RaC agent, with every operation on its allowlist and no error ceiling.
func newRaCRig(t testing.TB, modelID string) *rig {
	r := newRig(t, modelID)
	r.enable("responses-as-code", "", fmt.Sprintf(racParams, 30.0))
	r.root().Tools, r.root().Operations, r.limits().MaxConsecutiveErrors = nil, allOperations(), nil
	return r
}

func allOperations() (ids []string) {
	for _, operation := range capset.Vocab().Operations {
		ids = append(ids, operation.ID)
	}
	return ids
}

func (r *rig) withhold(operations ...string) {
	r.root().Operations = slices.DeleteFunc(r.root().Operations, func(id string) bool { return slices.Contains(operations, id) })
}

const (
	finishProgram = `gg.session.finish("Done.")`
	forced        = `"tool_choice":{"function":{"name":"submit_program"},"type":"function"}`
)

// submitting submits the programs in order, and then finishes.
func submitting(sources ...string) standin.Script {
	return standin.InOrder(programs(append(sources, finishProgram)...)...)
}

// told returns what followed the reply of a turn, counted from 1, in the next request.
func (got ran) told(turn int) string {
	var texts []string
	for _, message := range got.requests[turn].Messages {
		if texts = append(texts, message.Text()); message.Role == "assistant" {
			texts = nil
		}
	}
	return strings.Join(texts, "\n")
}

func TestProbesSendWhatARaCAgentOpensOn(t *testing.T) {
	r := newRaCRig(t, testModel)
	for i, capability := range r.root().Capabilities {
		if slices.Contains([]string{"skills", "memories", "tasks"}, capability.ID) {
			r.root().Capabilities[i].Enabled = false
		}
	}
	r.enable("read-file", "default-cap", `{"lineCap":250}`)
	r.enable("autoload-specs", "", `{"images":false}`)
	r.root().OpeningTurn = capset.OpeningTurn{Modules: []string{"files", "shell"}, Functions: []string{"docs.search", "views.open_text", "files.write_file", "shell.shell"}}
	r.write("brief.md", "One.\nTwo.\n")
	r.ProvidedFiles = []string{"brief.md"}
	request := r.run(submitting()).requests[0]

	language, _ := prompt.LanguageOf("typescript")
	var got, want []string
	for _, m := range prompt.WorkspaceSurface(language).Opening(r.box.Workspace(), r.Prompt, r.root().OpeningTurn, []prompt.File{{Path: "brief.md", Text: "One.\nTwo.\n"}}) {
		want = append(want, m.Role+m.CallID+": "+m.Text)
	}
	for _, m := range request.Messages {
		got = append(got, m.Role+m.ToolCallID+": "+m.Text())
	}
	check(t, "the opening", got, want)
	check(t, "the tools", request.ToolNames(), []string{prompt.SubmitProgram})
	checkHolds(t, "the request", request.Body, forced)
}

func TestTheOpeningTurnIsWhatItsProgramWouldOpen(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.write("src/a.txt", "a")
	r.root().OpeningTurn.Modules = append(r.root().OpeningTurn.Modules, "board")
	seeded := r.run(submitting())
	checkHolds(t, "the opening", seeded.told(0), "Text: Workspace\n----\n", "src/\n  a.txt")
	checkHolds(t, "the log", jsonOf(t, all[telemetry.Log](t, seeded)), "leaves out the module board")

	var program string
	for _, message := range all[telemetry.ContextMessage](t, seeded) {
		if len(message.ToolCalls) > 0 && message.ToolCalls[0].ID == prompt.BootstrapCall {
			program = jsonOf(t, message.ToolCalls[0].Args)
		}
	}
	r.root().OpeningTurn = capset.OpeningTurn{}
	replayed := r.run(submitting("eval((" + program + ").program)"))
	check(t, "an empty opening turn's messages", len(replayed.requests[0].Messages), 2)
	check(t, "the views", replayed.told(1), seeded.told(0))
}

func TestEachFailureIsAnErrorTurnThatTheRunOutlives(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.enable("responses-as-code", "", fmt.Sprintf(racParams, 1.0))
	r.withhold("files.write_file")
	failures := []struct{ program, kind, errorType, told string }{
		{"let n = 0;\nwhile (true) n++;", "sandbox_limit", "sandbox_timeout", "line 2: while (true) n++;"},
		{"const all: string[] = [];\nfor (;;) all.push('x'.repeat(1e6));", "sandbox_limit", "sandbox_out_of_memory", "more than 32 MiB"},
		{"const a = 1;\nconst b = (;", "transpile", "transpile_syntax", "line 2: const b = (;"},
		{"gg.views.openText('before', 'kept');\n" + finishProgram + ";\nthrow new Error('late');", "program_fault", "program_throw", "line 3: throw"},
		{"\ngg.files.writeFile('a.txt', 'a');", "program_fault", "program_unknown_name", "gg.files.writeFile is not available to you."},
		{"gg.files.readFile('absent.txt');", "program_fault", "program_api_error", "gg.files.readFile failed (not-found)"},
		{"gg.files.editFile('a.txt');", "program_fault", "program_api_error", "gg.files.editFile(path: string, oldString: string, newString: string): void"},
		{" ", "missing_completion", "missing_completion_no_program", "held no program"},
	}
	var programs []string
	for _, failure := range failures {
		programs = append(programs, failure.program)
	}
	got := r.run(submitting(programs...))
	outcomes := all[telemetry.TurnOutcome](t, got)
	for i, failure := range failures {
		check(t, failure.program, outcomes[i].Error+" "+outcomes[i].ErrorType, failure.kind+" "+failure.errorType)
		checkHolds(t, failure.program, got.told(i+1), failure.told)
	}
	checkHolds(t, "the answer to a late throw", got.told(4), prompt.Revoked, "Text: before\n----\nkept")
	check(t, "the status", got.Status, telemetry.StatusCompleted)
	e := got.summary.Errors
	check(t, "the counts", []int{e.SandboxLimit, e.Transpile, e.ProgramFault, e.MissingCompletion, got.summary.CodeExecutions}, []int{2, 1, 4, 1, 8})
	check(t, "the summaries", joined(all[telemetry.CodeExecution](t, got), func(c telemetry.CodeExecution) string { return c.Finished }), "       Done.")
	for _, band := range all[telemetry.ContextBreakdown](t, got)[len(failures)].BySource {
		if band.Tokens == 0 && slices.Contains([]telemetry.Source{"compiler_error", "runtime_error", "text_view", "docs_view", "search_results"}, band.Source) {
			t.Errorf("the window holds no %s", band.Source)
		}
	}
}

func TestFunctionsShareTheirToolsWork(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.enable("read-file", "default-cap", `{"lineCap":2}`)
	r.root().Hooks = []capset.Hook{commandHook("post-write", "echo linted"), {Event: "pre-write", Action: capset.HookAction{Type: "built-in", Script: new("refuse-empty-write")}}}
	r.write("big.txt", strings.Repeat("é\r\n", 100_000))
	got := r.run(submitting(`
		gg.files.writeFile("d/a.txt", "one\ntwo\nthree\n");
		gg.files.editFile({ path: "d/a.txt", oldString: "two", new_string: "2" });
		gg.files.writeFile("copy.txt", gg.files.readFile("big.txt"));
		let refused; try { gg.files.writeFile("empty.txt", "") } catch (e) { refused = e.code }
		gg.tasks.addTask("t1", "First"); gg.tasks.addTask("t2", "Second", { blockedBy: ["t1"] });
		gg.memories.writeMemory("plan", "The plan", "Keep going.");
		gg.skills.readSkill("gg-filesystem");
		console.log("unseen");
		gg.views.openText("results", JSON.stringify([
			gg.files.readFile("d/a.txt", 2, 1), gg.files.listDir("d"), gg.files.search("^(2|three)", undefined, 1), gg.files.search("absent"),
			gg.shell.shell("echo out; echo err >&2; exit 3"), refused,
		]));
		gg.views.openText("record", { text: "a", n: 1, half: "😀".slice(0, 1) });
		gg.views.openFile("d/a.txt");`))
	check(t, "the outcomes", got.outcomes(t), "progressed finished")
	checkHolds(t, "what the model is told", got.told(1),
		`["2\n",["a.txt"],[{"line":2,"path":"d/a.txt","text":"2"}],[],{"exitCode":3,"output":"out\n[stderr]\nerr","stderr":"err\n","stdout":"out\n"},"refused"]`,
		"ok\n\nlinted\n\n[There are more than 1 matches", "prints is not shown", "`gg.files.editFile` suits small changes",
		"Text: record\n----\n{\n  \"text\": \"a\"", "\"half\": \"\uFFFD\"", "File: d/a.txt:1-2 of 3 lines\n----\none\n2\n", "Keep going.", "Second")
	check(t, "a file past a view's size, copied", r.read("copy.txt") == r.read("big.txt"), true)
	check(t, "the shell's origins", joined(all[telemetry.Shell](t, got), func(s telemetry.Shell) string { return s.Origin }), "hook hook hook program")
	check(t, "tool events", len(all[telemetry.ToolCall](t, got)), 0)

	execution, results := all[telemetry.CodeExecution](t, got)[0], all[telemetry.APIResult](t, got)
	check(t, "the counts", []int{execution.APICalls, execution.ToolCalls, len(results), len(all[telemetry.APICall](t, got))}, []int{17, 14, 18, 18})
	check(t, "the refused call", results[4], telemetry.APIResult{Operation: "files.write_file", Failure: telemetry.FailureRefused})
	check(t, "the logs", execution.Logs, []string{"unseen"})
	check(t, "the mode", got.summary.ExecutionMode+" "+got.summary.ProgramLanguage, "responses_as_code typescript")
}

func TestDocumentationIsSearchedOpenedCountedAndClosed(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.enable("docview-close", "", `{}`)
	r.enable("agent-managed-context", "", `{"topFileViews":5}`)
	r.withhold("tasks.remove_task")
	r.write("a.txt", "alpha")
	got := r.run(submitting(
		`gg.docs.search("task"); gg.views.openDocsView("gg.tasks.updateTask"); gg.views.openDocsView("gg.files.listDir"); gg.files.listDir()`,
		`gg.files.listDir(); gg.views.openDocsView("files.list_dir"); gg.views.openText("note", "beta"); gg.views.openFile("a.txt")`,
		`gg.docs.close("gg.files.listDir"); gg.views.close("note"); gg.views.close("./a.txt")`,
		`gg.files.listDir(); gg.docs.closeAll()`,
		`gg.views.openDocsView("gg.tasks.removeTask")`,
	))
	check(t, "the outcomes", got.outcomes(t), "progressed progressed progressed progressed program_api_error finished")
	checkHolds(t, "the views", got.told(1), "gg.tasks.addTask: Add a task", `gg.tasks.updateTask(id: string, title?: string, description?: string, status?: "pending" | "in_progress" | "done"): void`)
	check(t, "a withheld function is listed", strings.Contains(got.told(1), "removeTask"), false)
	checkHolds(t, "opening twice", got.told(2), "open already")
	check(t, "undocumented calls", got.summary.UndocumentedCalls.Operations, map[string]int{"files.list_dir": 2, "docs.close": 1, "views.close": 2, "docs.close_all": 1})
	check(t, "what was closed", joined(all[telemetry.ContextManaged](t, got), func(c telemetry.ContextManaged) string { return c.Action }),
		"close_docs_views close_text_views evict_file_views close_docs_views close_search_views")
	for _, message := range got.requests[4].Messages {
		if text := message.Text(); strings.HasPrefix(text, "Documentation") || strings.HasSuffix(text, "alpha") || strings.HasSuffix(text, "beta") {
			t.Errorf("a closed view is still sent: %s", text)
		}
	}
}

func TestTheLibraryMendsAndRerunsPrograms(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.enable("program-library", "", `{"keep":3,"idLength":4}`)
	got := r.run(submitting(
		"// Count.\ngg.views.openText('sum', String(1 +));",
		`gg.programs.rerun(gg.programs.history()[0].id, "1 +", "1 + 2")`,
		`const all = gg.programs.history(); gg.views.openText("kept", all.map((p) => [p.turn, p.status, p.id.length]).join(" ") + gg.programs.get(all[2].id))`,
		`gg.programs.rerun(gg.programs.history().at(-1).id); gg.views.openText("size", String(gg.programs.history().length)); throw 1`,
		`for (;;) gg.programs.rerun(gg.programs.history()[0].id)`,
	))
	checkHolds(t, "the first answer", got.told(1), "It is kept as program ")
	checkHolds(t, "the mended program", got.told(2), "The rerun: ok", "Text: sum\n----\n3")
	checkHolds(t, "the history", got.told(3), "1,compile,4 2,success,4 2,success,4// Count.", "1 + 2")
	checkHolds(t, "a program that fails reruns nothing", got.told(4), "Text: size\n----\n3")
	check(t, "a rerun after a failure", strings.Contains(got.told(4), "The rerun"), false)
	checkHolds(t, "reruns without end", got.told(5), "8 programs again")
}

func TestEveryOperationIsCallableWhereItsCapabilityIsOn(t *testing.T) {
	held := map[string]bool{}
	for _, memories := range []string{"scratchpad", "keyword-search"} {
		r := newRaCRig(t, testModel)
		r.enable("memories", memories, `{"scope":"isolated","maxCount":0,"maxLenPerMemory":0,"maxTotalLen":0,"maxLenIndex":0,"maxLenDescription":0,"maxResults":0}`)
		r.enable("compaction", "self-compaction", `{"summaryHeadroom":0.2}`)
		r.enable("agent-managed-context", "", `{"topFileViews":5}`)
		r.enable("project-management", "", `{"maxEpics":1,"maxIssues":1,"maxRetries":0,"mergeAgentId":"root"}`)
		r.enable("subagents", "", `{"maxDepth":1}`)
		r.enable("program-library", "", `{"keep":0,"idLength":2}`)
		for _, id := range []string{"exec", "fork", "docview-close"} {
			r.enable(id, "", `{}`)
		}
		r.root().Subagents = []capset.RosterEntry{{AgentID: "root", Scopes: []string{"subagent", "implementer"}}}
		got := r.run(submitting(`for (const m in gg) for (const f in gg[m]) {
			gg.views.openDocsView("gg." + m + "." + f);
			try { gg[m][f](...Array(20).fill(1)); throw "took it" } catch (e) { if (e.code !== "invalid-argument") throw e }
		}`))
		check(t, "the outcomes", got.outcomes(t), "progressed finished")
		for _, call := range all[telemetry.APICall](t, got) {
			held[call.Operation] = true
		}
	}
	for _, operation := range capset.Vocab().Operations {
		if !held[operation.ID] && operation.Role != "review" && operation.HeldBy != "placement" { // The tests of teams make those.
			t.Errorf("%s was never callable", operation.ID)
		}
	}
}

func TestCompactionUnderRaC(t *testing.T) {
	fill := standin.Submit(`gg.views.openText("bulk", "word ".repeat(9000))`)
	for strategy, tt := range map[string]struct {
		replies          []standin.Reply
		outcomes, demand string
	}{
		"self-summarization":    {[]standin.Reply{{Text: "The gist."}}, "progressed", prompt.AskSummary},
		"handoff-summarization": {[]standin.Reply{{Text: "The gist."}}, "", ""},
		"self-compaction": {
			[]standin.Reply{standin.Submit(`gg.files.listDir()`), standin.Submit(`1`), standin.Submit(`gg.context.compact("The gist.", ["a.txt"])`)},
			"program_api_error missing_completion_compaction progressed", "gg.context.compact(summary: string, files?: string[])",
		},
		"memory-compaction": {[]standin.Reply{standin.Submit(`gg.memories.writeMemory("m", "Progress", "The gist.")`)}, "progressed", "gg.memories.writeMemory("},
	} {
		t.Run(strategy, func(t *testing.T) {
			r := newRaCRig(t, testModel)
			r.write("a.txt", "a")
			r.enable("context-window-override", "", `{"windowLimit":10000}`)
			r.enable("compaction", strategy, `{"summaryHeadroom":0.2}`)
			got := r.run(standin.InOrder(slices.Concat([]standin.Reply{fill}, tt.replies, []standin.Reply{standin.Submit(finishProgram)})...))
			check(t, "the outcomes", strings.Fields(got.outcomes(t)), strings.Fields("progressed "+tt.outcomes+" finished"))
			checkHolds(t, "the demand", got.told(1), tt.demand)
			check(t, "a program is forced", strings.Contains(string(got.requests[1].Body), forced), !strings.HasSuffix(strategy, "summarization"))
			reopened := got.told(len(got.requests) - 1)
			checkHolds(t, "the new window", reopened, "Documentation: files, shell", "Text: Workspace", "The gist.")
			check(t, "the old view is kept", strings.Contains(reopened, "word word"), false)
		})
	}
}

func TestHooksUnderRaC(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.root().Hooks = []capset.Hook{commandHook("agent-stop", "test -f done || { echo not yet; exit 1; }")}
	got := r.run(submitting(finishProgram, `gg.files.writeFile("done", "")`))
	check(t, "the outcomes", got.outcomes(t), "progressed progressed finished")
	checkHolds(t, "the refusal", got.told(1), "not yet")
	check(t, "the summaries", joined(all[telemetry.CodeExecution](t, got), func(c telemetry.CodeExecution) string { return c.Finished }), "Done.  Done.")

	r.root().Hooks = []capset.Hook{{Event: "pre-shell", Action: capset.HookAction{Type: "custom", Source: new("exit 1")}}}
	got = r.run(submitting(`try { gg.shell.shell("true") } catch {} gg.files.writeFile("done", "after")`))
	check(t, "a broken hook's status, and what ran after it", got.Status+r.read("done"), telemetry.StatusHookError)
}

func TestOneProgramRunsForEachReply(t *testing.T) {
	r := newRaCRig(t, testModel)
	several := standin.Use("read_file", map[string]any{"path": "a"})
	several.Calls = slices.Concat(several.Calls, standin.Submit(`gg.views.openText("first", "")`).Calls, standin.Submit(finishProgram).Calls)
	got := r.run(standin.InOrder(several, standin.Reply{Text: "I am thinking."}, standin.Submit(finishProgram)))
	check(t, "the outcomes", got.outcomes(t), "progressed missing_completion_no_program finished")
	check(t, "the answers", got.told(1), strings.Join([]string{prompt.OtherTool, "ok", prompt.ExtraProgram, "Text: first\n----\n"}, "\n"))
}

func TestTheMockDrivesRaC(t *testing.T) {
	r := newRaCRig(t, "mock/default")
	got := r.run(submitting())
	check(t, "the status and errors", fmt.Sprint(got.Status, got.summary.Errors.Errors), "completed0")
	checkHolds(t, "the page", r.read("index.html"), "mock model")
}

func TestALoopOfCallsEndsWithItsRun(t *testing.T) {
	r := newRaCRig(t, testModel)
	r.limits().MaxRuntimeSecs = new(uint64(100))
	r.onEvent = func(line []byte) {
		if strings.Contains(string(line), `"type":"api_result"`) {
			r.clock.mu.Lock()
			defer r.clock.mu.Unlock()
			r.clock.skippedMinutes.Add(1) // Advance would send a heartbeat from within this event.
		}
	}
	got := r.run(submitting(`for (;;) try { gg.shell.shell("true") } catch {}`))
	check(t, "the status, outcomes and calls", fmt.Sprintln(got.Status, got.outcomes(t), len(all[telemetry.APICall](t, got))), "timed_out progressed 2\n")
}

func TestAnErrorThatAProgramCatchesStillReachesTheModel(t *testing.T) {
	const printed = "The program caught this error, and printed it: "
	got := newRaCRig(t, testModel).run(submitting(
		"async function main() {\n  null.x;\n}\nmain().catch(console.error);",
		`try { gg.files.readFile("absent") } catch (e) { console.error("Failed: " + e.message) }`,
		`try { gg.files.readFile("absent") } catch (e) { gg.views.openText("why", e); gg.views.openText("nothing", undefined); gg.views.openDocsView(gg.files.editFile) }`))
	checkHolds(t, "the first answer", got.told(1), printed+"TypeError", "at line 2: null.x;")
	checkHolds(t, "the second", got.told(2), printed+"gg.files.readFile failed (not-found)")
	checkHolds(t, "the third", got.told(3), "Text: why\n----\nError: gg.files.readFile failed (not-found)", "Text: nothing\n----\nnull", "Documentation: gg.files.editFile")
	check(t, "the outcomes", got.outcomes(t), "progressed progressed progressed finished")
}

func TestAMissedDocumentationNameLeadsToTheRightOne(t *testing.T) {
	got := newRaCRig(t, testModel).run(submitting(`gg.views.openDocsView("writeFile")`, `gg.views.openDocsView("gg.files")`, `gg.views.openDocsView("zebra")`))
	checkHolds(t, "the answer to a short name", got.told(1), "Give a full name: gg.files.writeFile.")
	checkHolds(t, "to a module", got.told(2), "gg.files.readFile, ", "gg.files.tree")
	checkHolds(t, "to neither", got.told(3), `gg.docs.search("") lists them.`)
}
