package report

import (
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/written"
)

// RescoredCase is a case whose runs have been scored again. The report uses each run's latest score.
type RescoredCase struct {
	Case            int      `json:"case" doc:"An index of cases, where the version is that of the latest rescore."`
	LaunchedVersion string   `json:"launchedVersion"`
	Runs            int      `json:"runs" doc:"The runs whose score is from a rescore against the case's version."`
	ChangedRuns     int      `json:"changedRuns" doc:"Those of them whose score is not their first."`
	StaleRunIDs     []string `json:"staleRunIds,omitempty" doc:"The counted runs whose score is from another version."`
}

// applyRescores gives each run its latest score, and each case the version of its latest rescore.
func (s *Study) applyRescores() {
	byCase, latestIDs := make([]RescoredCase, len(s.Cases)), make([]string, len(s.Cases))
	for i, c := range s.Cases {
		byCase[i] = RescoredCase{Case: i, LaunchedVersion: c.Version}
	}
	for _, run := range s.Runs {
		for _, link := range run.Rescores {
			if link.ID > latestIDs[run.Case] {
				latestIDs[run.Case], s.Cases[run.Case].Version = link.ID, link.TestCaseVersion
			}
		}
	}
	for i, run := range s.Runs {
		if !run.Counted || latestIDs[run.Case] == "" {
			continue
		}
		rescored, record := &byCase[run.Case], *run.RunRecord
		score, version := record.GetLatestScore()
		if version != s.Cases[run.Case].Version {
			rescored.StaleRunIDs = append(rescored.StaleRunIDs, run.ID)
		} else if len(record.Rescores) > 0 {
			if rescored.Runs++; record.Score == nil || *record.Score != *score {
				rescored.ChangedRuns++
			}
		}
		record.Score, s.Runs[i].RunRecord = score, &record
	}
	s.rescored = slices.DeleteFunc(byCase, func(c RescoredCase) bool { return c.Runs == 0 })
}

// describeRescores returns the sentence that ends the summary, with a leading space, and the notes.
func (s Study) describeRescores() (sentence string, notes []string) {
	var runCount, staleCount int
	for _, c := range s.rescored {
		runCount, staleCount = runCount+c.Runs, staleCount+len(c.StaleRunIDs)
		launched := s.Cases[c.Case]
		launched.Version = c.LaunchedVersion
		note := fmt.Sprintf("%s of %s rescored against version %s, which changed %s.",
			written.Count(c.Runs, "run"), launched, s.Cases[c.Case].Version, written.Count(c.ChangedRuns, "score"))
		if len(c.StaleRunIDs) > 0 {
			note += fmt.Sprintf(" Still scored by another version: %s.", written.SomeOf(c.StaleRunIDs, 10))
		}
		notes = append(notes, note)
	}
	switch {
	case staleCount > 0:
		return fmt.Sprintf(" These figures mix versions of a case: they use the new scores of %s, and %s.",
			written.Count(runCount, "rescored run"), written.Count(staleCount, "earlier score")), notes
	case runCount > 0:
		return fmt.Sprintf(" These figures use the new scores of %s.", written.Count(runCount, "rescored run")), notes
	}
	for _, run := range s.Runs { // A plan's or a comparison's.
		if len(run.Rescores) > 0 {
			runCount++
		}
	}
	if runCount > 0 {
		notes = append(notes, fmt.Sprintf("A cell measures one version of a case, so these figures use the first scores of %s. The report of a run's launch uses the new ones.",
			written.Count(runCount, "rescored run")))
	}
	return "", notes
}
