package bench

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
)

// runCommands runs every command but serve, export and import. It leaves little behind, and the queue empty.
func (s shell) runCommands(large subjects, models []string) {
	s.run(`version
		help launch
		completion bash
		completion fish
		completion powershell
		completion zsh
		examples
		whoami
		console
		token --data key --account ci
		tokens list`)
	s.run("tokens revoke %s", s.member(s.run("tokens create --account ci --json"), "id"))
	if s.accessToken != "" {
		s.run("invite invited invited@example.test")
		s.exec("login --no-browser --url "+s.url, browser{s})
		s.run("logout")
	}
	s.prepare(models)
	s.conduct(large, models)
	s.study(models)
	s.run(`query 'counted:true_|_stats_avg(score),_median(metric.cost)_by_model_|_limit_20
		fields cost
		queries save Kept 'state:completed_|_sort_metric.cost_desc_|_limit_20
		queries list
		queries run Kept
		queries delete Kept
		dashboards add Kept Scores '|_stats_avg(score)_by_state
		dashboards list
		dashboards show Kept
		dashboards delete Kept`)
}

// member reads a text from a command's JSON.
func (s shell) member(output []byte, name string) string {
	var members object
	must(s.t, json.Unmarshal(output, &members))
	return members[name].(string)
}

// browser opens the address that it is shown.
type browser struct{ shell }

func (b browser) Write(said []byte) (int, error) {
	if page, isAddress := strings.CutPrefix(strings.TrimSpace(string(said)), "Sign in at "); isAddress {
		b.api.With("").Do("GET "+page, nil).Want(http.StatusOK)
	}
	return len(said), nil
}

func (s shell) prepare(models []string) {
	s.run(`models list
		models delete %[1]s
		models add %[1]s
		models edit %[1]s --ban Nobody
		models show %[1]s --history
		models candidates %[1]s`, models[8])
	s.await("models refresh")
	s.await("models probe %s --language javascript --samples 1", models[8])
	s.run("models probes list %s", models[8])
	probes := servertest.Read[object](s.api.Do("GET /models/"+strings.ReplaceAll(models[8], "/", "-")+"/probes", nil))["probes"].([]any)
	s.run("models probes show %[1]s\nmodels probes watch %[1]s", probes[0].(object)["id"])
	started := servertest.Read[object](s.api.Do("POST /models/"+strings.ReplaceAll(models[8], "/", "-")+"/probes", nil))["probe"].(object)
	s.await("models probes cancel %s", started["id"])

	s.run(`configs schema
		configs init Small --dir small
		configs check small
		configs push small
		configs list
		configs pull Large --dir large # %[1]s
		configs check large # %[1]s
		configs push large # %[1]s
		configs diff Large Small # %[1]s
		configs pull Single --dir single
		configs diff Single Small
		configs delete Small
		agents schema
		agents list
		agents pull 'Saved_0000 --dir agents
		agents delete 'Saved_0000
		agents push agents
		cases check greeting
		cases push greeting
		cases list
		cases show greeting
		cases pull greeting --dir pulled
		cases push greeting --version deleted
		cases delete greeting@deleted`, ofTeam)
}

func (s shell) conduct(large subjects, models []string) {
	runner := "runner --once --openrouter-url " + s.openRouterURL
	launchID := s.member(s.run("launch --case greeting --config Single --model %s --runs 1000 --json", models[7]), "launchId")
	s.write("run.json", `{"id": "imported", "startedAt": %[1]q, "finishedAt": %[1]q, "status": {"state": "completed"},
		"subject": {"testCaseSlug": "greeting", "testCaseVersion": "v1", "harnessSlug": "pi", "modelId": %q}}`, time.Now().Format(time.RFC3339), models[7])
	s.run(`%[2]s
		jobs
		jobs list
		jobs show %[1]s-0
		jobs pause
		jobs resume
		jobs cancel --launch %[1]s
		runs list
		runs show %[1]s-0
		runs logs %[1]s-0
		runs agents %[1]s-0
		runs download %[1]s-0 --dir downloaded
		runs import run.json
		runs delete imported`, launchID, runner)
	s.run("runs show %[1]s # %[2]s\nruns logs %[1]s # %[2]s\nruns agents %[1]s # %[2]s", large.LongRun, ofLongRun)
	s.run("jobs watch %[1]s # %[2]s\nstudy report %[1]s # %[2]s\nstudy rescore %[1]s --dry-run # %[2]s", large.Launch, ofLaunch)

	name := "study-" + rand.Text()
	s.write("study.yaml", "{name: %s, cases: [greeting], configs: [Single], models: [%s], runs: 1}", name, models[7])
	ctx, stop := context.WithCancel(s.t.Context())
	var runners sync.WaitGroup
	runners.Go(func() {
		for ctx.Err() == nil && len(servertest.Read[[]object](s.api.Do("GET /jobs/active", nil))) == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if said, err := s.command(runner).CombinedOutput(); err != nil {
			s.t.Errorf("the study's runner: %v\n%s", err, said)
			s.api.Do("POST /jobs/cancel-all", nil) // Or the study would wait for ever.
		}
	})
	s.await("study run study.yaml")
	stop()
	runners.Wait()
}

func (s shell) study(models []string) {
	members := "configs: [Single, Spare], models: [" + models[9] + "]"
	s.write("group.yaml", "{name: Kept, %s}", members)
	s.write("plan.yaml", "{name: Kept, %s, runs: 2, cases: [greeting]}", members)
	s.write("ladder.yaml", "{name: Kept, %s, runs: 3, rungs: [greeting]}", members)
	s.write("comparison.yaml", "{name: Kept, %s, runs: 4, case: greeting}", members)
	// Without Spare, its cells are unlaunchable, and so can be retried.
	s.run(`configs init Spare --dir spare
		configs push spare
		plans groups push group.yaml
		plans groups list
		plans groups delete Kept
		plans limit 50
		plans push plan.yaml
		plans fill Kept
		plans list
		plans show Kept
		plans cells Kept
		plans report Kept
		plans show Large # %[1]s
		plans report Large # %[1]s
		plans pause Kept
		plans resume Kept
		ladders push ladder.yaml
		ladders run Kept
		ladders list
		ladders show Kept
		compare push comparison.yaml
		compare launch Kept
		compare list
		compare show Kept
		compare report Kept
		compare restart Kept
		compare delete Kept
		configs delete Spare
		plans retry Kept
		plans restart Kept
		plans halt Kept
		plans delete Kept
		ladders retry Kept
		ladders restart Kept
		ladders stop Kept
		ladders delete Kept
		jobs cancel --all`, ofPlan)
}
