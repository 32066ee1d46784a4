package tour

import (
	"fmt"
	"time"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/monitor/monitortest"
	"git.example/cabinet.git/shared/platform"
)

// Derived is a model that only a run names, which the public must not learn of.
const Derived = "unreleased-model"

func (t *Tour) launch(runs int) string {
	return t.call(Owner, "POST /gg/launches", object{"cases": tourCases, "members": []object{t.member}, "runs": runs, "label": "Nightly", "budget": 50})["launchId"].(string)
}

// claim returns the path of the job that the tour now holds.
func (t *Tour) claim() string {
	claim := t.call(Runners, "POST /jobs/next", nil)
	t.runID, t.jobToken = claim["jobId"].(string), claim["jobToken"].(string)
	return "/jobs/" + t.runID
}

// run takes one job from its launch to its record, as a runner would.
func (t *Tour) run() {
	t.launchID = t.launch(1)
	job := t.claim()
	t.call(Runners, "POST /jobs/leases", object{"jobIds": []string{t.runID}})
	t.call(Holder, "POST "+job+"/status", object{"state": "starting"})
	fingerprint := platform.Digest([]byte(t.runID))
	t.call(Holder, "POST "+job+"/validation", object{"fingerprint": fingerprint})
	t.call(Holder, "PUT "+job+"/validation", object{"fingerprint": fingerprint, "result": object{"expectations": []object{{"minPassed": 1}}}})
	t.call(Holder, "POST "+job+"/status", object{"state": "running"})
	t.each(Holder, "GET %[1]s/case, POST %[1]s/heartbeat", job)
	for _, batch := range monitortest.Batches(monitortest.Team(1, 1200, 20).Events, 0, 400) {
		t.call(Holder, "POST "+job+"/events", batch)
	}
	t.Settle()
	t.call(Holder, "POST "+job+"/status", object{"state": "validating"})
	t.each(Holder, "GET %s/checks", job)
	const diff = "+right\n"
	artifact := object{"name": "changes.diff", "sha256": platform.Digest([]byte(diff)), "size": len(diff)}
	t.put(t.call(Holder, "POST "+job+"/artifacts", artifact), diff)
	record := t.record()
	record["artifacts"] = []object{artifact}
	t.call(Holder, "POST "+job+"/status", object{"state": "succeeded", "record": record})
	t.Settle()

	turn := t.call(Members, "GET "+job+"/monitor/turns?limit=1", nil)["entries"].([]any)[0].(object)
	for _, view := range append(monitortest.Views(), "/events/0", fmt.Sprint("/requests/", turn["request"])) {
		t.call(Members, "GET "+job+"/monitor"+view, nil)
	}
	t.each(MembersAndRunners, "GET %s", job)
	t.each(Members, `GET /jobs/%[1]s/request, GET /jobs/%[1]s/events?after=1190, GET /runs/%[1]s, GET /runs/%[1]s/events?after=1190,
		GET /runs/%[1]s/artifacts/changes.diff, GET /models/seed?runId=%[1]s, GET /gg/launches/%[2]s/report`, t.runID, t.launchID)
	t.each(OwnerOrAdmin, "POST /gg/launches/%s/rescore", t.launchID)
	t.atClear(OwnerOrAdmin, "DELETE /runs/%s", t.runID)

	record = t.record()
	record["subject"] = object{"testCaseSlug": "tour", "testCaseVersion": "1", "harnessSlug": "pi", "modelId": Derived}
	t.each(Members, "GET /runs/%s", t.call(Members, "POST /runs", record)["id"])
	t.Settle()
	t.each(Members, "GET /runs, GET /stats/cabinet, GET /stats/providers, GET /stats/model-accuracy")
	t.each(Anyone, "GET /models, GET /models") // The second read is warm.
}

func (t *Tour) record() object {
	return object{
		"startedAt": t.Now().Add(-time.Minute), "finishedAt": t.Now(), "status": object{"state": "completed"},
		"metrics":    object{"tokens": object{"uncachedInput": 50_000, "cachedInput": 900_000, "output": 20_000, "reasoning": 0}, "cost": object{"actual": 0.125}},
		"validation": object{"checks": []object{{"name": "ok", "passed": true, "weight": 1, "output": "", "seconds": 1}}},
	}
}

// launches leaves jobs that are running, waiting and canceled.
func (t *Tour) launches() {
	set := t.call(Members, "GET /jobs/"+t.runID+"/request", nil)["ggCapabilitySet"].(object)
	for _, profile := range set["agents"].([]any) {
		profile.(object)["id"] = profile.(object)["slug"]
	}
	t.call(Members, "POST /gg/runs", object{"testCase": "tour", "version": "1", "capabilitySet": set})
	job := t.claim()
	t.call(Holder, "POST "+job+"/status", object{"state": "running"})
	t.call(Holder, "POST "+job+"/events", object{"sequence": 0, "events": []object{{"type": "agent", "message": "Under way."}}})

	id := t.launch(3)
	jobs := servertest.Read[[]object](t.send(Members, "GET /jobs?launch="+id, nil))
	t.each(OwnerOrAdmin, "POST /jobs/%s/cancel", jobs[1]["id"])
	t.each(Members, "GET /jobs, GET /jobs/active, GET %s/events, GET /gg/launches, GET /gg/launches/%s, POST /jobs/pause, POST /jobs/resume", job, id)
	t.each(EachForItself, "GET /gg/launches?label=Nightly")
	t.each(MembersAndRunners, "GET /jobs/queue")
	t.atClear(Admins, "POST /jobs/cancel-all?everyone=true")
	for _, which := range []string{"all", "waiting", "active"} {
		t.later = append(t.later, func() {
			t.launch(2)
			t.claim()
			t.each(EachForItself, "POST /jobs/cancel-%s", which)
		})
	}
	t.atClear(OwnerOrAdmin, "POST /gg/launches/%s/cancel", id)
}
