package cases

import (
	"context"
	"fmt"
	"time"

	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/written"
)

// Table holds each case's summary and its versions.
const Table platform.TableName = "test_case"

const summaries = "case"

// What the methods of Store need.
var (
	// ReadAccess covers everything that changes nothing.
	ReadAccess = platform.Reads(Table).And(platform.ReadsObjects(platform.DataBucket))
	// UploadAccess covers BeginUpload.
	UploadAccess = platform.ReadsObjects(platform.DataBucket).And(platform.WritesObjects(platform.DataBucket))
	// PutAccess covers Put.
	PutAccess = ReadAccess.And(UploadAccess, platform.Writes(Table))
)

func summaryKey(slug string) platform.Key          { return Table.Key(summaries, slug) }
func versionKey(slug, version string) platform.Key { return Table.Key(versionPartition(slug), version) }
func versionPartition(slug string) string          { return "version/" + slug }

// contentPrefix is where the content of a case's larger versions is stashed.
func contentPrefix(slug string) string { return "cases/" + slug }

type storedVersion struct {
	Outline   Outline                     `json:"outline"`
	CreatedAt time.Time                   `json:"createdAt"`
	CreatedBy string                      `json:"createdBy"`
	Content   platform.Stashed[CaseInput] `json:"content"`
	// Provisional marks a version that has only been put with KeepNewest.
	Provisional bool `json:"provisional,omitzero"`
	// Deleted is set, and nothing else, once the version has been deleted.
	Deleted *tombstone `json:"deleted,omitzero"`
}

func (v storedVersion) show(slug, version string, content CaseInput) CaseVersion {
	return CaseVersion{Slug: slug, Version: version, CreatedAt: v.CreatedAt, CreatedBy: v.CreatedBy, CaseInput: content}
}

// Store reads, adds and deletes test cases, which all accounts share.
type Store struct {
	ports      platform.Ports
	keepNewest bool
}

// NewStore returns the store over the ports.
func NewStore(ports platform.Ports) Store { return Store{ports: ports} }

// Put adds a version. Repeating it with the same content changes nothing; other content is a Conflict,
// even after the version's deletion. A version that was stored without a solution stays without one.
// defects are those that reading in found.
func (s Store) Put(ctx context.Context, account, slug, version string, in CaseInput, defects defect.List) (stored CaseVersion, created bool, err error) {
	r := review{defects: defects, uploads: map[string]defect.Path{}}
	r.testCase(slug, version, &in)
	stored, err = platform.Update(ctx, func() (CaseVersion, error) {
		next, guards, err := s.prepareVersion(ctx, r, account, slug, in)
		if err != nil {
			return CaseVersion{}, err
		}
		row, summary, err := s.load(ctx, slug, version)
		deleted := row.Value.Deleted
		switch created = !row.Exists() || deleted != nil; {
		case err != nil:
			return CaseVersion{}, err
		case deleted != nil && deleted.ContentDigest != next.Content.Digest():
			return CaseVersion{}, defect.Errorf(defect.Conflict,
				"%s It had other content, and its runs must not pass for runs of this. Give this one a new version.", deleted.describe(slug, version))
		case !created && row.Value.Content.Digest() != next.Content.Digest():
			content, err := row.Value.Content.Open(ctx, s.ports.Objects)
			if err != nil || in.equalsWithoutSolution(content) {
				return row.Value.show(slug, version, content), err
			}
			return CaseVersion{}, defect.Errorf(defect.Conflict,
				"Version %s of `%s` exists with other content, and a version never changes. Give this one a new version.", version, slug)
		case !created:
			return row.Value.show(slug, version, in), s.commitVersion(ctx, row, summary, next, in.Name)
		case len(summary.Value.Versions) >= MaxVersions:
			return CaseVersion{}, defect.Errorf(defect.Conflict, "A case has at most %d versions. Continue under a new slug.", MaxVersions)
		}
		return next.show(slug, version, in), s.commitVersion(ctx, row, summary, next, in.Name, guards...)
	})
	return stored, created, err
}

// prepareVersion makes sure that the objects of a reviewed case exist. It returns the version to store, and
// the writes that make its commit fail with ErrStale if one of those objects may have been deleted since.
func (s Store) prepareVersion(ctx context.Context, r review, account, slug string, in CaseInput) (next storedVersion, guards []platform.Write, err error) {
	collecting, err := platform.Load[collection](ctx, s.ports.Table, collectionKey)
	if err != nil {
		return next, nil, fmt.Errorf("reading which files are being deleted: %w", err)
	}
	if err := s.checkUploads(ctx, &r); err != nil {
		return next, nil, err
	}
	if err := r.defects.Err(defect.BadRequest, "The test case"); err != nil {
		return next, nil, err
	}
	next = storedVersion{Outline: in.outline(), CreatedAt: s.ports.Now().UTC().Truncate(time.Second), CreatedBy: account}
	if next.Content, err = platform.Stash(ctx, s.ports.Objects, contentPrefix(slug), in); err != nil {
		return next, nil, err
	}
	guards, err = buildCollectionGuard(collecting, listObjectKeys(next.Content, in))
	return next, guards, err
}

func (in CaseInput) outline() Outline {
	outline := Outline{Variants: []string{BaseVariant}, MaxRuntimeSeconds: *in.MaxRuntimeSeconds, Checks: len(in.Checks)}
	for _, variant := range in.Variants {
		if variant.Slug != BaseVariant {
			outline.Variants = append(outline.Variants, variant.Slug)
		}
	}
	return outline
}

func (s Store) load(ctx context.Context, slug, version string) (row platform.Row[storedVersion], summary platform.Row[CaseSummary], err error) {
	items, err := s.ports.Table.Get(ctx, versionKey(slug, version), summaryKey(slug))
	if err != nil {
		return row, summary, fmt.Errorf("reading case %s: %w", slug, err)
	}
	if row, err = platform.Decode[storedVersion](items[0]); err == nil {
		summary, err = platform.Decode[CaseSummary](items[1])
	}
	return row, summary, err
}

func (s Store) mustLoad(ctx context.Context, slug, version string) (storedVersion, error) {
	if written.IsSlug(slug) && isVersion(version) {
		row, err := platform.Load[storedVersion](ctx, s.ports.Table, versionKey(slug, version))
		if deleted := row.Value.Deleted; deleted != nil {
			return storedVersion{}, defect.Errorf(defect.NotFound, "%s", deleted.describe(slug, version))
		}
		if err != nil || row.Exists() {
			return row.Value, err
		}
	}
	summary, err := s.Summary(ctx, slug)
	if err != nil {
		return storedVersion{}, err
	}
	return storedVersion{}, defect.Errorf(defect.NotFound, "The test case `%s` has no version `%s`. Its newest is `%s`.",
		slug, defect.Excerpt(version), summary.Versions[len(summary.Versions)-1])
}

// Get returns one version, or NotFound.
func (s Store) Get(ctx context.Context, slug, version string) (CaseVersion, error) {
	stored, err := s.mustLoad(ctx, slug, version)
	if err != nil {
		return CaseVersion{}, err
	}
	content, err := stored.Content.Open(ctx, s.ports.Objects)
	return stored.show(slug, version, content), err
}

// Outline returns one version's outline without its content, or NotFound.
func (s Store) Outline(ctx context.Context, slug, version string) (Outline, error) {
	stored, err := s.mustLoad(ctx, slug, version)
	return stored.Outline, err
}

// Summary returns a case's summary, or NotFound.
func (s Store) Summary(ctx context.Context, slug string) (CaseSummary, error) {
	if written.IsSlug(slug) {
		row, err := platform.Load[CaseSummary](ctx, s.ports.Table, summaryKey(slug))
		if err != nil || row.Exists() {
			return row.Value, err
		}
	}
	known, _, _ := s.List(ctx, "", 1000) // Only for the hint.
	slugs := make([]string, len(known))
	for i, summary := range known {
		slugs[i] = summary.Slug
	}
	return CaseSummary{}, defect.Errorf(defect.NotFound, "There is no test case `%s`.%s", defect.Excerpt(slug), defect.Hint(slug, slugs))
}

// List returns a page of the cases by slug, and the next page's start.
func (s Store) List(ctx context.Context, after string, limit int) ([]CaseSummary, string, error) {
	rows, next, err := platform.LoadRange[CaseSummary](ctx, s.ports.Table, platform.Range{Table: Table, Partition: summaries, After: after, Limit: limit})
	return platform.Values(rows), next, err
}
