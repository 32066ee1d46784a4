package runner_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// billed gives every reply the same usage, and a cost that is not the list price's.
func billed(cost string, replies ...standin.Reply) standin.Script {
	for i := range replies {
		replies[i].Usage = &standin.Usage{Prompt: 1000, Cached: 600, Completion: 70, Reasoning: 20, Cost: cost}
	}
	return standin.ByTurn(replies...)
}

func TestAMinimalRunIsScoredAndPricedForGood(t *testing.T) {
	script, requests := billed("0.000700001", fix, shell("tr a-z A-Z < answer.txt > loud.txt"), finish).Recorded()
	l := newLab(t, script)
	l.task.Checks[1].Command = "grep RIGHT loud.txt"
	record := l.run()

	equal(t, "verdict", verdict(record), "completed 1 counted")
	equal(t, "job", l.job(record.ID).State, runs.Succeeded)
	equal(t, "the key sent", requests()[0].Header.Get("Authorization"), "Bearer "+key)
	equal(t, "tokens", record.Metrics.Tokens, telemetry.Tokens{UncachedInput: new(int64(1200)), CachedInput: new(int64(1800)), Output: new(int64(150)), Reasoning: new(int64(60))})
	// 1200 × 2 + 1800 × 0.2 + 210 × 8, per million.
	const costs = "0.00444 0.002100003"
	equal(t, "costs", fmt.Sprint(record.Metrics.Cost.Comparable, record.Metrics.Cost.Actual), costs)
	equal(t, "harness", record.Subject.HarnessVersion, "built-in")
	holds(t, "summary", string(record.Subject.Summary), `"terminalStatus":"completed"`, `"providerStats"`)
	m := record.Metrics
	equal(t, "run time", fmt.Sprintf("%.3f", *m.RunTimeSeconds), fmt.Sprintf("%.3f", *m.SetupSeconds+*m.SessionSeconds+*m.TeardownSeconds))

	var story []string
	for _, event := range l.events(record.ID) {
		if event.Type != telemetry.RunHarness && event.Status != "completed" {
			story = append(story, strings.Fields(event.Stage + event.Command + event.Message)[0])
		}
	}
	equal(t, "events", story, []string{"setup", "session", "edit_file", "tr", "finish", "teardown", "validation"})

	l.OpenRouter.Put(acme("3"))
	equal(t, "updated prices", read[catalog.RefreshProgress](l.owner.Do("POST /models/list-prices/refresh", nil)).Updated, 1)
	after := l.record(record.ID).Metrics.Cost
	equal(t, "costs after a refresh", fmt.Sprint(after.Comparable, after.Actual), costs)
	equal(t, "the next run's cost", l.run().Metrics.Cost.Comparable.String(), "0.00564")
}

func TestTheKeptWorkspaceIsTheAgentsAlone(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("there is no git")
	}
	l := newLab(t, standin.ByTurn(fix, shell("git commit -qam mine && echo later > new.txt && git init -q app && echo nested > app/file"), finish))
	l.task.Init, l.fanOut.Runs = "echo generated > made-by-init.txt", 2
	first := l.run()
	diff, archive := l.artifact(first.ID, runs.DiffArtifact), l.artifact(first.ID, runs.WorkspaceArtifact)
	holds(t, "the diff", diff, "-wrong\n+right\n", "+later\n", "+nested\n")
	holds(t, "the archive", archive, "./made-by-init.txt", "./new.txt", "./.gg/skills/")
	if strings.Contains(diff, "made-by-init") || strings.Contains(diff+archive, "hidden/") {
		t.Errorf("the diff or the archive holds what init or a check wrote:\n%s", diff)
	}
	if second := l.once(); first.SeedCommit == "" || second.SeedCommit != first.SeedCommit {
		t.Errorf("seed commits = %q and %q, want the same one", first.SeedCommit, second.SeedCommit)
	}
}

func TestTheJournalStopsAtItsLimitAndEventsDoNot(t *testing.T) {
	l := newLab(t, standin.ByTurn(fix, finish))
	const most = 5000
	l.config.CapabilitySet.Limits.ReplayMaxBytes = new(uint64(most))
	record := l.run()
	if journal := l.artifact(record.ID, runs.JournalArtifact); len(journal) > most || !strings.HasSuffix(journal, "}\n") || strings.Contains(journal, "session_ended") {
		t.Errorf("the journal has %d bytes, want whole lines within %d", len(journal), most)
	}
	holds(t, "events", l.told(record.ID), "session_ended", "replayMaxBytes or")
}

func (l *lab) upload(content string) cases.File {
	digest := platform.Digest([]byte(content))
	put := read[cases.UploadTicket](l.owner.Do("POST /uploads", cases.UploadInput{SHA256: digest, Size: int64(len(content))})).Put
	l.owner.With("").Do("PUT "+put.URL, content)
	return cases.File{Upload: &cases.UploadedFile{SHA256: digest, Executable: true}}
}

func TestUploadsArriveWholeOrNotAtAll(t *testing.T) {
	l := newLab(t, standin.ByTurn(shell("bin/fix"), finish))
	l.task.Files["bin/fix"] = l.upload("#!/bin/sh\necho right > answer.txt\n" + strings.Repeat("#\n", 200_000))
	l.task.Checks[1] = cases.Check{Name: "program", Command: "./judge", Files: cases.Files{"judge": l.upload("#!/bin/sh\ngrep right answer.txt\n")}}
	equal(t, "verdict", verdict(l.run()), "completed 1 counted")

	l.intercept(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodGet && r.Header.Get("Authorization") == "" {
			fmt.Fprint(w, "something else")
			return
		}
		pass.ServeHTTP(w, r)
	})
	damaged := l.run()
	equal(t, "verdict", verdict(damaged), "infrastructure")
	holds(t, "detail", damaged.Status.Detail, "bin/fix", "SHA-256")
}

func TestEndingsOfTheBuiltInHarness(t *testing.T) {
	for _, tt := range []struct {
		name         string
		then         standin.Reply
		adjust       func(*lab)
		want, detail string
	}{
		{"a wrong answer", shell("echo no > answer.txt"), nil, "completed 0.25 counted", ""},
		{"a file where a check's folder goes", shell("touch hidden"), nil, "completed 1 counted", ""},
		{"a link where a check's file goes", shell("mkdir hidden; echo no > answer.txt; ln -s ../answer.txt hidden/answer.txt"), nil, "completed 0.25 counted", ""},
		{"a check that never ends", finish, func(l *lab) { l.task.Checks[1].Command, l.task.Checks[1].TimeoutSecs = "sleep 600", new(1) }, "completed 0.75 counted", ""},
		{"a workspace locked", shell("chmod 0 ."), nil, "catastrophic 0 counted", "no command can enter"},
		{"a ceiling", shell("true"), func(l *lab) { l.config.CapabilitySet.Limits.MaxTurns = new(uint64(2)) }, "limit_exceeded 1 counted", "maxTurns of 2"},
		{"a request that every provider rejects", standin.Fail(400, "malformed thing"), nil, "infrastructure", "malformed thing"},
		{"a context overflow", standin.Fail(400, "prompt is too long"), nil, "harness_error 1 counted", "too long"},
		{"the runtime cap", shell("sleep 600"), func(l *lab) { l.fanOut.MaxRuntimeSeconds = new(3) }, "timed_out 1 counted", "runtime cap"},
		{"every provider down", standin.Fail(503, "overloaded"), func(l *lab) { l.config.CapabilitySet.Limits.MaxModelRetries = new(uint64(0)) }, "infrastructure", "overloaded"},
		{"every provider garbled", standin.Reply{Fault: standin.Garbage}, func(l *lab) { l.config.CapabilitySet.Limits.MaxModelRetries = new(uint64(1)) }, "infrastructure", "unreadable reply"},
		{"init fails", finish, func(l *lab) { l.task.Init = "echo no compiler >&2; exit 7" }, "infrastructure", "exit code 7: no compiler"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			l := newLab(t, standin.ByTurn(fix, tt.then, finish))
			if tt.adjust != nil {
				tt.adjust(l)
			}
			record := l.run()
			equal(t, "verdict", verdict(record), tt.want)
			holds(t, "detail", record.Status.Detail, tt.detail)
			equal(t, "job", l.job(record.ID).State, record.Status.State.JobState())
			equal(t, "has a cost", record.Metrics.Cost.Actual != nil, l.task.Init == "")
			equal(t, "pause", read[runs.QueueStatus](l.owner.Do("GET /jobs/queue", nil)).Paused, nil)
		})
	}
}

func TestWhatTheBuiltInHarnessRefusesIsToldAndCountsAgainstNoModel(t *testing.T) {
	l := newLab(t, standin.ByTurn(finish))
	l.config.CapabilitySet.Agents[0].SystemPromptTemplate = "Work in {{nowhere}}."
	record := l.run()
	equal(t, "verdict", verdict(record), "infrastructure")
	holds(t, "detail", record.Status.Detail, "systemPromptTemplate", "nowhere")
}

func TestABrokenHookIsTheModelsOnlyOnceItHasReplied(t *testing.T) {
	for event, want := range map[string]string{"session-start": "infrastructure", "agent-stop": "completed 1 counted"} {
		t.Run(event, func(t *testing.T) {
			l := newLab(t, standin.ByTurn(fix, finish))
			hooks := &l.config.CapabilitySet.Hooks
			if event == "agent-stop" {
				hooks = &l.config.CapabilitySet.Agents[0].Hooks
			}
			must(t, json.Unmarshal([]byte(`[{"event":"`+event+`","action":{"type":"custom","source":"nosuchprogram"}}]`), hooks))
			record := l.run()
			equal(t, "verdict", verdict(record), want)
			holds(t, "detail", record.Status.Detail, "hook_error", "nosuchprogram")
		})
	}
}
