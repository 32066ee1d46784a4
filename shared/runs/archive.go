package runs

import (
	"context"
	"fmt"
	"slices"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/counter"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// RunTable holds the records and their indexes.
const RunTable platform.TableName = "run"

// What the methods of Archive need.
var (
	// CardAccess covers Card and List.
	CardAccess = platform.Reads(RunTable)
	// RecordAccess covers Record and Artifact.
	RecordAccess = CardAccess.And(platform.ReadsObjects(platform.DataBucket))
	// DeleteAccess covers Delete.
	DeleteAccess = platform.Edits(RunTable, JobTable).And(task.RequestAccess)
)

// Archive keeps finished runs. It is cheap to make, one per call.
type Archive struct{ ports platform.Ports }

// NewArchive returns the archive over the ports.
func NewArchive(ports platform.Ports) Archive { return Archive{ports} }

// cardRow is what lists read. It exists exactly as long as the run does.
type cardRow struct {
	Card RunRecord `json:"card"`
	// Folder names everything else of the run: the job's id, or a new one for an
	// import, so that deleting a run cannot touch a later one of the same id.
	Folder string `json:"folder"`
}

// storedRun is the whole record. It outlives a deletion until the counters have followed.
type storedRun struct {
	Card    RunRecord                   `json:"card"`
	Content platform.Stashed[RunRecord] `json:"content"`
	// Tally is what the run has added to the counters.
	Tally   *platform.Stashed[[]counter.Change] `json:"tally,omitzero"`
	Deleted bool                                `json:"deleted,omitzero"`
	// TallyStale says that the record was replaced after Tally was taken.
	TallyStale bool `json:"tallyStale,omitzero"`

	// previous is the row that filing this run replaces, or nil.
	previous *platform.Row[storedRun]
}

func cardKey(id string) platform.Key       { return RunTable.Key("run/"+id, "card") }
func storedKey(folder string) platform.Key { return RunTable.Key("folder/"+folder, "record") }
func objectsOf(folder string) string       { return "runs/" + folder }

func stash(ctx context.Context, objects platform.Objects, folder string, record RunRecord) (*storedRun, error) {
	content, err := platform.Stash(ctx, objects, objectsOf(folder), record)
	return &storedRun{Card: record.card(), Content: content}, err
}

func (s storedRun) open(ctx context.Context, objects platform.Objects) (RunRecord, error) {
	record, err := s.Content.Open(ctx, objects)
	return record.withVerdict(s.Card), err
}

// file returns the writes that make a run exist. Commit them with a request for its SettleTask.
func (s storedRun) file(folder string) []platform.Write {
	if !s.Card.Counted {
		s.Card.Score = nil
	}
	if s.previous != nil {
		return s.buildReplaceWrites(folder)
	}
	writes := []platform.Write{platform.Put(cardKey(s.Card.ID), cardRow{s.Card, folder}).If(platform.Absent), platform.Put(storedKey(folder), s)}
	if s.Card.RescoreOf == "" {
		writes = append(writes, change(s.Card, folder))
	}
	for _, key := range indexKeys(s.Card) {
		writes = append(writes, platform.Put(key, true))
	}
	return writes
}

// buildReplaceWrites files the run in place of s.previous, which may have had another state and finish time.
func (s storedRun) buildReplaceWrites(folder string) []platform.Write {
	old := s.previous.Value
	s.Tally, s.TallyStale = old.Tally, old.Tally != nil
	writes := []platform.Write{platform.Put(cardKey(s.Card.ID), cardRow{s.Card, folder}), s.previous.Replace(s), change(s.Card, folder)}
	if !old.Card.FinishedAt.Equal(s.Card.FinishedAt) {
		writes = append(writes, change(old.Card, ""))
	}
	oldKeys, newKeys := indexKeys(old.Card), indexKeys(s.Card)
	for _, key := range oldKeys {
		if !slices.Contains(newKeys, key) {
			writes = append(writes, platform.Delete(key))
		}
	}
	for _, key := range newKeys {
		if !slices.Contains(oldKeys, key) {
			writes = append(writes, platform.Put(key, true))
		}
	}
	return writes
}

func (a Archive) cardRow(ctx context.Context, id string) (platform.Row[cardRow], error) {
	if isRunID(id) {
		if row, err := platform.Load[cardRow](ctx, a.ports.Table, cardKey(id)); err != nil || row.Exists() {
			return row, err
		}
	}
	return platform.Row[cardRow]{}, errNoRun(id)
}

func errNoRun(id string) error {
	return defect.Errorf(defect.NotFound, "There is no run `%s`.", defect.Excerpt(id))
}

// Card returns a run as lists show it, or NotFound.
func (a Archive) Card(ctx context.Context, id string) (RunRecord, error) {
	row, err := a.cardRow(ctx, id)
	return row.Value.Card, err
}

// Record returns a whole run, or NotFound.
func (a Archive) Record(ctx context.Context, id string) (RunRecord, error) {
	row, err := a.cardRow(ctx, id)
	if err != nil {
		return RunRecord{}, err
	}
	stored, err := platform.Load[storedRun](ctx, a.ports.Table, storedKey(row.Value.Folder))
	if err != nil {
		return RunRecord{}, fmt.Errorf("reading run %s: %w", id, err)
	}
	if !stored.Exists() || stored.Value.Deleted {
		return RunRecord{}, errNoRun(id)
	}
	return stored.Value.open(ctx, a.ports.Objects)
}

// Events returns a page of a run's events, or NotFound. An import has none.
func (a Archive) Events(ctx context.Context, id string, after int) (EventPage, error) {
	card, err := a.Card(ctx, id)
	if err != nil || card.LaunchID == "" {
		return EventPage{Next: after, Done: true}, err
	}
	return NewQueue(a.ports).Events(ctx, id, after)
}

// Delete removes a run from every list at once. Its events, artifacts, rescores and part in
// the counters follow. Deleting a rescore returns its run to the score before.
// It fails with NotFound or Forbidden.
func (a Archive) Delete(ctx context.Context, caller auth.Caller, id string) error {
	_, err := platform.Update(ctx, func() (struct{}, error) {
		row, err := a.cardRow(ctx, id)
		if err != nil {
			return struct{}{}, err
		}
		if owner := row.Value.Card.Account; !caller.Manages(owner) {
			return struct{}{}, defect.Errorf(defect.Forbidden, "Only %s, whose run this is, or an admin can delete it.", owner)
		}
		return struct{}{}, a.remove(ctx, row)
	})
	return err
}

func (a Archive) remove(ctx context.Context, row platform.Row[cardRow]) error {
	card, folder := row.Value.Card, row.Value.Folder
	stored, err := platform.Load[storedRun](ctx, a.ports.Table, storedKey(folder))
	if err != nil {
		return err
	}
	stored.Value.Deleted = true
	writes := []platform.Write{row.Remove(), stored.Replace(stored.Value)}
	if card.RescoreOf == "" {
		writes = append(writes, change(card, ""))
	} else {
		unlink, err := a.buildLinkWrites(ctx, card.RescoreOf, func(links []RescoreLink) []RescoreLink {
			return slices.DeleteFunc(links, func(link RescoreLink) bool { return link.ID == card.ID })
		})
		if err != nil {
			return err
		}
		writes = append(writes, unlink...)
	}
	for _, key := range indexKeys(card) {
		writes = append(writes, platform.Delete(key))
	}
	if card.LaunchID != "" {
		job, err := NewQueue(a.ports).load(ctx, card.ID)
		if err != nil {
			return err
		}
		// A lost runner's late report must not bring the run back.
		job.Value.Job.RecordID, job.Value.Deleted, job.Value.Awaited, job.Value.Spend = "", true, false, nil
		writes = append(append(writes, job.Replace(job.Value)), job.Value.Job.leaveCell(card)...)
	}
	return SettleTask(folder).Start(ctx, a.ports, writes...)
}
