package workspace

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/cases"
)

// ErrBlocked means that the workspace's own content prevented an operation on it.
var ErrBlocked = errors.New("the workspace's content prevents the operation")

// WriteFiles writes files under dir, replacing whatever has their paths. An upload must match its SHA-256.
func (w *Workspace) WriteFiles(ctx context.Context, dir string, files cases.Files, uploads Uploads) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, mode, target := files[name], fs.FileMode(0o644), path.Join(dir, name)
		if file.Upload != nil && file.Upload.Executable {
			mode = 0o755
		}
		if err := w.ReplaceFile(ctx, target, []byte(file.Text), mode); err != nil {
			return err
		}
		if file.Upload != nil {
			if err := w.copyUpload(ctx, target, file.Upload.SHA256, uploads); err != nil {
				return fmt.Errorf("fetching %s: %w", name, err)
			}
		}
	}
	return nil
}

// ReplaceFile writes a new file, so it never writes through a link at name.
func (w *Workspace) ReplaceFile(ctx context.Context, name string, content []byte, mode fs.FileMode) error {
	err := w.Box.RemoveAll(ctx, name)
	if err == nil {
		err = w.Box.WriteFile(ctx, name, content, mode)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBlocked, err)
	}
	return nil
}

func (w *Workspace) copyUpload(ctx context.Context, name, digest string, uploads Uploads) error {
	source, err := uploads(ctx, digest)
	if err != nil {
		return err
	}
	defer source.Close()
	hash := sha256.New()
	err = w.runUtility(ctx, sandbox.Command{Args: append(sandbox.Shell(`cat > "$0"`), w.Box.Abs(name)), Stdin: io.TeeReader(source, hash)})
	if err == nil && hex.EncodeToString(hash.Sum(nil)) != digest {
		return fmt.Errorf("the downloaded content does not have the SHA-256 %s", digest)
	}
	return err
}

// PrepareParents makes every parent of names writable, and removes what stands where one of them must be
// a directory. current is the workspace's latest snapshot.
func (w *Workspace) PrepareParents(ctx context.Context, current *Snapshot, names []string) error {
	var readOnly, obstacles []string
	visited := map[string]bool{}
	for _, name := range names {
		for parent := path.Dir(name); !visited[parent]; parent = path.Dir(parent) {
			visited[parent] = true
			switch entry, exists := current.Entries[parent]; {
			case !exists:
			case entry.Mode.IsDir():
				if entry.Mode&0o700 != 0o700 {
					readOnly = append(readOnly, "./"+parent)
				}
			case entry.Mode&fs.ModeSymlink == 0 || path.IsAbs(entry.LinkTarget) || !current.Entries[path.Join(path.Dir(parent), entry.LinkTarget)].Mode.IsDir():
				obstacles = append(obstacles, parent)
			}
		}
	}
	if slices.Sort(readOnly); len(readOnly) > 0 {
		if err := w.runUtility(ctx, sandbox.Command{Args: []string{"xargs", "-0", "chmod", "u+rwx"}, Stdin: joinPaths(readOnly)}); err != nil {
			return fmt.Errorf("%w: %w", ErrBlocked, err)
		}
	}
	return w.RemovePaths(ctx, obstacles)
}

// RemovePaths removes files, links and whole directories.
func (w *Workspace) RemovePaths(ctx context.Context, names []string) error {
	for _, name := range names {
		if err := w.Box.RemoveAll(ctx, name); err != nil {
			return fmt.Errorf("%w: %w", ErrBlocked, err)
		}
	}
	return nil
}

// RestorePaths returns each of names to the baseline, which removes those that the baseline lacks.
// A restored file has the current time, so that build tools treat it as changed.
func (w *Workspace) RestorePaths(ctx context.Context, names []string) error {
	if err := w.RemovePaths(ctx, names); err != nil {
		return err
	}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !w.Baseline.Entries[name].IsFile() })
	if len(names) == 0 {
		return nil
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() { writer.CloseWithError(w.Baseline.writeEntries(writer, names)) }()
	if err := w.runUtility(ctx, sandbox.Command{Args: []string{"tar", "-xmf", "-"}, Stdin: reader}); err != nil {
		return fmt.Errorf("%w: %w", ErrBlocked, err)
	}
	return nil
}

func (s *Snapshot) writeEntries(to io.Writer, names []string) error {
	archive := tar.NewWriter(to)
	for _, name := range names {
		entry := s.Entries[name]
		header := tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(entry.Mode.Perm()), Size: entry.Size, ModTime: time.Unix(0, 0), Format: tar.FormatGNU}
		if entry.Mode&fs.ModeSymlink != 0 {
			header.Typeflag, header.Linkname = tar.TypeSymlink, entry.LinkTarget
		}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := io.Copy(archive, io.NewSectionReader(s.spool, entry.offset, entry.Size)); err != nil {
			return err
		}
	}
	return archive.Close()
}

// ReplaceContent replaces everything in the workspace with an uncompressed tar archive. The baseline stays.
func (w *Workspace) ReplaceContent(ctx context.Context, archive io.Reader) error {
	const script = `chmod -R u+rwX . && find . ! -name . -prune -exec rm -rf {} + && exec tar -xpf -`
	if err := w.runUtility(ctx, sandbox.Command{Args: sandbox.Shell(script), Stdin: archive}); err != nil {
		return fmt.Errorf("unpacking the archive: %w", err)
	}
	return nil
}
