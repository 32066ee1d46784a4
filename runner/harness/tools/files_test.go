package tools_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/telemetry"
)

func TestReadWhole(t *testing.T) {
	a := equip(t, profile(), map[string]string{
		"a/text": "one\ntwo", "empty": "", "binary": "a\x00b", "long": "x" + strings.Repeat("é", 200_000), "not.png": "words",
	})
	a.run(
		step{`read_file {"path":"a/../a/text"}`, "", "one\ntwo"},
		step{`read_file {"path":"empty"}`, "", "empty is empty."},
		step{`read_file {"path":"binary"}`, "", "*binary file of 3 bytes*"},
		step{`read_file {"path":"not.png"}`, "", "words"},
		step{`read_file {"path":"long"}`, "", "x" + strings.Repeat("é", 128<<10-1) + "\n[This is the first 256 KiB of 400001 bytes.]"},
		step{`read_file {"path":"missing"}`, telemetry.FailureNotFound, "Cannot read missing: no such file*"},
		step{`read_file {"path":"a"}`, telemetry.FailureInvalidArgument, "*is a directory*"},
	)
	if got := a.View(t.Context(), "./a/text", false); got.Source != telemetry.SourceFileView || got.Label != "a/text" {
		t.Errorf("view = %s of %q, want a file view of a/text", got.Source, got.Label)
	}
}

func TestReadByLine(t *testing.T) {
	wide := strings.Repeat("x", 100<<10) + "\n"
	equip(t, profile(on("read-file", "default-cap", `{"lineCap":2}`)), map[string]string{
		"five": "1\n2\n3\n4\n5\n", "two": "1\n2", "wide": strings.Repeat(wide, 30) + "end", "one": strings.Repeat("y", 300<<10), "empty": "",
	}).run(
		step{`read_file {"path":"two"}`, "", "1\n2"},
		step{`read_file {"path":"five"}`, "", "1\n2\n[Lines 1-2 of 5. Continue with offset 3.]"},
		step{`read_file {"path":"five","offset":5}`, "", "5\n[Lines 5-5 of 5.]"},
		step{`read_file {"path":"five","offset":2,"limit":9223372036854775807}`, "", "2\n3\n4\n5\n[Lines 2-5 of 5.]"},
		step{`read_file {"path":"five","offset":6}`, telemetry.FailureInvalidArgument, "*has 5 lines*"},
		step{`read_file {"path":"five","offset":0}`, telemetry.FailureInvalidArgument, "*1 or more*"},
		step{`read_file {"path":"empty"}`, "", "empty is empty."},
		step{`read_file {"path":"wide","offset":12,"limit":9}`, "", wide + wide + "[Lines 12-13 of 31. Continue with offset 14.]"},
		step{`read_file {"path":"wide","offset":31}`, "", "end\n[Lines 31-31 of 31.]"},
		step{`read_file {"path":"one"}`, "", strings.Repeat("y", 256<<10) + "\n[Lines 1-1 of 1. The line was cut at 256 KiB.]"},
	)
}

func TestWriteAndEdit(t *testing.T) {
	equip(t, profile(), map[string]string{"latin": "caf\xe9 old\r\n"}).run(
		step{`write_file {"path":"new/deep/f","contents":"aaa\nb"}`, "", "Wrote 5 bytes to new/deep/f."},
		step{`edit_file {"path":"new/deep/f","old_string":"aa","new_string":"x"}`, telemetry.FailureConflict, "*more than once*line 1*"},
		step{`edit_file {"path":"new/deep/f","old_string":"c","new_string":"x"}`, telemetry.FailureNotFound, "*does not occur*"},
		step{`edit_file {"path":"new/deep/f","old_string":"","new_string":"x"}`, telemetry.FailureInvalidArgument, "*empty*"},
		step{`edit_file {"path":"new/deep/f","old_string":"b","new_string":"b"}`, telemetry.FailureInvalidArgument, "*the same*"},
		step{`edit_file {"path":"new/deep/f","old_string":"b","new_string":"$1"}`, "", "Edited new/deep/f."},
		step{`read_file {"path":"new/deep/f"}`, "", "aaa\n$1"},
		step{`shell {"command":"chmod +x latin; touch locked; chmod 0 locked; ln -s locked link"}`, "", "*"},
		step{`edit_file {"path":"latin","old_string":"old","new_string":"new"}`, "", "*"},
		step{`shell {"command":"test -x latin && printf 'caf\\351 new\\r\\n' | cmp - latin"}`, "", "Exit code 0"},
		step{`edit_file {"path":"latin","old_string":"new\n","new_string":"one\ntwo\n"}`, "", "*"},
		step{`shell {"command":"printf 'caf\\351 one\\r\\ntwo\\r\\n' | cmp - latin"}`, "", "Exit code 0"},
		step{`read_file {"path":"link"}`, telemetry.FailureRefused, "*within the workspace*"},
		step{`write_file {"path":"link","contents":"x"}`, telemetry.FailureRefused, "*"},
		step{`write_file {"path":"../escape","contents":"x"}`, telemetry.FailureRefused, "*"},
	)
}

func TestListTreeAndSearch(t *testing.T) {
	a := equip(t, profile(), map[string]string{
		".git/config": "hit", ".gitignore": "*.log\nbuild/\n", "a.log": "hit", "build/out": "hit", "binary": "hit\x00",
		"src/.ignore": "!keep.log", "src/keep.log": "miss\r\nhit\r\n", "src/drop.log": "hit", "src/deep/er/file": "hit " + strings.Repeat("é", 300),
	})
	a.run(
		step{`shell {"command":"ln -s . src/loop; mkfifo src/pipe"}`, "", "*"},
		step{`list_dir {}`, "", ".git/\n.gitignore\na.log\nbinary\nbuild/\nsrc/"},
		step{`list_dir {"path":"a.log"}`, telemetry.FailureInvalidArgument, "*not a directory*"},
		step{`tree {}`, "", ".gitignore\nbinary\nsrc/\n  .ignore\n  deep/\n  keep.log\n  loop\n  pipe"},
		step{`tree {"path":"src","depth":99}`, "", ".ignore\ndeep/\n  er/\n    file\nkeep.log\nloop\npipe"},
		step{`tree {"path":"missing"}`, telemetry.FailureNotFound, "*"},
		step{`search {"query":"^hit"}`, "", "src/deep/er/file:1: hit " + strings.Repeat("é", 196) + "…\nsrc/keep.log:2: hit"},
		step{`search {"query":"hit$","path":"a.log"}`, "", "a.log:1: hit"},
		step{`search {"query":"hit","limit":1}`, "", "src/deep*\n[There are more than 1 matches*"},
		step{`search {"query":"absent"}`, "", "No line matches."},
		step{`search {"query":"("}`, telemetry.FailureInvalidArgument, "*missing closing )*"},
		step{`shell {"command":"mkdir many; cd many; seq 1500 > lines; seq 1500 | xargs touch"}`, "", "*"},
	)
	for call, want := range map[string]int{`tree {"path":"many"}`: 1000, `search {"query":".","path":"many","limit":999}`: 201, `search {"query":".","path":"many/lines"}`: 51} {
		if got := len(strings.Split(a.call(call).Text, "\n")); got != want {
			t.Errorf("%s gave %d lines, want %d", call, got, want)
		}
	}
}

func TestSearch_ShowsMatchInLongLine(t *testing.T) {
	padding := strings.Repeat("é", 5000)
	equip(t, profile(), map[string]string{"middle": padding + "needle" + padding, "end": padding + "needle", "edge": padding[:2*197] + "needle"}).run(
		step{`search {"query":"needle","path":"middle"}`, "", "middle:1: …" + padding[:2*97] + "needle" + padding[:2*97] + "…"},
		step{`search {"query":"needle","path":"end"}`, "", "end:1: …" + padding[:2*97] + "needle"},
		step{`search {"query":"needle","path":"edge"}`, "", "edge:1: …" + padding[:2*97] + "needle"},
		step{`search {"query":"needle.*","path":"middle"}`, "", "middle:1: …needle" + padding[:2*194] + "…"},
	)
}

func TestIgnoreFilesAgreeWithGit(t *testing.T) {
	files := map[string]string{}
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/a/"} {
		for _, name := range []string{"x.go", "y.txt", "{x}", "#c", "!n", "s "} {
			files[dir+name] = "hit"
		}
	}
	a := equip(t, profile(), files)
	if a.call(`shell {"command":"git init -q ."}`).Failure != "" {
		t.Skip("git is not installed")
	}
	patterns := []string{
		"*.go", "a", "b/", "/a", "/x.go", "a/b", "a/*", "a/**", "**/a", "b/**/y.txt", "**/b/*.txt", "?.txt", "[xy].*", "[!x].*", "*", "*/",
		"{x}", "#c", `\#c`, `\!n`, "s ", `s\ `, "x.go/", "[", "",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var written []string
		for _, file := range []string{".git/info/exclude", ".gitignore", "a/.gitignore"} {
			var text strings.Builder
			for range random.IntN(4) {
				text.WriteString([]string{"", "", "!"}[random.IntN(3)] + patterns[random.IntN(len(patterns))] + "\n")
			}
			a.call(fmt.Sprintf(`write_file {"path":%q,"contents":%q}`, file, text.String()))
			written = append(written, text.String())
		}
		want := a.call(`shell {"command":"git ls-files -o --exclude-standard | grep -v gitignore | sed 's/$/:1: hit/' | grep . || echo No line matches."}`).Text
		if got := "Exit code 0\n" + a.call(`search {"query":"^hit"}`).Text; got != want {
			t.Fatalf("with %q\n got %q\nwant %q", written, got, want)
		}
	}
}
