package cases

import (
	"context"
	"fmt"
	"slices"
	"time"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/task"
)

// DeleteAccess covers Delete.
var DeleteAccess = ReadAccess.And(platform.Writes(Table), task.RequestAccess)

// tombstone is what remains of a deleted version. Runs name a case by slug and version alone,
// so that name must never come to mean other content.
type tombstone struct {
	DeletedAt time.Time `json:"deletedAt"`
	DeletedBy string    `json:"deletedBy"`
	// ContentDigest lets the same content be put again.
	ContentDigest string `json:"contentDigest"`
}

func (t tombstone) describe(slug, version string) string {
	return fmt.Sprintf("The test case `%s@%s` was deleted by %s on %s.", slug, version, t.DeletedBy, t.DeletedAt.Format(time.DateOnly))
}

// Delete removes a version, and requests the removal of the files that no other version uses. It fails with
// NotFound, with Forbidden unless caller added the version or is an admin, or with the error of requireUnused.
func (s Store) Delete(ctx context.Context, caller auth.Caller, slug, version string, requireUnused func() error) error {
	_, err := platform.Update(ctx, func() (struct{}, error) {
		stored, err := s.mustLoad(ctx, slug, version)
		if err != nil {
			return struct{}{}, err
		}
		if !caller.Manages(stored.CreatedBy) {
			return struct{}{}, defect.Errorf(defect.Forbidden, "Only %s, who added `%s@%s`, or an admin can delete it.", stored.CreatedBy, slug, version)
		}
		if err := requireUnused(); err != nil {
			return struct{}{}, err
		}
		writes, err := s.buildDeletionWrites(ctx, caller.Account, slug, version, stored)
		if err != nil {
			return struct{}{}, err
		}
		return struct{}{}, CollectTask.Start(ctx, s.ports, writes...)
	})
	return err
}

func (s Store) buildDeletionWrites(ctx context.Context, account, slug, version string, stored storedVersion) ([]platform.Write, error) {
	row, summary, err := s.load(ctx, slug, version)
	if err != nil {
		return nil, err
	}
	if !platform.Same(row.Value, stored) {
		return nil, platform.ErrStale
	}
	keys, err := s.listObjects(ctx, stored)
	if err != nil {
		return nil, err
	}
	// A Put that was refused for its content has stashed it too.
	stashed, err := s.ports.Objects.List(ctx, platform.DataBucket, contentPrefix(slug)+"/")
	if err != nil {
		return nil, fmt.Errorf("listing the stored content of case %s: %w", slug, err)
	}
	summaryWrite, err := s.buildSummaryWithout(ctx, summary, version)
	deleted := storedVersion{Deleted: &tombstone{s.ports.Now().UTC().Truncate(time.Second), account, stored.Content.Digest()}}
	return append(s.buildGarbageWrites(append(keys, stashed...)), row.Replace(deleted), summaryWrite), err
}

// buildSummaryWithout returns the write that unlists version, and the whole case with its last version.
func (s Store) buildSummaryWithout(ctx context.Context, summary platform.Row[CaseSummary], version string) (platform.Write, error) {
	next := summary.Value
	if next.Versions = slices.DeleteFunc(slices.Clone(next.Versions), func(listed string) bool { return listed == version }); len(next.Versions) == 0 {
		return summary.Remove(), nil
	}
	newest, err := s.Get(ctx, next.Slug, next.Versions[len(next.Versions)-1])
	if defect.CodeOf(err) == defect.NotFound {
		return platform.Write{}, fmt.Errorf("%w: another version was deleted meanwhile", platform.ErrStale)
	} else if err != nil {
		return platform.Write{}, err
	}
	next.Name, next.Variants = newest.Name, newest.outline().Variants
	return summary.Replace(next), nil
}

// listObjects returns the keys of the objects that a version refers to.
func (s Store) listObjects(ctx context.Context, stored storedVersion) ([]string, error) {
	content, err := stored.Content.Open(ctx, s.ports.Objects)
	return listObjectKeys(stored.Content, content), err
}

func listObjectKeys(stashed platform.Stashed[CaseInput], content CaseInput) (keys []string) {
	if stashed.Object != "" {
		keys = append(keys, stashed.Object)
	}
	for _, digest := range content.listUploads() {
		keys = append(keys, uploadKey(digest))
	}
	return keys
}

// listUploads returns the digest of every upload in the case. An upload that it misses is deleted while in use.
func (in CaseInput) listUploads() (digests []string) {
	fileMaps := []Files{in.Files, in.Specs, in.Solution}
	for _, variant := range in.Variants {
		fileMaps = append(fileMaps, variant.Specs)
	}
	for _, check := range in.Checks {
		fileMaps = append(fileMaps, check.Files)
	}
	for _, files := range fileMaps {
		for _, file := range files {
			if file.Upload != nil {
				digests = append(digests, file.Upload.SHA256)
			}
		}
	}
	return digests
}
