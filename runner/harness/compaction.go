package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/harness/hooks"
	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// The compaction strategies.
const (
	selfSummarization    = "self-summarization"
	selfCompaction       = "self-compaction"
	memoryCompaction     = "memory-compaction"
	handoffSummarization = "handoff-summarization"
	handoffCompaction    = "handoff-compaction"
)

const compactCall = "compact"

// compactor is how an agent's window is compacted. The zero value never compacts.
type compactor struct {
	strategy string
	params
	// owed is whether the agent has been told to compact and has not yet.
	owed bool
	// overfull counts the compactions in a row that left the window at the trigger.
	overfull int
}

func newCompactor(profile capset.Profile) compactor {
	capability := profile.Enabled("compaction")
	if capability == nil {
		return compactor{}
	}
	return compactor{strategy: strings.TrimSpace(capability.Implementation), params: paramsOf(capability)}
}

// demand is what the agent is told while it owes a compaction.
func (c compactor) demand() string {
	return map[string]string{selfSummarization: prompt.AskSummary, selfCompaction: prompt.AskCompact, memoryCompaction: prompt.AskMemories}[c.strategy]
}

func (c compactor) forbids(call string) bool {
	return c.owed && (c.strategy != selfCompaction || call != compactCall) && (c.strategy != memoryCompaction || !isMemoryCall(call))
}

func isMemoryCall(name string) bool {
	return slices.ContainsFunc(capset.Vocab().Tools, func(t capset.ToolSpec) bool { return t.Name == name && t.Capability == "memories" })
}

func (a *agent) checkCompaction(defects *defect.List) {
	names := tools.Names(a.offered)
	if a.compactor.strategy == memoryCompaction && !slices.Contains(names, "write_memory") && !slices.Contains(names, "create_memory") {
		a.refuse(defects, "compaction.implementation", "memory-compaction needs the allowlist to grant the call that writes a memory.")
	}
}

// summary is what a new window starts from.
type summary struct {
	Text  string   `json:"summary" doc:"All that is needed to carry on."`
	Files []string `json:"files,omitempty" doc:"The paths of files to show again, as they are now."`
}

func compactTool(declared **summary) tools.Tool {
	const mostFiles = 50
	return tools.New(compactCall, "Replace the conversation so far with a summary, to free context.", func(_ context.Context, args summary) tools.Result {
		if len(args.Files) > mostFiles {
			return tools.Fail(telemetry.FailureLimitExceeded, "List at most %d files.", mostFiles)
		}
		*declared = &args
		return tools.Done("The conversation is compacted after this turn.")
	})
}

func (a *agent) compactionDue() bool {
	return a.compactor.strategy != "" && a.fullness() >= 1-a.compactor.SummaryHeadroom
}

// startCompaction has another model compact the window now, or tells the agent to in its next turn.
func (a *agent) startCompaction(ctx context.Context) {
	if c := &a.compactor; c.strategy == handoffSummarization || c.strategy == handoffCompaction {
		a.compact(ctx, func() summary { return a.handOff(ctx) })
	} else {
		c.owed = true
		if a.programs != nil { // It cannot spend a turn on opening these.
			for _, view := range a.programs.Documentation(func(call string) bool { return !c.forbids(call) }) {
				a.add(viewEntry(view))
			}
		}
		a.tell(c.demand())
	}
}

// compactAfterOverflow compacts a window that the provider has rejected as too large. The agent
// cannot read it either, so whatever the strategy, a call between turns summarizes as much of it as fits.
func (a *agent) compactAfterOverflow(ctx context.Context) {
	a.window.Calibrate(a.window.Entries(), max(a.window.Tokens(), a.windowOf(a.profile.ModelID)))
	a.compact(ctx, func() summary { return a.handOff(ctx) })
}

// compact replaces the window. summarize is called after the pre-compact hooks.
func (a *agent) compact(ctx context.Context, summarize func() summary) {
	c := &a.compactor
	if a.fire(ctx, hooks.PreCompact(c.strategy)); a.status != "" {
		return
	}
	event := telemetry.Compaction{Strategy: c.strategy, TriggerFullness: a.fullness(), BeforeTokens: a.window.Tokens(), BeforeBySource: a.window.Bands()}
	made := summarize()
	if a.status != "" {
		return
	}
	if event.SummaryFallback = strings.TrimSpace(made.Text) == ""; event.SummaryFallback {
		made.Text = prompt.FallbackSummary
	}
	a.reopen(ctx, made)
	event.Summary, event.SummaryTokens, event.Retained = made.Text, window.Estimate(made.Text), a.kit.Retained()
	event.AfterTokens, event.AfterBySource = a.window.Tokens(), a.window.Bands()
	a.emit(event)
	for _, text := range a.fire(ctx, hooks.PostCompact(c.strategy)).Inserted {
		a.window.Append(pinned(telemetry.SourceUserPrompt, text))
	}
	if c.owed, c.overfull = false, c.overfull+1; !a.compactionDue() {
		c.overfull = 0
	}
	if float64(c.overfull) > c.MaxRetries {
		a.fail(telemetry.StatusCompactionFailed, fmt.Sprintf("Compaction left %d tokens in a window of %d, which is still past its trigger.", a.window.Tokens(), a.limit))
	}
}

// reopen starts the window again from what outlives a compaction.
func (a *agent) reopen(ctx context.Context, made summary) {
	// The window's copy of a locked spec may have lost its image.
	locked := slices.DeleteFunc(slices.Clone(a.window.Entries()), func(e *window.Entry) bool { return !e.Pinned || e.Source != telemetry.SourceFileView })
	a.window.Replace(a.opening)
	if a.programs != nil {
		a.bootstrap(ctx)
	}
	for _, skill := range a.kit.SkillBlocks() {
		a.window.Append(pinned(telemetry.SourceSkill, skill))
	}
	a.memoryBlock, a.taskBlock = nil, nil
	a.refreshBlocks()
	a.showBoard()
	a.window.Append(locked...)
	for i, path := range made.Files {
		if slices.Index(made.Files, path) == i {
			a.window.Append(a.shownFile(path, a.kit.View(ctx, path, true)))
		}
	}
	a.window.Append(window.UserText(telemetry.SourceHistory, prompt.Summary(made.Text)))
}
