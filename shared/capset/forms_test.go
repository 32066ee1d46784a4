package capset_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/capset"
)

func TestExamplesPassAndSaveUnaltered(t *testing.T) {
	for _, name := range []string{minimal, team, machine} {
		in := config(t, name)
		wantDefects(t, capset.CheckConfig(in, nil).Defects)
		wantJSON(t, in.Normalized(), jsontext.Value(example(t, name)))
	}
	wantJSON(t, launchedSet(t), jsontext.Value(example(t, pinned)))
	wantDefects(t, check(t, pinned))
}

func TestWrittenForm(t *testing.T) {
	const head, turn = `{"slug":"a","name":"",`, `"openingTurn":{"modules":[],"functions":[]`
	for sent, want := range map[string]string{
		turn + `,"tree":{"depth":2}},"promptCacheTtl":"standard","loopDetection":{},"tools":[],"reasoning":null}`:                       `"capabilities":[],"modelId":"",` + turn + `}}`,
		turn + `,"tree":{"include":true}},"reasoning":{},"subagents":[{"agentId":"b"}]}`:                                                `"capabilities":[],"modelId":"",` + turn + `,"tree":{"include":true,"depth":2}},"reasoning":{},"subagents":[{"agentId":"b","description":"","scopes":[]}]}`,
		turn + `},"capabilities":[{"id":"x","enabled":false},{"id":"y","enabled":true,"params":{"z":6.0e1,"a":18446744073709551615}}]}`: `"capabilities":[{"id":"x","enabled":false,"params":{}},{"id":"y","enabled":true,"params":{"z":6.0e1,"a":18446744073709551615}}],"modelId":"",` + turn + `}}`,
	} {
		if p, _ := decode[capset.Profile](t, []byte(head+sent)); marshal(t, p) != head+want {
			t.Errorf("written as %s, want %s", marshal(t, p), head+want)
		}
	}
}

func TestTeamFromAuthoredToLaunched(t *testing.T) {
	authored := config(t, team).CapabilitySet
	wantJSON(t, capset.LaunchInputs(authored), jsontext.Value(`[
		{"name":"planner","defaultModelId":"anthropic/claude-opus-4.8","fills":[{"agent":"lead","slot":"primary"}]},
		{"name":"cheap","defaultModelId":"anthropic/claude-haiku-4.5","fills":[{"agent":"code-reviewer","slot":"primary"},{"agent":"lead","slot":"summarizer"}]},
		{"name":"builder.primary","defaultModelId":"z-ai/glm-5.3","fills":[{"agent":"builder","slot":"primary"}]}]`))

	authored.PresetID = "saved:cfg0team"
	submitted, defects := capset.Bind(authored, teamModels)
	wantDefects(t, defects)
	sent, _ := decode[runRequest](t, example(t, request))
	wantJSON(t, submitted, sent.CapabilitySet)

	inSteps, defects := capset.Pin(submitted, nil)
	atOnce, more := capset.BindAndPin(authored, teamModels)
	wantDefects(t, append(defects, more...))
	for _, launched := range []capset.Set{inSteps, atOnce} {
		launched.Preset = "Team"
		wantJSON(t, launched, jsontext.Value(example(t, pinned)))
	}
}

func TestBindingNeverFallsBack(t *testing.T) {
	launched, defects := capset.BindAndPin(config(t, team).CapabilitySet, map[string]string{"planner": "a/b", "cheep": "c/d", "builder.primary": "e/f"})
	wantDefects(t, defects, "ggSlotModels.cheep", "R16 lead compaction.params.modelSlot", "R16 code-reviewer model")
	for _, d := range defects {
		if !strings.Contains(d.Message, "`cheap`") {
			t.Errorf("message %q does not name the launch input", d.Message)
		}
	}
	if params := string(launched.Agents[0].Capabilities[4].Params); strings.Contains(params, "model") {
		t.Errorf("compaction params = %s, want no model", params)
	}
	_, defects = capset.BindAndPin(config(t, team, lead+`modelSlot="main"`).CapabilitySet, teamModels)
	wantDefects(t, defects, "R14 lead modelSlot")
}

func TestModelsOfALaunchedSet(t *testing.T) {
	set := launchedSet(t, reviewer+`modelId="anthropic/claude-opus-4.8"`)
	wantJSON(t, capset.BoundModels(set), []capset.BoundModel{
		{ID: "anthropic/claude-opus-4.8", Reasoning: true, Efforts: []string{"high"}}, {ID: "anthropic/claude-haiku-4.5"}, {ID: "z-ai/glm-5.3", Reasoning: true},
	})
	wantJSON(t, capset.BoundModels(capset.MapModels(set, func(string) string { return "one" })), []capset.BoundModel{{ID: "one", Reasoning: true, Efforts: []string{"high"}}})

	process, defects := capset.BindAndPin(config(t, machine).CapabilitySet, map[string]string{"planner.primary": " a/b "})
	wantDefects(t, append(defects, capset.CheckLaunched(process)...))
	wantJSON(t, []string{capset.RunModel(set), capset.RunModel(process)}, []string{"anthropic/claude-opus-4.8", "a/b"})
}

func TestFingerprint(t *testing.T) {
	base := capset.Fingerprint(launchedSet(t))
	for edit, same := range map[string]bool{
		`preset="x"`: true, `presetId`: true, lead + `name="x"`: true, lead + `capabilities.0.params.lineCap=2.50e2`: true, `limits.maxCost=25.00`: true,
		reviewer + `tools=["tree","search","shell","read_file","list_dir"]`: true, lead + `capabilities.+={"id":"fork","enabled":false}`: true,
		lead + `modelId="a/b"`: false, lead + `capabilities.0.params.lineCap=251`: false, reviewer + `tools.+="fork"`: false, `limits.maxCost`: false,
	} {
		if got := capset.Fingerprint(launchedSet(t, edit)) == base; got != same {
			t.Errorf("%s: same fingerprint = %v, want %v", edit, got, same)
		}
	}
	const lineCap = lead + "capabilities.0.params.lineCap="
	if capset.Fingerprint(launchedSet(t, lineCap+"9007199254740993")) == capset.Fingerprint(launchedSet(t, lineCap+"9007199254740992")) {
		t.Error("counts past 2^53 share a fingerprint")
	}
}

func TestFresh(t *testing.T) {
	fresh, want := capset.Fresh(), config(t, minimal).CapabilitySet
	wantDefects(t, capset.CheckConfig(fresh, nil).Defects)
	root := &fresh.CapabilitySet.Agents[0]
	root.ID = want.Agents[0].ID
	root.Capabilities = slices.DeleteFunc(root.Capabilities, func(c capset.Capability) bool { return !c.Enabled })
	wantJSON(t, fresh.CapabilitySet, want)
}

func TestImports(t *testing.T) {
	set := config(t, team).CapabilitySet
	saved := config(t, team,
		builder+`id`, builder+`slug="coder"`, builder+`name="Coder"`, builder+`customInstructions="New."`, builder+`reasoning={"effort":"low"}`,
		builder+`subagents=[{"agentId":"coder","scopes":["subagent"]}]`, builder+`capabilities.0.params.maxLines=9`,
		builder+`capabilities.+={"id":"fork","enabled":true}`, builder+`openingTurn.functions=["docs.close","docs.search"]`,
	).CapabilitySet.Agents[1]
	overrides := []string{"slug", "reasoning", "capabilities.fork", "capabilities.shell"}
	sources := []capset.AgentSource{{ProfileID: "p-b4x9", AgentID: "a1", Overrides: append(overrides[:4:4], "unheard-of")}, {ProfileID: "p-l1c8", AgentID: "gone"}}

	resolved := capset.ResolveImports(set, sources, map[string]capset.Profile{"a1": saved})
	wantJSON(t, resolved, config(t, team, builder+`customInstructions="New."`,
		builder+`subagents=[{"agentId":"p-b4x9","scopes":["subagent"]}]`, builder+`openingTurn.functions=["docs.search"]`).CapabilitySet)
	wantJSON(t, set, config(t, team).CapabilitySet)
	slices.Reverse(resolved.Agents[1].Operations)
	wantJSON(t, capset.Overrides(resolved.Agents[1], config(t, team).CapabilitySet.Agents[1]), []string{"customInstructions", "subagents", "openingTurn"})
	wantJSON(t, capset.Overrides(resolved.Agents[1], saved), overrides)
}

func TestEveryOverridePathIsTaken(t *testing.T) {
	full := config(t, team, builder+`id`, builder+`name=""`, builder+`modelId="a/b"`, builder+`tools=["shell"]`, builder+`customInstructions="x"`, builder+`capabilities=[]`,
		builder+`systemPromptTemplate="y"`, builder+`promptCacheTtl="extended"`, builder+`subagents=[{"agentId":"z"}]`).CapabilitySet.Agents[1]
	wantJSON(t, capset.Overrides(full, capset.Profile{}), capset.Vocab().OverridePaths)
	wantJSON(t, capset.Profile{}.Overlay(full, capset.Vocab().OverridePaths), full)
}

func TestTagsAgreeWithTheVocabulary(t *testing.T) {
	v := capset.Vocab()
	var events []string
	for _, event := range v.Hooks.Events {
		events = append(events, event.ID)
	}
	for _, tt := range []struct {
		owner any
		field string
		want  []string
	}{
		{capset.Hook{}, "Event", events}, {capset.HookAction{}, "Type", v.Hooks.ActionTypes}, {capset.Profile{}, "PromptCacheTTL", v.PromptCacheTTLs},
		{capset.Reasoning{}, "Effort", v.ReasoningEfforts}, {capset.RosterEntry{}, "Scopes", v.RosterScopes},
	} {
		field, _ := reflect.TypeOf(tt.owner).FieldByName(tt.field)
		wantJSON(t, strings.Split(field.Tag.Get("enum"), ","), tt.want)
	}
	for owner, specs := range map[reflect.Type][]capset.SettingSpec{
		reflect.TypeFor[capset.Limits](): v.Limits, reflect.TypeFor[capset.LoopDetection](): append([]capset.SettingSpec{{Key: "enabled"}}, v.LoopDetection...),
	} {
		var got, want []string
		for field := range owner.Fields() {
			got = append(got, strings.TrimSuffix(field.Tag.Get("json"), ",omitzero"))
		}
		for _, spec := range specs {
			want = append(want, spec.Key)
		}
		wantJSON(t, got, want)
	}
}
