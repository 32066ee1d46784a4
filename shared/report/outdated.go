package report

import (
	"fmt"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/written"
)

// CurrentConfig is what a launch of a member would run now.
type CurrentConfig struct {
	// Fingerprint is "" if the configuration is deleted or no longer binds.
	Fingerprint string
	Set         capset.Set
}

// OutdatedRuns are those of a member's runs that its configuration, as it is now, did not make.
type OutdatedRuns struct {
	Runs        int                   `json:"runs"`
	RunID       string                `json:"runId" doc:"One of them."`
	Differences []portable.Difference `json:"differences,omitempty" doc:"From that run's configuration to the current one."`
}

// markOutdated also changes the member's name, so that no sentence, table or chart
// attributes the figures to the current configuration.
func (m *MemberFigures) markOutdated(member sample, current CurrentConfig) {
	for _, records := range member {
		for _, record := range records {
			if record.Subject.Fingerprint == current.Fingerprint {
				continue
			}
			if m.Outdated == nil {
				m.Outdated = &OutdatedRuns{RunID: record.ID}
			}
			m.Outdated.Runs++
		}
	}
	switch {
	case m.Outdated == nil:
	case m.Outdated.Runs == m.Runs:
		m.Name += " (outdated)"
	default:
		m.Name += " (partly outdated)"
	}
}

// describeOutdated returns the sentence that opens the summary, or "" if every run is current.
func (r Report) describeOutdated() string {
	count := 0
	for _, member := range r.Members {
		if member.Outdated != nil {
			count += member.Outdated.Runs
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("These figures are outdated: the configuration of %d of the %s has since been edited or deleted. ", count, written.Count(r.Counted, "run"))
}
