package cli_test

import (
	"fmt"
	"net/http"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

// withRescorableStudy runs a study whose four runs score 0, of which the first three list a workspace, and pushes v2 of its case.
func withRescorableStudy(t *testing.T) (u *user, launchID string) {
	u = withStudy(t)
	stored := noMarks + fmt.Sprintf(`,"artifacts":[{"name":"workspace.tar.gz","size":0,"sha256":%q}]`, platform.Digest(nil))
	u.conduct("", stored, stored, stored, noMarks)
	u.run(0, "cases push repo/cases/word-count --version v2")
	return u, decode[[]runs.Job](u.run(0, "jobs --json"))[0].LaunchID
}

// queueRescore runs the command in a paused queue, which interrupts it.
func (u *user) queueRescore() output {
	u.Helper()
	u.run(0, "jobs pause")
	defer u.run(0, "jobs resume")
	return u.run(1, "study rescore main")
}

func (u *user) claimRescore() job {
	u.Helper()
	runner := u.As(u, "runner", auth.Runner)
	claim := servertest.Read[runs.Claim](runner.Do("POST /jobs/next", `{"kinds":["rescore"]}`).Want(http.StatusOK))
	j := job{runner.With(claim.JobToken), claim.JobID}
	j.post("status", `{"state":"starting"}`).Want(http.StatusNoContent)
	return j
}

// reportScore ends a rescore job. Its record claims a cost, which must not be kept.
func (j job) reportScore(keys string) {
	j.post("status", `{"state":"succeeded","record":{"startedAt":"2030-03-05T12:00:00Z","finishedAt":"2030-03-05T12:00:01Z",
		"metrics":{"cost":{"actual":7}},`+keys+`}}`).Want(http.StatusNoContent)
}

func (u *user) assertMeanScore(expected float64) {
	u.Helper()
	if actual := *decode[report.Report](u.run(0, "study report main --json")).Members[0].MeanScore; actual != expected {
		u.Errorf("mean score = %v, expected %v", actual, expected)
	}
}

func TestStudyRescore_ReplacesScoresInTheReportOnce(t *testing.T) {
	u, launchID := withRescorableStudy(t)
	u.run(0, "study rescore main --dry-run").says("word-count@v1 v2 3 0", "would rescore 3 runs", launchID+"-3. Its workspace was not stored")
	u.queueRescore().says("Queued the rescore of 3 runs")
	u.queueRescore().says("already rescoring")
	u.run(1, "study rescore main --case word-count@v1").says("against other versions")
	for range 3 {
		u.claimRescore().reportScore(fullMarks)
	}
	u.run(0, "study rescore main").says("scores 75%", "mix versions of a case", "word-count@v2 75%", "rest on 4 counted runs", "included: $1.",
		"3 runs of word-count@v1 rescored against version v2, which changed 3 scores. Still scored by another version: "+launchID+"-3.", "nothing is queued")
	u.run(0, "study run repo/study.yaml").says("scores 75%", "nothing more is queued")

	listed := decode[[]runs.RunRecord](u.run(0, "runs list --json"))
	u.run(0, "runs list").says("0%, rescored 100%")
	u.run(0, "jobs watch "+launchID).says("word-count@v2", "75%", "have been rescored")
	original := decode[runs.RunRecord](u.run(0, "runs show "+launchID+"-0 --json"))
	if len(listed) != 4 || *original.Score != 0 || len(original.Rescores) != 1 {
		t.Fatalf("%d runs are listed and the first is %+v; expected 4, with its first score and one rescore", len(listed), original)
	}
	u.run(0, "runs show "+original.ID).says("Score 0%", "Rescore 100% against v2 ("+original.Rescores[0].ID+")")
	u.run(0, "runs show "+original.Rescores[0].ID).says("Score 100%", "word-count@v2", "Rescore of "+original.ID, "Billed $0")
}

func TestStudyRescore_BaselineUsesItsLatestScores(t *testing.T) {
	u, _ := withRescorableStudy(t)
	u.queueRescore()
	for range 3 {
		u.claimRescore().reportScore(fullMarks)
	}
	u.conduct("--label pr", fullMarks)
	u.run(0, "study report pr --baseline main").says("25 points", "compared with version v2", "In the baseline: 3 runs of word-count@v1 rescored")
}

func TestStudyRescore_QueriesCountEachRunOnce(t *testing.T) {
	u, _ := withRescorableStudy(t)
	u.queueRescore()
	for range 3 {
		u.Settle(t) // The analysis store has the run before its rescore.
		u.claimRescore().reportScore(fullMarks)
	}
	for range 2 {
		u.run(0, "query counted:true~|stats~avg(score),avg(rescore.score),sum(metric.costActual)").says("0 1 (3 of 4) 1 4")
		u.Settle(t)
	}
}

func TestStudyRescore_RejectsAnotherTask(t *testing.T) {
	u, launchID := withRescorableStudy(t)
	u.write("repo/cases/word-count/files/extra.txt", "new\n")
	u.write("repo/cases/word-count/case.yaml", u.read("repo/cases/word-count/case.yaml")+"\ninit: touch marker\n")
	u.run(0, "cases push repo/cases/word-count --version v3")
	u.run(1, "study rescore main").says("cannot be rescored against `v3`", "files (extra.txt); init")
	u.write("repo/cases/word-count/case.yaml", u.read("repo/cases/word-count/case.yaml")+"keepProcesses: true\n")
	u.run(0, "cases push repo/cases/word-count --version v4")
	u.run(1, "study rescore main").says("keepProcesses")
	u.run(1, "study rescore main --case word-count@v9 --case other").says("has no case `other`", "has no version `v9`")
	u.run(0, "study rescore main --case word-count@v2 --dry-run").says("would rescore 3 runs")
	u.become("second", "member")
	u.run(1, "study rescore "+launchID).says("Only first")
}

func TestStudyRescore_NeverReachesAnOlderRunner(t *testing.T) {
	u, _ := withRescorableStudy(t)
	u.queueRescore()
	u.As(u, "runner", auth.Runner).Do("POST /jobs/next", nil).Want(http.StatusNoContent)
	u.claimRescore().post("status", `{"state":"running"}`).Want(http.StatusConflict)
}

func TestStudyRescore_GoesOnWithoutCredit(t *testing.T) {
	u, _ := withRescorableStudy(t)
	u.queueRescore()
	u.run(0, "jobs pause")
	u.run(1, "study run repo/study.yaml --label other")
	u.run(0, "jobs resume")
	u.claim().post("status", `{"state":"failed","refusal":"no_credit"}`).Want(http.StatusNoContent)
	u.claimRescore().reportScore(fullMarks)
	u.assertMeanScore(0.25)
}

func TestStudyRescore_FailuresAndDeletions(t *testing.T) {
	u, launchID := withRescorableStudy(t)
	u.queueRescore()
	first, second, third := u.claimRescore(), u.claimRescore(), u.claimRescore()
	first.reportScore(`"status":{"state":"infrastructure"},"validation":{"checks":[{"name":"counts","passed":true}]}`)
	u.assertMeanScore(0)
	retry := u.claimRescore()
	retry.reportScore(fullMarks)
	second.reportScore(fullMarks)
	u.assertMeanScore(0.5)

	u.run(0, "runs delete "+retry.id)
	u.assertMeanScore(0.25)
	u.run(0, "runs delete "+launchID+"-1")
	u.run(0, "runs delete "+launchID+"-2")
	third.reportScore(fullMarks)
	u.Settle(t)
	u.run(1, "runs show "+second.id).says("no run")
	u.run(1, "runs show "+third.id)
	u.queueRescore().says("Queued the rescore of 1 run")
}
