package cli_test

import (
	"encoding/xml"
	"os"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

// withStudy writes a study of one case, one configuration and one model, none of which is stored yet.
func withStudy(t *testing.T) *user {
	u := signedIn(t)
	platformtest.Must(u, os.CopyFS("repo/cases/word-count", os.DirFS(examples+"/cases/word-count")))
	u.write("repo/solo.yaml", u.read(examples+"/configs/minimal.yaml"))
	u.write("repo/study.yaml", "name: main\ncases: [cases]\nconfigs: [solo.yaml]\nmodels: [demo/forge-coder]\nruns: 4\nretries: 0\n")
	return u
}

// conduct starts the study in a paused queue, which interrupts the command, and then ends its runs.
func (u *user) conduct(flags string, endings ...string) {
	u.Helper()
	u.run(0, "jobs pause")
	u.run(1, "study run repo/study.yaml "+flags).says("Queued 4 runs", "To resume, repeat the command")
	u.run(0, "jobs resume")
	for i := range 4 {
		u.claim().finish(endings[min(i, len(endings)-1)])
	}
}

const noMarks = `"status":{"state":"completed"},"validation":{"checks":[{"name":"counts","passed":false}]}`

func TestAStudyGoesFromFilesToItsReportAndResumes(t *testing.T) {
	u := withStudy(t)
	u.run(0, "study run repo/study.yaml --dry-run").says("would queue 4 jobs", "Worst case $20", "Nothing was saved", "word-count@v1, demo/forge-coder")
	u.assertNothingStored()

	u.conduct("", fullMarks, fullMarks, fullMarks, noMarks)
	u.run(0, "study run repo/study.yaml").says("scores 75%, at $0.5 a run at list prices and $0.25 as billed", "@1 75%, @4 100% $0.5 $0.25", "3 of 4 solved", "included: $1.", "nothing more is queued")
	u.Settle(t) // The estimate follows the runs in the background.
	u.run(0, "study run repo/study.yaml --dry-run").says("would queue 4 jobs", "from 4 earlier runs")
	if got := decode[report.Report](u.run(0, "study report main --json")); got.Counted != 4 {
		t.Errorf("counted = %d", got.Counted)
	}

	u.conduct("--again", fullMarks, `"status":{"state":"infrastructure"}`, fullMarks)
	u.run(1, "study run repo/study.yaml").says("could change this verdict", "75% to 100%", "Left out: 1 run failed for a reason", "1 of 4 runs gave no result")
	if got := decode[[]runs.Job](u.run(0, "jobs --json")); len(got) != 8 {
		t.Errorf("%d jobs, want those of two launches", len(got))
	}
}

func TestAStudyFailsOnARegression(t *testing.T) {
	u := withStudy(t)
	const gate = "--label pr --baseline main --fail-on-regression --markdown out/report.md --junit out/report.xml"
	u.run(1, "study run repo/study.yaml "+gate).says("no launch labelled `main`, so nothing was queued")
	u.conduct("", fullMarks)
	u.run(1, "study report main --baseline main").says("No other launch")

	u.conduct(gate, fullMarks, noMarks, fullMarks)
	u.run(0, "study run repo/study.yaml "+gate).says("Against main", "by -25 points on 1 case, which chance can explain")

	u.edit("repo/solo.yaml", "maxParallel: ", "maxParallel: 1")
	u.conduct(gate, noMarks)
	u.run(1, "study run repo/study.yaml "+gate).says("100 points below the baseline", "1 member regressed")
	var junit struct {
		Failures []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	platformtest.Must(t, xml.Unmarshal([]byte(u.read("out/report.xml")), &junit))
	if len(junit.Failures) != 1 || !strings.Contains(junit.Failures[0].Message, "regressed") || !strings.Contains(u.read("out/report.md"), "has regressed") {
		t.Errorf("JUnit %+v, Markdown\n%s", junit, u.read("out/report.md"))
	}

	u.run(0, "jobs pause")
	u.run(1, "study run repo/study.yaml").says("Queued 4 runs")
	u.run(1, "study run repo/study.yaml --again").says("still has 4 runs to finish", "Queued 4 runs")
	u.run(1, "study run repo/study.yaml "+gate).says("is unfinished or has no result", "1 member regressed")

	u.become("second", "member")
	u.run(1, "study report main").says("no launch")
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	u := withStudy(t)
	u.edit("repo/solo.yaml", "Minimal by hand", `"<img src=x>|[a](http://b) @all"`)
	u.conduct("", fullMarks)
	u.run(0, "study report main --markdown report.md")
	if page := u.read("report.md"); !strings.Contains(page, `| \<img src=x\>\|\[a\](http:&#8288;//b) @&#8288;all on `) {
		t.Errorf("Markdown:\n%s", page)
	}
}

func TestAStudysDefectsAreListedAtOnceAndNothingIsSaved(t *testing.T) {
	u := withStudy(t)
	u.write("repo/study.yaml", "name: main\ncases: [cases, absent, ./gone]\nconfigs: [solo.yaml, lost.yaml]\nruns: 0\nbudgett: 5\n")
	said := u.run(1, "study run repo/study.yaml")
	for _, phrase := range []string{"study.yaml:5", "Did you mean `budget`", "study.yaml:4", "study.yaml:2", "gone", "lost.yaml", "Nothing was saved"} {
		said.says(phrase)
	}
	u.assertNothingStored()
}

func TestAStudyKnowsItsLaunchWhateverTheSpellingOfAModel(t *testing.T) {
	u := withStudy(t)
	u.edit("repo/solo.yaml", "passthrough: true", "passthrough: true, defaultModelId: openrouter/demo/forge-coder")
	u.edit("repo/study.yaml", "models: [demo/forge-coder]\n", "")
	u.conduct("", fullMarks)
	u.run(0, "study run repo/study.yaml").says("nothing more is queued")
}
