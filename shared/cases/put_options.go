package cases

import (
	"context"
	"slices"

	"git.example/cabinet.git/shared/platform"
)

// PutOptions change what Store.Put does.
type PutOptions struct {
	DryRun     bool `query:"dryRun" doc:"Respond as usual, but store nothing. Uploads are assumed to exist."`
	KeepNewest bool `query:"keepNewest" doc:"Add the version before the case's newest, so that what a slug alone names does not change. A later PUT without this makes it the newest."`
}

// WithOptions returns a store whose Put follows options.
func (s Store) WithOptions(options PutOptions) Store {
	s.keepNewest = options.KeepNewest
	if options.DryRun {
		s.ports.Table, s.ports.Objects = dryRunTable{s.ports.Table}, dryRunObjects{s.ports.Objects}
	}
	return s
}

// dryRunTable and dryRunObjects discard writes, so that a dry run executes the same checks as a real Put.
type (
	dryRunTable   struct{ platform.Table }
	dryRunObjects struct{ platform.Objects }
)

func (dryRunTable) Commit(context.Context, ...platform.Write) error { return nil }

func (dryRunObjects) Put(context.Context, platform.Bucket, string, []byte) error { return nil }

// Size reports every upload as stored.
func (dryRunObjects) Size(context.Context, platform.Bucket, string) (int64, error) { return 0, nil }

// commitVersion stores next and lists it in the summary of the case, whose name it gives. A version
// that exists changes only if it is provisional and is now put without KeepNewest.
func (s Store) commitVersion(ctx context.Context, row platform.Row[storedVersion], summary platform.Row[CaseSummary], next storedVersion, name string, guards ...platform.Write) error {
	if row.Exists() && row.Value.Deleted == nil {
		if next = row.Value; !next.Provisional || s.keepNewest {
			return nil
		}
	}
	version, listed := row.Key.Sort, summary.Value
	others := slices.DeleteFunc(slices.Clone(listed.Versions), func(other string) bool { return other == version })
	next.Provisional = s.keepNewest && len(others) > 0
	if next.Provisional {
		listed.Versions = slices.Insert(others, len(others)-1, version)
	} else {
		listed = CaseSummary{Slug: summary.Key.Sort, Name: name, Versions: append(others, version), Variants: next.Outline.Variants}
	}
	return s.ports.Table.Commit(ctx, append(guards, row.Replace(next), summary.Replace(listed))...)
}

// GetOutline returns what a launch needs to know of the version.
func (v CaseVersion) GetOutline() Outline { return v.outline() }
