package functions_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/openrouter/capture"
	"git.example/cabinet.git/shared/platform"
)

func withAliases(in catalog.ModelInput, ids ...string) catalog.ModelInput {
	in.Aliases = nil
	for _, id := range ids {
		in.Aliases = append(in.Aliases, catalog.Alias{Slug: id, HarnessFamily: catalog.OpenRouter})
	}
	return in
}

// overwriteCurated sets one key of a stored entry, bypassing the validation of a save.
func (l lab) overwriteCurated(slug, key string, value any) {
	l.t.Helper()
	row, err := platform.Load[object](l.t.Context(), l.Env.Ports.Table, catalog.ModelTable.Key("entry", slug))
	must(l.t, err)
	row.Value["curated"].(object)[key] = value
	must(l.t, l.Env.Ports.Table.Commit(l.t.Context(), row.Replace(row.Value)))
}

func TestSave_RejectsAliasOfAnotherListedModel(t *testing.T) {
	l := newLab(t)
	l.owner.Do("POST /models", withAliases(form("one", "acme/one"), "acme/two")).Refused(http.StatusUnprocessableEntity, "aliases[0].slug other_model")
	l.owner.Do("POST /models", withAliases(form("one", ""), "acme/one", "acme/two:nitro")).Refused(http.StatusUnprocessableEntity, "aliases[1].slug other_model")
	l.save(withAliases(form("one", "acme/one"), "acme/one", "acme/one:free", "acme/unlisted"))
}

func TestLaunch_RejectsStoredAliasOfAnotherListedModel(t *testing.T) {
	for _, slug := range []string{"acme/one", ""} {
		t.Run("openrouterSlug="+slug, func(t *testing.T) {
			l := newLab(t)
			l.addCase("first")
			l.OpenRouter.Put(repriced("acme/two", "30"))
			l.failOpenRouter(unavailable)
			l.save(withAliases(form("one", slug), "acme/one", "acme/two"))
			l.OpenRouter.SetFault(nil)
			l.Clock.Advance(time.Minute)
			for _, id := range []string{"acme/two", "acme/two:free"} {
				l.owner.Do("POST /gg/runs", runOf(id)).Refused(http.StatusBadRequest, id+" other_model")
			}
			equal(t, "the primary model's price", perMtok(l.run("acme/one").Prices["acme/one"]), "2 0.2 8")

			for id, expected := range map[string]bool{"acme/one": true, "acme/one:free": true, "acme/two": false} {
				rate, err := catalog.New(l.Env.Ports, l.Env.OpenRouter, nil, nil).ListPrice(t.Context(), catalog.ReportedBy("pi", id))
				must(t, err)
				equal(t, "an imported run of "+id+" is priced", rate != nil, expected)
			}
		})
	}
}

func TestLaunch_PricesListedVariantFromItsOwnListing(t *testing.T) {
	l := newLab(t)
	l.addCase("first")
	l.OpenRouter.Put(repriced("acme/one:thinking", "6"), repriced("acme/one:free", "0"))
	l.save(form("one", "acme/one"))
	equal(t, "the variant", perMtok(l.run("acme/one:thinking").Prices["acme/one:thinking"]), "6 0.2 8")
	equal(t, "the entry after the variant's launch", priced(l.model("one").Observed), "none")
	for _, id := range []string{"acme/one", "acme/one:free", "acme/one:nitro"} {
		equal(t, id, perMtok(l.run(id).Prices[id]), "2 0.2 8")
	}
}

func TestSave_UnlistedSlugKeepsPrice(t *testing.T) {
	l := newLab(t)
	l.save(form("one", "acme/one"))
	l.refresh()
	l.save(byHand(form("two", "acme/two"), "9", "2029-01-01"))
	for slug, expected := range map[string]string{"one": "2 0.2 8 2030-03-04 openrouter", "two": "9 0.2 8 2029-01-01 hand"} {
		in := form(slug, "acme/"+slug)
		in.OpenRouterSlug += "x"
		equal(t, "after the typo", priced(l.save(in).Observed), expected)
		equal(t, "after its correction", priced(l.save(form(slug, "acme/"+slug)).Observed), expected)
	}
}

func TestSave_HandPriceDoesNotMoveToAnotherListedModel(t *testing.T) {
	l := newLab(t)
	l.addCase("first")
	l.save(byHand(form("one", "acme/one"), "9", "2029-01-01"))
	equal(t, "after naming another model", priced(l.save(form("one", "acme/two")).Observed), "2 0.2 8 2030-03-04 openrouter")

	l.save(byHand(form("one", "acme/two"), "9", "2029-01-01"))
	l.failOpenRouter(unavailable)
	l.save(form("one", "acme/one"))
	l.OpenRouter.SetFault(nil)
	l.Clock.Advance(time.Minute)
	equal(t, "at the launch after an outage", perMtok(l.run("acme/one").Prices["acme/one"]), "2 0.2 8")
}

func TestSave_TakesPriceFromOpenRouterOnRequest(t *testing.T) {
	l := newLab(t)
	in := form("one", "acme/one")
	l.save(byHand(in, "9", "2029-01-01"))
	in.ListPriceFromOpenRouter = true
	equal(t, "in place of a hand price", priced(l.save(in).Observed), "2 0.2 8 2030-03-04 openrouter")
	l.owner.Do("PUT /models/one", byHand(in, "9", "2029-01-01")).Refused(http.StatusUnprocessableEntity, "listPriceFromOpenRouter conflict")
}

func TestProviderLists_SplitAtSeparators(t *testing.T) {
	l := newLab(t)
	in := form("one", "acme/one")
	in.BannedProviders, in.UnknownQuantizationProviders = []string{"Z.AI, Reseller", "z-ai"}, []string{"A;B\nC,"}
	saved := l.save(in)
	equal(t, "the lists", fmt.Sprintf("%q %q", saved.BannedProviders, saved.UnknownQuantizationProviders), `["Z.AI" "Reseller"] ["A" "B" "C"]`)

	l.overwriteCurated("one", "bannedProviders", []string{"Z.AI, Acme"})
	equal(t, "a list stored unsplit", l.model("one").Input.BannedProviders, []string{"Z.AI", "Acme"})
	candidates := read[pricing.CandidateList](l.owner.Do("GET /models/one/candidates", nil)).Candidates
	equal(t, "its candidates", fmt.Sprint(len(candidates), candidates[0].Provider), "1Reseller")
}

func TestRealListings_PriceEachModelAsItself(t *testing.T) {
	t.Parallel()
	replay, err := standin.Replay(capture.Dir(t))
	must(t, err)
	owner := servertest.Start(t, replay).As(t, "owner", auth.Member)

	qwen := form("qwen", "qwen/qwen3.8-27b")
	qwen.ProviderPin, qwen.ListPriceFromOpenRouter = "Alibaba", true
	saved := read[catalog.ModelDetail](owner.Do("POST /models", qwen))
	equal(t, "the developer's price", fmt.Sprint(saved.ListPrice.UncachedInput.PerMtok(), " ", *saved.ListPriceSource, " ", *saved.ListPriceProvider), "0.5 openrouter Alibaba")

	owner.Do("POST /models", withAliases(form("haiku", "anthropic/claude-haiku-4.5"), "anthropic/claude-opus-4.8-fast")).
		Refused(http.StatusUnprocessableEntity, "aliases[0].slug other_model")
	// OpenRouter answers for the preview with the listing of the released model.
	owner.Do("POST /models", withAliases(form("gemini", "google/gemini-2.5-pro"), "google/gemini-2.5-pro-preview")).Want(http.StatusOK)
}

func TestLaunch_WarnsOfUnsupportedReasoningBudget(t *testing.T) {
	t.Parallel()
	replay, err := standin.Replay(capture.Dir(t))
	must(t, err)
	cabinet := servertest.Start(t, replay)
	l := lab{Cabinet: cabinet, t: t, owner: cabinet.As(t, "owner", auth.Member)}
	l.addCase("first")
	config := solo("Budget", usd("1"))
	config.CapabilitySet.Agents[0].Reasoning = &capset.Reasoning{MaxTokens: new(uint64(2000))}
	configID := l.addConfig(config).ID
	for id, expected := range map[string][]string{"anthropic/claude-opus-4.6": nil, "z-ai/glm-5.2": {"root reasoning.maxTokens budget_not_supported"}} {
		l.owner.Do("POST /models/import", object{"id": id, "fix": true, "reasoning": true}).Want(http.StatusOK)
		var actual []string
		for _, w := range l.launch(launch.FanOut{Cases: casesNamed("first"), Members: []launch.MemberChoice{member(configID, id)}, Runs: 1, DryRun: true}).Warnings {
			actual = append(actual, fmt.Sprint(w.Agent, " ", w.Locus, " ", w.Code))
		}
		equal(t, "warnings for "+id, actual, expected)
	}
}
