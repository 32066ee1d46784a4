package runs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

// The limits of a record.
const (
	// MaxCheckOutputBytes is how much of a check's output is kept, from its end.
	MaxCheckOutputBytes = 16 << 10
	// MaxRecordBytes bounds the request that carries a record.
	MaxRecordBytes = 4 << 20

	maxModels = 500
	maxCount  = 1e12 // Of tokens or calls. Sums of such figures cannot overflow.
)

// review collects the defects of a record that lies at root.
type review struct {
	root    defect.Path
	defects defect.List
}

// refuse keeps quiet about a value that did not parse.
func (v *review) refuse(at defect.Path, code, format string, args ...any) {
	v.defects.AddFirst(defect.Defect{Locus: v.root.Join(at), Code: code, Message: fmt.Sprintf(format, args...)})
}

// record checks what reports and imports have in common, and tidies it.
func (v *review) record(r *RunRecord) {
	r.StartedAt, r.FinishedAt = v.time("startedAt", r.StartedAt), v.time("finishedAt", r.FinishedAt)
	if !r.FinishedAt.IsZero() && r.FinishedAt.Before(r.StartedAt) {
		v.refuse("finishedAt", "range", "A run cannot finish before it starts.")
	}
	r.Status.Detail, r.Status.StoppedByBudget = shortDetail(r.Status.Detail), r.Status.StoppedByBudget && r.Status.State == RunCanceled
	s := &r.Subject
	for _, text := range []*string{&s.HarnessVersion, &s.Preset, &s.TestType, &s.OrchestratorSlug, &s.EngineSlug, &s.EngineVersion} {
		*text = defect.Excerpt(*text)
	}
	v.metrics(r.Metrics)
	v.checks(r.Validation.Checks)
	v.validateTestCounts(r.Validation)
	r.Validation.Truncate()
	for i, artifact := range r.Artifacts {
		v.artifact(defect.Path("artifacts").Index(i), artifact)
	}
}

func shortDetail(detail string) string { return fmt.Sprintf("%.2000s", detail) }

func (v *review) time(at defect.Path, t time.Time) time.Time {
	if t = t.UTC().Truncate(time.Millisecond); t.Year() < 2000 || t.Year() > 9999 {
		v.refuse(at, "range", "This must be a time from the year 2000 on.")
		return time.Time{}
	}
	return t
}

func (v *review) metrics(m RunMetrics) {
	for i, seconds := range []*float64{m.RunTimeSeconds, m.SetupSeconds, m.SessionSeconds, m.TeardownSeconds, m.ValidationSeconds} {
		if seconds != nil && *seconds < 0 {
			stage := []string{"runTime", "setup", "session", "teardown", "validation"}[i]
			v.refuse(defect.Path("metrics."+stage+"Seconds"), "range", "A duration is 0 or more.")
		}
	}
	v.spend("metrics", m.Spend)
	v.validateModels("metrics.models", m.Models)
}

func (v *review) validateModels(path defect.Path, models []ModelSpend) {
	if len(models) > maxModels {
		v.refuse(path, "too_many", "A run uses at most %d models.", maxModels)
		return
	}
	if count := len(ListUnpricedGenerations(models)); count > MaxUnpricedGenerations {
		v.refuse(path, "too_many", "The models list %d unpriced generations; expected at most %d.", count, MaxUnpricedGenerations)
		return
	}
	for i, model := range models {
		at := path.Index(i)
		v.spend(at, model.Spend)
		v.name(at.Field("modelId"), model.ModelID)
		if slices.ContainsFunc(models[:i], func(earlier ModelSpend) bool { return earlier.ModelID == model.ModelID }) {
			v.refuse(at.Field("modelId"), "repeated", "Each model has one entry.")
		}
		for k, generation := range model.Unpriced {
			if len(generation.ID) > openrouter.MaxGenerationIDLength || !plausible(&generation.Reserved) || model.indexUnpriced(generation.ID) != k {
				v.refuse(at.Field("unpricedGenerations").Index(k), "invalid",
					"Expected a unique id of at most %d bytes, and a reserved amount from 0 to 10^9 USD.", openrouter.MaxGenerationIDLength)
				break
			}
		}
	}
}

func (v *review) name(at defect.Path, text string) {
	if text == "" {
		v.refuse(at, "missing", "This key is required.")
	} else if !catalog.IsID(text) {
		v.refuse(at, "invalid", "This must be at most %d bytes, with no spaces.", catalog.MaxNameLength)
	}
}

func (v *review) spend(at defect.Path, s Spend) {
	for i, count := range append(classes(s.Tokens), s.Tokens.CacheWrite) {
		if count != nil && (*count < 0 || *count > maxCount) {
			v.refuse(at.Field("tokens").Field([]string{"uncachedInput", "cachedInput", "output", "reasoning", "cacheWrite"}[i]), "range", "A count is from 0 to 10^12.")
		}
	}
	for i, amount := range []*money.USD{s.Cost.Actual, s.Cost.AtLeast, s.Cost.AtMost} {
		if !plausible(amount) {
			v.refuse(at.Field("cost").Field([]string{"actual", "atLeast", "atMost"}[i]), "range", "A cost is from 0 to 10^9 USD, with at most 30 decimals.")
		}
	}
	if s.Cost.UnpricedReplies < 0 || s.Cost.UnpricedReplies > maxCount {
		v.refuse(at.Field("cost.unpricedReplies"), "range", "A count is from 0 to 10^12.")
	}
}

// plausible bounds an amount so that any sum of such amounts can be read back.
func plausible(amount *money.USD) bool {
	if amount == nil {
		return true
	}
	whole, fraction, _ := strings.Cut(amount.String(), ".")
	return amount.Sign() >= 0 && len(whole) <= 9 && len(fraction) <= 30
}

func (v *review) checks(checks []CheckResult) {
	if len(checks) > cases.MaxChecks {
		v.refuse("validation.checks", "too_many", "A run has at most %d checks.", cases.MaxChecks)
		return
	}
	for i := range checks {
		check := &checks[i]
		if check.Weight = cmp.Or(check.Weight, 1); check.Weight < 0 || math.IsInf(check.Weight*cases.MaxChecks, 0) {
			v.refuse(defect.Path("validation.checks").Index(i).Field("weight"), "range", "A weight is above 0, and small enough to add up.")
		}
		check.Output = strings.ToValidUTF8(check.Output[max(0, len(check.Output)-MaxCheckOutputBytes):], "")
	}
}

// Score is the weight of the checks passed over that of all checks, or nil for none.
func Score(checks []CheckResult) *float64 {
	var passed, total float64
	for _, check := range checks {
		if total += check.Weight; check.Passed {
			passed += check.Weight
		}
	}
	if total == 0 {
		return nil
	}
	return new(passed / total)
}
