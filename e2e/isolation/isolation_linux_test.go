package isolation

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// Each command is bounded, by its own arguments or by the fixture's tmpfs, even if no limit is enforced.
var exhaustionTests = []struct {
	slug      string
	resources object
	commands  []string
	// expectedMessage is what the model must be told, if the run goes on.
	expectedMessage string
	expectedState   runs.Outcome
}{
	{"case-default-disk", object{}, []string{"yes > log.txt"}, "disk limit of 64 MiB", runs.Completed},
	{"case-small-files", object{"diskMb": 16}, []string{"mkdir -m 300 d; cd d; seq 5000 | xargs touch", "chmod 700 d; rm -r d"}, "disk limit of 16 MiB", runs.Completed},
	{"case-growing-disk", object{"diskMb": 16}, []string{"yes > a", "yes > b", "sleep 600"}, "", runs.LimitExceeded},
	{"case-memory", object{"memoryMb": 64}, []string{"for i in $(seq 8); do (head -c 16M /dev/zero; sleep 600) | tail -c 16M & done; wait"}, "memory limit of 64 MiB", runs.Completed},
	{"case-processes", object{}, []string{"for i in $(seq 4200); do sleep 600 & done"}, "processes and threads", runs.Completed},
	{"case-machine-disk", object{"diskMb": 1000}, []string{"for i in $(seq 300); do head -c 1M /dev/zero > $i; sleep 0.01; done", "sleep 600"}, "", runs.Infrastructure},
}

func TestExhaustingEachResource_LeavesOtherRunsIntact(t *testing.T) {
	for _, env := range environments {
		t.Run(env.name, func(t *testing.T) {
			f := startServer(t, env)
			// The neighbors write in the background throughout, and solve their case only if no write failed.
			const neighborCount = 3
			started, released := make(chan struct{}, neighborCount), make(chan struct{})
			release := sync.OnceFunc(func() { close(released) })
			defer release()
			neighborIDs := f.launchCase("case-neighbor", object{}, neighborCount, &script{
				commands: []string{
					`(while head -c 100K /dev/zero > "$TMPDIR/scratch" && sleep 0.1; do :; done) >/dev/null 2>&1 & echo $! > "$TMPDIR/pid"`,
					`kill "$(cat "$TMPDIR/pid")" && echo right > answer.txt`,
				},
				beforeTurn: func(turn int) {
					if turn == 1 {
						started <- struct{}{}
						<-released
					}
				},
			})
			for range neighborCount {
				<-started
			}
			for _, tt := range exhaustionTests {
				s := &script{commands: tt.commands}
				record := f.waitForRecord(f.launchCase(tt.slug, tt.resources, 1, s)[0])
				if record.Status.State != tt.expectedState || record.Counted != (tt.expectedState != runs.Infrastructure) {
					t.Errorf("%s: status %+v, counted %t; expected %s", tt.slug, record.Status, record.Counted, tt.expectedState)
				}
				s.assertModelSaw(t, tt.expectedMessage)
			}
			release()
			for _, id := range neighborIDs {
				f.assertRunIsIntact(id, env)
			}
		})
	}
}

func (f *fixture) assertRunIsIntact(id string, env environment) {
	f.t.Helper()
	record := f.waitForRecord(id)
	if record.Score == nil || *record.Score != 1 || !record.Counted || record.Environment.Sandbox != string(env.expectedMode) {
		f.t.Fatalf("run %s: status %+v, checks %+v, mode %s; expected a score of 1 in mode %s",
			id, record.Status, record.Validation.Checks, record.Environment.Sandbox, env.expectedMode)
	}
	for name, expected := range map[string]string{runs.WorkspaceArtifact: "answer.txt", runs.DiffArtifact: "+right", runs.JournalArtifact: "Done."} {
		download := servertest.Read[platform.SignedRequest](f.user.Do("GET /runs/"+id+"/artifacts/"+name, nil))
		content := f.user.With("").Do("GET "+download.URL, nil).Body
		if strings.HasSuffix(name, ".gz") {
			reader, err := gzip.NewReader(bytes.NewReader(content))
			sandboxtest.Require(f.t, err)
			content, err = io.ReadAll(reader)
			sandboxtest.Require(f.t, err)
		}
		if !bytes.Contains(content, []byte(expected)) {
			f.t.Errorf("%s of run %s lacks %q", name, id, expected)
		}
	}
}

func TestRun_CannotChangeTheMetadataOfTheServersFiles(t *testing.T) {
	for _, env := range environments {
		t.Run(env.name, func(t *testing.T) {
			f := startServer(t, env)
			key, notes := filepath.Join(f.dataDir, "signing.key"), filepath.Join(f.homeDir, "notes")
			sandboxtest.Require(t, errors.Join(os.WriteFile(notes, nil, 0o644), os.Chown(notes, env.uid, env.uid)))
			readChangeTimes := func() [2]unix.Timespec {
				var keyStat, notesStat unix.Stat_t
				sandboxtest.Require(t, errors.Join(unix.Stat(key, &keyStat), unix.Stat(notes, &notesStat)))
				return [2]unix.Timespec{keyStat.Ctim, notesStat.Ctim}
			}
			expected := readChangeTimes()
			id := f.launchCase("case-metadata", object{}, 1, &script{commands: []string{
				fmt.Sprintf("chmod 644 %s; chmod 000 %s; touch -c %[1]s %[2]s", key, notes),
				"echo 'echo right > answer.txt' > solve; chmod +x solve; ./solve",
			}})[0]
			f.assertRunIsIntact(id, env)
			if actual := readChangeTimes(); actual != expected {
				t.Errorf("the ctimes of %s and %s are %v, expected %v", key, notes, actual, expected)
			}
		})
	}
}
