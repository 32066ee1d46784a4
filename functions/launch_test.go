package functions_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

func (l lab) pin(jobID string) runs.JobRequest {
	l.t.Helper()
	return read[runs.JobRequest](l.owner.Do("GET /jobs/"+jobID+"/request", nil))
}

// runOf asks for one run of a hand-assembled set.
func runOf(model string) launch.RunRequest {
	set, _ := capset.Bind(solo("", nil).CapabilitySet, map[string]string{"root.primary": model})
	return launch.RunRequest{TestCase: "first", Version: "v1", CapabilitySet: set}
}

func (l lab) run(model string) runs.JobRequest {
	l.t.Helper()
	return l.pin(read[launch.RunReceipt](l.owner.Do("POST /gg/runs", runOf(model)).Want(http.StatusAccepted)).JobID)
}

func codes(defects defect.List) (codes []string) {
	for _, d := range defects {
		codes = append(codes, d.Code)
	}
	return codes
}

func TestALaunchPinsForGoodAndFillsAMissingPrice(t *testing.T) {
	l := newLab(t)
	jobID := l.launch(l.ready(1)).JobIDs[0]
	pinned := l.pin(jobID)
	buildTariff := func(input, cachedInput, output string) money.Tariff {
		parse := func(perMtok string) money.USD { return money.MustParse(perMtok).PerToken() }
		return money.Tariff{Tiers: []money.PriceTier{{Input: parse(input), InputHourCache: parse(input), CachedInput: parse(cachedInput), Output: parse(output)}}}
	}
	equal(t, "providers", pinned.Providers["acme/one"], []runs.PinnedProvider{
		{Provider: "Acme", Quantization: "fp8", Tag: "acme", ContextLength: 200_000, Tariff: buildTariff("2", "0.2", "8")},
		{Provider: "Reseller", Quantization: "fp8", Tag: "reseller", ContextLength: 100_000, Tariff: buildTariff("1", "0.1", "4")},
	})
	equal(t, "the rest", fmt.Sprint(pinned.Windows, pinned.Modalities, perMtok(pinned.Prices["acme/one"]), pinned.CapabilitySet.Preset, pinned.MaxRuntimeSeconds, pinned.RetryCount),
		"map[acme/one:200000] map[acme/one:[text]]2 0.2 8Solo3600 1")
	equal(t, "the entry's price", priced(l.model("one").Observed), "2 0.2 8 2030-03-04 openrouter")

	l.OpenRouter.Put(repriced("acme/one", "3"))
	equal(t, "a second launch's price before a refresh", perMtok(l.run("acme/one").Prices["acme/one"]), "2 0.2 8")
	l.refresh()
	l.owner.Do("DELETE /gg/configs/"+pinned.CapabilitySet.PresetID, nil).Want(http.StatusNoContent)
	l.owner.Do("DELETE /models/one", nil).Want(http.StatusNoContent)
	equal(t, "the claimed request", read[runs.Claim](l.runner.Do("POST /jobs/next", nil)).Request, pinned)
}

func TestRulesR18ToR20ComeWithTheSetsDefects(t *testing.T) {
	l := newLab(t)
	l.ready(1)
	theirs := read[object](l.other.Do("POST /gg/configs", solo("Theirs", nil)))["id"].(string)
	request := runOf("acme/onr")
	request.Variant, request.CapabilitySet.PresetID, request.CapabilitySet.Limits.MaxParallel = "ters", "saved:"+theirs, nil
	refusal := l.owner.Do("POST /gg/runs", request).Refused(http.StatusBadRequest,
		"limits.maxParallel missing", "presetId unknown", "variant unknown", "acme/onr not_curated")
	var rules []string
	for _, d := range refusal.Defects {
		rules = append(rules, d.Rule)
	}
	equal(t, "rules", rules, []string{"R23", "R18", "R20", "R19"})
	if hint := refusal.Defects[3].Message; !strings.Contains(hint, "`acme/one`") {
		t.Errorf("no suggestion in %q", hint)
	}
	request = runOf("acme/one")
	request.Version = "v2"
	equal(t, "rule", l.owner.Do("POST /gg/runs", request).Refused(http.StatusNotFound, "testCase unknown").Defects[0].Rule, "R20")
	equal(t, "the queue", string(l.owner.Do("GET /jobs", nil).Body), "[]")
	equal(t, "the price after refusals", priced(l.model("one").Observed), "none")
}

func TestAModelThatCannotBePinnedRefusesTheLaunch(t *testing.T) {
	l := newLab(t)
	l.ready(1)
	windowless := acme("acme/windowless")
	windowless.Endpoints = windowless.Endpoints[1:]
	windowless.Endpoints[0].ContextLength = -1
	l.OpenRouter.Put(windowless)
	native := form("two", "acme/two")
	native.Aliases = append(native.Aliases, catalog.Alias{Slug: "two-native", HarnessFamily: "claude"})
	for _, in := range []catalog.ModelInput{native, form("router", "acme/router"), form("closed", "acme/closed"), form("windowless", "acme/windowless"), byHand(form("gone", "acme/gone"), "1", "2030-01-01")} {
		l.save(in)
	}
	for model, want := range map[string][]string{
		"two-native": {"wrong_family"}, "two": {"not_curated"}, "acme/gone": {"not_listed"}, "acme/windowless": {"no_window"},
		"acme/router": {"no_price", "no_candidate"},
	} {
		for i, code := range want {
			want[i] = model + " " + code
		}
		l.owner.Do("POST /gg/runs", runOf(model)).Refused(http.StatusBadRequest, want...)
	}

	remedy := l.owner.Do("POST /gg/runs", runOf("acme/closed")).Refused(http.StatusBadRequest, "acme/closed no_candidate").Defects[0].Remedy
	input := read[object](l.owner.Do("GET /models/closed", nil))["input"].(object)
	maps.Copy(input, remedy.Patch)
	l.owner.Do("PUT /models/closed", input).Want(http.StatusOK)
	equal(t, "providers after the remedy", len(l.run("acme/closed").Providers["acme/closed"]), 1)
}

func TestNothingIsGuessedInAnOutage(t *testing.T) {
	l := newLab(t)
	l.addCase("first")
	l.failOpenRouter(unavailable)
	l.save(byHand(form("one", "acme/one"), "2", "2030-01-01"))
	l.owner.Do("POST /gg/runs", runOf("acme/one")).Refused(http.StatusBadGateway)
	broken := runOf("acme/one")
	broken.Variant = "none"
	l.owner.Do("POST /gg/runs", broken).Refused(http.StatusBadRequest, "variant unknown")
	equal(t, "a mock's window", l.run("mock/script").Windows, map[string]int{"mock/script": 200_000})

	l.Clock.Advance(day / 2)
	l.OpenRouter.SetFault(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/models" {
			unavailable(w)
		}
		return r.URL.Path == "/models"
	})
	equal(t, "the window from the endpoints listing", l.run("acme/one").Windows, map[string]int{"acme/one": 200_000})
}

func TestATaggedIDIsPricedFromItsBaseUnlessItIsCurated(t *testing.T) {
	l := newLab(t)
	l.ready(1)
	l.OpenRouter.Put(repriced("acme/one:batch", "1"), standin.Model{ID: "acme/one:free", Endpoints: []standin.Endpoint{{Provider: "Acme", Input: "0", Output: "0"}}})
	l.save(form("one-batch", "acme/one:batch"))
	equal(t, ":free", perMtok(l.run("acme/one:free").Prices["acme/one:free"]), "2 0.2 8")
	equal(t, ":batch", perMtok(l.run(" openrouter/acme/one:batch").Prices["acme/one:batch"]), "1 0.2 8")
}

func TestAFanOutQueuesRepeatByRepeatAndReadsEachListingOnce(t *testing.T) {
	l := newLab(t)
	in := l.ready(2)
	l.save(form("two", "acme/two"))
	thinker := solo("Thinker", nil)
	thinker.CapabilitySet.Agents[0].Reasoning = &capset.Reasoning{Effort: "high"}
	in.Members = append(in.Members, member("saved:"+l.addConfig(thinker).ID, "acme/one"), member(in.Members[0].ConfigID, "acme/two"))
	in.Cases = append(in.Cases, launch.CaseChoice{Slug: "first", Version: "v1", Variant: "terse"})

	in.DryRun = true
	dry := read[launch.FanOutResult](l.owner.Do("POST /gg/launches", in).Want(http.StatusOK))
	equal(t, "the plan", fmt.Sprint(dry.Jobs, dry.JobIDs, len(dry.Members), len(dry.Models), dry.WorstCase, codes(dry.Warnings)), "12 [] 3 3 <nil> [no_cost_ceiling effort_not_listed]")
	equal(t, "jobs and price after a dry run", string(l.owner.Do("GET /jobs", nil).Body)+priced(l.model("one").Observed), "[]none")

	in.DryRun = false
	before := l.OpenRouter.Reads("acme/one")
	launched := l.launch(in)
	equal(t, "reads of the listing", l.OpenRouter.Reads("acme/one")-before, 1)
	var order, ids []string
	for _, job := range servertest.Pages[runs.Job](l.other, "/jobs?limit=5&launch="+launched.LaunchID) {
		order, ids = append(order, fmt.Sprint(job.Repeat, job.Variant[:1], job.Preset[:1], job.ModelID[5:6])), append(ids, job.ID)
	}
	equal(t, "order", strings.Join(order, " "), "0bSo 0bTo 0bSt 0tSo 0tTo 0tSt 1bSo 1bTo 1bSt 1tSo 1tTo 1tSt")
	equal(t, "ids", ids, launched.JobIDs)
	equal(t, "the pin beside the dry run's", l.pin(ids[1]).Pin, dry.Members[1].Pin)
}

func TestAFanOutIsRefusedWithAllItsDefects(t *testing.T) {
	l := newLab(t)
	in := l.ready(10_001)
	solo, free := in.Members[0], l.addConfig(solo("Unbounded", nil)).ID
	in.Cases, in.Budget, in.RetryCount = append(in.Cases, in.Cases[0]), usd("0.5"), new(-1)
	in.Members = []launch.MemberChoice{solo, solo, member("nobody's", "acme/one"), {ConfigID: free, SlotModels: map[string]string{"root.primry": "acme/one"}}}
	l.owner.Do("POST /gg/launches", in).Refused(http.StatusBadRequest,
		"runs range", "retryCount range", "cases[1] repeated", "members[1] repeated", "limits.maxCost over_budget", "limits.maxCost over_budget",
		"members[2].ggConfigId unknown", "ggSlotModels.root.primry unknown", "model unbound", "limits.maxCost missing")
	l.owner.Do("POST /gg/launches", "{}").Refused(http.StatusBadRequest, "cases missing", "members missing", "runs missing")
}

func TestTheLargestLaunchIsClaimableAtOnce(t *testing.T) {
	l := newLab(t)
	in := l.ready(launch.MaxRuns / launch.MaxMembers)
	for i := 1; i < launch.MaxMembers; i++ {
		in.Members = append(in.Members, member(in.Members[0].ConfigID, fmt.Sprint("mock/", i)))
	}
	launched := l.launch(in)
	equal(t, "jobs and worst case", fmt.Sprint(len(launched.JobIDs), launched.WorstCase), "10000 20000")
	equal(t, "the last job's model", l.pin(launched.JobIDs[launch.MaxRuns-1]).Model, "mock/249")
	equal(t, "canceled", read[runs.Cancellation](l.owner.Do("POST /gg/launches/"+launched.LaunchID+"/cancel", nil)).Canceled, launch.MaxRuns)
}

func TestAnIdempotencyKeyLaunchesOnce(t *testing.T) {
	l := newLab(t)
	in := l.ready(3)
	var launches sync.Map
	var repeats sync.WaitGroup
	for range 8 {
		repeats.Go(func() { launches.Store(l.launch(in, "Idempotency-Key", "k").LaunchID, true) })
	}
	repeats.Wait()
	stored := read[[]runs.LaunchRecord](l.owner.Do("GET /gg/launches", nil))
	equal(t, "launches", len(stored), 1)
	for id := range launches.Range {
		equal[any](t, "a repeat's launch", id, stored[0].ID)
	}

	first := l.owner.Do("POST /gg/runs", runOf("acme/one"), "Idempotency-Key", "single")
	l.failOpenRouter(unavailable)
	equal(t, "a repeat in an outage", read[launch.RunReceipt](l.owner.Do("POST /gg/runs", runOf("acme/one"), "Idempotency-Key", "single")).JobID, read[launch.RunReceipt](first).JobID)
	l.other.Do("POST /gg/launches", in, "Idempotency-Key", "k").Refused(http.StatusBadRequest, "members[0].ggConfigId unknown")
	in.Runs++
	l.owner.Do("POST /gg/launches", in, "Idempotency-Key", "k").Refused(http.StatusConflict)
}
