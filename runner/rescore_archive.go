package runner

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"regexp"

	"github.com/klauspost/compress/gzip"

	"git.example/cabinet.git/runner/workspace"
)

// workspacePathPattern matches the absolute path of any box's workspace, which differs for each run.
var workspacePathPattern = regexp.MustCompile(`(/[^\s/:;,="'()<>]+)*/cabinet-\d+/\d+/work\b`)

// maxRelocatedBytes bounds a file that relocateArchive holds in memory.
const maxRelocatedBytes = 16 << 20

// downloadWorkspace returns a stored workspace, still compressed, and the disk space in MiB that unpacking it takes.
func downloadWorkspace(ctx context.Context, uploads workspace.Uploads, digest string) (compressed *os.File, sizeMB int, err error) {
	source, err := uploads(ctx, digest)
	if err != nil {
		return nil, 0, err
	}
	defer source.Close()
	if compressed, err = scratch(); err != nil {
		return nil, 0, err
	}
	size, err := io.Copy(io.NewOffsetWriter(compressed, 0), source)
	if err == nil {
		sizeMB, err = measureArchive(io.NewSectionReader(compressed, 0, size))
	}
	if err != nil {
		return nil, 0, errors.Join(err, compressed.Close())
	}
	return compressed, sizeMB, nil
}

// measureArchive returns the MiB that an archive's entries take in whole blocks, rounded up.
func measureArchive(compressed io.Reader) (int, error) {
	const blockBytes, blocksPerMB = 4096, 256
	decompressed, err := gzip.NewReader(compressed)
	if err != nil {
		return 0, err
	}
	var blockCount int64
	for reader := tar.NewReader(decompressed); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return int(blockCount/blocksPerMB) + 1, nil
		} else if err != nil {
			return 0, err
		}
		blockCount += max(1, (header.Size+blockBytes-1)/blockBytes)
	}
}

// relocateArchive decompresses a stored workspace, and replaces its former path by workspacePath in symbolic
// links and text files. Virtual environments and build directories hold that path, and fail without it.
func relocateArchive(to io.Writer, compressed io.Reader, workspacePath string) error {
	decompressed, err := gzip.NewReader(compressed)
	if err != nil {
		return err
	}
	reader, writer := tar.NewReader(decompressed), tar.NewWriter(to)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, decompressed) // The checksum is at the end.
			return errors.Join(err, writer.Close())
		} else if err != nil {
			return err
		}
		var content io.Reader = reader
		switch {
		case header.Typeflag == tar.TypeSymlink:
			header.Linkname = workspacePathPattern.ReplaceAllLiteralString(header.Linkname, workspacePath)
		case header.Typeflag == tar.TypeReg && header.Size <= maxRelocatedBytes:
			data := make([]byte, header.Size)
			if _, err := io.ReadFull(reader, data); err != nil {
				return err
			}
			if bytes.IndexByte(data, 0) < 0 && bytes.Contains(data, []byte("/cabinet-")) {
				data = workspacePathPattern.ReplaceAllLiteral(data, []byte(workspacePath))
			}
			content, header.Size = bytes.NewReader(data), int64(len(data))
		}
		if header.Format != tar.FormatPAX {
			header.Format = tar.FormatGNU // USTAR limits the length of a link's target.
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		if _, err := io.Copy(writer, content); err != nil {
			return err
		}
	}
}
