package runs

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
)

// RunFilter selects runs. Every allowed combination has an index of its own, so
// a page costs the same however rare its runs are.
type RunFilter struct {
	Case    string `query:"testCase" maxLength:"200" doc:"A case's slug. Combines with model and state."`
	Model   string `query:"model" maxLength:"200" doc:"The root agent's model id. One without a tag includes its tagged forms."`
	State   string `query:"state" enum:"completed,catastrophic,limit_exceeded,harness_error,timed_out,hung,infrastructure,canceled"`
	Launch  string `query:"launch" maxLength:"200" doc:"A launch's id. Combines with state."`
	Harness string `query:"harness" maxLength:"200"`
	Account string `query:"account" maxLength:"200"`
}

func (f RunFilter) partition() string {
	return "index/" + platform.Digest(fmt.Appendf(nil, "%q", []string{f.Case, f.Model, f.State, f.Launch, f.Harness, f.Account}))[:32]
}

// indexes lists the allowed filters that select whatever f selects. They may repeat.
func (f RunFilter) indexes() []RunFilter {
	all := []RunFilter{{Harness: f.Harness}, {Account: f.Account}}
	for _, state := range []string{"", f.State} {
		all = append(all, RunFilter{State: state}, RunFilter{State: state, Launch: f.Launch},
			RunFilter{State: state, Case: f.Case}, RunFilter{State: state, Model: f.Model}, RunFilter{State: state, Case: f.Case, Model: f.Model})
	}
	return all
}

func indexOrder(finished time.Time, id string) string {
	return finished.Format("20060102T150405.000") + "/" + id
}

func indexKeys(card RunRecord) (keys []platform.Key) {
	s := card.Subject
	order := indexOrder(card.FinishedAt, card.ID)
	if card.RescoreOf != "" {
		byLaunch, byState := RunFilter{Launch: card.LaunchID}, RunFilter{Launch: card.LaunchID, State: string(card.Status.State)}
		return []platform.Key{RunTable.Key(byLaunch.partition(), order), RunTable.Key(byState.partition(), order)}
	}
	for _, model := range []string{openrouter.CleanID(s.ModelID), catalog.ReportedBy(s.HarnessSlug, s.ModelID).Canonical()} {
		for _, index := range (RunFilter{s.TestCaseSlug, model, string(card.Status.State), card.LaunchID, s.HarnessSlug, card.Account}).indexes() {
			if key := RunTable.Key(index.partition(), order); !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// List returns a page of runs, the last to finish first, and the next page's start.
func (a Archive) List(ctx context.Context, filter RunFilter, after string, limit int) (cards []RunRecord, next string, err error) {
	if filter.Model = openrouter.CleanID(filter.Model); !slices.Contains(filter.indexes(), filter) {
		return nil, "", defect.Errorf(defect.BadRequest,
			"These filters do not combine. Use any of testCase, model and state; launch, with or without state; or harness or account alone.")
	}
	rows, next, err := a.indexed(ctx, platform.Range{Table: RunTable, Partition: filter.partition(), After: after, Descending: true, Limit: limit})
	for _, row := range rows {
		cards = append(cards, row.Value.Card)
	}
	return cards, next, err
}

// indexed returns the runs that a page of an index names, and the next page's start.
func (a Archive) indexed(ctx context.Context, r platform.Range) ([]platform.Row[cardRow], string, error) {
	entries, next, err := platform.LoadRange[bool](ctx, a.ports.Table, r)
	if err != nil {
		return nil, "", fmt.Errorf("listing runs: %w", err)
	}
	keys := make([]platform.Key, len(entries))
	for i, entry := range entries {
		_, id, _ := strings.Cut(entry.Key.Sort, "/")
		keys[i] = cardKey(id)
	}
	rows, err := platform.LoadAll[cardRow](ctx, a.ports.Table, keys...)
	return slices.DeleteFunc(rows, func(row platform.Row[cardRow]) bool { return !row.Exists() }), next, err
}
