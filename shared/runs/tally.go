package runs

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/counter"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/telemetry"
)

// The groups of counters that runs add to, beside the catalog's.
const (
	caseGroup, modelGroup, weekGroup  = "case", "model", "week"
	providerGroup, providerModelGroup = "provider", "provider-model"
	racGroup, toolCallingGroup        = "rac", "tool-calling"
)

var totalsID = counter.ID{Group: "totals"}

type counts = map[string]int64

// sheet gathers what one run adds, with one change for each counter.
type sheet map[counter.ID]counter.Change

func (s sheet) merge(change counter.Change) {
	change.Sums = s[change.ID].Plus(change.Sums)
	s[change.ID] = change
}

func (s sheet) add(id counter.ID, figures counts) {
	s.merge(counter.Change{ID: id, Sums: counter.Sums{Counts: figures}})
}

// addOfRun adds figures to a counter that also counts its distinct runs.
func (s sheet) addOfRun(id counter.ID, sums counter.Sums) {
	s.merge(counter.Change{ID: id, Sums: sums})
	s[id].Counts["runs"] = 1
}

// tally is all that a run adds to the counters. Every attempt adds its spend and
// what it saw of providers; only a counted one says anything of the model.
func tally(r RunRecord) []counter.Change {
	s, subject := sheet{}, r.Subject
	model := catalog.ReportedBy(subject.HarnessSlug, subject.ModelID)
	s.merge(model.CountRun())
	for group, name := range map[string]string{caseGroup: subject.TestCaseSlug, modelGroup: model.Canonical(), weekGroup: weekOf(r.StartedAt).Format(time.DateOnly)} {
		s.addOfRun(counter.ID{Group: group, Name: name}, counter.Sums{})
	}
	tokens, cost := r.Metrics.Tokens.Total(), r.Metrics.Cost
	s.addOfRun(totalsID, counter.Sums{Cost: orZero(cost.Comparable), Counts: counts{
		"counted": one(r.Counted), "tokens": tokens, "withoutTokens": one(tokens == 0), "withoutCost": one(cost.Comparable == nil),
	}})
	s.addOfRun(billedID, counter.Sums{Cost: orZero(cost.known()), Counts: counts{"withoutCost": one(cost.Actual == nil)}})
	s.addEstimate(r)
	if summary, err := readSummary(subject.Summary); err == nil && summary != nil {
		sole := soleModel(subject.ModelID, *summary)
		s.add(totalsID, counts{"withSummary": 1, "withProviders": one(len(summary.ProviderStats) > 0)})
		s.addProviders(*summary, sole)
		if r.Counted {
			s.addAccuracy(*summary, sole)
		}
	}
	return slices.Collect(maps.Values(s))
}

func one(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

// weekOf is the start of the UTC Monday on or before t. Go's zero time is a Monday.
func weekOf(t time.Time) time.Time { return t.UTC().Truncate(7 * 24 * time.Hour) }

// soleModel is the one model that a run used, or "".
func soleModel(root string, summary telemetry.SessionSummary) string {
	if slices.ContainsFunc(summary.SlotCosts, func(slot telemetry.SlotCost) bool { return slot.ModelID != root }) {
		return ""
	}
	return root
}

// pairSeparator joins a provider and a model in a counter's name. Neither can contain it.
const pairSeparator = "\n"

func (s sheet) addProviders(summary telemetry.SessionSummary, sole string) {
	for _, stat := range summary.ProviderStats {
		model := cmp.Or(stat.ModelID, sole)
		sums := counter.Sums{Counts: byKind(stat.Errors, counts{
			"calls": int64(stat.Calls), "tokens": stat.Tokens.Total(), "rejected": int64(stat.Rejected), "turns": int64(stat.Turns),
			"working": int64(stat.Working), "stalls": int64(stat.Stalls), "cacheMisses": int64(stat.CacheMisses),
		})}
		if stat.Cost != nil && stat.Cost.Comparable != nil {
			sums.Cost, sums.Counts["priced"] = *stat.Cost.Comparable, 1
		}
		s.addOfRun(counter.ID{Group: providerGroup, Name: stat.Provider}, sums)
		s.addOfRun(counter.ID{Group: providerModelGroup, Name: stat.Provider + pairSeparator + model}, sums)
		if model != "" && openrouter.ProviderKey(stat.Provider) != "" {
			s.merge(catalog.CountFaults(model, stat.Provider, stat.Calls, stat.Faults()))
		}
	}
}

func (s sheet) addAccuracy(summary telemetry.SessionSummary, sole string) {
	errs, unattributable := summary.Errors, false
	attribute := func(group, model string, figures counts) {
		if unattributable = unattributable || model == ""; model != "" {
			s.addOfRun(counter.ID{Group: group, Name: model}, counter.Sums{Counts: figures})
		}
	}
	switch rac := summary.ExecutionMode == "responses_as_code"; {
	case rac && len(summary.ProviderStats) > 0:
		for _, stat := range summary.ProviderStats {
			figures := byKind(stat.Errors, counts{"turns": int64(stat.Turns), "valid": int64(stat.Working)})
			for errorType, count := range stat.Errors {
				prefix, _, _ := strings.Cut(errorType, "_")
				if class, known := errorClass(prefix); known {
					figures[class] += int64(count)
				}
			}
			attribute(racGroup, cmp.Or(stat.ModelID, sole), figures)
		}
	case rac && errs.Turns > 0:
		attribute(racGroup, sole, byKind(errs.ByType, counts{
			"approximate": 1, "turns": int64(errs.Turns), "valid": int64(max(0, errs.Turns-errs.Errors)), "compile": int64(errs.Transpile),
			"runtime": int64(errs.ProgramFault + errs.SandboxLimit), "model": int64(errs.ModelAPI), "missing": int64(errs.MissingCompletion),
		}))
	case !rac && summary.ToolCalls > 0:
		ok := summary.ToolCalls
		for _, failed := range errs.ToolFailures {
			ok -= failed
		}
		attribute(toolCallingGroup, sole, byKind(errs.ToolFailures, counts{"calls": int64(summary.ToolCalls), "ok": int64(max(0, ok))}))
	case !rac && len(errs.ToolFailures) > 0 && sole != "":
		s.add(counter.ID{Group: toolCallingGroup, Name: sole}, counts{"withoutTotals": 1})
	}
	s.add(totalsID, counts{"unattributable": one(unattributable)})
}

// errorClass names the figure that an error type adds to, by its first word.
func errorClass(prefix string) (class string, known bool) {
	class, known = map[string]string{"transpile": "compile", "program": "runtime", "sandbox": "runtime", "model": "model", "missing": "missing"}[prefix]
	return class, known
}
