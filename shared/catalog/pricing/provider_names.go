package pricing

import (
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
)

// matchesName reports whether an item of a provider list denotes e: by the provider's display name,
// or by a routing slug as OpenRouter's pages give it, such as google-vertex for Google.
func matchesName(name string, e openrouter.Endpoint) bool {
	return sameProvider(name, e.Provider) || matchesTag(strings.ToLower(name), e.Tag)
}

func matchesAnyName(names []string, e openrouter.Endpoint) bool {
	return slices.ContainsFunc(names, func(name string) bool { return matchesName(name, e) })
}

// matchesTag reports whether OpenRouter routes slug to the endpoint with that tag. A tag is
// provider[/variant][/region][/tier], and a slug matches every tag whose leading segments it gives.
func matchesTag(slug, tag string) bool { return slug != "" && strings.HasPrefix(tag+"/", slug+"/") }

// describeMistypedBans has a sentence for each ban that matches no endpoint but resembles a provider of the
// listing. Other bans without a match may be meant for a provider that does not serve the model yet.
func (s sieve) describeMistypedBans() (sentences []string) {
	providers := make([]string, len(s.endpoints))
	for i, e := range s.endpoints {
		providers[i] = e.Provider
	}
	for _, name := range s.Policy.BannedProviders {
		if slices.ContainsFunc(s.endpoints, func(e openrouter.Endpoint) bool { return matchesName(name, e) }) {
			continue
		}
		if hint := defect.Hint(name, providers); hint != "" {
			sentences = append(sentences, fmt.Sprintf("The ban of `%s` matches no provider of this model.%s", name, hint))
		}
	}
	return sentences
}
