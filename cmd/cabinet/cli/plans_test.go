package cli_test

import (
	"testing"

	"git.example/cabinet.git/shared/plans"
)

const twoMembers = "configs: [Solo]\nmodels: [demo/forge-coder, demo/swift-mini]\nretries: 0\n"

func TestAPlanFromAFile(t *testing.T) {
	u := readyToLaunch(t)
	u.write("bad.yaml", "name: Bad\nrun: 2\ncases:\n  - word-cont\nconfigs: [Sollo]\ninFlight: lots\n")
	u.run(1, "plans push bad.yaml").says("bad.yaml:2:1", "Did you mean `runs`?", "bad.yaml:4:5", "Did you mean `word-count`?", "bad.yaml:5:1", "Did you mean `Solo`?", "bad.yaml:6:1")
	u.write("bad.yaml", "name: Bad\nruns: 200\nmembers:\n  - config: Solo\ncases: [word-count@v7]\n")
	u.run(1, "plans push bad.yaml").says("bad.yaml:2:1: runs", "bad.yaml:4:5", "bad.yaml:5:9", "no version `v7`")

	u.write("cases.json", `{"name": "Basics", "cases": ["word-count@v1"]}`)
	u.run(0, "plans groups push cases.json").says("created group Basics")
	u.write("plan.yaml", "name: Nightly\nruns: 1\ngroups: [Basics]\ninFlight: unbounded\nbudget: 20\n"+twoMembers)
	u.run(0, "plans fill plan.yaml").says("has 2 in flight", "`Nightly` was created")
	u.run(0, "plans push plan.yaml").says("unchanged")
	u.claim().finish(fullMarks)
	u.claim().finish(`"status":{"state":"infrastructure","detail":"No disk."}`)
	u.run(1, "plans show Nightly --watch").says("needs attention", "$0.5 of $20", "#2 Solo on demo/swift-mini", "word-count@v1 (now v2) 1/1 100", "0/1 blocked", "No disk.", "lacks 1 run")
	u.run(0, "plans report Nightly").says("demo/forge-coder", "1 run failed for a reason that the model did not cause")

	u.edit("solo.yaml", "name: Root", "name: Root\n      reasoning: {effort: low}")
	u.run(0, "configs push solo.yaml")
	u.run(0, "plans cells Nightly --member 1").says("1/1", "outdated", "completed", "Since then:", "reasoning")
	u.run(0, "plans report Nightly").says("These figures are outdated", "demo/forge-coder (outdated) scores 100%", "from before its configuration changed", "reasoning")
	u.run(0, "plans pause Nightly").says("paused")
	u.run(1, "plans retry Nightly --case other").says("exactly one of word-count@v1")
	u.run(0, "plans retry Nightly --case word-count --member 2").says("Cleared")
	u.run(0, "plans restart Nightly").says("Restarted 1 cell")
	u.run(0, "plans halt Nightly --all").says("Canceled 0 jobs")
	u.run(0, "plans resume Nightly").says("not filling")
	u.run(0, "plans list").says("Nightly not filling 0 of 2")
	u.run(0, "plans limit 900").says("500")
	u.run(0, "plans delete Nightly").says("Deleted the plan")
}

func TestALadderAndAComparisonFromFiles(t *testing.T) {
	u := readyToLaunch(t)
	u.write("duel.yaml", "name: Duel\ncase: word-count@v1\nruns: 1\n"+twoMembers)
	u.run(0, "compare launch duel.yaml").says("has 2 in flight")
	u.claim().finish(fullMarks)
	u.claim().finish(noMarks)
	u.run(0, "compare launch Duel --watch").says("#1 Solo on demo/forge-coder 1/1 100", "0.5000 (0.5000 to 0.5000), billed 0.2500", "From #1 to #2:", "modelId", "+ demo/swift-mini")
	u.run(0, "compare report Duel --markdown duel.md").says("Solo on demo/forge-coder", "Solo on demo/swift-mini")
	u.run(0, "compare list").says("Duel word-count@v1 2 2 of 2")

	u.write("stairs.yaml", "name: Stairs\nruns: 1\nrungs:\n  - word-count@v1\n  - {case: word-count, rns: 2}\n"+twoMembers)
	u.run(1, "ladders run stairs.yaml").says("stairs.yaml:5:24", "Did you mean `runs`?")
	u.edit("stairs.yaml", "rns", "runs")
	u.run(0, "ladders run stairs.yaml").says("running", "1 word-count@v1 passed (1/1 pass, needs 1) failed", "2 word-count@v2 running", "skipped")
	u.claim().finish(noMarks)
	u.claim().finish(fullMarks)
	if got := decode[plans.LadderProgress](u.run(0, "ladders show Stairs --watch --json")).Climbers[0].Status; got != "completed" {
		t.Errorf("the first climber is %s, want completed", got)
	}
	u.run(1, "ladders stop Stairs").says("not running")

	u.edit("solo.yaml", "name: Root", "name: Root\n      reasoning: {effort: low}")
	u.run(0, "configs push solo.yaml")
	u.run(0, "ladders show Stairs").says("passed (1/1 pass, needs 1) outdated", "cabinet ladders restart Stairs")
	u.run(0, "compare list").says("2 of 2, outdated")
	u.run(0, "compare report Duel").says("These figures are outdated", "Solo on demo/forge-coder (outdated) has the highest")
}
