package capset

import (
	"slices"

	"git.example/cabinet.git/shared/defect"
)

// The values of a defect's Blocks.
const (
	BlocksSave   = "save"
	BlocksLaunch = "launch"
)

// setKey is where a request body holds its set, and so where defect paths start.
const setKey defect.Path = "capabilitySet"

// Review is all that can be said of a configuration before its models are chosen.
type Review struct {
	Defects      defect.List   `json:"defects" doc:"Each blocks a save, or only a launch."`
	Warnings     defect.List   `json:"warnings" doc:"Allowed, but probably not meant."`
	LaunchInputs []LaunchInput `json:"launchInputs"`
}

// SaveDefects returns the defects that block a save.
func (r Review) SaveDefects() defect.List {
	return slices.DeleteFunc(slices.Clone(r.Defects), func(d defect.Defect) bool { return d.Blocks != BlocksSave })
}

// CheckConfig reviews an authored configuration, whose imports the caller has
// resolved. parse is what document.Decode said of it, and comes back as R1.
func CheckConfig(in ConfigInput, parse defect.List) Review {
	c := newChecker(in.CapabilitySet, setKey, parse, authored, BlocksSave)
	c.checkLabels(in.Name, "name", in.Description)
	c.checkCount("agentSources", len(in.AgentSources), MaxAgents)
	for i, source := range in.AgentSources {
		c.checkCount(defect.Path("agentSources").Index(i).Field("overrides"), len(source.Overrides), MaxListLength)
	}
	if !c.checkShape() {
		return Review{Defects: c.defects}
	}
	c.checkAuthoring()
	c.blocks = BlocksLaunch
	c.checkRunning()
	return Review{Defects: c.defects, Warnings: c.warnings(), LaunchInputs: c.slots.inputs}
}

// CheckAgent lists what blocks the save of an agent. The other rules wait until
// a configuration imports it.
func CheckAgent(in AgentInput, parse defect.List) defect.List {
	c := newChecker(Set{Agents: []Profile{in.Agent}}, "", parse, authored, "")
	a := c.agents[0]
	a.path = "agent"
	c.checkLabels(a.Name, "agent.name", in.Description)
	if c.checkShape() {
		c.checkSlug(a)
	}
	return c.defects
}

// Pin checks a submitted set against every rule that the document decides, and
// returns its launched form. With defects the form is a best effort, good for
// looking up its models. Paths start at capabilitySet, as those of parse must.
//
// PresetID comes back trimmed and without "saved:". The caller checks it and sets Preset.
func Pin(set Set, parse defect.List) (Set, defect.List) {
	c := newChecker(set, setKey, parse, submitted, "")
	if c.checkShape() {
		c.checkAuthoring()
		c.checkRunning()
	}
	return set.resolved(), c.defects
}

// BindAndPin is Bind and then Pin for a stored configuration. It also checks
// the slots that binding removes, since an import can break them after the save.
func BindAndPin(set Set, models map[string]string) (Set, defect.List) {
	bound, strangers := Bind(set, models)
	c := newChecker(set, setKey, nil, binding, "")
	c.defects, c.models = strangers, models
	if c.checkShape() {
		c.checkAuthoring()
		c.checkRunning()
	}
	return bound.resolved(), c.defects
}

// CheckLaunched runs the harness's rules on a launched set. Paths start at the set.
func CheckLaunched(set Set) defect.List {
	c := newChecker(set, "", nil, launched, "")
	if c.checkShape() {
		c.checkSlugs()
		c.checkRunning()
	}
	return c.defects
}

// checkAuthoring runs the rules that a set must pass to be stored.
func (c *checker) checkAuthoring() {
	c.checkSlugs()
	c.checkIDs()
	c.checkConfigSlots()
	for _, a := range c.agents {
		c.checkAgentSlots(a)
	}
}

// checkRunning runs the rules that block only a launch.
func (c *checker) checkRunning() {
	c.checkEntryModel()
	c.checkLeftovers()
	c.checkLimits()
	c.checkHooks(nil, c.set.Hooks)
	for _, a := range c.agents {
		c.checkModel(a)
		c.checkHandoffModel(a)
		c.checkCapabilities(a)
		c.checkAllowlists(a)
		c.checkOpeningTurn(a)
		c.checkTuning(a)
		c.checkHooks(a, a.Hooks)
		c.checkRoster(a)
		c.checkPrerequisites(a)
		c.checkMachine(a)
	}
	c.checkRunLevelParams()
	c.checkMergeAgent()
}
