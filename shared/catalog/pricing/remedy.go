package pricing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// What each way past the quantization filter gives up, least first.
const (
	concedeNothing = iota
	concedeDevelopersWord
	concedeLevel      // plus the ranks between the native level and the new one
	concedeUndeclared = concedeLevel + 10
	concedeFilter     = concedeUndeclared + 1
)

// edit is a change of policy that lets one endpoint through.
type edit struct {
	patch   map[string]any
	clauses []string

	unbans bool
	// overrides counts the settings made by hand that it replaces.
	overrides  int
	concession int
	thirdParty bool
}

func (ed *edit) set(key string, value any, format string, args ...any) {
	ed.patch[key] = value
	ed.clauses = append(ed.clauses, fmt.Sprintf(format, args...))
}

// compareEdits puts first what respects the person's own choices, and then what
// stays closest to the model as its developer serves it.
func compareEdits(a, b edit) int {
	return cmp.Or(
		falseFirst(a.unbans, b.unbans),
		cmp.Compare(a.overrides, b.overrides),
		cmp.Compare(a.concession, b.concession),
		cmp.Compare(len(a.patch), len(b.patch)),
		falseFirst(a.thirdParty, b.thirdParty),
	)
}

// remedy returns the least edit that yields a candidate, or nil. Among equals
// it admits the cheapest endpoint.
func (s sieve) remedy() *defect.Remedy {
	edits := s.edits()
	if len(edits) == 0 {
		return nil
	}
	least := slices.MinFunc(edits, compareEdits)
	summary := strings.Join(least.clauses, "; ") + "."
	return &defect.Remedy{Summary: strings.ToUpper(summary[:1]) + summary[1:], Patch: least.patch}
}

// edits lists the ways out. Where the entry misses a developer that is listed,
// they name it, and so take its price as the ceiling. Only if that admits
// nothing, and the developer goes by another name than the id's author so that
// its price never was the ceiling, do they offer one of the entry's own.
func (s sieve) edits() []edit {
	maker := s.realDeveloper()
	if s.developerSetsCeiling() || maker == "" {
		return s.admitEach(edit{patch: map[string]any{}}, !s.developerSetsCeiling())
	}
	pin := edit{patch: map[string]any{}}
	pin.set(keyPin, maker, "set the developer provider to %s, whose price becomes the list price and the ceiling", maker)
	pinned := s.Request
	pinned.Policy = s.Policy.Apply(pin.patch)
	edits := append(newSieve(pinned, s.endpoints).admitEach(pin, false), s.admitEach(edit{patch: map[string]any{}}, false)...)
	if len(edits) > 0 || sameProvider(maker, openrouter.Author(s.ModelID)) {
		return edits
	}
	edits = s.admitEach(edit{patch: map[string]any{}}, true)
	for i := range edits {
		edits[i].clauses = append(edits[i].clauses, fmt.Sprintf("note that this is above the price of the developer, %s, within which no endpoint is usable", maker))
	}
	return edits
}

// admitEach extends base once for every endpoint that settings can let through.
func (s sieve) admitEach(base edit, mayMoveCeiling bool) []edit {
	var edits []edit
	for _, e := range s.endpoints {
		affordable := s.ceiling != nil && s.ceiling.admits(e)
		if !s.usable(e) || !affordable && !mayMoveCeiling {
			continue
		}
		ed := edit{patch: maps.Clone(base.patch), clauses: slices.Clone(base.clauses), thirdParty: !s.isDeveloper(e)}
		if !s.atNativeLevel(e) {
			s.admitQuantization(&ed, e)
		}
		if !affordable {
			s.admitPrice(&ed, e)
		}
		if banned := s.Policy.BannedProviders; s.isBanned(e) {
			ed.unbans = true
			rest := slices.DeleteFunc(slices.Clone(banned), func(name string) bool { return matchesName(name, e) })
			ed.set(keyBanned, rest, "lift the ban on %s", e.Provider)
		}
		edits = append(edits, ed)
	}
	return edits
}

func (s sieve) admitQuantization(ed *edit, e openrouter.Endpoint) {
	switch {
	case rank(e.Quantization) > 0:
		ed.concession = concedeLevel + max(rank(s.native)-rank(e.Quantization), 0)
		if s.Policy.NativeQuantization != "" {
			ed.overrides++
		}
		ed.set(keyNative, e.Quantization, "set the native quantization to %s, at which %s serves the model", e.Quantization, e.Provider)
	case s.native != "" && e.Quantization == openrouter.UnknownQuantization:
		ed.concession = concedeUndeclared
		accepted := append(slices.Clone(s.Policy.UnknownQuantizationProviders), e.Provider)
		ed.set(keyUnknown, accepted, "accept %s although it declares no quantization", e.Provider)
	default:
		ed.concession = concedeFilter
		ed.set(keyFilter, false, "switch the quantization filter off, since %s declares no known level", e.Provider)
		return
	}
	if s.isDeveloper(e) {
		ed.concession = concedeDevelopersWord
	}
}

func (s sieve) admitPrice(ed *edit, e openrouter.Endpoint) {
	var current ceiling
	if s.ceiling != nil {
		current = *s.ceiling
		ed.overrides++
	}
	raised := ceiling{input: limitFor(*e.Pricing.Input, current.input), output: limitFor(*e.Pricing.Output, current.output)}
	ed.patch[keyMaxOutput] = raised.output
	ed.set(keyMaxInput, raised.input, "set the price ceiling to %s, which admits %s", raised, e.Provider)
}

// limitFor returns a limit per Mtok that admits a price per token and is no
// lower than the current one. An entry's limit must be above zero, so a free
// endpoint gets a cent.
func limitFor(price, current money.USD) money.USD {
	limit := slices.MaxFunc([]money.USD{price.PerMtok(), current}, money.USD.Cmp)
	if limit.Sign() == 0 {
		return money.MustParse("0.01")
	}
	return limit
}
