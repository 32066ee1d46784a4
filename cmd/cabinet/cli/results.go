package cli

import (
	"cmp"
	"fmt"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// launchResults is what came of a launch.
type launchResults struct {
	Launch runs.LaunchRecord `json:"launch"`
	Report report.Report     `json:"report"`
	// Failures has one entry for each run that did not complete.
	Failures []runFailure `json:"failures"`
	// StoppedByBudget counts the jobs that the budget stopped or kept from starting.
	StoppedByBudget int `json:"stoppedByBudget,omitzero"`
}

type runFailure struct {
	JobID  string `json:"jobId"`
	State  string `json:"state"`
	Detail string `json:"detail"`
}

// failuresOf takes the jobs in queue order, each followed by its retries.
func failuresOf(jobs []runs.Job, records []runs.RunRecord) (failures []runFailure) {
	byID := map[string]runs.RunRecord{}
	for _, record := range records {
		byID[record.ID] = record
	}
	var standing []runs.Job // Of each run, the attempt that counts, or else the last.
	for _, job := range jobs {
		if job.Attempt == 0 {
			standing = append(standing, job)
		} else if last := &standing[len(standing)-1]; !byID[last.ID].Counted {
			*last = job
		}
	}
	for _, job := range standing {
		if record := byID[job.ID]; !record.Counted || record.Status.State != runs.Completed {
			failures = append(failures, runFailure{job.ID, cmp.Or(string(record.Status.State), string(job.State)), cmp.Or(record.Status.Detail, job.Detail)})
		}
	}
	return failures
}

func (r launchResults) err() error {
	if len(r.Failures) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s did not complete", len(r.Failures), written.Count(r.Launch.Size(), "run"))
}

func (a *app) printResults(results launchResults) {
	const failuresShown = 20
	rows := newTable("CASE", "CONFIGURATION", "MODEL", "COUNTED", "FULL MARKS", "MEAN SCORE", "MEAN LIST COST", "FINGERPRINT")
	for i, c := range results.Report.Cases {
		for j, m := range results.Launch.Members {
			cell := results.Report.Members[j].Cell(i)
			rows.add(caseLabel(c.Slug, c.Version, c.Variant), m.Preset, m.ModelID, fmt.Sprintf("%d of %d", cell.Runs, results.Launch.Runs),
				cell.Solved, percent(cell.MeanScore), formatCellCost(cell), fmt.Sprintf("%.8s", m.Fingerprint))
		}
	}
	a.out.table(rows)
	if len(results.Failures) > 0 {
		rows = newTable("NOT COMPLETED", "STATE", "DETAIL")
		for _, f := range results.Failures[:min(len(results.Failures), failuresShown)] {
			rows.add(f.JobID, f.State, defect.Excerpt(strings.Join(strings.Fields(f.Detail), " ")))
		}
		a.out.linef("")
		a.out.table(rows)
	}
	if len(results.Report.Rescored) > 0 {
		a.out.linef("\nThese are the latest scores of runs that have been rescored, and the costs of those runs.")
	}
	billed := "unknown"
	if results.Report.Spent != nil {
		billed = dollars(results.Report.Spent)
	} else if known := results.Report.SpentAtLeast; known != nil && known.Sign() > 0 {
		billed = "at least " + dollars(known)
	}
	if stop := results.Report.BudgetStop; stop != nil {
		a.out.linef("\n%s", stop.Sentence)
	}
	a.out.linef("\nBilled, retries included: %s\nEach run: cabinet runs list --launch %s\nWhat they show: cabinet study report %s", billed, results.Launch.ID, results.Launch.ID)
}
