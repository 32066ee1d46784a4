package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/functions/queries"
	"git.example/cabinet.git/shared/analysis/column"
	"git.example/cabinet.git/shared/analysis/parquet"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/tcq"
	"git.example/cabinet.git/shared/written"
)

// tableRuns is how many runs a table lists, unless the query has a limit.
const tableRuns = 50

func usualColumns() []string {
	return []string{"id", "finished", "state", "case", "model", "preset", "score", "metric.cost"}
}

// export writes all the rows of one query, a page at a time.
type export struct {
	*app
	query   tcq.Query
	request queries.RowsRequest
	// fields are the columns of a list of runs.
	fields []string
}

func (e *export) write(ctx context.Context, format string) error {
	if err := e.chooseFields(ctx, format); err != nil {
		return err
	}
	if format == "table" && e.query.Stats == nil && e.query.Limit == nil {
		e.request.Text = new(fmt.Sprintf("%s | limit %d", *e.request.Text, tableRuns))
	}
	return map[string]func(context.Context) error{"table": e.table, "csv": e.csv, "json": e.json, "parquet": e.parquet}[format](ctx)
}

// chooseFields gives a table the usual fields and those that the query names, and a file every field.
func (e *export) chooseFields(ctx context.Context, format string) error {
	chosen := e.request.Fields
	switch {
	case e.query.Stats != nil, len(chosen) == 0 && format == "json":
		return nil
	case len(chosen) == 0 && format == "table":
		e.fields = slices.Concat(usualColumns(), namedFields(e.query.Filter), each(e.query.Sort, func(o tcq.Order) string { return o.Field }))
		e.fields = slices.DeleteFunc(e.fields, tcq.IsTestField)
		e.request.Fields = e.fields
		return nil
	}
	catalog, err := client.Get[tcq.Catalog](ctx, e.api, "/gg/fields")
	known := each(catalog.Fields, func(f tcq.Field) string { return f.Name })
	if e.fields = chosen; len(chosen) == 0 && catalog.Truncated {
		return errors.New("the runs have too many fields for a column each. Choose some with --columns, or use --format json")
	} else if len(chosen) == 0 {
		e.fields = slices.DeleteFunc(append(usualColumns(), known...), tcq.IsTestField)
	}
	for _, name := range chosen {
		if len(known) > 0 && !catalog.Truncated && !slices.Contains(known, name) {
			e.log.linef("warning: No run has the field `%s`.%s", name, defect.Hint(name, known))
		}
	}
	return err
}

func namedFields(filter *tcq.Filter) (fields []string) {
	if filter == nil {
		return nil
	}
	if filter.Field != "" {
		return []string{filter.Field}
	}
	for _, clause := range filter.Clauses {
		fields = append(fields, namedFields(&clause)...)
	}
	return append(fields, namedFields(filter.Clause)...)
}

// pages hands over each page. If a limit has cut rows, it says so at the end.
func (e *export) pages(ctx context.Context, visit func(page tcq.Result, first bool) error) error {
	for rows := 0; ; {
		page, err := client.Post[tcq.Result](ctx, e.api, "/gg/query/rows", e.request)
		if err == nil {
			err = visit(page, e.request.Cursor == "")
		}
		if err != nil && rows > 0 {
			e.log.linef("The output is incomplete: it broke off after %s.", written.Count(rows, "row"))
		}
		if err != nil {
			return err
		}
		rows += len(page.Documents) + len(page.Buckets)
		if e.request.Cursor = page.Next; page.Next != "" {
			continue
		}
		switch {
		case page.TotalRuns == 0:
			e.log.linef("No run matches.")
		case page.Truncated && e.query.Limit == nil:
			e.log.linef("These are %s of %s. For more, add `| limit N` or --format csv.", rows, written.Count(page.TotalRuns, "run"))
		case page.Truncated:
			e.log.linef("The limit cut the result to %s. %s matched.", written.Count(rows, "row"), written.Count(page.TotalRuns, "run"))
		}
		return nil
	}
}

func (e *export) table(ctx context.Context) error {
	var whole tcq.Result
	return e.pages(ctx, func(page tcq.Result, _ bool) error {
		page.Documents, page.Buckets = append(whole.Documents, page.Documents...), append(whole.Buckets, page.Buckets...)
		if whole = page; page.Next == "" && page.TotalRuns > 0 {
			e.out.table(sheetOf(whole, e.fields).forPeople(whole))
		}
		return nil
	})
}

func (e *export) csv(ctx context.Context) error {
	out := csv.NewWriter(e.out)
	var layout sheet
	return e.pages(ctx, func(page tcq.Result, first bool) error {
		var records [][]string
		if first {
			layout = sheetOf(page, e.fields)
			records = append(records, each(layout.headings, inertCell))
		}
		return out.WriteAll(append(records, each(layout.rows(page), layout.forSpreadsheets)...))
	})
}

// json writes one tcq.Result, with a row on each line.
func (e *export) json(ctx context.Context) error {
	out, separator := bufio.NewWriter(e.out), "\n"
	write := func(prefix string, value any) {
		data, _ := json.Marshal(value, json.Deterministic(true)) // It was read from JSON.
		fmt.Fprintf(out, "%s%s", prefix, data)
	}
	row := func(value any) {
		write(separator, value)
		separator = ",\n"
	}
	return e.pages(ctx, func(page tcq.Result, first bool) error {
		if first && e.query.Stats == nil {
			fmt.Fprint(out, `{"documents":[`)
		} else if first {
			write(`{"groupBy":`, page.GroupBy)
			write(`,"columns":`, page.Columns)
			fmt.Fprint(out, `,"buckets":[`)
		}
		for _, document := range page.Documents {
			row(document)
		}
		for _, bucket := range page.Buckets {
			row(bucket)
		}
		if page.Next == "" {
			fmt.Fprintf(out, "\n],\"totalRuns\":%d,\"truncated\":%t}\n", page.TotalRuns, page.Truncated)
		}
		return out.Flush()
	})
}

func (e *export) parquet(ctx context.Context) error {
	const groupRows = 10_000
	var layout sheet
	var pending []tcq.Document
	var groups []column.Table
	return e.pages(ctx, func(page tcq.Result, first bool) error {
		if first {
			layout = sheetOf(page, e.fields)
		}
		pending = append(pending, page.Documents...)
		page.Documents = nil
		for _, row := range layout.rows(page) {
			fields := map[string]tcq.Value{}
			for i, value := range row {
				if !value.IsZero() {
					fields[layout.headings[i]] = value
				}
			}
			pending = append(pending, tcq.Document{Fields: fields})
		}
		if len(pending) >= groupRows || len(pending) > 0 && page.Next == "" {
			groups, pending = append(groups, column.Build(pending)), nil
		}
		if page.Next != "" {
			return nil
		}
		return parquet.Write(e.out, layout.headings, groups)
	})
}
