package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
)

const gateFlags = "--label pr --baseline main --fail-on-regression --junit report.xml"

func (u *user) assertNothingStored() {
	u.Helper()
	for _, noun := range []string{"configs", "agents", "cases", "models"} {
		if stored := decode[[]any](u.run(0, noun+" list --json")); len(stored) > 0 {
			u.Errorf("%s list = %v, expected none", noun, stored)
		}
	}
}

func (u *user) copyCase(slug string) {
	platformtest.Must(u, os.CopyFS("repo/cases/"+slug, os.DirFS(examples+"/cases/word-count")))
	u.edit("repo/cases/"+slug+"/case.yaml", "slug: word-count", "slug: "+slug)
}

func TestStudyRun_RejectsAsItsDryRunAndStoresNothing(t *testing.T) {
	for _, tt := range []struct {
		name, flags, expected string
		prepare               func(u *user)
	}{
		{"too many cases", "", "has 251 entries; a launch takes 1 to 250", func(u *user) {
			for i := range 250 {
				u.write(fmt.Sprintf("repo/cases/c%d/case.yaml", i), fmt.Sprintf("{slug: c%d, version: v1, name: Case}", i))
				u.write(fmt.Sprintf("repo/cases/c%d/prompt.md", i), "Do it.")
			}
		}},
		{"model with no provider", "", "cabinet models add demo/sealed-pro --fix", func(u *user) {
			u.edit("repo/study.yaml", "demo/forge-coder", "demo/forge-coder, demo/sealed-pro")
		}},
		{"unlisted model", "", "does not list `demo/absent`", func(u *user) { u.edit("repo/study.yaml", "demo/forge-coder", "demo/absent") }},
		{"unknown variant", "", "terse-typo", func(u *user) { u.edit("repo/study.yaml", "[cases]", `["cases:terse-typo"]`) }},
		{"too many runs", "", "at most 10000", func(u *user) { u.edit("repo/study.yaml", "runs: 4", "runs: 10001") }},
		{"invalid second case", "", "zebra/case.yaml", func(u *user) {
			u.copyCase("zebra")
			u.edit("repo/cases/zebra/case.yaml", "version: v1", "version: 'v 1'")
		}},
		{"absent baseline", "--baseline nightly", "no launch labelled `nightly`", func(*user) {}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			u := withStudy(t)
			tt.prepare(u)
			u.run(1, "study run repo/study.yaml --dry-run "+tt.flags).says(tt.expected)
			u.run(1, "study run repo/study.yaml "+tt.flags).says(tt.expected)
			u.assertNothingStored()
		})
	}
}

func TestStudyRun_DoesNotChangeWhatOthersLaunch(t *testing.T) {
	u := withStudy(t)
	u.run(0, "configs push repo/solo.yaml")
	u.conduct("", fullMarks)
	if job := decode[[]runs.Job](u.run(0, "jobs --json"))[0]; job.ConfigID == "" {
		t.Errorf("job = %+v, expected the id of the stored configuration that the file equals", job)
	}
	storedID := decode[[]struct {
		ID string `json:"id"`
	}](u.run(0, "configs list --json"))[0].ID
	launchLine := "launch --case word-count --model demo/forge-coder --retries 0 --dry-run --config " + storedID

	u.edit("repo/solo.yaml", "maxCost: 5", "maxCost: 4")
	u.edit("repo/cases/word-count/prompt.md", " ", "  ")
	u.run(1, "study run repo/study.yaml --dry-run").says("case.yaml", "exists with other content")
	u.edit("repo/cases/word-count/case.yaml", "version: v1", "version: v2")
	u.conduct("--label pr", fullMarks)
	u.run(0, launchLine).says("word-count@v1", "Worst case $5")

	u.run(0, "configs push repo/solo.yaml")
	u.run(0, "cases push repo/cases/word-count")
	u.run(0, launchLine).says("word-count@v2", "Worst case $4")
	u.run(0, "study run repo/study.yaml --label pr").says("nothing more is queued")
}

func TestStudyRun_ImportsAgentFilesWithoutStoringThem(t *testing.T) {
	u := withStudy(t)
	header, profile, _ := strings.Cut(u.read("repo/solo.yaml"), "    - ")
	u.write("repo/agents/coder.yaml", "agent:\n      "+profile)
	u.write("repo/solo.yaml", header+"    - {slug: root, name: Root, import: Root}\n")
	u.conduct("", fullMarks)
	u.run(0, "agents list").says("no saved agent")

	u.run(0, "configs push repo/solo.yaml")
	u.run(0, "study run repo/study.yaml").says("nothing more is queued")
	u.edit("repo/agents/coder.yaml", "agent:\n", "agent:\n      reasoning: {effort: low}\n")
	u.run(0, "study run repo/study.yaml --dry-run --json").says(`"effort": "low"`, "is not changed")
	u.conduct("", fullMarks)
	u.run(0, "agents push repo/agents/coder.yaml --dry-run").says("updated")
}

func TestGate_FailsOnFallInBumpedCase(t *testing.T) {
	u := withStudy(t)
	u.copyCase("zebra")
	runStudy := func(flags, zebraEnding string) {
		u.run(0, "jobs pause")
		u.run(1, "study run repo/study.yaml "+flags).says("Queued 8 runs")
		u.run(0, "jobs resume")
		for range 4 {
			u.claim().finish(fullMarks)
			u.claim().finish(zebraEnding)
		}
	}
	runStudy("", fullMarks)
	u.edit("repo/cases/zebra/case.yaml", "version: v1", "version: v2")
	runStudy(gateFlags, noMarks)
	u.run(1, "study run repo/study.yaml "+gateFlags).says("zebra@v2 is compared with version v1", "1 member regressed")

	platformtest.Must(t, os.RemoveAll("repo/cases/zebra"))
	u.conduct(gateFlags, fullMarks)
	u.run(1, "study run repo/study.yaml "+gateFlags).says("a regression on them could not show: zebra@v1", "--allow-dropped")
	if junit := u.read("report.xml"); !strings.Contains(junit, `<error message="zebra@v1 is not compared`) {
		t.Errorf("JUnit lacks an error for the dropped case:\n%s", junit)
	}
	u.run(0, "study run repo/study.yaml --allow-dropped "+gateFlags).says("zebra@v1 is not compared")
}

func TestStudyRun_SaysWhatTheBudgetStopped(t *testing.T) {
	u := withStudy(t)
	u.edit("repo/solo.yaml", "maxCost: 5", "maxCost: 0.25")
	u.edit("repo/study.yaml", "retries: 0", "retries: 0\nbudget: 0.5")
	u.run(0, "jobs pause")
	u.run(1, "study run repo/study.yaml").says("Queued 4 runs")
	u.run(0, "jobs resume")
	u.claim().finish(fullMarks)
	u.claim().finish(noMarks)
	u.As(u, "runner", auth.Runner).Do("POST /jobs/next", nil).Want(http.StatusNoContent) // This claim finds the budget spent.
	const expected = "The budget stopped 2 of 4 runs: 2 of Minimal by hand on demo/forge-coder; 2 on word-count@v1."
	u.run(1, "study run repo/study.yaml --markdown report.md --junit report.xml").says("25% to 75%", "Left out: 2 runs stopped by the budget.", expected)
	for _, file := range []string{"report.md", "report.xml"} {
		if text := u.read(file); !strings.Contains(text, "The budget stopped 2 of 4 runs") {
			t.Errorf("%s does not say what the budget stopped:\n%s", file, text)
		}
	}
}
