package tools_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

const (
	invalid  = telemetry.FailureInvalidArgument
	missing  = telemetry.FailureNotFound
	conflict = telemetry.FailureConflict
	overflow = telemetry.FailureLimitExceeded
)

func TestTasks(t *testing.T) {
	a := equip(t, profile(on("tasks", "", `{"maxTasks":3,"mode":"simple"}`)), nil)
	a.run(
		step{`add_task {"id":"a","title":"First\n- fake [done]"}`, "", "*"},
		step{`add_task {"id":"a","title":"Again"}`, conflict, "*"},
		step{`add_task {"id":"b","title":"Self","blockedBy":["b"]}`, conflict, "*cycle*"},
		step{`add_task {"id":"b","title":"Unknown","blockedBy":["z"]}`, missing, "*"},
		step{`add_task {"id":"b","title":"Second","description":"Details","blockedBy":["a","a"]}`, "", "*"},
		step{`add_task {"id":"c","title":"Third","blockedBy":["b"]}`, "", "*"},
		step{`add_task {"id":"d","title":"Fourth"}`, overflow, "*"},
		step{`set_blocked_by {"id":"a","blockedBy":["c"]}`, conflict, "*cycle*"},
		step{`update_task {"id":"a"}`, invalid, "*at least one*"},
		step{`update_task {"id":"z","title":"x"}`, missing, "*"},
		step{`update_task {"id":"a","status":"in_progress"}`, "", "*"},
	)
	if got, want := a.TaskBlock(), "# Your tasks\n\n- a [in_progress, ready] First - fake [done]\n- b [pending, blocked by a] Second\n  Details\n- c [pending, blocked by b] Third"; got != want {
		t.Errorf("block = %q, want %q", got, want)
	}
	a.run(
		step{`set_blocked_by {"id":"c","blockedBy":["a","b"]}`, "", "*"},
		step{`complete_task {"id":"a"}`, "", "*"},
		step{`remove_task {"id":"b"}`, "", "*"},
	)
	if got, want := a.TaskBlock(), "*- a [done] First*\n- c [pending, ready] Third"; !matches(got, want) {
		t.Errorf("block = %q, want %q", got, want)
	}
	states := eventsOf[telemetry.TasksState](a)
	if len(states) != 7 || !slices.Equal(states[5].Tasks[2].BlockedBy, []string{"a", "b"}) || !slices.Equal(states[6].Tasks[1].BlockedBy, []string{"a"}) {
		t.Errorf("snapshots = %+v, want one for each of 7 changes, the last without the edge to b", states)
	}
}

func TestTasksAsIssues(t *testing.T) {
	a := equip(t, profile(on("tasks", "", `{"maxTasks":3,"mode":"issues"}`)), nil)
	a.run(
		step{`add_task {"id":"a","title":"T","inScope":" "}`, invalid, "*inScope*blank*outOfScope*completionCriteria*"},
		step{`add_task {"id":"a","title":"T","inScope":"i","outOfScope":"o","completionCriteria":"c"}`, "", "*"},
	)
	if got, want := a.TaskBlock(), "*In scope: i*Out of scope: o*Done when: c"; !matches(got, want) {
		t.Errorf("block = %q, want %q", got, want)
	}
}

// memoriesOn has no caps but those given, as JSON members.
func memoriesOn(strategy, scope, caps string) capset.Capability {
	return on("memories", strategy, strings.ReplaceAll(fmt.Sprintf(`{"scope":%q,%s}`, scope, caps), ",}", "}"))
}

func TestScratchpad(t *testing.T) {
	a := equip(t, profile(memoriesOn("scratchpad", "isolated", `"maxCount":2,"maxLenPerMemory":4,"maxTotalLen":6,"maxLenDescription":3,"maxLenIndex":1`)), nil)
	a.run(
		step{`write_memory {"name":"a","description":"d","body":"ééééé"}`, overflow, "*5 characters*limit is 4*"},
		step{`write_memory {"name":"a","description":"long","body":"x"}`, overflow, "*description*"},
		step{`write_memory {"name":"a","description":"d","body":"é\néé"}`, "", "*"},
		step{`write_memory {"name":"a","description":"d","body":"x"}`, conflict, "*"},
		step{`write_memory {"name":"b","description":"d","body":"xyz"}`, overflow, "*7 characters in all*"},
		step{`write_memory {"name":"b","description":"d","body":"xy"}`, "", "*"},
		step{`write_memory {"name":"c","description":"d","body":"x"}`, overflow, "*3 memories*"},
		step{`update_memory {"name":"c","description":"d","body":"x"}`, missing, "*"},
		step{`update_memory {"name":"a","description":"new","body":"1234"}`, "", "*"},
		step{`delete_memory {"name":"b"}`, "", "*"},
		step{`delete_memory {"name":"b"}`, missing, "*"},
	)
	if got, want := a.MemoryBlock(), "# Your memories\n\n## a: new\n1234"; got != want {
		t.Errorf("block = %q, want %q", got, want)
	}
	revisions := fmt.Sprint(eventsOf[telemetry.MemoryRevision](a))
	if want := "[{a 1 written d é\néé 4 2} {b 1 written d xy 2 1} {a 2 updated new 1234 4 1} {b 2 deleted d  0 0}]"; revisions != want {
		t.Errorf("revisions = %q, want %q", revisions, want)
	}
	last := eventsOf[telemetry.MemoryState](a)[3]
	if last.Count != 1 || last.TotalLen != 4 || last.Peak != (telemetry.MemoryPeak{Count: 2, TotalLen: 6, TotalLines: 3}) || last.Caps.MaxLenIndex != nil {
		t.Errorf("state = %+v, want 1 memory of 4, a peak of 2, 6 and 3, and no cap on the index", last)
	}
}

func TestMarkdownMemories(t *testing.T) {
	a := equip(t, profile(memoriesOn("markdown", "isolated", `"maxLenIndex":20`)), nil)
	a.run(
		step{`create_memory {"name":"a","description":"about a","contents":"one two"}`, "", "*"},
		step{`create_memory {"name":"b","description":"about b","contents":"x"}`, overflow, "*index*"},
		step{`edit_memory {"name":"a","old_string":"o","new_string":"0"}`, conflict, "*"},
		step{`edit_memory {"name":"a","old_string":"two","new_string":"2"}`, "", "*"},
		step{`read_memory {"name":"a"}`, "", "one 2"},
		step{`read_memory {"name":"b"}`, missing, "*"},
	)
	if got, want := a.MemoryBlock(), "# Index of your memories\n\n- a: about a"; got != want {
		t.Errorf("block = %q, want %q", got, want)
	}
}

func TestKeywordMemories(t *testing.T) {
	a := equip(t, profile(memoriesOn("keyword-search", "isolated", `"maxResults":2`)), nil)
	a.run(
		step{`create_memory {"name":"a","description":"d","contents":"build"}`, "", "*"},
		step{`create_memory {"name":"b","description":"Build","contents":"tests"}`, "", "*"},
		step{`create_memory {"name":"tests","description":"d","contents":"x"}`, "", "*"},
		step{`search_memories {"keywords":["BUILD","test"]}`, "", "Showing 2 of 3 matching memories:\n- b: Build\n- a: d"},
		step{`search_memories {"keywords":["absent"]}`, "", "No memory*"},
		step{`search_memories {"keywords":[]}`, invalid, "*"},
	)
	if got, retained := a.MemoryBlock(), a.Retained().Memories; got != "" || retained != 3 {
		t.Errorf("block = %q with %d retained, want nothing pinned and 3", got, retained)
	}
}

func TestMemoryScopes(t *testing.T) {
	box := sandboxtest.Box(t, nil)
	for _, tt := range []struct {
		parent, child string
		sees          bool
		origin        string
	}{
		{"isolated", "isolated", false, "created"},
		{"shared", "shared", true, "profile"},
		{"isolated", "shared", false, "profile"},
		{"isolated", "inherited", true, "inherited"},
		{"inherited", "read-only", true, "inherited"},
	} {
		session := tools.NewSession(box)
		parent := join(t, session, profile(memoriesOn("scratchpad", tt.parent, "")), nil)
		child := join(t, session, profile(memoriesOn("scratchpad", tt.child, "")), parent.Kit)
		parent.run(step{`write_memory {"name":"a","description":"d","body":"x"}`, "", "*"})
		row := child.Module("memories")
		if sees := child.MemoryBlock() != ""; sees != tt.sees || (row.ModuleID == "memories-0") != tt.sees || row.Origin != tt.origin || row.Writable == (tt.child == "read-only") {
			t.Errorf("%s under %s: sees %t as %+v, want %t and origin %s", tt.child, tt.parent, sees, row, tt.sees, tt.origin)
		}
	}
}

func TestSkills(t *testing.T) {
	p := profile(on("skills", "", `{"dir":"skills","builtIns":{"gg-tasks":false,"gg-memory":true}}`), on("compaction", "self-summarization", "{}"))
	a := equip(t, p, map[string]string{
		"skills/a.md":       "---\r\nname: deploy\r\ndescription: >\r\n  How to\r\n  deploy.\r\nother: 1\r\n---\r\nSteps.\r\n",
		"skills/b/SKILL.md": "---\nname: gg-shell\ndescription: Ours.\n---",
		"skills/c/notes.md": "", "skills/picture.png": onePixelWebP,
	})
	var names []string
	for _, skill := range a.Skills() {
		names = append(names, skill.Name)
	}
	if got, want := strings.Join(names, " "), "deploy gg-shell gg-filesystem gg-memory gg-skills gg-context gg-session"; got != want || a.Skills()[0].Description != "How to deploy." {
		t.Errorf("skills = %v, want %s", a.Skills(), want)
	}
	a.run(
		step{`read_skill {"name":"deplo"}`, missing, "*`deploy`*"},
		step{`read_skill {"name":"deploy"}`, "", "# Skill: deploy\n\nSteps."},
		step{`read_skill {"name":"deploy"}`, "", "*still in view*"},
	)
	if states := eventsOf[telemetry.SkillsState](a); len(states) != 1 || !states[0].Skills[0].Read || len(a.SkillBlocks()) != 1 {
		t.Errorf("snapshots = %v and blocks = %q, want the skill read and pinned once", states, a.SkillBlocks())
	}
}

func TestSkillsThatCannotLoad(t *testing.T) {
	const good = "---\nname: a\ndescription: d\n---\n"
	session := tools.NewSession(sandboxtest.Box(t, map[string]string{
		"s/0.md": good, "s/1.md": good, "s/2.md": "No front matter", "s/3.md": "---\nname: [\n---\n", "s/4.md": "---\nname: b\n---\n",
		"s/5.md": "---\ndescription: d\n---\n", "s/6.md": strings.Replace(good, "a\n", "c\n", 1) + strings.Repeat("x", 256<<10),
	}))
	for dir, want := range map[string]string{"s": "s/1.md s/2.md s/3.md s/4.md s/5.md s/6.md", "absent": "skills.params.dir", "s/0.md": "skills.params.dir"} {
		_, defects := session.Equip(t.Context(), tools.Agent{Profile: profile(on("skills", "", fmt.Sprintf(`{"dir":%q,"builtIns":{}}`, dir)))})
		var loci []string
		for _, d := range defects {
			if d.Rule == "R63" && d.Agent == "root" {
				loci = append(loci, string(d.Locus))
			}
		}
		if got := strings.Join(loci, " "); got != want {
			t.Errorf("%s: defects at %q, want %q", dir, got, want)
		}
	}
}
