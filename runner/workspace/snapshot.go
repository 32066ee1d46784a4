package workspace

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"git.example/cabinet.git/runner/sandbox"
)

// Snapshot is a copy of a workspace that no process in the box can reach.
type Snapshot struct {
	// Entries maps each relative path to its entry.
	Entries map[string]Entry

	// spool is an unlinked file that holds the tar archive.
	spool *os.File
	size  int64
}

// Entry is a file, directory or link of a Snapshot. The zero Entry is an absent path.
type Entry struct {
	Mode       fs.FileMode
	Size       int64
	LinkTarget string

	offset int64
	// hash is of the content, with a seed that a run cannot learn.
	hash   uint64
	exists bool
}

// IsFile reports whether the entry is a regular file or a symbolic link.
func (e Entry) IsFile() bool { return e.exists && e.Mode.Type()&^fs.ModeSymlink == 0 }

var contentSeed = maphash.MakeSeed()

// archiveScript writes the workspace as a tar archive. It makes directories readable for good, and files meanwhile.
// COPYFILE_DISABLE keeps the tar of macOS from adding a file of attributes for each file.
const archiveScript = `unreadable=$(find . -type f ! -perm -400 -exec chmod u+r {} ';' -print -o -type d ! -perm -500 -exec chmod u+rx {} ';')
COPYFILE_DISABLE=1 tar -cf - .
[ -z "$unreadable" ] || printf '%s\n' "$unreadable" | tr '\n' '\0' | xargs -0 chmod u-r`

// TakeSnapshot copies the workspace out of the box. The caller closes the result.
func (w *Workspace) TakeSnapshot(ctx context.Context) (*Snapshot, error) {
	spool, err := CreateTempFile()
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Entries: map[string]Entry{}, spool: spool}
	reader, writer := io.Pipe()
	parsed := make(chan error, 1)
	go func() {
		err := snapshot.readArchive(reader)
		reader.CloseWithError(err)
		parsed <- err
	}()
	// The exit code is ignored: tar also fails when a service changes a file while it is read.
	result := w.Box.Run(ctx, sandbox.Command{Args: sandbox.Shell(archiveScript), Stdout: writer, Timeout: utilityTimeout})
	writer.Close()
	err = <-parsed
	switch {
	case result.TimedOut:
		err = fmt.Errorf("%w: tar did not finish within %s", ErrBlocked, utilityTimeout)
	case errors.Is(result.Err, fs.ErrPermission), errors.Is(result.Err, sandbox.ErrInterrupted):
		err = fmt.Errorf("%w: %w", ErrBlocked, result.Err)
	case result.Err != nil:
		err = result.Err
	case err == nil && len(snapshot.Entries) == 0:
		err = fmt.Errorf("tar wrote no archive: %s", DecodeOutput(result.Stderr.Tail))
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return snapshot, nil
}

// CreateTempFile returns an unlinked file, which no run can open and which is freed even if the runner is killed.
func CreateTempFile() (*os.File, error) {
	file, err := os.CreateTemp("", "cabinet-runner-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// readArchive spools source, and indexes its entries.
func (s *Snapshot) readArchive(source io.Reader) error {
	buffered := bufio.NewReaderSize(io.TeeReader(source, spoolWriter{s}), 32<<10)
	archive, buffer := tar.NewReader(buffered), make([]byte, 32<<10)
	var hash maphash.Hash
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, buffered)
			return errors.Join(err, s.spool.Truncate(s.size))
		} else if err != nil {
			return fmt.Errorf("reading the output of tar: %w", err)
		}
		entry := Entry{Mode: header.FileInfo().Mode(), Size: header.Size, LinkTarget: header.Linkname, offset: s.size - int64(buffered.Buffered()), exists: true}
		hash.SetSeed(contentSeed)
		if _, err := io.CopyBuffer(&hash, archive, buffer); err != nil {
			return fmt.Errorf("reading %s from tar: %w", header.Name, err)
		}
		if entry.hash = hash.Sum64(); header.Typeflag == tar.TypeLink {
			entry = s.Entries[path.Clean(header.Linkname)]
		}
		s.Entries[path.Clean(header.Name)] = entry
	}
}

// spoolWriter appends to a snapshot's spool. Blocks of zeros become holes, so a sparse file takes no disk space.
type spoolWriter struct{ *Snapshot }

func (w spoolWriter) Write(data []byte) (int, error) {
	if bytes.Count(data, []byte{0}) < len(data) {
		if _, err := w.spool.WriteAt(data, w.size); err != nil {
			return 0, err
		}
	}
	w.size += int64(len(data))
	return len(data), nil
}

// Close frees the snapshot's disk space. It accepts a nil snapshot.
func (s *Snapshot) Close() error {
	if s == nil {
		return nil
	}
	return s.spool.Close()
}

// WriteArchive writes the whole snapshot as a tar archive.
func (s *Snapshot) WriteArchive(to io.Writer) error {
	_, err := io.Copy(to, io.NewSectionReader(s.spool, 0, s.size))
	return err
}

// ReadFile returns a file's content or a link's target, and nil for any other path.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	entry := s.Entries[name]
	if !entry.IsFile() {
		return nil, nil
	} else if entry.Mode&fs.ModeSymlink != 0 {
		return []byte(entry.LinkTarget), nil
	}
	content := make([]byte, entry.Size)
	_, err := s.spool.ReadAt(content, entry.offset)
	return content, err
}

// ListChanges returns, sorted, the paths that differ from baseline in content, type or permissions.
// It omits directories and the metadata of git repositories.
func (s *Snapshot) ListChanges(baseline *Snapshot) (names []string) {
	normalize := func(entry Entry) Entry {
		if entry.offset = 0; entry.Mode.IsDir() {
			return Entry{}
		}
		return entry
	}
	for name, entry := range s.Entries {
		if normalize(entry) != normalize(baseline.Entries[name]) {
			names = append(names, name)
		}
	}
	for name, entry := range baseline.Entries {
		if !s.Entries[name].exists && !entry.Mode.IsDir() {
			names = append(names, name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains("/"+name+"/", "/.git/") })
	slices.Sort(names)
	return names
}
