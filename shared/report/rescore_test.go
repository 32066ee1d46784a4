package report

import (
	"strings"
	"testing"

	"git.example/cabinet.git/shared/runs"
)

func TestReport_OfCellsKeepsFirstScoresAndSaysSo(t *testing.T) {
	record := runs.RunRecord{Score: new(0.0), Status: runs.RunStatus{State: runs.Completed}}
	record.Counted, record.Rescores = true, []runs.RescoreLink{{ID: "rescore", TestCaseVersion: "v2", Score: 1}}
	actual := Study{
		Cases: []CaseVariant{{Slug: "answer", Version: "v1"}}, Members: []Identity{{Name: "Solo"}}, RunsPerCell: 1, Runs: []Run{{RunRecord: &record}},
	}.Report()
	if score := *actual.Members[0].MeanScore; score != 0 || !strings.Contains(strings.Join(actual.Notes, " "), "first scores of 1 rescored run") {
		t.Errorf("mean score = %v and notes = %q, expected 0 and a note of the rescore", score, actual.Notes)
	}
}
