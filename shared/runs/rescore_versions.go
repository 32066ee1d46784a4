package runs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/written"
)

// chooseVersions returns, for each case of source, the version to rescore it against, or "" if it is not chosen.
func (q Queue) chooseVersions(ctx context.Context, source LaunchRecord, attempts []Attempt, in RescoreRequest) ([]string, error) {
	var defects defect.List
	for i, choice := range in.Cases {
		at := defect.Path("cases").Index(i).Field("slug")
		if !slices.ContainsFunc(source.Cases, func(c PinnedCase) bool { return c.Slug == choice.Slug }) {
			defects.Addf(at, "unknown", "Launch %s has no case `%s`.", source.ID, defect.Excerpt(choice.Slug))
		} else if slices.ContainsFunc(in.Cases[:i], func(earlier RescoreChoice) bool { return earlier.Slug == choice.Slug }) {
			defects.Addf(at, "repeated", "`%s` is chosen twice; expected one version for each case.", choice.Slug)
		}
		if defects.Full() {
			break
		}
	}
	scoredVersions := make([][]string, len(source.Cases))
	for _, attempt := range attempts {
		if _, version := orZero(attempt.Card).GetLatestScore(); version != "" && !slices.Contains(scoredVersions[attempt.Case], version) {
			scoredVersions[attempt.Case] = append(scoredVersions[attempt.Case], version)
		}
	}
	store, versions := cases.NewStore(q.ports), make([]string, len(source.Cases))
	for i, c := range source.Cases {
		at, err := defect.Path("cases"), error(nil)
		if index := slices.IndexFunc(in.Cases, func(choice RescoreChoice) bool { return choice.Slug == c.Slug }); index >= 0 {
			at, versions[i] = at.Index(index), in.Cases[index].Version
		} else if len(in.Cases) > 0 {
			continue
		}
		if versions[i] == "" {
			versions[i], err = findNewestVersion(ctx, store, c.Slug, scoredVersions[i])
		}
		if err == nil && (in.Again || versions[i] != c.Version || slices.ContainsFunc(scoredVersions[i], func(version string) bool { return version != c.Version })) {
			err = requireSameTask(ctx, store, source, c, versions[i])
		}
		if code := defect.CodeOf(err); code == defect.NotFound || code == defect.Unprocessable {
			defects.Addf(at, "not_rescorable", "%s", err)
		} else if err != nil {
			return nil, err
		}
	}
	return versions, defects.Err(defect.Unprocessable, "The rescore")
}

// findNewestVersion returns the case's newest version, unless one of scoredVersions was stored
// after it, as a study's own version may be: a default must not return to older checks.
func findNewestVersion(ctx context.Context, store cases.Store, slug string, scoredVersions []string) (string, error) {
	summary, err := store.Summary(ctx, slug)
	if err != nil {
		return "", err
	}
	newest, err := store.Get(ctx, slug, summary.Versions[len(summary.Versions)-1])
	for _, version := range scoredVersions {
		if err == nil && version != newest.Version && slices.Contains(summary.Versions, version) {
			var scored cases.CaseVersion
			if scored, err = store.Get(ctx, slug, version); scored.CreatedAt.After(newest.CreatedAt) {
				newest = scored
			}
		}
	}
	return newest.Version, err
}

// requireSameTask fails with Unprocessable or NotFound unless the workspaces of a launched case can be scored against version.
func requireSameTask(ctx context.Context, store cases.Store, source LaunchRecord, c PinnedCase, version string) error {
	target, err := store.Get(ctx, c.Slug, version)
	if err != nil {
		return err
	}
	reject := func(format string, args ...any) error {
		return defect.Errorf(defect.Unprocessable, "The runs of `%s@%s` cannot be rescored against `%s`: %s.", c.Slug, c.Version, version, fmt.Sprintf(format, args...))
	}
	launched, err := store.Get(ctx, c.Slug, c.Version)
	switch {
	case defect.CodeOf(err) == defect.NotFound, launched.CreatedAt.Truncate(time.Millisecond).After(source.CreatedAt):
		return reject("the version that they ran has been deleted, so its task cannot be compared")
	case err != nil:
		return err
	case launched.KeepProcesses || target.KeepProcesses:
		return reject("with keepProcesses the checks need the agent's processes, and only its files are stored")
	case len(target.Checks) == 0:
		return reject("that version has no checks")
	case !slices.Contains(target.GetOutline().Variants, c.Variant):
		return reject("that version has no variant `%s`", c.Variant)
	}
	if differences := listTaskDifferences(launched.CaseInput, target.CaseInput, c.Variant); len(differences) > 0 {
		return reject("the agent was given another task. The versions differ in %s", strings.Join(differences, "; "))
	}
	return nil
}

// listTaskDifferences names what differs in the prompt and the starting workspace of a variant.
func listTaskDifferences(a, b cases.CaseInput, variant string) (differences []string) {
	promptA, specsA := a.Pose(variant)
	promptB, specsB := b.Pose(variant)
	if promptA != promptB {
		differences = append(differences, "prompt")
	}
	if paths := listChangedPaths(a.Files, b.Files); len(paths) > 0 {
		differences = append(differences, "files ("+written.SomeOf(paths, 5)+")")
	}
	if paths := listChangedPaths(specsA, specsB); len(paths) > 0 {
		differences = append(differences, "specs ("+written.SomeOf(paths, 5)+")")
	}
	if a.Init != b.Init {
		differences = append(differences, "init")
	}
	return differences
}

func listChangedPaths(a, b cases.Files) []string {
	all := cases.Files{}
	maps.Copy(all, a)
	maps.Copy(all, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool {
		fileA, inA := a[path]
		fileB, inB := b[path]
		return inA && inB && identifyFile(fileA) == identifyFile(fileB)
	})
}

// identifyFile is equal for equal content, whether it is inline or uploaded.
func identifyFile(file cases.File) cases.UploadedFile {
	if file.Upload != nil {
		return *file.Upload
	}
	return cases.UploadedFile{SHA256: platform.Digest([]byte(file.Text))}
}
