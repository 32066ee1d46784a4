package gitignore

import (
	"strings"
	"testing"
)

func FuzzIgnore(f *testing.F) {
	f.Add("*.go\n!a/**\n\\#[x-\n", "a/b.go")
	f.Fuzz(func(t *testing.T, text, name string) {
		if strings.HasSuffix(name, "/") || name == "" {
			return
		}
		Parse("/w", text).Ignores("/w/"+name, true)
		if Parse("/w", text+"\n!*").Ignores("/w/"+name, false) {
			t.Errorf("%q is ignored after a last rule that admits everything", name)
		}
	})
}
