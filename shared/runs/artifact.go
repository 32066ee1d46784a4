package runs

import (
	"context"
	"errors"
	"slices"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// The files that a run can keep.
const (
	// WorkspaceArtifact is the workspace as the agent left it.
	WorkspaceArtifact = "workspace.tar.gz"
	// DiffArtifact is the agent's change to the seeded workspace.
	DiffArtifact = "changes.diff"
	// JournalArtifact is the session journal.
	JournalArtifact = "journal.ndjson.gz"
)

// MaxArtifactBytes bounds one artifact.
const MaxArtifactBytes = 1 << 30

const signedFor = 15 * time.Minute

// Artifact is a file that a run keeps.
type Artifact struct {
	Name   string `json:"name" enum:"workspace.tar.gz,changes.diff,journal.ndjson.gz"`
	Size   int64  `json:"size" doc:"In bytes, up to 1 GiB."`
	SHA256 string `json:"sha256" doc:"Lowercase hex."`
}

func (v *review) artifact(at defect.Path, a Artifact) {
	if !platform.IsDigest(a.SHA256) {
		v.refuse(at.Field("sha256"), "pattern", "This must be 64 lowercase hex digits.")
	}
	if a.Size < 0 || a.Size > MaxArtifactBytes {
		v.refuse(at.Field("size"), "range", "An artifact is at most 1 GiB.")
	}
}

func artifactKey(folder, name string) string { return objectsOf(folder) + "/artifacts/" + name }

// BeginArtifact returns where to PUT exactly those bytes, within 15 minutes. The
// record then lists the artifacts that arrived.
func (q Queue) BeginArtifact(ctx context.Context, hold Hold, in Artifact, defects defect.List) (platform.SignedRequest, error) {
	row, err := q.held(ctx, hold)
	if err != nil {
		return platform.SignedRequest{}, err
	}
	v := review{defects: defects}
	v.artifact("", in)
	if err := v.defects.Err(defect.BadRequest, "The artifact"); err != nil {
		return platform.SignedRequest{}, err
	}
	if !row.Value.listening() {
		return platform.SignedRequest{}, errClosed
	}
	return q.ports.Objects.SignPut(ctx, platform.DataBucket, artifactKey(hold.JobID, in.Name), platform.Content{Size: in.Size, SHA256: in.SHA256}, signedFor)
}

// Artifact returns where to fetch one of a run's files, or NotFound.
func (a Archive) Artifact(ctx context.Context, id, name string) (platform.SignedRequest, error) {
	record, err := a.Record(ctx, id)
	if err != nil {
		return platform.SignedRequest{}, err
	}
	return a.signArtifact(ctx, record, name)
}

// findArtifact returns nil if the record lists no artifact of that name.
func (r RunRecord) findArtifact(name string) *Artifact {
	if i := slices.IndexFunc(r.Artifacts, func(kept Artifact) bool { return kept.Name == name }); i >= 0 {
		return &r.Artifacts[i]
	}
	return nil
}

func (a Archive) signArtifact(ctx context.Context, record RunRecord, name string) (platform.SignedRequest, error) {
	if id := record.ID; record.findArtifact(name) != nil {
		switch _, err := a.ports.Objects.Size(ctx, platform.DataBucket, artifactKey(id, name)); {
		case err == nil:
			return a.ports.Objects.SignGet(ctx, platform.DataBucket, artifactKey(id, name), signedFor)
		case !errors.Is(err, platform.ErrNoObject):
			return platform.SignedRequest{}, err
		}
	}
	return platform.SignedRequest{}, defect.Errorf(defect.NotFound, "The run has no artifact `%s`.", defect.Excerpt(name))
}
