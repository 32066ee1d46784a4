package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// A rescore is a launch whose jobs each score the stored workspace of one run. A job that succeeds leaves a
// record that points at the run, and adds a RescoreLink to the run. That record is not a run: it is listed
// only under its own launch, and enters no counter, cell or query.

// JobKind is what a job does.
type JobKind string

// The kinds of job.
const (
	RunJob     JobKind = "run"
	RescoreJob JobKind = "rescore"
)

// RescoreSource names the runs that a launch rescores.
type RescoreSource struct {
	LaunchID    string   `json:"launchId"`
	RunSuffixes []string `json:"runSuffixes" doc:"One for each job. The id of its run is launchId, a hyphen and this."`
}

func (s RescoreSource) getRunRef(index int) ref {
	run, _ := parseRef(s.LaunchID + "-" + s.RunSuffixes[index])
	return run
}

// RescoreLink is a rescore as its run lists it.
type RescoreLink struct {
	ID              string  `json:"id" doc:"The rescore's own record."`
	TestCaseVersion string  `json:"testCaseVersion"`
	Score           float64 `json:"score"`
}

// GetLatestScore returns the score and the case version of the run's latest rescore or, without one, its own.
func (r RunRecord) GetLatestScore() (score *float64, version string) {
	if len(r.Rescores) == 0 {
		return r.Score, r.Subject.TestCaseVersion
	}
	latest := r.Rescores[len(r.Rescores)-1]
	return &latest.Score, latest.TestCaseVersion
}

func (s span) getJobKind() JobKind {
	if s.IsRescore {
		return RescoreJob
	}
	return RunJob
}

// blocks reports whether the pause, which may be nil, keeps jobs of that kind waiting. A rescore needs no key or credit.
func (p *QueuePause) blocks(kind JobKind) bool {
	return p != nil && (kind == RunJob || p.Reason == PausedByHand)
}

// restrictToRescore returns the report as a rescore job takes it: only a last report
// with the results of the checks keeps its record, so a failure changes no score.
func (in StatusReport) restrictToRescore(job Job) (StatusReport, error) {
	if in.State == Running {
		return in, defect.Errorf(defect.Conflict, "Job %s rescores a stored workspace and has no session. Upgrade this runner.", job.ID)
	}
	if record := in.Record; record != nil && (in.State != Succeeded || job.State == Canceled || record.Status.State != Completed || len(record.Validation.Checks) == 0) {
		in.Detail, in.Record = cmp.Or(in.Detail, record.Status.Detail), nil
		if in.State == Succeeded {
			in.State = Failed
		}
	}
	return in, nil
}

// linkRescore returns the writes that add the record of next, a rescore job that is ending, to its run.
// It discards the record if another attempt's stands or the run has been deleted.
func (q Queue) linkRescore(ctx context.Context, next *jobRow) ([]platform.Write, error) {
	card := next.Record.Card
	if !card.Counted {
		next.Record = nil
		return nil, nil
	}
	writes, err := NewArchive(q.ports).buildLinkWrites(ctx, card.RescoreOf, func(links []RescoreLink) []RescoreLink {
		links = append(links, RescoreLink{card.ID, card.Subject.TestCaseVersion, *card.Score})
		slices.SortFunc(links, func(a, b RescoreLink) int { return strings.Compare(a.ID, b.ID) }) // A lost runner may report late.
		return links
	})
	if err == nil && writes == nil {
		next.Record, next.Job.State, next.Job.Detail = nil, Canceled, "The run was deleted while it was being rescored."
	}
	return writes, err
}

// buildLinkWrites returns the writes that replace a run's Rescores, or none if the run has been deleted.
func (a Archive) buildLinkWrites(ctx context.Context, runID string, edit func([]RescoreLink) []RescoreLink) ([]platform.Write, error) {
	stored, err := platform.Load[storedRun](ctx, a.ports.Table, storedKey(runID))
	if err != nil || !stored.Exists() || stored.Value.Deleted {
		return nil, err
	}
	row, err := NewQueue(a.ports).load(ctx, runID)
	if err != nil {
		return nil, err
	}
	card := &stored.Value.Card
	card.Rescores = edit(card.Rescores)
	writes := []platform.Write{stored.Replace(stored.Value), platform.Put(cardKey(runID), cardRow{*card, runID}), change(*card, runID)}
	if job := row.Value.Job; job.Binding != "" {
		writes = append(writes, platform.Put(job.cellRunKey(*card), newCellRun(*card, row.Value.ToolCalls)))
	}
	return writes, nil
}

// removeRescores deletes the rescores of a run that has been deleted.
func (a Archive) removeRescores(ctx context.Context, links []RescoreLink) error {
	for _, link := range links {
		_, err := platform.Update(ctx, func() (struct{}, error) {
			row, err := a.cardRow(ctx, link.ID)
			if err == nil {
				err = a.remove(ctx, row)
			}
			return struct{}{}, err
		})
		if err != nil && defect.CodeOf(err) != defect.NotFound {
			return fmt.Errorf("deleting rescore %s: %w", link.ID, err)
		}
	}
	return nil
}

// addStoredWorkspace adds the workspace that a rescore job scores to its case, with what the agent changed in it.
func (q Queue) addStoredWorkspace(ctx context.Context, runID string, jobCase *JobCase) error {
	archive := NewArchive(q.ports)
	record, err := archive.Record(ctx, runID)
	if err != nil {
		return err
	}
	signed, err := archive.signArtifact(ctx, record, WorkspaceArtifact)
	if err != nil {
		return err
	}
	jobCase.Workspace, jobCase.Reverted = record.findArtifact(WorkspaceArtifact), record.Validation.Reverted
	jobCase.Downloads[jobCase.Workspace.SHA256] = signed
	if signed, err = archive.signArtifact(ctx, record, DiffArtifact); err == nil {
		jobCase.Diff = record.findArtifact(DiffArtifact)
		jobCase.Downloads[jobCase.Diff.SHA256] = signed
	} else if defect.CodeOf(err) != defect.NotFound {
		return err
	}
	return nil
}
