package tools

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/telemetry"
	"git.example/cabinet.git/shared/written"
)

const (
	defaultMatches = 50
	maxMatches     = 200
	maxMatchChars  = 200
	maxQueryBytes  = 4096
	maxSearchBytes = 8 << 20
	searchTimeout  = time.Minute
)

type searchArgs struct {
	Query string `json:"query" doc:"A regular expression in RE2 syntax, matched against each line. Start it with (?i) to ignore case."`
	Path  *path  `json:"path,omitzero" doc:"A folder or a file. The workspace by default."`
	Limit *int   `json:"limit,omitzero" doc:"The most matches to return: 50 by default, at most 200."`
}

func (k *Kit) searchTool() Tool {
	return New("search", "Find the lines that match a pattern, as path:line: text. It skips binary files, .git and whatever ignore files name.", k.search)
}

func (k *Kit) search(ctx context.Context, args searchArgs) Result {
	s := search{kit: k, limit: min(orDefault(args.Limit, defaultMatches), maxMatches)}
	if args.Query == "" || len(args.Query) > maxQueryBytes {
		return Fail(telemetry.FailureInvalidArgument, "query must have 1 to %d bytes.", maxQueryBytes)
	}
	if s.limit < 1 {
		return Fail(telemetry.FailureInvalidArgument, "limit must be 1 or more.")
	}
	var err error
	if s.pattern, err = regexp.Compile(args.Query); err != nil {
		return Fail(telemetry.FailureInvalidArgument, "query is not valid: %v. Escape special characters with a backslash; there is no lookaround.", err)
	}
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	if err := s.below(ctx, string(orDefault(args.Path, "."))); err != nil {
		return fileFailure(err)
	}
	if ctx.Err() != nil {
		return Fail(telemetry.FailureLimitExceeded, "The search was stopped after a minute. Give a narrower path.\n%s", strings.Join(s.lines(), "\n"))
	}
	return s.result()
}

type match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

type search struct {
	kit     *Kit
	pattern *regexp.Regexp
	limit   int

	matches []match
	more    bool
	missed  int
}

func (s *search) below(ctx context.Context, root string) error {
	info, err := s.kit.box.Stat(ctx, root)
	if err != nil {
		return err
	}
	if !info.Mode.IsDir() {
		return s.inFile(ctx, root)
	}
	unlisted, err := s.kit.walk(ctx, root, math.MaxInt, func(path string, entry sandbox.Info, _ int) bool {
		if entry.Mode.IsRegular() && s.inFile(ctx, path) != nil {
			s.missed++
		}
		return !s.more
	})
	s.missed += unlisted
	return err
}

func (s *search) inFile(ctx context.Context, path string) error {
	data, size, err := s.kit.box.ReadFile(ctx, path, 0, maxViewBytes)
	if err == nil && size > maxViewBytes && !isBinary(data) {
		data, size, err = s.kit.box.ReadFile(ctx, path, 0, maxSearchBytes)
	}
	if err != nil || isBinary(data) {
		return err
	}
	if size > maxSearchBytes {
		s.missed++
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		line = bytes.TrimRight(line, "\r\n")
		if ctx.Err() != nil || !s.pattern.Match(line) {
			continue
		}
		if s.more = len(s.matches) == s.limit; s.more {
			break
		}
		s.matches = append(s.matches, match{s.kit.shown(path), number, excerptMatch(line, s.pattern.FindIndex(line))})
	}
	return nil
}

// excerptMatch returns maxMatchChars characters of line, and marks each cut with an ellipsis. They start at the
// beginning of the line if that shows the whole match, at the byte range bounds, and otherwise shortly before it.
func excerptMatch(line []byte, bounds []int) string {
	start := 0
	if utf8.RuneCount(line[:bounds[1]]) > maxMatchChars {
		start = bounds[0]
		for range max(0, maxMatchChars-utf8.RuneCount(line[start:bounds[1]])) / 2 {
			_, width := utf8.DecodeLastRune(line[:start])
			start -= width
		}
	}
	excerpt := written.Clip(string(line[start:]), maxMatchChars)
	if start > 0 {
		return "…" + excerpt
	}
	return excerpt
}

func (s *search) lines() (lines []string) {
	for _, m := range s.matches {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", oneLine(m.Path), m.Line, m.Text))
	}
	return lines
}

func (s *search) result() Result {
	lines := s.lines()
	if len(lines) == 0 {
		lines = []string{"No line matches."}
	}
	var notes []string
	if s.more {
		notes = append(notes, fmt.Sprintf("[There are more than %d matches. Narrow the query or the path.]", s.limit))
	}
	if s.missed > 0 {
		notes = append(notes, fmt.Sprintf("[Not searched in full, being unreadable or over 8 MiB: %d.]", s.missed))
	}
	return Result{Text: strings.Join(append(lines, notes...), "\n"), Summary: fmt.Sprintf("Matches: %d", len(s.matches)), Data: s.matches, Notes: notes}
}
