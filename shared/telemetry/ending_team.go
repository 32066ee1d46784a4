package telemetry

import "slices"

// unserved is an agent that its providers failed for good.
type unserved struct{ AgentID, ModelID string }

// addTeammate notes each agent beside the root that is lost to its providers. The team's result then
// says nothing of its models, unless an agent that starts later on the same model finishes.
func (e *Ending) addTeammate(agent *foldedAgent, event Event) {
	lost := false
	switch p := event.Payload.(type) {
	case AgentSpawned:
		for _, other := range e.Unserved {
			if other.ModelID == p.ModelID {
				agent.Replaces = append(agent.Replaces, other.AgentID)
			}
		}
	case Usage:
		if p.Tokens.Total() > 0 {
			e.noteAnswering(p.ModelID)
		}
	case AssistantMessage:
		e.noteAnswering(agent.ModelID)
	case TurnOutcome:
		switch {
		case p.ByModel:
		case p.ErrorType == ModelRetryExhausted, p.ErrorType == ModelProviderMismatch, p.ErrorType == ModelAuth, p.ByProvider:
			lost = true
		case p.ErrorType == ModelRejected:
			lost = slices.Contains([]string{"402", "404", "408"}, e.httpStatus()) || !slices.Contains(e.Answering, agent.ModelID)
		case p.Outcome == OutcomeFinished && len(agent.Replaces) > 0:
			e.Unserved = slices.DeleteFunc(slices.Clone(e.Unserved), func(other unserved) bool { return slices.Contains(agent.Replaces, other.AgentID) })
		}
	}
	if lost && !agent.Root && agent.ModelID != "" {
		e.Unserved = append(slices.Clip(e.Unserved), unserved{event.AgentID, agent.ModelID})
	}
}

func (e *Ending) noteAnswering(modelID string) {
	if !slices.Contains(e.Answering, modelID) {
		e.Answering = append(slices.Clip(e.Answering), modelID)
	}
}
