package capset

func (c *checker) checkConfigSlots() {
	passthrough := map[string]bool{}
	for _, input := range c.slots.inputs[len(c.set.ModelSlots):] {
		passthrough[input.Name] = true
	}
	seen := map[string]bool{}
	for i, slot := range c.set.ModelSlots {
		at := c.at(nil, "modelSlots").index(i)
		if c.checkSlotName("R9", at, slot.Name, seen) && passthrough[slot.Name] {
			c.refuse("R15", at.field("name"), "duplicate", slot.Name, "A passthrough slot is already asked for under this name; rename this slot.")
		}
		for j, target := range slot.Targets {
			c.checkTarget(at.field("targets").index(j), target)
		}
	}
}

func (c *checker) checkSlotName(rule string, slot site, name string, seen map[string]bool) bool {
	switch {
	case name == "":
		c.refuse(rule, slot.field("name"), "blank", "", "Give the slot a name.")
	case seen[name]:
		c.refuse(rule, slot.field("name"), "duplicate", name, "An earlier slot has this name; give each its own.")
	default:
		seen[name] = true
		return true
	}
	return false
}

func (c *checker) checkTarget(at site, target SlotTarget) {
	key, declared := c.slots.target(target)
	_, known := c.slots.profiles[target.Agent]
	switch a := c.agents[key.profile]; {
	case !known && c.references[target.Agent] != nil:
		c.refuse("R10", at.below("agent"), "unknown", target.Agent, "A target names its agent by `id`, not by slug.")
	case !known:
		c.follow("R10", at.below("agent"), target.Agent)
	case !declared && !c.slotsUnread(a):
		c.refuseUnknown("R10", at.below("slot"), "slot on agent `"+c.at(a, "").agent+"`", target.Slot, a.slotNames())
	case c.slots.declared[key].Passthrough:
		c.refuse("R11", at, "conflict", a.Slug+"."+target.Slot, "That slot is passthrough, so it would be asked for twice. Remove this target or its `passthrough`.")
	}
}

func (c *checker) checkAgentSlots(a *agent) {
	seen := map[string]bool{}
	for i, slot := range a.ModelSlots {
		at := c.at(a, "modelSlots").index(i)
		if !c.checkSlotName("R12", at, slot.Name, seen) {
			continue
		}
		targets := len(c.slots.fedBy[slotKey{a.index, slot.Name}])
		if slot.Passthrough {
			targets--
		}
		if targets > 1 {
			c.refuse("R13", at, "conflict", slot.Name, "This slot is a target %d times; keep one of them.", targets)
		} else if targets == 0 && !slot.Passthrough && !c.unread(at.path.Field("passthrough")) && !c.targetsUnread() {
			c.refuse("R13", at, "unfilled", slot.Name, "Nothing fills this slot. Mark it `passthrough`, or make it a target of a configuration slot.")
		}
	}
	if c.slotsUnread(a) {
		return
	}
	if a.ModelSlot != "" && !seen[a.ModelSlot] {
		c.refuseUnknown("R14", c.at(a, "modelSlot"), "slot in this agent's `modelSlots`", a.ModelSlot, a.slotNames())
	}
	if slot := a.handoffSlot(); slot != "" && !seen[slot] {
		c.refuseUnknown("R14", c.atParam(a, capCompaction, "modelSlot"), "slot in this agent's `modelSlots`", slot, a.slotNames())
	}
}

func (c *checker) slotsUnread(a *agent) bool { return c.damaged(a.path.Field("modelSlots")) }

func (c *checker) targetsUnread() bool { return c.namesUnsure || c.damaged(c.root.Field("modelSlots")) }

func (a *agent) slotNames() []string {
	return pluck(a.ModelSlots, func(slot AgentSlot) string { return slot.Name })
}

func (a *agent) handoffSlot() string { return a.values[capCompaction].text("modelSlot") }

// deferred reports whether the model is a launch input's to supply.
func (c *checker) deferred(a *agent) bool { return c.stage < submitted && a.ModelSlot != "" }

func (c *checker) lacksModel(a *agent) bool {
	return a.ModelID == "" && !c.deferred(a) && !a.unsure && !c.unread(a.path.Field("modelId"), a.path.Field("modelSlot"))
}

func (c *checker) checkModel(a *agent) {
	switch inputs := c.slots.fedBy[slotKey{a.index, a.ModelSlot}]; {
	case a.kind == TypeFSM:
	case c.deferred(a):
		if c.stage == binding && len(inputs) > 0 && c.slots.answer(a.index, a.ModelSlot, c.models) == "" {
			c.refuse("R16", c.at(a, "modelSlot").named("model"), "unbound", "", "%s has no model. Give one for the launch input `%s`.", a.title(), inputs[0])
		}
	case !c.lacksModel(a):
	case a.ModelSlot != "":
		c.refuse("R16", c.at(a, "modelSlot"), "unbound", a.ModelSlot, "%s has no model. Replace `modelSlot` with a `modelId`.", a.title())
	default:
		c.refuse("R16", c.at(a, "modelId").named("model"), "missing", "", "%s has no model. Write a `modelId`.", a.title())
	}
}

// checkHandoffModel requires an answer for the slot that supplies the model of a handoff compaction.
func (c *checker) checkHandoffModel(a *agent) {
	slot := a.handoffSlot()
	inputs := c.slots.fedBy[slotKey{a.index, slot}]
	if c.stage == binding && a.usesHandoff() && slot != "" && len(inputs) > 0 && c.slots.answer(a.index, slot, c.models) == "" {
		c.refuse("R16", c.atParam(a, capCompaction, "modelSlot"), "unbound", slot,
			"%s has no handoff model for compaction. Give one for the launch input `%s`.", a.title(), inputs[0])
	}
}

func (a *agent) title() string {
	if a.Name == "" {
		return "The agent"
	}
	return "“" + a.Name + "”"
}

// checkEntryModel requires the model that a machine's run is recorded under.
func (c *checker) checkEntryModel() {
	root := c.agents[0]
	if c.stage == launched || root.kind != TypeFSM || c.namesUnsure {
		return
	}
	at := c.atParam(root, capFSM, "states")
	if states := root.States(); len(states) == 0 {
		c.refuse("R17", at, "missing", "", "The run is recorded under the model of the root's first state, so write one.")
	} else if entry := c.references[states[0].AgentID]; entry == nil || c.lacksModel(entry) {
		c.refuse("R17", at.below("[0].agentId"), "missing", "", "The run is recorded under the model of the first state, `%s`, so have it run an agent with a model.", states[0].Name)
	}
}
