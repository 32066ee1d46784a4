package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/casefolder"
	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/written"
)

func (a *app) casesPush() *cobra.Command {
	var version string
	cmd := a.online("push DIR...", "Add test cases from their folders", func(ctx context.Context, dirs []string) (err error) {
		var problems userfile.Problems
		folders := make([]*casefolder.Case, len(dirs))
		for i, dir := range dirs {
			if filepath.Base(dir) == casefolder.ManifestFile {
				dirs[i] = filepath.Dir(dir)
			}
			if folders[i], err = casefolder.Read(dirs[i], version); err != nil {
				problems = append(problems, failureOf(err).Problems...)
			} else {
				a.warnOfIgnoredFiles(folders[i])
			}
		}
		if len(problems) > 0 {
			return nothingSaved(problems)
		}
		var transfers []transfer
		for i, folder := range folders {
			var result string
			if result, err = a.pushCase(ctx, folder); err != nil {
				break
			}
			transfers = append(transfers, transfer{Result: result, Kind: caseNoun, Name: folder.Slug + "@" + folder.Version, File: dirs[i]})
		}
		if len(transfers) > 0 { // Also after a failure, so that what was saved is told.
			err = cmp.Or(err, a.showTransfers(transfers, ""))
		}
		return err
	})
	cmd.Long = cmd.Short + ".\nFiles that git ignores are skipped, unless case.yaml has `includeIgnored: true`."
	cmd.Flags().StringVar(&version, "version", "", "push as this `VERSION`, in place of the one in case.yaml")
	return completing(cmd, folders())
}

// warnOfIgnoredFiles names the files of the case that were skipped because git ignores them.
func (a *app) warnOfIgnoredFiles(folder *casefolder.Case) {
	if len(folder.Ignored) > 0 {
		a.log.linef("warning: skipped what git ignores: %s. To take it, put `includeIgnored: true` in case.yaml.", written.SomeOf(folder.Ignored, 20))
	}
}

// uploadCaseFiles sends the files that the case refers to by digest.
func (a *app) uploadCaseFiles(ctx context.Context, folder *casefolder.Case) error {
	uploads := slices.Collect(maps.Values(folder.Uploads))
	return a.inParallel(ctx, "Uploading files", len(uploads), func(ctx context.Context, i int) error {
		if err := a.api.Upload(ctx, uploads[i].Path, uploads[i].UploadInput); err != nil {
			return fmt.Errorf("uploading %s: %w", uploads[i].Path, err)
		}
		return nil
	})
}

func (a *app) pushCase(ctx context.Context, folder *casefolder.Case) (string, error) {
	if err := a.uploadCaseFiles(ctx, folder); err != nil {
		return "", err
	}
	stored, result, err := a.putCase(ctx, folder, cases.PutOptions{})
	if err == nil && len(folder.Input.Solution) > 0 && len(stored.Solution) == 0 {
		a.log.linef("warning: %s@%s was stored without a solution, and a version never changes. To use solution/, give the case a new version.", folder.Slug, folder.Version)
	}
	return result, err
}

// putCase returns the version as the server has it, and created or unchanged.
func (a *app) putCase(ctx context.Context, folder *casefolder.Case, options cases.PutOptions) (cases.CaseVersion, string, error) {
	query := fmt.Sprintf("?dryRun=%t&keepNewest=%t", options.DryRun, options.KeepNewest)
	request := client.Request{Method: http.MethodPut, Path: casePath(folder.Slug, folder.Version) + query, Body: folder.Input, Repeatable: true}
	reply, err := client.Do[cases.CaseVersion](ctx, a.api, request)
	// A file that the server already had may since have been deleted with another version.
	if err != nil && slices.ContainsFunc(failureOf(err).Defects, func(d defect.Defect) bool { return d.Code == "not_uploaded" }) {
		if err = a.uploadCaseFiles(ctx, folder); err == nil {
			reply, err = client.Do[cases.CaseVersion](ctx, a.api, request)
		}
	}
	switch {
	case err != nil && len(failureOf(err).Defects) > 0:
		return reply.Value, "", folder.Locate(failureOf(err).Defects)
	case reply.Status == http.StatusCreated:
		return reply.Value, created, err
	}
	return reply.Value, unchanged, err
}
