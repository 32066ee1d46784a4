package functions_test

import (
	"net/http"
	"testing"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/runs"
)

func TestLaunch_InlineConfigFillsNoCell(t *testing.T) {
	l := newLab(t)
	request := l.ready(1)
	set := solo("", usd("2")).CapabilitySet
	set.PresetID = request.Members[0].ConfigID // It must not attribute the runs to the stored configuration.
	request.InlineConfigs = map[string]capset.Set{"Solo": set, "Copy": set}
	request.Members = []launch.MemberChoice{member("inline:Solo", "acme/one"), member("inline:Copy", "acme/one")}
	job := read[runs.Job](l.owner.Do("GET /jobs/"+l.launch(request).JobIDs[0], nil))
	equal(t, "name, id, binding and maxCost", []string{job.Preset, job.ConfigID, job.Binding, job.MaxCost.String()}, []string{"Solo", "", "", "2"})
}

func TestLaunch_RejectsInvalidInlineConfigsAndAssumptions(t *testing.T) {
	l := newLab(t)
	request := l.ready(1)
	invalid := solo("", usd("1")).CapabilitySet
	invalid.Limits.MaxParallel = nil
	request.InlineConfigs, request.Assume = map[string]capset.Set{"two\nlines": invalid, "Invalid": invalid}, &launch.Assumptions{ImportModels: true}
	request.Members = []launch.MemberChoice{member("inline:Absent", "acme/one"), member("inline:Invalid", "acme/one")}
	l.owner.Do("POST /gg/launches", request).Refused(http.StatusBadRequest,
		"inlineConfigs invalid", "assume invalid", "members[0].ggConfigId unknown", "limits.maxParallel missing")
}

func TestLaunch_DryRunWithAssumptionsPinsAsAfterStoring(t *testing.T) {
	l := newLab(t)
	l.OpenRouter.Put(acme("acme/new"))
	request := l.ready(1)
	request.DryRun, request.Cases[0].Slug, request.Members[0] = true, "second", member(request.Members[0].ConfigID, "acme/new")
	request.Assume = &launch.Assumptions{ImportModels: true, Cases: []launch.AssumedCase{
		{Slug: "second", Version: "v1", Outline: cases.Outline{Variants: []string{cases.BaseVariant}, MaxRuntimeSeconds: 3600, Checks: 1}},
	}}
	assumed := l.launch(request)
	equal(t, "models to import", assumed.ModelsToImport, []string{"acme/new"})
	request.Assume = nil
	l.owner.Do("POST /gg/launches", request).Refused(http.StatusNotFound, "cases[0].slug unknown", "acme/new not_curated")

	l.addCase("second")
	l.owner.Do("POST /models/import", object{"id": "acme/new"})
	stored := l.launch(request)
	equal(t, "members", assumed.Members, stored.Members)
	equal(t, "cases", assumed.Cases, stored.Cases)
}
