package tools

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

const (
	maxViewBytes = 256 << 10
	// maxPagedBytes is the largest file whose lines are counted.
	maxPagedBytes = 256 << 20
	// sniffBytes is how far into a file git looks for a NUL to call it binary.
	sniffBytes = 8000
)

type readArgs struct {
	Path path `json:"path" doc:"The file. A relative path starts at the workspace."`
}

type pagedReadArgs struct {
	Path   path `json:"path" doc:"The file. A relative path starts at the workspace."`
	Offset *int `json:"offset,omitzero" doc:"The first line to read, counting from 1."`
	Limit  *int `json:"limit,omitzero" doc:"How many lines to read."`
}

// lineRange asks for limit lines from the one numbered first.
type lineRange struct{ first, limit int }

func (a pagedReadArgs) lines(limit int) (lineRange, *Result) {
	lines := lineRange{first: orDefault(a.Offset, 1), limit: orDefault(a.Limit, limit)}
	if lines.first < 1 || lines.limit < 1 {
		return lines, new(Fail(telemetry.FailureInvalidArgument, "offset and limit must be 1 or more."))
	}
	return lines, nil
}

// Lines is the Data of a view of text: which of the file's lines it holds.
type Lines struct{ First, Last, Total int }

// ViewTool shows the model a file, granted or not. It is read_file to a Tools agent, and views.open_file to a program.
func (k *Kit) ViewTool() Tool {
	const formats = "Read a text file, or look at a PNG, JPEG, GIF or WebP image. "
	capability := k.agent.Profile.Enabled("read-file")
	if capability == nil || strings.TrimSpace(capability.Implementation) != "default-cap" {
		return New("read_file", formats+"It returns the whole file, up to 256 KiB.", func(ctx context.Context, args readArgs) Result {
			return k.read(ctx, string(args.Path), nil, requireValidImage)
		})
	}
	lineCap := capset.ParamsOf[struct {
		LineCap count `json:"lineCap"`
	}](capability).LineCap.int()
	description := fmt.Sprintf("%sIt returns %d lines unless limit is given, and at most 256 KiB.", formats, lineCap)
	return New("read_file", description, func(ctx context.Context, args pagedReadArgs) Result {
		lines, failure := args.lines(lineCap)
		if failure != nil {
			return *failure
		}
		return k.read(ctx, string(args.Path), &lines, requireValidImage)
	})
}

// View reads a whole file as read_file does, whatever the profile is granted. It serves autoloaded
// specs and the files that a compaction keeps. Without images, a picture is only described,
// as is one that a provider would reject.
func (k *Kit) View(ctx context.Context, name string, images bool) Result {
	if images {
		return k.read(ctx, name, nil, attachValidImage)
	}
	return k.read(ctx, name, nil, describeImage)
}

func (k *Kit) read(ctx context.Context, name string, lines *lineRange, images imageMode) Result {
	head, size, err := k.box.ReadFile(ctx, name, 0, maxViewBytes)
	if err != nil {
		return fileFailure(err)
	}
	name = k.shown(name)
	var result Result
	switch mediaType := http.DetectContentType(head); {
	case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType):
		result = k.readImage(ctx, name, mediaType, size, images)
	case isBinary(head):
		result = Done("%s is a binary file of %d bytes, which cannot be shown.", name, size)
	case len(head) == 0 && (lines == nil || lines.first == 1):
		result = Done("%s is empty.", name)
	case lines != nil:
		result = k.readLines(ctx, name, head, size, *lines)
	default:
		result = Result{Text: string(head), Summary: fmt.Sprintf("Read %s", name)}
		if size > maxViewBytes {
			result.Text = fmt.Sprintf("%s\n[This is the first 256 KiB of %d bytes.]", wholeCharacters(head), size)
		} else {
			total := bytes.Count(bytes.TrimSuffix(head, []byte("\n")), []byte("\n")) + 1
			result.Data = Lines{1, total, total}
		}
	}
	if result.Failure == "" {
		result.Text, result.Source, result.Label = strings.ToValidUTF8(result.Text, "\uFFFD"), telemetry.SourceFileView, name
	}
	return result
}

func (k *Kit) readLines(ctx context.Context, name string, chunk []byte, size int64, lines lineRange) Result {
	if size > maxPagedBytes {
		return Fail(telemetry.FailureLimitExceeded, "%s has %d bytes, and only files up to 256 MiB can be read by line.", name, size)
	}
	p := page{lineRange: lineRange{lines.first, min(lines.limit, math.MaxInt32)}}
	p.add(chunk)
	for offset := int64(len(chunk)); offset < size && len(chunk) > 0; offset += int64(len(chunk)) {
		var err error
		if chunk, _, err = k.box.ReadFile(ctx, name, offset, 4*maxViewBytes); err != nil {
			return fileFailure(err)
		}
		p.add(chunk)
	}
	if p.first > p.total {
		return pastTheEnd(name, p.first, p.total)
	}
	return Result{Text: p.String(), Summary: fmt.Sprintf("Read lines %d-%d of %s", p.first, p.last, name), Data: Lines{p.first, p.last, p.total}}
}

func pastTheEnd(name string, offset, total int) Result {
	return Fail(telemetry.FailureInvalidArgument, "offset %d is past the end of %s, which has %d lines.", offset, name, total)
}

// page gathers a range of lines from a file that comes in chunks, and counts them all.
type page struct {
	lineRange
	text        []byte
	last, total int
	// lineStart is where in text the line numbered last begins.
	lineStart     int
	midLine, full bool
	cutLine       bool
}

func (p *page) add(chunk []byte) {
	for piece := range bytes.Lines(chunk) {
		if !p.midLine {
			p.total++
		}
		p.midLine = piece[len(piece)-1] != '\n'
		if p.full || p.total < p.first || p.total-p.first >= p.limit {
			continue
		}
		if p.last != p.total {
			p.last, p.lineStart = p.total, len(p.text)
		}
		p.text = append(p.text, piece...)
		if p.full = len(p.text) > maxViewBytes; p.full && p.last == p.first {
			p.text, p.cutLine = wholeCharacters(p.text[:maxViewBytes]), true
		} else if p.full {
			p.text, p.last = p.text[:p.lineStart], p.last-1
		}
	}
}

func (p *page) String() string {
	if p.first == 1 && p.last == p.total && !p.cutLine {
		return string(p.text)
	}
	note := fmt.Sprintf("Lines %d-%d of %d.", p.first, p.last, p.total)
	if p.cutLine {
		note += " The line was cut at 256 KiB."
	}
	if p.last < p.total {
		note += fmt.Sprintf(" Continue with offset %d.", p.last+1)
	}
	return fmt.Sprintf("%s\n[%s]", bytes.TrimSuffix(p.text, []byte("\n")), note)
}

func isBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), sniffBytes)], 0) >= 0 }

// wholeCharacters drops the start of a character that a cut has left at the end.
func wholeCharacters(text []byte) []byte {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
