package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestRunsShowListsTests(t *testing.T) {
	u := readyToLaunch(t)
	u.run(0, soloLaunch)
	tests := []string{`{"name":"test_ok","status":"passed"}`, `{"name":"evil\u001b[2J\u202ename","status":"failed"}`}
	for i := range 24 {
		tests = append(tests, fmt.Sprintf(`{"name":"test_%02d","status":"missing"}`, i))
	}
	j := u.claim()
	j.finish(`"status":{"state":"completed"},"validation":{"reverted":["conftest.py"],"revertedCount":3,"checks":[{"name":"counts","passed":false,"exitCode":0,
		"detail":"24 required tests were not reported","testCounts":{"passed":9,"failed":1,"skipped":0,"missing":24},"tests":[` + strings.Join(tests, ",") + `]}]}`)
	u.run(0, "runs show "+j.id).says("1 failed, 24 missing, 9 passed", "counts: 24 required tests were not reported",
		`Tests of counts: failed evil [2J\u202ename missing test_00`, "missing test_18 5 more: add --all-tests Reverted before the checks: 3 paths conftest.py 2 more are counted")
	u.run(0, "runs show --all-tests "+j.id).says("missing test_23 passed test_ok 8 more are counted")
	u.run(0, "query test:test_07|stats~avg(test.failed)~by~test,model").says("test_07 demo/forge-coder 1 1")
}

func TestRunsShowListsIncompleteCost(t *testing.T) {
	u := readyToLaunch(t)
	u.run(0, soloLaunch+"--budget 5")
	j := u.claim()
	spend := `"tokens":{"uncachedInput":1000,"cacheWrite":400,"cachedInput":0,"output":5,"reasoning":0},"cost":{"atLeast":0.25,"atMost":0.35}`
	j.post("status", `{"state":"canceled","record":{"startedAt":"2030-03-04T12:00:00Z","finishedAt":"2030-03-04T12:00:09Z",
		"status":{"state":"canceled","stoppedByBudget":true},"metrics":{`+spend+`,
		"models":[{"modelId":"demo/forge-coder",`+spend+`,"unpricedGenerations":[{"id":"gen-1","reserved":0.1,"hasTokens":true}]}]}}}`).Want(http.StatusNoContent)
	u.run(0, "runs show "+j.id).says("canceled (stopped by budget)", "Billed $0.25 to $0.35", "1 request not priced yet", "1000 (incl. 400 cache write)")
	u.run(0, "query stoppedByBudget:true --columns metric.costAtMost,metric.unpricedGenerations,metric.totalTokens").says("0.35 1 1005")
	u.run(1, soloLaunch+"--budget 5 --watch --json").says(`"stoppedByBudget": 1`)
}
