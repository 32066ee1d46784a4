package cli

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/backup"
	"git.example/cabinet.git/shared/written"
)

func moved(totals backup.Totals) string {
	return written.Count(totals.Rows, "row") + " and " + written.Count(totals.Objects, "object")
}

func (a *app) showMoved(totals backup.Totals) { a.progress(moved(totals)) }

// requireWritable fails if path exists, unless it is a regular file and force is set.
func requireWritable(path string, force bool) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file: name one", path)
	case !force:
		return fmt.Errorf("%s exists already: choose another name, or pass --force to replace it", path)
	}
	return nil
}

func (a *app) export() *cobra.Command {
	var force bool
	cmd := a.online("export FILE", "Copy all that Cabinet stores into a ZIP file, while it runs", func(ctx context.Context, args []string) error {
		if err := requireWritable(args[0], force); err != nil {
			return err
		}
		dir := filepath.Dir(args[0])
		file, err := renameio.NewPendingFile(args[0], renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
		if err != nil {
			return err
		}
		defer file.Cleanup() //nolint:errcheck // It only removes what a failure left.
		totals, err := backup.Export(ctx, a.api, file, dir, a.showMoved)
		if a.progress(""); err != nil {
			return err
		}
		if err := requireWritable(args[0], force); err != nil { // An export can take hours.
			return err
		}
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
		return a.show(totals, func() { a.out.linef("Exported %s to %s.", moved(totals), args[0]) })
	})
	cmd.Long = cmd.Short + ".\nIt needs an admin. The file has every account's data, and no key or token."
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists, once the export is complete")
	cmd.ValidArgsFunction = nil
	return cmd
}

func (a *app) importExport() *cobra.Command {
	var abort bool
	cmd := a.online("import [FILE]", "Fill an empty Cabinet from an export", func(ctx context.Context, args []string) error {
		if abort == (len(args) > 0) {
			return errors.New("give either a FILE or --abort")
		}
		if abort {
			return a.abortImport(ctx)
		}
		archive, err := zip.OpenReader(args[0])
		if err != nil {
			return fmt.Errorf("%s cannot be read as a whole export: %w", args[0], err)
		}
		defer archive.Close()
		totals, err := backup.Import(ctx, a.api, &archive.Reader, a.showMoved)
		if a.progress(""); err != nil {
			return err
		}
		return a.show(totals, func() {
			a.out.linef("Imported %s.\nThe queue is paused, so that no job runs in two places. To resume it: cabinet jobs resume", moved(totals))
		})
	})
	cmd.Long = cmd.Short + ".\nIt needs an admin. If it is interrupted, run it again, or give it up with --abort."
	cmd.Flags().BoolVar(&abort, "abort", false, "delete what an unfinished import has stored, which leaves the Cabinet empty")
	cmd.ValidArgsFunction = nil
	return cmd
}

func (a *app) abortImport(ctx context.Context) error {
	totals, err := backup.AbortImport(ctx, a.api, a.showMoved)
	if a.progress(""); err != nil {
		return err
	}
	return a.show(totals, func() { a.out.linef("Aborted the import, and deleted %s. This Cabinet is empty again.", moved(totals)) })
}
