package tools

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestReplaceOnce_LineEndings(t *testing.T) {
	tests := []struct{ name, text, old, replacement, expected string }{
		{"LF edit of CRLF lines", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		{"one line becomes two", "a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"},
		{"unterminated last line", "a\r\nb", "b", "x\ny", "a\r\nx\r\ny"},
		{"match starts at a line break", "a\r\nb\r\n", "\nb", "", "a\r\n"},
		{"CRLF copied, LF typed", "a\r\nb\r\n", "a\r\nb", "x\ny", "x\r\ny\r\n"},
		{"CRLF edit of LF lines", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"CRLF inserted into LF text", "a\n", "a", "GET /\r\n", "GET /\r\n\n"},
		{"other lines keep their endings", "a\nb\r\nc\n", "b", "x\ny", "a\nx\r\ny\r\nc\n"},
		{"exact match among two", "a\r\nb a\nb", "a\nb", "x", "a\r\nb x"},
		{"conversion", "a\r\nb\n", "a\r\n", "a\n", "a\nb\n"},
	}
	for _, tt := range tests {
		if actual, failure := ReplaceOnce(tt.text, tt.old, tt.replacement, "it"); failure != nil || actual != tt.expected {
			t.Errorf("%s: result = %q, %v; expected %q", tt.name, actual, failure, tt.expected)
		}
	}
}

func TestReplaceOnce_CommutesWithCRLFConversion(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	generateText := func(maxLength int) string {
		text := make([]byte, random.IntN(maxLength+1))
		for i := range text {
			text[i] = "ab\n"[random.IntN(3)]
		}
		return string(text)
	}
	for range 5000 {
		text, old, replacement := generateText(6)+"\n"+generateText(6), generateText(4), generateText(4)
		edited, expectedFailure := ReplaceOnce(text, old, replacement, "it")
		actual, failure := ReplaceOnce(strings.ReplaceAll(text, "\n", "\r\n"), old, replacement, "it")
		if expected := strings.ReplaceAll(edited, "\n", "\r\n"); actual != expected || (failure == nil) != (expectedFailure == nil) {
			t.Fatalf("replacing %q with %q in the CRLF form of %q = %q, %v; expected %q, %v", old, replacement, text, actual, failure, expected, expectedFailure)
		}
	}
}
