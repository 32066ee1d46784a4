package tools

import (
	"strings"
	"testing"
)

func FuzzAnEditChangesExactlyOnePlace(f *testing.F) {
	f.Add("a\r\nb", "b", "c")
	f.Add("aaa", "aa", "")
	f.Fuzz(func(t *testing.T, text, old, replacement string) {
		if strings.Contains(text+old, "\r") {
			_, _ = ReplaceOnce(text, old, replacement, "it") // It must not panic. replace_test.go has the expected results.
			return
		}
		places := 0
		for i := range len(text) {
			if strings.HasPrefix(text[i:], old) {
				places++
			}
		}
		edited, failure := ReplaceOnce(text, old, replacement, "it")
		if possible := places == 1 && old != "" && old != replacement; possible != (failure == nil) || possible && edited != strings.Replace(text, old, replacement, 1) {
			t.Errorf("%q for %q in %q gave %q, %v", replacement, old, text, edited, failure)
		}
	})
}

func FuzzASkillReadsTheSameFromWindows(f *testing.F) {
	f.Add("---\nname: go\ndescription: >\n  Build\n  it\n---\nRun make.\n")
	f.Add("---\nname: [a]\n---")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\uFEFF") {
			return
		}
		var plain, windows skills
		err, windowsErr := plain.add(text), windows.add("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
		if (err == nil) != (windowsErr == nil) || err == nil && plain.list[0] != windows.list[0] {
			t.Errorf("%q gives %v, %v, and from Windows %v, %v", text, plain.list, err, windows.list, windowsErr)
		}
	})
}
