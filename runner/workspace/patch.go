package workspace

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// diffSide is a file before or after a change. Its mode is git's, or "" if the file is absent.
type diffSide struct {
	mode    string
	content []byte
}

const symlinkMode = "120000"

func formatMode(entry Entry) string {
	switch {
	case !entry.IsFile():
		return ""
	case entry.Mode&fs.ModeSymlink != 0:
		return symlinkMode
	case entry.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

func (s diffSide) formatPath(prefix, name string) string {
	if s.mode == "" {
		return "/dev/null"
	}
	return quotePath(prefix + name)
}

// hashBlob returns git's object id, without which `git apply` rejects a binary patch.
func (s diffSide) hashBlob() []byte {
	if s.mode == "" {
		return make([]byte, sha1.Size)
	}
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(s.content))
	hash.Write(s.content)
	return hash.Sum(nil)
}

// quotePath quotes a path as git does, so that no file name can forge a line of the diff.
func quotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

func writeHeader(out *bufio.Writer, name string, before, after diffSide) {
	fmt.Fprintf(out, "diff --git %s %s\n", quotePath("a/"+name), quotePath("b/"+name))
	switch {
	case before.mode == "":
		fmt.Fprintf(out, "new file mode %s\n", after.mode)
	case after.mode == "":
		fmt.Fprintf(out, "deleted file mode %s\n", before.mode)
	case before.mode != after.mode:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", before.mode, after.mode)
	}
}

// writeFileDiff leaves write errors to the Flush of out.
func writeFileDiff(out *bufio.Writer, name string, before, after diffSide) {
	isSameContent := bytes.Equal(before.content, after.content)
	if isSameContent && before.mode == after.mode {
		return
	}
	writeHeader(out, name, before, after)
	if isSameContent {
		return
	}
	fmt.Fprintf(out, "index %x..%x\n", before.hashBlob(), after.hashBlob())
	if bytes.IndexByte(before.content, 0) >= 0 || bytes.IndexByte(after.content, 0) >= 0 {
		fmt.Fprintln(out, "GIT binary patch")
		writeBinaryLiteral(out, after.content)
		writeBinaryLiteral(out, before.content)
		return
	}
	var terminator string
	if strings.Contains(name, " ") {
		terminator = "\t"
	}
	_, hunks, _ := bytes.Cut(diff.Diff("a", before.content, "b", after.content), []byte("+++ b\n"))
	fmt.Fprintf(out, "--- %s%s\n+++ %s%[2]s\n%[4]s", before.formatPath("a/", name), terminator, after.formatPath("b/", name), hunks)
}

// writeBinaryLiteral writes content deflated, in lines of git's base 85 that each start with a letter for their length.
func writeBinaryLiteral(out *bufio.Writer, content []byte) {
	const lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	const digits = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	var deflated bytes.Buffer
	compressor := zlib.NewWriter(&deflated)
	_, _ = compressor.Write(content) // A bytes.Buffer accepts every write.
	compressor.Close()
	fmt.Fprintf(out, "literal %d\n", len(content))
	for chunk := range slices.Chunk(deflated.Bytes(), len(lengths)) {
		line := []byte{lengths[len(chunk)-1]}
		for group := range slices.Chunk(chunk, 4) {
			var padded [4]byte
			copy(padded[:], group)
			value := binary.BigEndian.Uint32(padded[:])
			for divisor := uint32(85 * 85 * 85 * 85); divisor > 0; divisor /= 85 {
				line = append(line, digits[value/divisor%85])
			}
		}
		fmt.Fprintf(out, "%s\n", line)
	}
	fmt.Fprintln(out)
}
