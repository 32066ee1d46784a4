package pricing_test

import (
	"fmt"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/catalog/pricing"
)

func listCandidates(bans []string, rows ...string) (pricing.CandidateList, string) {
	policy := pricing.Policy{MaxInputPrice: usd("9"), MaxOutputPrice: usd("9"), BannedProviders: bans}
	list := pricing.Candidates(pricing.Request{ModelID: "lab/model", Listing: listing(rows...), Policy: policy})
	var pins []string
	for _, candidate := range list.Candidates {
		pins = append(pins, fmt.Sprint(candidate.Tag, candidate.Ignore))
	}
	return list, strings.Join(pins, " ")
}

func TestCandidates_IgnoreEndpointsUnderTheirTag(t *testing.T) {
	_, actual := listCandidates(nil,
		"BaseTen baseten/fp4 fp4 1 1 0.1", "BaseTen baseten/fp4/us fp4 2 2 0.2", "BaseTen baseten/fp4/us/priority fp4 3 3 0.3", "BaseTen baseten/fp4x fp4 3 3 0.3",
		"Azure azure fp4 2 2 0.2", "Azure azure/zdr/eu fp4 3 3 0.3", "AzureAI azure-ai fp4 4 4 0.4",
		"DeepInfra deepinfra/turbo fp4 1 1 0.1", "Groq groq/fp4/us fp4 5 5 0.5", "Groq groq/fp4 fp4 6 6 0.6")
	if expected := "baseten/fp4[baseten/fp4/us] azure[azure/zdr/eu] azure-ai[] groq/fp4/us[]"; actual != expected {
		t.Errorf("pins = %s, expected %s", actual, expected)
	}
}

func TestCandidates_BansMatchNamesAndSlugs(t *testing.T) {
	list, actual := listCandidates([]string{"Google-Vertex", "novita/fp8", "Togethr", "Absent"},
		"Google google-vertex/us fp8 1 1 0.1", "Novita novita/fp8 fp8 2 2 0.2", "Novita novita/bf16 bf16 3 3 0.3", "Together together fp8 4 4 0.4")
	if expected := "novita/bf16[] together[]"; actual != expected {
		t.Errorf("pins = %s, expected %s", actual, expected)
	}
	if expected := "The ban of `Togethr` matches no provider of this model. Did you mean `Together`?"; list.Advice == nil || *list.Advice != expected {
		t.Errorf("advice = %v, expected %q", list.Advice, expected)
	}
}
