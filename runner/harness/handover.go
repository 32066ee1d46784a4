package harness

import (
	"context"
	"slices"

	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// What can become of a module in a transition.
const (
	carried     = "carried"
	linked      = "linked"
	copied      = "copied"
	dropped     = "dropped"
	initialized = "initialized"
	absent      = "absent"
)

// identifyModules names the history and the archive.
func (a *agent) identifyModules(store *tools.Session, b birth) {
	identify := func(kind, before string) telemetry.AgentModule {
		id, origin := store.Identify(b.handover, kind, before)
		return telemetry.AgentModule{Kind: kind, ModuleID: id, Enabled: true, Origin: origin, Writable: true}
	}
	var history, archive string
	if b.from != nil {
		history, archive = b.from.history.ModuleID, b.from.archive.ModuleID
	}
	a.history, a.archive = identify("history", history), a.kit.Module("archive")
	if a.profile.Enabled("agent-managed-context") != nil {
		a.archive = identify("archive", archive)
	}
}

// handOver makes a fork or a successor of the agent, and the event that tells of it.
// If it cannot, it ends the agent and returns nil.
func (a *agent) handOver(ctx context.Context, kind string, b birth) (*agent, telemetry.AgentTransition) {
	event := telemetry.AgentTransition{Kind: kind, ToAgentID: b.id, ProfileID: b.profile.Slug}
	b.parentID, b.from, b.handover.From = a.id, a, a.kit
	next, defects := a.newAgent(ctx, a.tools, b)
	if len(defects) > 0 {
		a.fail(telemetry.StatusInternalError, "An agent could not start: "+defects[0].String())
		return nil, event
	}
	next.turns, next.errors.since = a.turns, a.turns
	// A fork's brief comes after the task that its conversation opens on.
	next.opening[1] = a.opening[1].Copy(true)
	if next.isFork = b.handover.Fork || a.isFork; next.isFork && !b.handover.Fork {
		next.opening = append(next.opening, a.opening[2].Copy(true))
	}
	next.window.Replace(next.opening)
	if next.archive.Origin != tools.OriginCreated {
		next.managed.TakeArchive(a.managed)
	}
	if b.handover.Takes("history") {
		next.takeHistory(a)
		if next.programs != nil {
			next.programs.TakeLibrary(a.programs)
		}
	} else {
		for _, skill := range next.kit.SkillBlocks() {
			next.window.Append(pinned(telemetry.SourceSkill, skill))
		}
	}
	if next.place != nil {
		event.State = next.place.Name
	}
	before := a.modules()
	for i, after := range next.modules() {
		event.Modules = append(event.Modules, telemetry.ModuleTransfer{
			Kind: after.Kind, Disposition: disposition(before[i], after, b.handover), FromModuleID: before[i].ModuleID, ToModuleID: after.ModuleID,
		})
	}
	return next, event
}

func disposition(before, after telemetry.AgentModule, handover tools.Handover) string {
	switch same := before.ModuleID == after.ModuleID; {
	case !after.Enabled && same:
		return absent
	case !after.Enabled:
		return dropped
	case same && !handover.Fork && handover.Takes(after.Kind):
		return carried
	case same:
		return linked
	case after.Origin == tools.OriginForked || after.Origin == tools.OriginTransferred:
		return copied
	}
	return initialized
}

// takeHistory continues another agent's conversation under this one's system prompt.
func (a *agent) takeHistory(from *agent) {
	a.window.Replace(a.opening[:1])
	var unanswered []openrouter.ToolCall
	for _, entry := range from.window.Entries()[1:] {
		own := entry.Copy(a.profile.ModelID == from.profile.ModelID)
		a.window.Append(own)
		switch {
		case entry == from.memoryBlock:
			a.memoryBlock = own
		case entry == from.taskBlock:
			a.taskBlock = own
		case entry.Source == telemetry.SourceSkill && len(a.kit.SkillBlocks()) == 0:
			a.window.Retire(own)
		case entry.Role == openrouter.RoleAssistant:
			unanswered = entry.Calls
		}
		if entry.Role == openrouter.RoleTool && len(unanswered) > 0 {
			unanswered = unanswered[1:]
		}
		if entry.Source == telemetry.SourceFileView {
			a.specs = slices.DeleteFunc(a.specs, func(spec *window.Entry) bool { return spec.ID() == entry.ID() && spec.Pinned == entry.Pinned })
		}
	}
	for _, call := range unanswered {
		a.add(resultEntry(openrouter.Message{Role: openrouter.RoleTool, CallID: call.ID}, tools.Result{Text: prompt.NotCarriedOut}))
	}
	if a.models.TextOnly(a.profile.ModelID) {
		a.window.DropImages(prompt.ImageDropped, a.window.Entries())
	}
}

// pinOpening adds a note that outlives compaction.
func (a *agent) pinOpening(text string) {
	note := pinned(telemetry.SourceUserPrompt, text)
	a.opening = append(a.opening, note)
	a.window.Append(note)
}
