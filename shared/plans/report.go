package plans

import (
	"slices"

	"git.example/cabinet.git/shared/report"
)

// Study returns the holdings as a report takes them.
func (h Holdings) Study() report.Study {
	study := report.Study{Missing: map[report.Reason]int{}, StoppedByBudget: map[report.Cell]int{}}
	for _, c := range h.Cases {
		study.Cases = append(study.Cases, report.CaseVariant{Slug: c.Slug, Version: c.Version, Variant: c.Variant})
	}
	for i, m := range h.Members {
		identity := report.Identity{ConfigID: m.ConfigID, Preset: m.ConfigName, Models: m.Models}
		if i < len(h.Labels) {
			identity.Name = h.Labels[i]
		}
		study.Members = append(study.Members, identity)
		study.Current = append(study.Current, report.CurrentConfig{Fingerprint: m.Fingerprint, Set: h.Sets[i]})
	}
	for _, cell := range h.Cells {
		for _, run := range slices.Concat(cell.Held, cell.Uncounted) {
			study.Runs = append(study.Runs, report.Run{Member: cell.Member, Case: cell.Case, RunRecord: &run.RunRecord})
		}
		study.RunsPerCell = cell.Desired // It is the same for every cell of a plan or a comparison.
		if cell.Stuck != nil && cell.Stuck.Kind == "budget" {
			study.StoppedByBudget[report.Cell{Member: cell.Member, Case: cell.Case}] = cell.Remaining
		}
		study.Unfinished += cell.InFlight
		study.Missing[report.Surplus] += cell.Surplus
		study.Missing[report.Restarted] += cell.SetAside
	}
	return study
}
