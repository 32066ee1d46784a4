package harness

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/runner/outcome"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/telemetry"
)

// litter lists whatever a run's issues have left beside their work.
const litter = `git status --short; git worktree list | sed 1d; git branch --list 'issue/*'; ls "$TMPDIR/worktrees"`

func TestABoardWithAChangeRequestAndAConflict(t *testing.T) {
	record := capset.Hook{Event: "agent-stop", Action: capset.HookAction{Type: "custom", Source: new(`echo "$1" >> "$TMPDIR/stops"; echo '{"action":"continue"}'`)}}
	profiles := []capset.Profile{
		member("lead", "coder critic", boardOn(0, "merger")), member("coder", "", memoriesOn("read-only")), member("critic", ""), member("merger", ""),
	}
	for i := range profiles {
		profiles[i].Hooks = []capset.Hook{record}
	}
	r := newTeam(t, profiles...)
	reviewed := args{"epicId": "auth", "reviewers": []string{"critic"}}
	parts := cast{
		"lab/lead": {
			together(note("style"), use("create_epic", args{"prefix": "auth", "title": "Auth", "description": ""}), file("Left", "coder", reviewed), file("Right", "coder", reviewed),
				file("Last", "coder", args{"blockedBy": []string{"AUTH-1", "AUTH-2"}}), put("both.txt", "base\n")),
			together(put("lead.txt", "mine\n"), waitFor("ISSUE-1")), done(),
		},
		"# AUTH-1": {put("both.txt", "left\n"), done()}, "# AUTH-2": {put("both.txt", "rihgt\n"), standin.Finish("First try.")},
		"# ISSUE-1":              {use("shell", args{"command": "cp both.txt copy.txt"}), done()},
		"Review the work":        {put("scratch.txt", "litter"), use("approve", nil)},
		"summary: First try.":    {use("request_changes", args{"items": []string{" "}}), use("request_changes", args{"items": []string{"Spell it right."}})},
		"changes:\n- Spell it r": {put("both.txt", "right\n"), done()},
		"Resolve a merge":        {use("read_file", args{"path": "both.txt"}), put("both.txt", "left\nright\n"), done()},
	}
	// Neither implementer is answered until both are asking.
	var both sync.WaitGroup
	both.Add(2)
	got := r.run(func(request standin.ChatRequest) standin.Reply {
		if brief := request.Prompt(); request.Model == "lab/coder" && request.Turn() == 0 && strings.Contains(brief, "# AUTH") && !strings.Contains(brief, "earlier") {
			both.Done()
			both.Wait()
		}
		return parts.play(request)
	})

	check(t, "status", got.Status, telemetry.StatusCompleted)
	check(t, "the board", got.board(t), "AUTH-1:done:0 AUTH-2:done:0 ISSUE-1:done:0")
	check(t, "the workspace", r.sh("ls; cat copy.txt lead.txt"), "both.txt\ncopy.txt\nlead.txt\nleft\nright\nmine")
	check(t, "litter", r.sh(litter), "")
	reviews := slices.DeleteFunc(sent[telemetry.IssueReview](t, got), func(e from[telemetry.IssueReview]) bool { return e.IssueID != "AUTH-2" })
	check(t, "the reviews of AUTH-2", joined(reviews, func(e from[telemetry.IssueReview]) string { return e.AgentID + ":" + e.is.Phase }),
		"AUTH-2.0i:requested AUTH-2.0i.0r:changes_requested AUTH-2.1i:requested AUTH-2.1i.0r:approved")
	check(t, "approvals", reviews[3].is.Approvals, []telemetry.IssueReviewer{{AgentID: "AUTH-2.1i.0r", ProfileID: "critic", Profile: "CRITIC"}})
	merges := sent[telemetry.WorktreeMerged](t, got)
	check(t, "merged and conflicts", jsonOf(t, []bool{merges[0].is.Merged, merges[0].is.Conflicts, merges[1].is.Merged, merges[1].is.Conflicts}), "[true,false,true,true]")
	checkHolds(t, "the merge agent's window", got.shown(t, merges[1].IssueID+".0m"), "- both.txt", "<<<<<<<")
	checkHolds(t, "an implementer's window", got.shown(t, "AUTH-1.0i"), "body of style")
	s := got.summary
	check(t, "the summary", []int{s.AgentsSpawned, s.IssuesCreated, s.IssuesCompleted, s.IssueReviews, s.ReviewCycles, s.IssuesReopened}, []int{9, 3, 3, 3, 3, 1})
	tree := `"worktree":{"branch":"issue/AUTH-2","path":"` + r.box.Temp() + `/worktrees/AUTH-2"}`
	checkHolds(t, "hook payloads", r.sh(`cat "$TMPDIR/stops"`), `"agentKind":"root","worktree":null`, `"agentKind":"issue-implementer",`+tree,
		`"call":"request_changes","agentId":"AUTH-2.0i.0r","agent":"critic","agentKind":"issue-reviewer",`+tree)
	got.checkCosts(t)
}

func TestAWorktreeHasItsOwnCopyOfIgnoredFiles(t *testing.T) {
	r := newTeam(t, member("lead", "coder", boardOn(0, "merger")), member("coder", ""), member("merger", ""))
	r.sh(`printf 'deps/\n*.env\n' > .gitignore; mkdir -p deps/bin src; echo 'echo built' > deps/tool; chmod +x deps/tool
		ln -s ../tool deps/bin/tool; echo main > src/main; echo set > 'src/-a b.env'`)
	got := r.run(cast{
		"lab/lead":  {together(file("Build", "coder", nil), waitFor("ISSUE-1")), done()},
		"# ISSUE-1": {use("shell", args{"command": "{ deps/bin/tool; cat src/*.env; } > out.txt; echo spoilt > deps/tool"}), done()},
	}.play)
	check(t, "the board", got.board(t), "ISSUE-1:done:0")
	check(t, "the workspace", r.sh("cat out.txt deps/tool; git ls-files deps"), "built\nset\necho built")
}

func TestIssuesThatCannotBeDone(t *testing.T) {
	r := newTeam(t, member("lead", "coder", boardOn(1, "merger")), member("coder", "coder", boardOn(1, "merger")), member("merger", ""))
	r.limits().MaxParallel = new(uint64(1))
	after := func(id string) args { return args{"blockedBy": []string{id}} }
	got := r.run(cast{
		"lab/lead": {
			together(file("Fails", "coder", nil), file("Stuck", "coder", after("ISSUE-1")), file("Circles", "coder", nil), file("Follows", "coder", after("ISSUE-3")),
				file("Clashes", "coder", after("ISSUE-4")), waitFor("ISSUE-2"), waitFor("ISSUE-5")), done(),
		},
		"# ISSUE-1": {put("half.txt", "half"), standin.Fail(400, "malformed")},
		"# ISSUE-3": {together(waitFor("ISSUE-3"), waitFor("ISSUE-4")), done()},
		"# ISSUE-5": {together(put("a.txt", "theirs\n"), use("shell", args{"command": "echo ours > " + r.box.Abs("a.txt")})), done()},
		// The merge agent says that it is done, and leaves the markers.
		"Resolve a merge": {done()},
	}.play)
	check(t, "the board", got.board(t), "ISSUE-1:failed:1 ISSUE-2:open:0 ISSUE-3:done:0 ISSUE-4:done:0 ISSUE-5:failed:1")
	check(t, "waits on one's own work", got.results(t, "ISSUE-3.0i"), "wait_for_issue:conflict wait_for_issue:conflict finish")
	checkHolds(t, "the lead's window", got.shown(t, "root"), "since ISSUE-1 failed", "a.txt still has conflict markers")
	checkHolds(t, "the retry's brief", got.shown(t, "ISSUE-1.1i"), "An earlier attempt stopped short")
	check(t, "the workspace", r.sh("ls; cat a.txt; git show issue/ISSUE-1:half.txt"), "a.txt\nours\nhalf")
	check(t, "litter", r.sh(litter), "issue/ISSUE-1\n  issue/ISSUE-5")
	check(t, "the ending", []any{got.Status, got.Outage()}, []any{telemetry.StatusCompleted, telemetry.Outage("")})
}

func TestBoardCalls(t *testing.T) {
	board := boardOn(0, "lead")
	board.Params = []byte(strings.Replace(string(board.Params), "{", `{"reviewers":true,`, 1))
	r := newTeam(t, member("lead", "coder", board), member("coder", ""))
	reviewed := args{"reviewers": []string{"coder"}}
	epic := func(prefix string) standin.Reply {
		return use("create_epic", args{"prefix": prefix, "title": "T", "description": ""})
	}
	block := func(id string, by ...string) standin.Reply {
		return use("set_issue_blocked_by", args{"issueId": id, "blockedBy": by})
	}
	remove := func(id string) standin.Reply { return use("remove_issue", args{"issueId": id}) }
	var calls replies
	var want []string
	for _, step := range []struct {
		call    standin.Reply
		failure string
	}{
		{epic("a1b"), "invalid-argument"}, {epic("web"), ""}, {epic("WEB"), "conflict"}, {epic("api"), "limit-exceeded"},
		{file("A", "lead", reviewed), "refused"}, {file("A", "coder", nil), "invalid-argument"}, {file("A", "coder", args{"epicId": "API"}), "not-found"},
		{file("A", "coder", reviewed), ""}, {file("B", "coder", reviewed), ""}, {file("C", "coder", reviewed), ""},
		{block("ISSUE-2", "issue-1"), ""}, {block("ISSUE-3", "ISSUE-2"), ""}, {block("ISSUE-1", "ISSUE-3"), "conflict"}, {block("ISSUE-1", "ISSUE-1"), "conflict"},
		{block("ISSUE-1", "ISSUE-9"), "not-found"}, {use("update_issue", args{"issueId": "ISSUE-3"}), "invalid-argument"},
		{use("update_issue", args{"issueId": "ISSUE-3", "title": "Lost", "agent": "lead"}), "refused"}, {use("update_issue", args{"issueId": "ISSUE-3", "inScope": "More."}), ""},
		{remove("ISSUE-1"), ""}, {remove("ISSUE-2"), ""}, {use("remove_epic", args{"epicId": "web"}), ""}, {waitFor("ISSUE-2"), "not-found"},
		{waitFor("ISSUE-3"), ""}, {block("ISSUE-3"), "conflict"}, {done(), ""},
	} {
		calls, want = append(calls, step.call), append(want, strings.TrimSuffix(step.call.Calls[0].Name+":"+step.failure, ":"))
	}
	got := r.run(cast{"lab/lead": {together(calls...)}, "Review the work": {use("approve", nil)}}.play)
	check(t, "results", strings.Fields(got.results(t, "root")), want)
	checkHolds(t, "the brief", got.shown(t, "ISSUE-3.0i"), "# ISSUE-3: C", "In scope: More.")
}

func TestACeilingThatOnlyAnIssueMeetsIsReported(t *testing.T) {
	r := newTeam(t, member("lead", "lead", boardOn(0, "lead")))
	r.limits().MaxCost = new(money.MustParse("0.01"))
	got := r.run(cast{"lab/lead": {together(file("Late", "lead", nil), done())}}.play)
	check(t, "exit, ceiling and board", []any{got.exit, got.Breach.Limit, got.board(t)}, []any{outcome.ExitLimit, "cost", "ISSUE-1:open:0"})
}

func TestARetryMakesUpForAnOutage(t *testing.T) {
	for retries, want := range []telemetry.Outage{telemetry.OutageProviders, ""} {
		r := newTeam(t, member("lead", "coder", boardOn(retries, "lead")), member("coder", ""))
		got := r.run(cast{"lab/lead": {file("Flaky", "coder", nil), done()}, "lab/coder": {standin.Fail(503, "busy")}, "stopped short": {done()}}.play)
		check(t, "the outage", got.Outage(), want)
	}
}
