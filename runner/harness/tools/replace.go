package tools

import (
	"strings"

	"git.example/cabinet.git/shared/telemetry"
)

// ReplaceOnce replaces the only occurrence of old in a text. Occurrences that overlap are several.
// CRLF and LF match each other, and the replacement takes the line ending of the line where it starts.
// An edit that changes nothing but line endings is applied literally.
func ReplaceOnce(text, old, replacement, subject string) (string, *Result) {
	switch old {
	case "":
		return "", new(Fail(telemetry.FailureInvalidArgument, "old_string is empty. Give the text to replace."))
	case replacement:
		return "", new(Fail(telemetry.FailureInvalidArgument, "old_string and new_string are the same, so nothing would change."))
	}
	isLiteral := convertToLF(old) == convertToLF(replacement)
	found := findOccurrence(text, old)
	// An exact match settles what is ambiguous or absent with the line endings ignored.
	if loose := findIgnoringCR(text, old); !isLiteral && (loose.isUnique || found.start < 0) {
		found = loose
	}
	switch {
	case found.start < 0:
		return "", new(Fail(telemetry.FailureNotFound, "old_string does not occur in %s. Read it again and copy the text exactly, with its whitespace.", subject))
	case !found.isUnique:
		return "", new(Fail(telemetry.FailureConflict, "old_string occurs more than once in %s, first on line %d. Include more of the text around it.",
			subject, 1+strings.Count(text[:found.start], "\n")))
	case isLiteral:
	case isCRLFLine(text, found.start):
		replacement = strings.ReplaceAll(convertToLF(replacement), "\n", "\r\n")
	case strings.Contains(old, "\r\n") && !strings.Contains(text[found.start:found.end], "\r\n"):
		replacement = convertToLF(replacement)
	}
	return text[:found.start] + replacement + text[found.end:], nil
}

// occurrence is the byte range of a first match. start is negative if there is none.
type occurrence struct {
	start, end int
	isUnique   bool
}

func findOccurrence(text, old string) occurrence {
	start := strings.Index(text, old)
	return occurrence{start, start + len(old), start >= 0 && !strings.Contains(text[start+1:], old)}
}

// findIgnoringCR searches with each CRLF read as LF. The range is in text, and never splits a CRLF.
func findIgnoringCR(text, old string) occurrence {
	found := findOccurrence(convertToLF(text), convertToLF(old))
	if found.start >= 0 {
		found.start, found.end = mapLFOffset(text, found.start), mapLFOffset(text, found.end)
	}
	return found
}

// mapLFOffset converts an offset in convertToLF(text) to the offset in text.
func mapLFOffset(text string, lfOffset int) (offset int) {
	for range lfOffset {
		if strings.HasPrefix(text[offset:], "\r\n") {
			offset++
		}
		offset++
	}
	return offset
}

// isCRLFLine reports whether the line at offset ends in CRLF. An unterminated last line follows the line before it.
func isCRLFLine(text string, offset int) bool {
	lineFeed := offset + strings.IndexByte(text[offset:], '\n')
	if lineFeed < offset {
		lineFeed = strings.LastIndexByte(text, '\n')
	}
	return lineFeed > 0 && text[lineFeed-1] == '\r'
}

func convertToLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
