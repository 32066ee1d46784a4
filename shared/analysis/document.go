package analysis

import (
	"bytes"
	"cmp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/tcq"
	"git.example/cabinet.git/shared/telemetry"
)

// The limits of a document, which keep one odd record from swelling every query.
// A field past them is left out, and the document gets the field `has.omittedFields`.
const (
	MaxFields    = 2000
	MaxNameBytes = 255
	MaxTextBytes = 2000
)

type fields map[string]tcq.Value

// Flatten returns a run's document. It holds no prompt, source or model output.
func Flatten(record runs.RunRecord) tcq.Document {
	f, subject := make(fields, 256), record.Subject
	set := cmp.Or(subject.CapabilitySet, &capset.Set{})
	f.set("started", tcq.Number(float64(record.StartedAt.UnixMilli())))
	f.set("finished", tcq.Number(float64(record.FinishedAt.UnixMilli())))
	for name, text := range map[string]string{
		"id": record.ID, "state": string(record.Status.State), "launchId": record.LaunchID, "label": record.Label,
		"case": subject.TestCaseSlug, "caseVersion": subject.TestCaseVersion, "variant": subject.Variant, "testType": subject.TestType,
		"engine": cmp.Or(subject.EngineSlug, "none"), "model": subject.ModelID, "orchestrator": subject.OrchestratorSlug,
		"harness": subject.HarnessSlug, "harnessVersion": subject.HarnessVersion, "fingerprint": subject.Fingerprint,
		"preset": cmp.Or(subject.Preset, set.Preset), "presetId": cmp.Or(subject.ConfigID, set.PresetID),
	} {
		f.setText(name, text)
	}
	hasSummary := subject.Summary.Kind() == '{'
	f.set("score", known(record.Score))
	if score, version := record.GetLatestScore(); len(record.Rescores) > 0 {
		f.set("rescore.score", known(score))
		f.setText("rescore.caseVersion", version)
	}
	f.set("counted", tcq.Bool(record.Counted))
	f.set("has.capabilitySet", tcq.Bool(subject.CapabilitySet != nil))
	f.set("has.summary", tcq.Bool(hasSummary))
	f.set("has.codeAnalysis", tcq.Bool(false))
	f.setFlag("stoppedByBudget", record.Status.StoppedByBudget)
	f.addMetrics(record.Metrics)
	f.addValidation(record.Validation)
	if subject.CapabilitySet != nil {
		f.addSet(*set)
	}
	if hasSummary {
		f.addSession(subject.Summary, record.Metrics.Models)
	}
	return tcq.Document{Fields: f}
}

func (f fields) set(name string, value tcq.Value) {
	switch {
	case value.IsZero():
	case len(f) >= MaxFields && f[name].IsZero(), len(name) > MaxNameBytes, value.Kind() == tcq.StringKind && len(value.String()) > MaxTextBytes:
		f["has.omittedFields"] = tcq.Bool(true)
	default:
		f[name] = value
	}
}

func (f fields) setText(name, text string) {
	if text != "" {
		f.set(name, tcq.String(text))
	}
}

// setFlag omits a false flag, so that runs stored before the field existed match the same queries.
func (f fields) setFlag(name string, value bool) {
	if value {
		f.set(name, tcq.Bool(true))
	}
}

func (f fields) setCount(name string, count int) {
	if count > 0 {
		f.set(name, tcq.Number(float64(count)))
	}
}

func (f fields) addValidation(validation runs.RunValidation) {
	f.setCount("reverted", validation.RevertedCount)
	failures, index := testlist.Encode(validation.Checks)
	if index == "" {
		return
	}
	if f[testlist.IndexColumn] = tcq.String(index); failures != "" {
		f[testlist.FailuresColumn] = tcq.String(failures)
	}
	totals := map[string]int{}
	for _, check := range validation.Checks {
		totals["tests.passed"] += check.TestCounts.Passed
		totals["tests.failed"] += check.TestCounts.Failed
		totals["tests.skipped"] += check.TestCounts.Skipped
		totals["tests.missing"] += check.TestCounts.Missing
	}
	for name, count := range totals {
		f.set(name, tcq.Number(float64(count)))
	}
}

func known[T int64 | float64](x *T) tcq.Value {
	if x == nil {
		return tcq.Value{}
	}
	return tcq.Number(float64(*x))
}

func number(text string) tcq.Value {
	if x, ok := tcq.ParseNumber(text); ok {
		return tcq.Number(x)
	}
	return tcq.Value{}
}

func dollars(amount *money.USD) tcq.Value {
	if amount == nil {
		return tcq.Value{}
	}
	return number(amount.String())
}

func total(tokens telemetry.Tokens) tcq.Value {
	if tokens == (telemetry.Tokens{}) {
		return tcq.Value{}
	}
	return tcq.Number(float64(tokens.Total()))
}

func (f fields) addMetrics(m runs.RunMetrics) {
	for name, value := range map[string]tcq.Value{
		"metric.cost": dollars(m.Cost.Comparable), "metric.costActual": dollars(m.Cost.Actual), "metric.totalTokens": total(m.Tokens),
		"metric.costAtLeast": dollars(m.Cost.AtLeast), "metric.costAtMost": dollars(m.Cost.AtMost),
		"metric.tokens.uncachedInput": known(m.Tokens.UncachedInput), "metric.tokens.cachedInput": known(m.Tokens.CachedInput),
		"metric.tokens.cacheWrite": known(m.Tokens.CacheWrite),
		"metric.tokens.output":     known(m.Tokens.Output), "metric.tokens.reasoning": known(m.Tokens.Reasoning),
		"metric.sessionSeconds": known(m.SessionSeconds), "metric.setupSeconds": known(m.SetupSeconds),
		"metric.teardownSeconds": known(m.TeardownSeconds), "metric.validationSeconds": known(m.ValidationSeconds),
	} {
		f.set(name, value)
	}
	f.setFlag("runnerLost", m.Cost.RunnerLost)
	f.setCount("metric.unpricedGenerations", runs.CountPendingCosts(m.Models))
	if m.RunTimeSeconds != nil && *m.RunTimeSeconds > 0 {
		f.set("metric.runTimeSeconds", known(m.RunTimeSeconds))
	}
}

func (f fields) addSet(set capset.Set) {
	f.set("agents", tcq.Number(float64(len(set.Agents))))
	for _, capability := range capset.Vocab().Capabilities {
		f.set("cap."+capability.ID, tcq.Bool(false))
	}
	declared := map[string]bool{}
	for _, profile := range set.Agents {
		f.setText("agent."+profile.Slug+".model", profile.ModelID)
		for _, c := range profile.Capabilities {
			name := "cap." + c.ID
			if !declared[c.ID] {
				declared[c.ID] = true
				f.set(name, tcq.Bool(false))
				if c.Params.Kind() == '{' {
					f.addJSON(name, decoderOf(c.Params))
				}
				f.setText(name+".impl", cmp.Or(c.Implementation, "default"))
			}
			if c.Enabled {
				f.set(name, tcq.Bool(true))
				f.set("agent."+profile.Slug+"."+name, tcq.Bool(true))
			}
		}
	}
}

func (f fields) addSession(raw jsontext.Value, models []runs.ModelSpend) {
	var summary struct {
		TerminalStatus string           `json:"terminalStatus"`
		ExecutionMode  string           `json:"executionMode"`
		EffectiveTools []string         `json:"effectiveTools"`
		LimitHit       telemetry.Breach `json:"limitHit"`
	}
	_ = json.Unmarshal(raw, &summary) // A summary that cannot be read so is never recorded.
	f.setText("status", summary.TerminalStatus)
	f.setText("mode", summary.ExecutionMode)
	f.setText("limit", cmp.Or(summary.LimitHit.Limit, "none"))
	for _, tool := range summary.EffectiveTools {
		f.set("tool."+tool, tcq.Bool(true))
	}
	for _, model := range models {
		f.set("model."+model.ModelID+".tokens", total(model.Tokens))
		f.set("model."+model.ModelID+".cost", dollars(model.Cost.Comparable))
	}
	f.addJSON("summary", decoderOf(raw))
}

func decoderOf(raw jsontext.Value) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowDuplicateNames(true))
}

// addJSON flattens the next value of stored text, which is well formed, so no read can fail.
func (f fields) addJSON(name string, in *jsontext.Decoder) {
	switch token, _ := in.ReadToken(); token.Kind() {
	case '{':
		for in.PeekKind() == '"' {
			key, _ := in.ReadToken()
			f.addJSON(name[:min(len(name), MaxNameBytes)]+"."+key.String(), in)
		}
		_, _ = in.ReadToken()
	case '[':
		count := 0
		for in.PeekKind() != ']' && in.SkipValue() == nil {
			count++
		}
		_, _ = in.ReadToken()
		f.set(name+".count", tcq.Number(float64(count)))
	case '"':
		f.set(name, tcq.String(token.String()))
	case '0':
		f.set(name, number(token.String()))
	case 't', 'f':
		f.set(name, tcq.Bool(token.Bool()))
	}
}
