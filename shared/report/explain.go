package report

import (
	"context"

	"git.example/cabinet.git/shared/capset/portable"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// maxSetsRead bounds the records that one report reads for its differences.
const maxSetsRead = 40

// Explained is Report, with how the pooled versions of a configuration differ, and how outdated runs differ from the current one.
func (s Study) Explained(ctx context.Context, ports platform.Ports) (Report, error) {
	report, read := s.Report(), 0
	for i, member := range report.Members {
		if member.Outdated != nil && s.Current[i].Fingerprint != "" && read < maxSetsRead {
			read++
			record, err := runs.NewArchive(ports).Record(ctx, member.Outdated.RunID)
			if err != nil && defect.CodeOf(err) != defect.NotFound {
				return Report{}, err
			}
			if set := record.Subject.CapabilitySet; set != nil {
				member.Outdated.Differences = portable.DiffSets(*set, s.Current[i].Set)
			}
		}
		for _, mixture := range member.Mixtures {
			if mixture.Variable != "fingerprint" {
				continue
			}
			values := mixture.Values[:min(len(mixture.Values), maxSetsRead-read)]
			read += len(values)
			if err := explain(ctx, runs.NewArchive(ports), values); err != nil {
				return Report{}, err
			}
		}
	}
	return report, nil
}

func explain(ctx context.Context, archive runs.Archive, values []MixtureValue) error {
	var first runs.RunRecord
	for i, value := range values {
		record, err := archive.Record(ctx, value.RunID)
		switch {
		case defect.CodeOf(err) == defect.NotFound: // It has been deleted meanwhile.
		case err != nil:
			return err
		case i == 0:
			first = record
		case first.Subject.CapabilitySet != nil && record.Subject.CapabilitySet != nil:
			values[i].Differences = portable.DiffSets(*first.Subject.CapabilitySet, *record.Subject.CapabilitySet)
		}
	}
	return nil
}
