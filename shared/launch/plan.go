package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// plan is a launch being drafted, with all that is wrong with it so far.
type plan struct {
	Launcher
	record   runs.LaunchRecord
	pins     []runs.Pin
	offers   map[string]catalog.Offer
	models   []PlannedModel
	code     defect.Code
	defects  defect.List
	warnings defect.List

	assumptions    Assumptions
	modelsToImport []string
}

// refuse keeps quiet about a value that did not parse.
func (p *plan) refuse(at defect.Path, rule, code, found, message string) {
	p.defects.AddFirst(defect.Defect{Locus: at, Rule: rule, Code: code, Found: found, Message: message})
}

func (p *plan) single(ctx context.Context, in RunRequest, parse defect.List) error {
	set, defects := capset.Pin(in.CapabilitySet, parse)
	p.defects, p.record.Runs = defects, 1
	p.options(in.RunOptions)
	if set.PresetID != "" {
		switch config, err := p.configs.Config(ctx, set.PresetID); {
		case defect.CodeOf(err) == defect.NotFound:
			p.defects.Add(defect.Defect{
				Locus: "presetId", Path: "capabilitySet.presetId", Rule: "R18", Code: "unknown", Found: set.PresetID, Message: noSuchConfig,
			})
		case err != nil:
			return err
		default:
			set.Preset = config.Name
		}
	} else if utf8.RuneCountInString(set.Preset) > capset.MaxNameLength {
		p.refuse("capabilitySet.preset", "", "too_long", set.Preset, "A configuration's name has at most 80 characters.")
	}
	p.addMember("capabilitySet", set)
	return p.addCase(ctx, "", "testCase", CaseChoice{in.TestCase, in.Version, in.Variant}, in.RunOptions)
}

const noSuchConfig = "This account has no configuration with this id."

func (p *plan) fanOut(ctx context.Context, in FanOut, parse defect.List) error {
	p.defects = parse
	p.record.Runs, p.record.Label, p.record.Budget = in.Runs, strings.TrimSpace(in.Label), in.Budget
	p.options(in.RunOptions)
	p.validateUnstored(in)
	if !written.IsLine(p.record.Label, 200) {
		p.refuse("label", "", "invalid", in.Label, "A label is one line of at most 200 characters.")
	}
	if in.Budget != nil && in.Budget.Sign() <= 0 {
		p.refuse("budget", "", "range", in.Budget.String(), "A budget must be above 0.")
	}
	if in.Runs < 1 || in.Runs > MaxRuns || in.Runs*len(in.Cases)*len(in.Members) > MaxRuns {
		p.refuse("runs", "", "range", fmt.Sprint(in.Runs), "This must be 1 or more, and cases × members × runs at most 10000.")
	}
	if p.fits("cases", len(in.Cases), MaxCases) {
		for i, choice := range in.Cases {
			if err := p.addCase(ctx, defect.Path("cases").Index(i), "slug", choice, in.RunOptions); err != nil {
				return err
			}
		}
	}
	if p.fits("members", len(in.Members), MaxMembers) {
		return p.addConfigs(ctx, in.Members, in.InlineConfigs)
	}
	return nil
}

func (p *plan) fits(at defect.Path, count, most int) bool {
	if count < 1 || count > most {
		p.refuse(at, "", "range", "", fmt.Sprintf("`%s` has %d entries; a launch takes 1 to %d.", at, count, most))
	}
	return count <= most
}

func (p *plan) options(in RunOptions) {
	if seconds := in.MaxRuntimeSeconds; seconds != nil && (*seconds < 1 || *seconds > cases.MaxSeconds) {
		p.refuse("maxRuntimeSeconds", "", "range", fmt.Sprint(*seconds), "This must be from 1 to 86400.")
	}
	if p.record.RetryCount = min(*cmp.Or(in.RetryCount, new(1)), MaxRetries); p.record.RetryCount < 0 {
		p.refuse("retryCount", "", "range", fmt.Sprint(*in.RetryCount), "This must be 0 or more.")
	}
}

func (p *plan) addCase(ctx context.Context, at defect.Path, slugKey string, choice CaseChoice, options RunOptions) error {
	if p.defects.At(at.Field(slugKey)) || p.defects.At(at.Field("version")) || p.defects.At(at) {
		return nil
	}
	pinned := runs.PinnedCase{
		Slug: strings.TrimSpace(choice.Slug), Version: strings.TrimSpace(choice.Version), Variant: cmp.Or(strings.TrimSpace(choice.Variant), cases.BaseVariant),
	}
	outline, err := p.loadOutline(ctx, pinned.Slug, pinned.Version)
	if refusal, ok := errors.AsType[*defect.Error](err); ok && refusal.Code == defect.NotFound {
		p.code = defect.NotFound
		p.refuse(at.Field(slugKey), "R20", "unknown", pinned.Slug, refusal.Message)
		return nil
	}
	if err != nil {
		return err
	}
	if !slices.Contains(outline.Variants, pinned.Variant) {
		unknown := defect.Unknown(at.Field("variant"), "variant", pinned.Variant, outline.Variants)
		unknown.Rule = "R20"
		p.defects.Add(unknown)
	}
	if outline.Checks == 0 {
		p.warnings.Addf(at.Field(slugKey), "no_checks", "The case `%s` has no checks, so its runs get no score.", pinned.Slug)
	}
	pinned.MaxRuntimeSeconds = *cmp.Or(options.MaxRuntimeSeconds, &outline.MaxRuntimeSeconds)
	if slices.Contains(p.record.Cases, pinned) {
		p.refuse(at, "", "repeated", pinned.Slug, "This case is listed twice. For more repeats, raise runs.")
	}
	p.record.Cases = append(p.record.Cases, pinned)
	return nil
}

func (p *plan) addConfigs(ctx context.Context, choices []MemberChoice, inline map[string]capset.Set) error {
	authored, sizes, total := map[string]capset.Set{}, map[string]int{}, 0
	for i, choice := range choices {
		at, id := defect.Path("members").Index(i), choice.BareID()
		if _, known := authored[id]; !known {
			set, err := p.loadConfigSet(ctx, id, inline)
			if rejection, ok := errors.AsType[*defect.Error](err); ok && rejection.Code == defect.NotFound {
				if !p.defects.At(at) {
					p.refuse(at.Field("ggConfigId"), "R18", "unknown", id, rejection.Message)
				}
				continue
			}
			if err != nil {
				return err
			}
			authored[id], sizes[id] = set, platform.SizeOf(set)
		}
		if total += sizes[id]; total > MaxSetBytes {
			p.refuse(at, "", "too_large", "", "With this member the launch's configurations come to over 8 MiB. Split it.")
			return nil
		}
		set, defects := capset.BindAndPin(authored[id], choice.SlotModels)
		for _, d := range defects {
			if d.Path = at; strings.HasPrefix(string(d.Locus), "ggSlotModels") {
				d.Path = at.Join(d.Locus)
			}
			d.Message = fmt.Sprintf("In `%s`: %s", set.Preset, d.Message)
			p.defects.Add(d)
		}
		p.addMember(at, set)
	}
	return nil
}

func (p *plan) addMember(at defect.Path, set capset.Set) {
	set, member := sketch(set)
	if slices.ContainsFunc(p.record.Members, func(m runs.MemberSketch) bool {
		return m.ConfigID == member.ConfigID && m.Preset == member.Preset && m.Fingerprint == member.Fingerprint
	}) {
		p.refuse(at, "", "repeated", "", "This configuration is listed twice with the same models. For more repeats, raise runs.")
	}
	p.checkCost(at, member)
	if !p.ExternalHarness {
		for _, d := range capset.BeyondBuiltIn(set) {
			if d.Path = at; set.Preset != "" {
				d.Message = fmt.Sprintf("In `%s`: %s", set.Preset, d.Message)
			}
			p.defects.Add(d)
		}
	}
	p.record.Members, p.pins = append(p.record.Members, member), append(p.pins, runs.Pin{CapabilitySet: set})
}
