package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/written"
)

// reportSection is a part of a report, as the terminal and Markdown both show it.
type reportSection struct {
	heading string
	rows    table
	lines   []string
}

func reportSections(r report.Report) []reportSection {
	basis := []string{"The figures rest on " + written.Count(r.Counted, "counted run") + "."}
	if len(r.LeftOut) > 0 {
		basis = append(basis, "Left out: "+strings.Join(each(r.LeftOut, func(out report.LeftOut) string { return out.Message }), "; ")+".")
	}
	if r.Spent != nil {
		basis = append(basis, "Billed, retries included: "+dollars(r.Spent)+".")
	} else if r.SpentAtLeast != nil {
		basis = append(basis, "Billed, retries included: at least "+dollars(r.SpentAtLeast)+".")
	}
	sections := []reportSection{
		{heading: "Members", rows: memberRows(r)},
		{heading: "Differences", lines: each(r.Differences, func(d report.MemberDifference) string { return d.Sentence })},
		{heading: "Cases", rows: caseRows(r)},
		{heading: "With the runs left out", rows: buildMissingRows(r)},
		{heading: "Notes", lines: slices.Concat(basis, r.Notes, mixtureLines(r), describeOutdatedRuns(r))},
	}
	if r.Baseline != nil {
		sections = slices.Insert(sections, 0, reportSection{
			heading: "Against " + cmp.Or(r.Baseline.Label, "the baseline") + " (launch " + r.Baseline.LaunchID + ")",
			lines:   append(each(r.Baseline.Members, func(m report.BaselineMember) string { return m.Sentence }), r.Baseline.Notes...),
		})
	}
	return slices.DeleteFunc(sections, func(s reportSection) bool { return len(s.rows) < 2 && len(s.lines) == 0 })
}

func memberRows(r report.Report) table {
	rows := newTable("MEMBER", "RUNS", "MEAN SCORE", "95% INTERVAL", "PASS@K", "LIST COST/RUN", "BILLED/RUN", "LIST COST/SOLVED", "BILLED/SOLVED", "FRONTIER")
	for _, i := range r.Ranking {
		m, interval, frontier := r.Members[i], none, none
		if m.Interval != nil {
			interval = tenths(&m.Interval.Low) + " to " + tenths(&m.Interval.High)
		}
		if m.OnFrontier {
			frontier = "yes"
		}
		ends := slices.Clone(m.PassAtK)
		if len(ends) > 2 {
			ends = slices.Delete(ends, 1, len(ends)-1)
		}
		rows.add(m.Name, m.Runs, tenths(m.MeanScore), interval, commas(each(ends, func(p report.PassAtK) string { return fmt.Sprintf("@%d %s", p.K, tenths(&p.Rate)) })),
			perRun(m.Comparable), perRun(m.Billed), spent(m.Comparable.PerSolved), spent(m.Billed.PerSolved), frontier)
	}
	return rows
}

// caseRows has a column for each of the best members.
func caseRows(r report.Report) table {
	const membersShown = 8
	shown, rows := r.Ranking[:min(len(r.Ranking), membersShown)], table{}
	rows.add(append([]any{"CASE"}, each(shown, func(i int) any { return r.Members[i].Name })...)...)
	for at, c := range r.Cases {
		rows.add(append([]any{caseLabel(c.Slug, c.Version, c.Variant)}, each(shown, func(i int) any { return cellText(r.Members[i].Cell(at)) })...)...)
	}
	return rows
}

func cellText(cell report.CellFigures) string {
	if cell.MeanScore == nil {
		return none
	}
	return fmt.Sprintf("%s (%d of %d solved)", tenths(cell.MeanScore), cell.Solved, cell.Runs)
}

func mixtureLines(r report.Report) (lines []string) {
	for _, m := range r.Members {
		for _, mixture := range m.Mixtures {
			for _, value := range mixture.Values {
				subject := fmt.Sprintf("%s has %s with %s %.12s", m.Name, written.Count(value.Runs, "run"), mixture.Variable, value.Value)
				lines = append(lines, joinDifferences(subject, value.Differences))
			}
		}
	}
	return lines
}

func describeOutdatedRuns(r report.Report) (lines []string) {
	for _, m := range r.Members {
		if m.Outdated != nil {
			subject := fmt.Sprintf("%s has %s from before its configuration changed", m.Name, written.Count(m.Outdated.Runs, "run"))
			lines = append(lines, joinDifferences(subject, m.Outdated.Differences))
		}
	}
	return lines
}

func joinDifferences(subject string, differences []portable.Difference) string {
	for _, d := range differences {
		subject += fmt.Sprintf("; %s: %.80s → %.80s", d.Path, cmp.Or(string(d.Before), none), cmp.Or(string(d.After), none))
	}
	return subject + "."
}

// buildMissingRows has a row for each member that lacks results.
func buildMissingRows(r report.Report) table {
	rows := newTable("MEMBER", "RUNS LEFT OUT", "MEAN IF ALL SCORED 0", "MEAN IF ALL SCORED 1")
	for _, i := range r.Ranking {
		if m := r.Members[i]; m.Bounds != nil {
			rows.add(m.Name, m.Bounds.MissingRuns, tenths(&m.Bounds.Low), tenths(&m.Bounds.High))
		}
	}
	return rows
}

// formatCellCost is the comparable cost of a run, with the billed one if that differs.
func formatCellCost(cell report.CellFigures) string {
	if cell.BilledDiffers {
		return spent(cell.Comparable) + " (billed " + spent(cell.Billed) + ")"
	}
	return spent(cell.Comparable)
}

// tenths is percent to one decimal, which is as much as an estimate can bear.
func tenths(fraction *float64) string {
	if fraction == nil {
		return none
	}
	return percent(new(math.Round(*fraction*1000) / 1000))
}

func perRun(cost report.MemberCost) string {
	if cost.AtLeast != nil {
		return "at least " + spent(cost.AtLeast)
	}
	return spent(cost.PerRun)
}

func (a *app) printReport(r report.Report) {
	a.out.linef("%s", r.Summary)
	for _, section := range reportSections(r) {
		a.out.linef("")
		if a.out.table(section.rows); len(section.lines) > 0 {
			a.out.linef("%s", section.heading)
		}
		for _, line := range section.lines {
			a.out.linef("  %s", line)
		}
	}
}
