package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/cmd/cabinet/userfile"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/runs"
)

func (a *app) runsDownload() *cobra.Command {
	var (
		dir   string
		force bool
	)
	cmd := a.onRun("download ID [ARTIFACT...]", "Save a run's workspace, diff and journal", func(ctx context.Context, r runs.RunRecord, names []string) error {
		kept := each(r.Artifacts, func(artifact runs.Artifact) string { return artifact.Name })
		if len(kept) == 0 {
			return fmt.Errorf("the run %s kept no files", r.ID)
		}
		for _, name := range names {
			if !slices.Contains(kept, name) {
				return fmt.Errorf("the run has no artifact `%s`, only %s", name, commas(kept))
			}
		}
		dir = cmp.Or(dir, userfile.SafeName(r.ID))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		var transfers []transfer
		for _, artifact := range r.Artifacts {
			if len(names) > 0 && !slices.Contains(names, artifact.Name) {
				continue
			}
			path := filepath.Join(dir, filepath.Base(artifact.Name))
			if hasDigest(path, artifact.SHA256) {
				transfers = append(transfers, transfer{Result: unchanged, Kind: "artifact", Name: artifact.Name, File: path})
				continue
			}
			if err := requireWritable(path, force); err != nil {
				return err
			}
			if err := a.downloadArtifact(ctx, r.ID, artifact, path); err != nil {
				return fmt.Errorf("downloading %s: %w", artifact.Name, err)
			}
			transfers = append(transfers, transfer{Result: created, Kind: "artifact", Name: artifact.Name, File: path})
		}
		return a.showTransfers(transfers, "")
	})
	folderFlag(cmd, &dir, "dir", "", "the folder `DIR` to write to (default the run's id)")
	cmd.Flags().BoolVar(&force, "force", false, "replace a file of the same name that has other content")
	return cmd
}

// hasDigest reports whether path is a readable regular file with that SHA-256.
func hasDigest(path, digest string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == digest
}

// downloadArtifact makes the file appear only once it is whole and matches its digest.
func (a *app) downloadArtifact(ctx context.Context, run string, artifact runs.Artifact, path string) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }() // It has nothing to do after a success, and a failure is already told.
	a.progress("Downloading")
	defer a.progress("")
	if err := a.api.Fetch(ctx, client.Path("/runs/%s/artifacts/%s", run, artifact.Name), artifact.SHA256, file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func (a *app) runsImport() *cobra.Command {
	return completing(a.online("import FILE...", "Record finished runs of any harness, one to a file", func(ctx context.Context, names []string) error {
		transfers, problems := make([]transfer, len(names)), make([]userfile.Problems, len(names))
		err := a.inParallel(ctx, "Importing", len(names), func(ctx context.Context, i int) (err error) {
			if transfers[i], err = a.importRun(ctx, names[i]); err != nil {
				if problems[i] = failureOf(err).Problems; problems[i] == nil {
					return err
				}
			}
			return nil
		})
		if refused := slices.Concat(problems...); err == nil && len(refused) > 0 {
			err = refused
		}
		if transfers = slices.DeleteFunc(transfers, func(t transfer) bool { return t.Result == "" }); len(transfers) > 0 {
			err = cmp.Or(err, a.showTransfers(transfers, ""))
		}
		return err
	}), documentFiles())
}

// importRun fails with userfile.Problems for whatever is the file's own fault.
func (a *app) importRun(ctx context.Context, name string) (transfer, error) {
	file, err := userfile.Read[runs.RunRecord](name)
	if err != nil {
		return transfer{}, err
	}
	reply, err := client.Do[runs.RunRecord](ctx, a.api, client.Request{Method: http.MethodPost, Path: "/runs", Body: jsontext.Value(file.JSON), Repeatable: true})
	if err != nil {
		if f := failureOf(err); len(f.Defects) > 0 {
			err = file.Locate(f.Defects...)
		} else if f.Code == defect.Conflict {
			err = file.Locate(defect.Defect{Locus: "id", Code: "taken", Message: f.Message})
		}
		return transfer{}, err
	}
	result := map[bool]string{true: created, false: unchanged}[reply.Status == http.StatusCreated]
	return transfer{Result: result, Kind: "run", Name: reply.Value.ID, File: name}, nil
}
