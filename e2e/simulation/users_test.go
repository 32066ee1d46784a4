package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/probes"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/tcq"
)

// curate saves and deletes three models that compete for three aliases.
func curate(a actor) {
	slug := pick(a, "red", "green", "blue")
	path := "/models/" + slug
	if a.happens(0.2) {
		answer := a.do("DELETE "+path, nil)
		a.models[slug] = a.models[slug].with("", answer)
		return
	}
	form := catalog.ModelInput{Slug: slug, Name: slug, Description: fmt.Sprint("Saved at step ", a.step)}
	for _, alias := range pick(a, "x", "y", "z", "xy", "yz") {
		form.Aliases = append(form.Aliases, catalog.Alias{Slug: "claude-" + string(alias), HarnessFamily: catalog.Claude})
	}
	if a.happens(0.3) {
		form.LogoSVG = fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="%d"/></svg>`, 1+a.random.IntN(3))
	}
	route, tag := pick(a, "PUT "+path, "PUT "+path, "POST /models"), ""
	if route != "POST /models" && a.happens(0.5) {
		if current := a.do("GET "+path, nil); current.acknowledged() {
			tag = current.header.Get("ETag")
		}
	}
	answer := a.do(route, form, "If-Match", tag)
	a.models[slug] = a.models[slug].with(form.Description, answer)
	if tag != "" && answer.acknowledged() {
		if a.superseded[tag] {
			a.violate(keepsWrites, "two saves of %s replaced the version %s", slug, tag)
		}
		a.superseded[tag] = true
	}
}

// replaceCase adds a version of a case that nothing launches, and may delete it.
func replaceCase(a actor) {
	path := "/test-cases/spare/versions/" + pick(a, "1", "2")
	a.do("PUT "+path, object{"name": "Spare", "prompt": strings.Repeat("Go. ", 9000)})
	if a.happens(0.5) {
		a.do("DELETE "+path, nil)
	}
}

// refresh changes a price upstream, and has the catalog follow.
func refresh(a actor) {
	a.openRouter.Put(listing("acme/one", pick(a, "1", "2", "3")))
	a.do("POST /models/list-prices/refresh?wait=0", nil)
}

const budgetedKey = "key-2"

// launchRuns draws on few keys, so that requests with the same one overlap. The key is also the label.
func launchRuns(a actor) {
	n := a.random.IntN(3)
	key := fmt.Sprint("key-", n)
	request := launch.FanOut{Cases: casesNamed(sharedCase), Members: a.members[:1+n%2], Runs: 1 + n, Label: key}
	if key == budgetedKey {
		request.Budget = new(maxCost.Times(2))
	}
	answer := a.insist("POST /gg/launches", request, "Idempotency-Key", key)
	if !answer.acknowledged() {
		return
	}
	receipt := decode[launch.FanOutResult](a, answer)
	if earlier := a.launches[key]; earlier != "" && earlier != receipt.LaunchID {
		a.violate(launchesOnce, "%s got both %s and %s", key, earlier, receipt.LaunchID)
	}
	a.launches[key], a.jobs = receipt.LaunchID, append(a.jobs, receipt.JobIDs...)
}

func cancel(a actor) {
	if len(a.jobs) == 0 {
		a.sleep(200 * time.Millisecond)
		return
	}
	job := pick(a, a.jobs...)
	launchID, _, _ := strings.Cut(job, "-")
	switch a.random.IntN(6) {
	case 0:
		a.mayCancel[""] = true
		a.do(pick(a, "POST /jobs/cancel-all", "POST /jobs/cancel-waiting", "POST /jobs/cancel-active"), nil)
	case 1:
		a.mayCancel[launchID] = true
		a.do("POST /gg/launches/"+launchID+"/cancel", nil)
	default:
		a.mayCancel[job] = true
		if a.do("POST /jobs/"+job+"/cancel", nil).acknowledged() {
			a.canceled[job] = true
		}
	}
}

// record is a run that its tokens identify. Some are too large for an item.
func (a actor) record(outcome runs.Outcome, finished time.Time, tokens int64) (r runs.RunRecord) {
	r.StartedAt, r.FinishedAt, r.Status.State = finished.Add(-time.Minute), finished, outcome
	r.Metrics.Tokens.Output, r.Metrics.Cost.Actual = &tokens, &runCost
	if tokens%8 == 0 {
		r.Links = jsontext.Value(`{"note":"` + strings.Repeat("x", 33<<10) + `"}`)
	}
	return r
}

// importRun has two contents for each id, of which one may follow the other's deletion.
func importRun(a actor) {
	id, tokens := pick(a, "import-a", "import-b", "import-c"), pick[int64](a, 7, 8)
	record := a.record(runs.Completed, time.Date(2000, 1, 1, 12, 0, int(tokens), 0, time.UTC), tokens)
	record.ID, record.Subject = id, runs.RunSubject{TestCaseSlug: "elsewhere", TestCaseVersion: "1", HarnessSlug: "claude", ModelID: "claude-x"}
	answer := a.do("POST /runs", record)
	a.runs[id] = a.runs[id].with(fmt.Sprint(tokens), answer)
}

func deleteRun(a actor) {
	id := pick(a, append([]string{"import-a", "import-b", "import-c"}, a.jobs...)...)
	answer := a.do("DELETE /runs/"+id, nil)
	a.runs[id] = a.runs[id].with("", answer)
}

func steerPlan(a actor) {
	plan := pick(a, a.plans...)
	if a.happens(0.2) {
		a.halted[plan] = true
		a.do("POST "+plan+pick(a, "/halt", "/halt-all"), nil)
	} else if a.do("POST "+plan+"/fill", nil).acknowledged() {
		a.filled[plan] = true
	}
}

func steerLadder(a actor) {
	if a.happens(0.2) {
		a.halted[a.ladder] = true
		a.do("POST "+a.ladder+"/stop", nil)
	} else if a.do("POST "+a.ladder+"/run", nil).acknowledged() {
		a.filled[a.ladder] = true
	}
}

func probe(a actor) {
	if len(a.probes) > 0 && a.happens(0.5) {
		a.do("POST /model-probes/"+pick(a, a.probes...)+"/cancel", nil)
	} else if answer := a.do("POST /models/one/probes", object{"language": "javascript", "samples": 1}); answer.acknowledged() {
		a.probes = append(a.probes, decode[probes.StartedProbe](a, answer).Probe.ID)
	}
}

// queried returns the sorted ids of the runs that a query found, and holds it to finding none twice.
func (a actor) queried(answer reply) (ids []string) {
	for _, document := range decode[tcq.Result](a, answer).Documents {
		ids = append(ids, document.Fields["id"].String())
	}
	if slices.Sort(ids); len(slices.Compact(slices.Clone(ids))) < len(ids) {
		a.violate(countsOnce, "a query found %q", ids)
	}
	return ids
}

func query(a actor) {
	if answer := a.do("POST /gg/query", object{"text": ""}); answer.acknowledged() {
		a.queried(answer)
	}
}
