package eval

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"git.example/cabinet.git/shared/analysis/parquet"
	"git.example/cabinet.git/shared/analysis/segment"
	"git.example/cabinet.git/shared/analysis/testlist"
	"git.example/cabinet.git/shared/tcq"
)

// FullCatalogRuns is the most runs for which every field gets its commonest values.
// Past it, ids and measurements go without, since finding theirs means reading every run.
const FullCatalogRuns = 20_000

const topValues = 10

// fieldCensus is one field of one part or, added up, of all.
type fieldCensus struct {
	documents int
	kinds     [tcq.StringKind + 1]bool
	// values is in the total order.
	values []tcq.TopValue
	// unlisted says that values is incomplete.
	unlisted bool
}

// Catalog describes every field of the parts.
func Catalog(ctx context.Context, parts []Part) (tcq.Catalog, error) {
	var catalog tcq.Catalog
	unlisted := map[string]bool{}
	for _, p := range parts {
		catalog.Documents += p.Rows - len(p.Dropped)
	}
	for _, p := range parts {
		for _, f := range p.Fields() {
			if catalog.Documents > FullCatalogRuns && !f.Narrow() && (f.Name == segment.ID || f.Type == parquet.Double || f.Type == parquet.Timestamp) {
				unlisted[f.Name] = true
			}
		}
	}
	censuses := make([][]fieldCensus, len(parts))
	if err := Each(len(parts), func(p int) (err error) {
		censuses[p], err = parts[p].census(ctx, unlisted)
		return err
	}); err != nil {
		return catalog, err
	}
	byName := map[string][]fieldCensus{}
	for p, part := range parts {
		for i, f := range part.Fields() {
			if censuses[p][i].documents > 0 {
				byName[f.Name] = append(byName[f.Name], censuses[p][i])
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		switch field := addUpCensuses(byName[name]).describe(name); name {
		case testlist.FailuresColumn:
		case testlist.IndexColumn:
			catalog.Fields = append(catalog.Fields,
				tcq.Field{Name: tcq.TestField, Kind: "string", Documents: field.Documents},
				tcq.Field{Name: tcq.TestCheckField, Kind: "string", Documents: field.Documents},
				tcq.Field{Name: tcq.TestFailedField, Kind: "boolean", Documents: field.Documents})
		default:
			catalog.Fields = append(catalog.Fields, field)
		}
	}
	slices.SortFunc(catalog.Fields, func(a, b tcq.Field) int { return cmp.Compare(a.Name, b.Name) })
	return catalog, nil
}

// census has an entry for each of the part's fields. It reads a column only if it is wide and its values are wanted.
func (p Part) census(ctx context.Context, unlisted map[string]bool) ([]fieldCensus, error) {
	stored, err := p.Census(ctx)
	if err != nil {
		return nil, err
	}
	var wide []string
	for _, f := range p.Fields() {
		if !f.Narrow() && !testlist.IsPacked(f.Name) && (!unlisted[f.Name] || f.Type == parquet.Mixed) {
			wide = append(wide, f.Name)
		}
	}
	columns, err := p.Columns(ctx, wide...)
	if err != nil {
		return nil, err
	}
	dropped, err := p.droppedValues(ctx)
	censuses := make([]fieldCensus, len(stored))
	for i, f := range p.Fields() {
		c := fieldCensus{documents: f.Present - len(dropped[f.Name]), values: slices.Clone(stored[i]), unlisted: unlisted[f.Name]}
		if column := columns[f.Name]; column != nil {
			for code, count := range column.Counts()[1:] {
				c.values = append(c.values, tcq.TopValue{Value: column.Value(code + 1), Count: count})
			}
		} else if !f.Narrow() {
			c.kinds[tcq.StringKind], c.kinds[tcq.NumberKind] = f.Type == parquet.Text, f.Type != parquet.Text
		}
		if f.Name == testlist.IndexColumn {
			// Fetched rows lack the packed columns. A run has this one exactly if it has test counts.
			c.documents -= len(dropped["tests.passed"])
		}
		for _, value := range dropped[f.Name] {
			if at, found := slices.BinarySearchFunc(c.values, value, func(t tcq.TopValue, v tcq.Value) int { return t.Value.Order(v) }); found {
				c.values[at].Count--
			}
		}
		c.values = slices.DeleteFunc(c.values, func(t tcq.TopValue) bool { return t.Count == 0 })
		for _, t := range c.values {
			c.kinds[t.Value.Kind()] = true
		}
		censuses[i] = c
	}
	return censuses, err
}

func (p Part) droppedValues(ctx context.Context) (map[string][]tcq.Value, error) {
	rows := make([]uint16, len(p.Dropped))
	for i, row := range p.Dropped {
		rows[i] = uint16(row)
	}
	fetched, err := p.Fetch(ctx, rows)
	if err != nil {
		return nil, err
	}
	values := map[string][]tcq.Value{}
	for _, row := range fetched {
		for name, value := range row.Fields() {
			values[name] = append(values[name], value)
		}
	}
	return values, nil
}

func addUpCensuses(all []fieldCensus) fieldCensus {
	if len(all) == 1 {
		return all[0]
	}
	sum, other := addUpCensuses(all[:len(all)/2]), addUpCensuses(all[len(all)/2:])
	sum.documents += other.documents
	for kind, seen := range other.kinds {
		sum.kinds[kind] = sum.kinds[kind] || seen
	}
	a, b := sum.values, other.values
	sum.values = make([]tcq.TopValue, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch order := a[0].Value.Order(b[0].Value); {
		case order < 0:
			sum.values, a = append(sum.values, a[0]), a[1:]
		case order > 0:
			sum.values, b = append(sum.values, b[0]), b[1:]
		default:
			sum.values, a, b = append(sum.values, tcq.TopValue{Value: a[0].Value, Count: a[0].Count + b[0].Count}), a[1:], b[1:]
		}
	}
	sum.values = append(append(sum.values, a...), b...)
	return sum
}

func (c fieldCensus) describe(name string) tcq.Field {
	field := tcq.Field{Name: name, Documents: c.documents}
	for kind, word := range [...]string{tcq.BoolKind: "boolean", tcq.NumberKind: "number", tcq.StringKind: "string"} {
		if c.kinds[kind] && field.Kind != "" {
			field.Kind = "mixed"
		} else if c.kinds[kind] {
			field.Kind = word
		}
	}
	if field.Kind == "number" && (name == "started" || name == segment.Finished) {
		field.Kind = "date"
	}
	for i := 0; !c.unlisted && i < len(c.values); i++ {
		// Among equal counts, the later value goes after the earlier ones.
		at, _ := slices.BinarySearchFunc(field.TopValues, c.values[i].Count, func(t tcq.TopValue, count int) int {
			return cmp.Or(cmp.Compare(count, t.Count), -1)
		})
		if at < topValues {
			field.TopValues = slices.Insert(field.TopValues[:min(len(field.TopValues), topValues-1)], at, c.values[i])
		}
	}
	return field
}
