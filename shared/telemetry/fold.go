package telemetry

import (
	"maps"
	"math"
	"slices"
)

// Fold sums up a session event by event, and can be read at any point. Its zero
// value is ready. It is not safe for concurrent use. As JSON, it is a checkpoint to go on from.
type Fold struct {
	summary SessionSummary
	// reportedUnpriced is the LoopAbortUnpriced of the harness's own summary, once that has come.
	reportedUnpriced *int
	agents           map[string]*foldedAgent
	providers        providerFold
	// issuesDone has every issue ever seen, and whether it was ever done.
	issuesDone map[string]bool
	ending     Ending
}

type foldedAgent struct {
	ModelID string
	// Root is true of the first agent and of those that succeed it.
	Root bool
	// ServedBy is the provider whose reply the turn in hand has had.
	ServedBy string
	// Replaces lists the unserved agents that it was spawned after, on their model.
	Replaces []string
}

// Add takes in the next event. Types that no figure depends on are ignored.
func (f *Fold) Add(event Event) {
	s, agent := &f.summary, f.agent(event.AgentID)
	switch p := event.Payload.(type) {
	case SessionStarted:
		s.Limits = LimitsInForce(p.CapabilitySet.Limits)
	case AgentSpawned:
		agent.ModelID, agent.Root = p.ModelID, p.Depth == 0 && event.IssueID == ""
		s.SubagentCount = s.AgentsSpawned
		s.AgentsSpawned++
		s.MaxSubagentDepth = max(s.MaxSubagentDepth, p.Depth)
	case AgentSurface:
		if s.ExecutionMode == "" {
			s.ExecutionMode, s.ProgramLanguage, s.EffectiveTools = p.ExecutionMode, p.ProgramLanguage, p.Tools
		}
	case ContextBreakdown:
		if p.Fullness != nil {
			if s.FinalFullness = p.Fullness; *p.Fullness >= 1 {
				s.RanOutOfContext = true
				s.ContextOverflowCount++
			}
		}
	case Compaction:
		s.Compactions++
	case ToolResult:
		if s.ToolCalls++; !p.OK {
			count(&s.Errors.ToolFailures, string(p.Failure), 1)
		}
	case Usage:
		s.addUsage(p)
	case UsageMissing:
		s.slot(p.ProfileID, p.ModelID).WithoutUsage++
	case ResponseRejected:
		s.RejectedResponses = sumKnown(s.RejectedResponses, &RejectedResponses{1, p.Tokens, p.Cost}, func(a, b RejectedResponses) RejectedResponses {
			return RejectedResponses{a.Count + b.Count, a.Tokens.Add(b.Tokens), a.Cost.Add(b.Cost)}
		})
	case TurnOutcome:
		s.addOutcome(p)
	case LimitExceeded:
		if agent.Root {
			s.LimitHit = &p.Breach
		}
	case CodeExecution, BoardState, IssueReview:
		f.addTeamwork(p)
	case SessionSummarized:
		f.reportedUnpriced = new(p.Summary.LoopAbortUnpriced)
	case SessionEnded:
		s.TerminalStatus = p.Status
	}
	f.providers.add(agent, event.Payload)
	f.ending.add(agent, event)
}

// Summary returns the figures so far, which later events do not change.
func (f *Fold) Summary() SessionSummary {
	s := f.summary
	s.SlotCosts = slices.Clone(s.SlotCosts)
	s.Errors.ByType, s.Errors.ToolFailures = maps.Clone(s.Errors.ByType), maps.Clone(s.Errors.ToolFailures)
	s.UndocumentedCalls.Operations = maps.Clone(s.UndocumentedCalls.Operations)
	s.ProviderStats = f.providers.sorted()
	if f.reportedUnpriced != nil {
		// Only the harness knows which discarded replies it found a price for.
		s.LoopAbortUnpriced = *f.reportedUnpriced
		// An external one tells of them nowhere else, so they are taken as the first model's.
		if len(s.SlotCosts) > 0 && f.Unpriced() == 0 {
			s.SlotCosts[0].WithoutUsage = s.LoopAbortUnpriced
		}
	}
	return s
}

// Cost returns what has been billed so far, or nil if nothing reported a cost.
func (f *Fold) Cost() *Cost { return f.summary.Cost }

// Unpriced counts the replies that Cost leaves out.
func (f *Fold) Unpriced() (replies int) {
	for _, slot := range f.summary.SlotCosts {
		replies += slot.WithoutUsage + slot.WithoutCost
	}
	return replies
}

func (f *Fold) agent(id string) *foldedAgent {
	if f.agents == nil {
		f.agents = map[string]*foldedAgent{}
	}
	if f.agents[id] == nil {
		f.agents[id] = &foldedAgent{}
	}
	return f.agents[id]
}

func (s *SessionSummary) slot(profileID, modelID string) *SlotCost {
	i := slices.IndexFunc(s.SlotCosts, func(c SlotCost) bool { return c.ProfileID == profileID && c.ModelID == modelID })
	if i < 0 {
		i, s.SlotCosts = len(s.SlotCosts), append(s.SlotCosts, SlotCost{ProfileID: profileID, ModelID: modelID})
	}
	return &s.SlotCosts[i]
}

func (s *SessionSummary) addUsage(u Usage) {
	slot := s.slot(u.ProfileID, u.ModelID)
	if u.Cost == nil {
		slot.WithoutCost++
	}
	slot.Tokens, slot.Cost, s.Cost = slot.Tokens.Add(u.Tokens), slot.Cost.Add(u.Cost), s.Cost.Add(u.Cost)
	if u.Figure == FigureWork {
		slot.WorkCost, s.WorkCost = slot.WorkCost.Add(u.Cost), s.WorkCost.Add(u.Cost)
	}
}

func (s *SessionSummary) addOutcome(turn TurnOutcome) {
	e := &s.Errors
	e.Turns++
	e.LoopAborts += turn.LoopAborts
	e.LoopAbortWords += turn.LoopAbortWords
	e.LoopAbortChars += turn.LoopAbortChars
	s.LoopAbortUnpriced += turn.LoopAborts
	if turn.ErrorType != ModelLengthCapped {
		s.MaxResponseChars = max(s.MaxResponseChars, turn.ResponseChars)
		s.MaxResponseOutputTokens = max(s.MaxResponseOutputTokens, turn.ResponseOutputTokens)
	}
	if turn.Outcome != OutcomeError {
		return
	}
	e.Errors++
	e.MaxConsecutive = max(e.MaxConsecutive, turn.ConsecutiveErrors)
	count(&e.ByType, turn.ErrorType, 1)
	switch turn.Error {
	case ErrorModelAPI:
		e.ModelAPI++
	case ErrorMissingCompletion:
		e.MissingCompletion++
	case ErrorTranspile:
		e.Transpile++
	case ErrorProgramFault:
		e.ProgramFault++
	case ErrorSandboxLimit:
		e.SandboxLimit++
	}
}

// addTeamwork counts programs and the board.
func (f *Fold) addTeamwork(payload Payload) {
	s := &f.summary
	switch p := payload.(type) {
	case CodeExecution:
		s.CodeExecutions++
		s.CompileMs = min(s.CompileMs+max(p.CompileMs, 0), math.MaxFloat64) // JSON has no infinity.
		s.UndocumentedCalls.Calls += p.UndocumentedCalls.Calls
		for operation, calls := range p.UndocumentedCalls.Operations {
			count(&s.UndocumentedCalls.Operations, operation, calls)
		}
	case BoardState:
		if f.issuesDone == nil {
			f.issuesDone = map[string]bool{}
		}
		for _, issue := range p.Issues {
			wasDone := f.issuesDone[issue.ID]
			if issue.Status == "done" && !wasDone {
				s.IssuesCompleted++
			}
			f.issuesDone[issue.ID] = wasDone || issue.Status == "done"
		}
		s.IssuesCreated = len(f.issuesDone)
	case IssueReview:
		switch p.Phase {
		case "requested":
			s.IssueReviews++
		case "changes_requested":
			s.ReviewCycles++
			s.IssuesReopened++
		case "approved":
			s.ReviewCycles++
		}
	}
}

func count(counts *map[string]int, key string, more int) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[key] += more
}
