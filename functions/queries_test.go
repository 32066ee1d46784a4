package functions_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/functions/queries"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/tcq"
)

// queried gives some fields of each run, as another account sees them.
func (l lab) queried(fields ...string) (rows []string) {
	l.t.Helper()
	for _, d := range read[tcq.Result](l.other.Do("POST /gg/query", object{})).Documents {
		var row []string
		for _, name := range fields {
			row = append(row, d.Fields[name].String())
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return rows
}

func TestARunIsQueriedFromItsReportToItsDeletion(t *testing.T) {
	l := newLab(t)
	in := l.ready(1)
	in.Label = "study"
	l.launch(in)
	l.finish(l.started(), "infrastructure", nil).Want(http.StatusNoContent)
	l.Clock.Advance(time.Second)
	retry := l.started()
	l.finish(retry, "completed", object{"metrics": object{"models": []object{used("acme/one", tokens(1_000_000, 0, 0, 0), 1.5)}}}).Want(http.StatusNoContent)
	want := []string{"completed true Solo study acme/one 2", "infrastructure false Solo study acme/one "}
	fields := []string{"state", "counted", "preset", "label", "agent.root.model", "metric.cost"}
	equal(t, "the runs at once", l.queried(fields...), want)

	compact := func() {
		l.settle()
		for tail := 1; tail > 0; {
			l.Clock.Advance(time.Second)
			// As the clock runs on, this worker may take over from the server's own, and lose to it.
			if err := l.SignalTask(l.t, runs.CompactTask); !errors.Is(err, platform.ErrStale) && !errors.Is(err, platform.ErrNoObject) {
				must(t, err)
			}
			changes, err := runs.NewArchive(l.Env.Ports).Changes(t.Context(), 0)
			must(t, err)
			tail = len(changes)
		}
	}
	compact()
	equal(t, "the runs once compacted", l.queried(fields...), want)
	l.owner.Do("DELETE /runs/"+retry.JobID, nil).Want(http.StatusNoContent)
	equal(t, "the runs after a deletion", l.queried(fields...), want[1:])
	compact()
	equal(t, "the runs after its compaction", l.queried(fields...), want[1:])
	equal(t, "the catalog's runs", read[tcq.Catalog](l.other.Do("GET /gg/fields", nil)).Documents, 1)
}

func TestABatchTakesBothFormsAndARange(t *testing.T) {
	l := newLab(t)
	equal(t, "an empty store", string(l.owner.Do("GET /gg/fields", nil).Body), `{"documents":0,"fields":[]}`)
	equal(t, "an empty batch", string(l.owner.Do("POST /gg/query/batch", `{"queries":[]}`).Body), `{"results":[]}`)
	l.importRun(l.foreign("old", "pi", "acme/one"))
	l.Clock.Advance(48 * time.Hour)
	l.importRun(l.foreign("new", "claude", "acme/one"))
	var totals []int
	for _, result := range read[queries.QueryBatchResults](l.owner.Do("POST /gg/query/batch", `{"queries":[{}, {"text":"harness:pi"}, {"text":"harness:pi","rangeId":"24h"},
		{"filter":{"kind":"text","text":"CLAUDE"},"rangeId":"24h","limit":0}]}`)).Results {
		totals = append(totals, result.TotalRuns)
	}
	equal(t, "the totals", totals, []int{2, 1, 0, 1})
	equal(t, "some fields of all rows", string(l.owner.Do("POST /gg/query/rows", object{"text": "| sort id desc", "fields": []string{"id"}}).Body),
		`{"totalRuns":2,"documents":[{"fields":{"id":"old"}},{"fields":{"id":"new"}}],"truncated":false}`)
}

func TestABadQueryIsRefusedWithAllItsDefects(t *testing.T) {
	l := newLab(t)
	l.owner.Do("POST /gg/query", `{"filter":{"kind":"and","clauses":[{"kind":"compare","field":"a","op":"like","value":[]},{"kind":"not"},{"kind":"exists","field":"a","text":"b"},
		{"kind":"oneOf","field":"a","values":[null]},{"kind":"near"}]},"stats":{"aggs":[{"func":"mode"}],"groupBy":[{"kind":"bucket","field":"t"}]},"limit":-1,"rangeId":"2d"}`).
		Refused(http.StatusBadRequest, "filter.clauses[0].op unknown", "filter.clauses[0].value type", "filter.clauses[1].clause missing", "filter.clauses[2].text unknown_key",
			"filter.clauses[3].values[0] type", "filter.clauses[4].kind unknown", "stats.aggs[0].func unknown", "stats.groupBy[0].interval missing", "limit type", "rangeId unknown")
	l.owner.Do("POST /gg/query/batch", object{"queries": []object{{}, {"text": "(a"}}}).Refused(http.StatusBadRequest, "queries[1].text unclosed_bracket")
	l.owner.Do("POST /gg/query/rows", object{"cursor": "x"}).Refused(http.StatusBadRequest)
	l.As(t, "runner", auth.Runner).Do("POST /gg/query", object{}).Refused(http.StatusForbidden)
	l.owner.With("").Do("GET /gg/fields", nil).Refused(http.StatusUnauthorized)
}

func TestAQueryPastALimitIsRefused(t *testing.T) {
	l := newLab(t)
	word := tcq.Filter{Kind: tcq.Text, Text: "a"}
	for place, sized := range map[string]func(over int) tcq.Query{
		fmt.Sprintf("filter.clauses[%d]", tcq.MaxFilters-1): func(over int) tcq.Query {
			return tcq.Query{Filter: &tcq.Filter{Kind: tcq.Or, Clauses: slices.Repeat([]tcq.Filter{word}, tcq.MaxFilters-1+over*5000)}}
		},
		"filter": func(over int) tcq.Query {
			return tcq.Query{Filter: &tcq.Filter{Kind: tcq.OneOf, Field: "a", Values: slices.Repeat([]tcq.Value{tcq.Bool(true)}, tcq.MaxValues+over)}}
		},
		"filter.text": func(over int) tcq.Query {
			return tcq.Query{Filter: &tcq.Filter{Kind: tcq.Text, Text: strings.Repeat("a", tcq.MaxLiteral+over)}}
		},
		"stats.aggs": func(over int) tcq.Query {
			return tcq.Query{Stats: &tcq.Stats{Aggs: slices.Repeat([]tcq.Agg{{Func: tcq.Count}}, tcq.MaxAggs+over)}}
		},
		"sort": func(over int) tcq.Query { return tcq.Query{Sort: make([]tcq.Order, tcq.MaxOrders+over)} },
	} {
		l.owner.Do("POST /gg/query", sized(0)).Want(http.StatusOK)
		l.owner.Do("POST /gg/query", sized(1)).Refused(http.StatusBadRequest, place+" too_large")
	}
	l.owner.Do("POST /gg/query/batch", object{"queries": make([]tcq.Query, tcq.MaxBatch)}).Want(http.StatusOK)
	l.owner.Do("POST /gg/query/batch", object{"queries": make([]tcq.Query, tcq.MaxBatch+1)}).Refused(http.StatusBadRequest, "queries too_large")

	nested := word
	for range tcq.MaxDepth - 1 {
		nested = tcq.Filter{Kind: tcq.Not, Clause: new(nested)}
	}
	equal(t, "defects at the limit of depth and past it",
		[]int{len(tcq.Query{Filter: &nested}.Check("")), len(tcq.Query{Filter: &tcq.Filter{Kind: tcq.Not, Clause: &nested}}.Check(""))}, []int{0, 1})
	l.owner.Do("POST /gg/query", `{"filter":`+strings.Repeat(`{"kind":"not","clause":`, 40_000)).Refused(http.StatusBadRequest, "line 1, column 724 syntax")
}
