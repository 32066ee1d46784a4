package catalog

import (
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/catalog/pricing"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/written"
)

// ModelInput is a whole entry, as the form holds it. A save clears whatever is
// left out, except the list price.
type ModelInput struct {
	Slug            string  `json:"slug" required:"false" doc:"Needed to create. On PUT the path wins."`
	Name            string  `json:"name"`
	Provider        string  `json:"provider" doc:"May be empty."`
	Aliases         []Alias `json:"aliases" doc:"At least one. No other entry may hold any of them."`
	OpenRouterSlug  string  `json:"openrouterSlug,omitzero" doc:"The id that OpenRouter lists the model under."`
	Description     string  `json:"description,omitzero" doc:"Markdown."`
	LogoSVG         string  `json:"logoSvg,omitzero" doc:"Stored after cleaning. Without it, providerLogoUrl is fetched."`
	ProviderLogoURL string  `json:"providerLogoUrl,omitzero" doc:"An https address on svgl.app."`
	ProviderSettings
	ListPriceInputPerMtok       *money.USD `json:"listPriceInputPerMtok,omitzero" doc:"Give the three rates and the date together, or none to keep the stored price."`
	ListPriceCachedInputPerMtok *money.USD `json:"listPriceCachedInputPerMtok,omitzero"`
	ListPriceOutputPerMtok      *money.USD `json:"listPriceOutputPerMtok,omitzero"`
	ListPriceAsOf               string     `json:"listPriceAsOf,omitzero" doc:"YYYY-MM-DD."`
	ListPriceFromOpenRouter     bool       `json:"listPriceFromOpenRouter,omitzero" doc:"Take the list price from OpenRouter now, for the model and the developer provider that are saved. Give no rates with it."`
}

// The limits of an entry. MaxAliases lets one transaction release that many
// aliases and claim as many others.
const (
	MaxAliases          = 40
	MaxProviders        = 100
	MaxNameLength       = 200
	MaxDescriptionBytes = 16 << 10
)

// ReservedSlugs are the fixed words under /models/.
var ReservedSlugs = []string{"candidates", "import", "list-prices", "logo", "lookup", "openrouter", "seed"}

func isSlug(text string) bool {
	return written.IsSlug(text) && !slices.Contains(ReservedSlugs, text)
}

// IsID reports whether text could be a model id: short, visible and without spaces.
func IsID(text string) bool {
	return len(text) <= MaxNameLength && written.IsWord(text)
}

// form normalises a ModelInput and collects its defects.
type form struct{ defects defect.List }

// refuse keeps quiet about a value that already has a defect.
func (f *form) refuse(at defect.Path, code, found, message string) {
	f.defects.AddFirst(defect.Defect{Locus: at, Code: code, Found: found, Message: message})
}

func (f *form) curated(in ModelInput) curated {
	c := curated{
		Slug: strings.TrimSpace(in.Slug), Name: f.line("name", in.Name), Provider: f.line("provider", in.Provider),
		Aliases: f.aliases(in.Aliases), OpenRouterSlug: f.openRouterSlug(in.OpenRouterSlug),
		Description: strings.TrimSpace(in.Description), LogoSource: f.line("providerLogoUrl", in.ProviderLogoURL),
		ProviderSettings: f.settings(in.ProviderSettings),
	}
	f.slug(c.Slug)
	if c.Name == "" {
		f.refuse("name", "blank", "", "Give the model a name.")
	}
	if len(c.Description) > MaxDescriptionBytes {
		f.refuse("description", "too_long", "", "Keep the description to 16 KiB.")
	}
	return c
}

func (f *form) slug(slug string) {
	switch {
	case slices.Contains(ReservedSlugs, slug):
		f.refuse("slug", "reserved", slug, "This word is a route under /models/. Choose another slug.")
	case !isSlug(slug):
		f.refuse("slug", "pattern", slug, written.SlugRule)
	}
}

func (f *form) line(at defect.Path, text string) string {
	text = strings.TrimSpace(text)
	if !written.IsLine(text, MaxNameLength) {
		f.refuse(at, "invalid", text, "This must be one line of at most 200 characters.")
	}
	return text
}

func (f *form) openRouterSlug(written string) string {
	id := openrouter.CleanID(written)
	if id != "" && (!IsID(id) || !strings.Contains(id, "/")) {
		f.refuse("openrouterSlug", "invalid", written, "An OpenRouter id is author/model, without spaces.")
	}
	return id
}

func (f *form) aliases(written []Alias) []Alias {
	if len(written) > MaxAliases {
		f.refuse("aliases", "too_many", "", "An entry holds at most 40 aliases.")
		return nil
	}
	var kept []Alias
	for i, alias := range written {
		switch id := openrouter.CleanID(alias.Slug); {
		case id == "" || slices.ContainsFunc(kept, func(a Alias) bool { return a.Slug == id }):
		case !IsID(id):
			f.refuse(aliasPath(i), "invalid", alias.Slug, "A model id is at most 200 visible characters, without spaces.")
			fallthrough
		default:
			kept = append(kept, Alias{id, alias.HarnessFamily})
		}
	}
	if len(kept) == 0 {
		f.refuse("aliases", "blank", "", "Give at least one model id that this entry covers.")
	}
	return kept
}

func aliasPath(i int) defect.Path { return defect.Path("aliases").Index(i).Field("slug") }

func (f *form) settings(s ProviderSettings) ProviderSettings {
	s.ProviderPin = f.line("providerPin", s.ProviderPin)
	s.NativeQuantization = strings.ToLower(strings.TrimSpace(s.NativeQuantization))
	if s.NativeQuantization != "" && !slices.Contains(pricing.Levels(), s.NativeQuantization) {
		f.defects.Add(defect.Unknown("nativeQuantization", "quantization level", s.NativeQuantization, pricing.Levels()))
	}
	if s.MaxInputPrice != nil || s.MaxOutputPrice != nil {
		f.ceiling("maxInputPrice", s.MaxInputPrice)
		f.ceiling("maxOutputPrice", s.MaxOutputPrice)
	}
	s.BannedProviders = f.providers("bannedProviders", s.BannedProviders)
	s.UnknownQuantizationProviders = f.providers("unknownQuantizationProviders", s.UnknownQuantizationProviders)
	return settingsOf(s.policy())
}

func (f *form) ceiling(at defect.Path, price *money.USD) {
	if price == nil {
		f.refuse(at, "missing", "", "Set both price ceilings or neither.")
	} else if price.Sign() <= 0 {
		f.refuse(at, "range", price.String(), "A price ceiling must be above 0.")
	}
}

func (f *form) providers(at defect.Path, written []string) (kept []string) {
	if len(SplitProviderNames(written...)) > MaxProviders {
		f.refuse(at, "too_many", "", "List at most 100 providers.")
		return nil
	}
	seen := map[string]bool{"": true}
	for i, item := range written {
		for _, name := range SplitProviderNames(item) {
			if key := openrouter.ProviderKey(name); !seen[key] {
				seen[key], kept = true, append(kept, f.line(at.Index(i), name))
			}
		}
	}
	return kept
}

// price returns the hand-entered price, or nil if the form leaves it alone.
func (f *form) price(in ModelInput) *listPrice {
	date := strings.TrimSpace(in.ListPriceAsOf)
	if in.ListPriceInputPerMtok == nil && in.ListPriceCachedInputPerMtok == nil && in.ListPriceOutputPerMtok == nil && date == "" {
		return nil
	}
	if in.ListPriceFromOpenRouter {
		f.refuse("listPriceFromOpenRouter", "conflict", "true", "Set either listPriceFromOpenRouter or the list rates and their date, not both.")
	}
	price := &listPrice{Source: fromHand, AsOf: date[:min(len(date), len(time.DateOnly))], Rate: money.Rate{
		UncachedInput: f.rate("listPriceInputPerMtok", in.ListPriceInputPerMtok),
		CachedInput:   f.rate("listPriceCachedInputPerMtok", in.ListPriceCachedInputPerMtok),
		Output:        f.rate("listPriceOutputPerMtok", in.ListPriceOutputPerMtok),
	}}
	if _, err := time.Parse(time.DateOnly, price.AsOf); err != nil {
		f.refuse("listPriceAsOf", "invalid", date, "Give the date that the rates were taken, as YYYY-MM-DD.")
	}
	return price
}

func (f *form) rate(at defect.Path, perMtok *money.USD) money.USD {
	if perMtok == nil {
		f.refuse(at, "missing", "", "The three list rates and their date are saved together or not at all.")
		return money.USD{}
	}
	if _, err := money.Parse(perMtok.PerToken().String()); err != nil || perMtok.Sign() < 0 {
		f.refuse(at, "range", perMtok.String(), "A rate must be 0 or more, with at most 50 decimals.")
	}
	return perMtok.PerToken()
}
