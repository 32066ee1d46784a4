package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/functions/lambda/lambdatest"
	"git.example/cabinet.git/functions/settings"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/aws/awstest"
	"git.example/cabinet.git/shared/report"
	"git.example/cabinet.git/shared/runs"
)

func TestFromTheRunQueueThroughFargateToARecord(t *testing.T) {
	const jobs, most = 3, 2
	openRouter := standin.Demo()
	write := standin.Use("shell", object{"command": "echo right > answer.txt"})
	write.Usage = &standin.Usage{Prompt: 1000, Completion: 100}
	finish := standin.Finish("Done.")
	finish.Usage = write.Usage
	openRouter.SetChat(standin.ByTurn(write, finish))
	upstream := httptest.NewServer(openRouter)
	t.Cleanup(upstream.Close)
	cluster := awstest.New(t).Cluster()
	deployment := lambdatest.Start(t, lambdatest.Options{OpenRouterURL: upstream.URL, Env: map[string]string{
		settings.RunnerCluster: cluster.Cluster, settings.RunnerTask: cluster.TaskDefinition, settings.MaxRunners: "2",
		settings.RunnerSubnets: strings.Join(cluster.Subnets, ","), settings.RunnerSecurityGroup: cluster.SecurityGroup,
	}})
	user := lambdaHome{deployment, t}.as(auth.Member)

	user.Do("POST /models/import", object{"id": "demo/forge-coder"}).Want(http.StatusOK)
	user.Do("PUT /test-cases/answer/versions/v1", object{
		"name": "Answer", "prompt": "Write answer.txt.", "checks": []object{{"name": "right", "command": "cmp answer.txt want", "files": object{"want": "right\n"}}},
	}).Want(http.StatusCreated)
	minimal, err := os.ReadFile("../examples/configs/01-minimal.json")
	must(t, err)
	launched := read[launch.FanOutResult](user.Do("POST /gg/launches", launch.FanOut{
		Cases: []launch.CaseChoice{{Slug: "answer", Version: "v1"}}, Runs: jobs,
		Members: []launch.MemberChoice{{
			ConfigID: read[configs.Config](user.Do("POST /gg/configs", string(minimal))).ID, SlotModels: map[string]string{"root.primary": "demo/forge-coder"},
		}},
	}))

	// deliver hands the dispatcher what is on the queue, four times at once.
	deliver := func() {
		var bodies [][]byte
		for _, signal := range deployment.RunSignals() {
			body, err := json.Marshal(signal)
			must(t, err)
			bodies = append(bodies, body)
		}
		if len(bodies) == 0 {
			t.Fatal("the run queue is empty, want a message")
		}
		var copies sync.WaitGroup
		for range 4 {
			copies.Go(func() {
				if reply, err := deployment.Invoke("dispatcher", lambdatest.QueueEvent(bodies...)); err != nil || string(reply) != "{}" {
					t.Errorf("the dispatcher answered %s (%v), want every message acknowledged", reply, err)
				}
			})
		}
		copies.Wait()
	}
	// moto runs no container, so the test runs the image's command with the task's environment.
	runTask := func(environment map[string]string) {
		container := servertest.NewProcess(t)
		container.Env = []string{"CABINET_URL=" + deployment.URL, "OPENROUTER_API_KEY=key"}
		for name, value := range environment {
			container.Env = append(container.Env, name+"="+value)
		}
		if output, err := container.Command("runner", "--once", "--openrouter-url", upstream.URL).CombinedOutput(); err != nil {
			t.Fatalf("the runner: %v\n%s", err, output)
		}
	}
	for ended := range jobs {
		deliver()
		tasks := cluster.Environments()
		if want := min(ended+most, jobs); len(tasks) != want {
			t.Fatalf("with %d runs ended, %d tasks have been started, want %d", ended, len(tasks), want)
		}
		runTask(tasks[ended])
	}
	deliver()
	equal(t, "tasks", len(cluster.Environments()), jobs)

	deployment.Settle()
	for _, id := range launched.JobIDs {
		record := read[runs.RunRecord](user.Do("GET /runs/"+id, nil))
		// Twice 1000 × 0.5 + 100 × 2, per million.
		equal(t, "result", []any{record.Counted, *record.Score, record.Metrics.Cost.Comparable.String()}, []any{true, 1.0, "0.0014"})
		if page := user.Do("GET /runs/"+id+"/events", nil).Want(http.StatusOK).Body; !strings.Contains(string(page), "session_ended") {
			t.Errorf("the events of %s are %.500s, want the whole session", id, page)
		}
		archive := read[platform.SignedRequest](user.Do("GET /runs/"+id+"/artifacts/"+runs.WorkspaceArtifact, nil))
		equal(t, "the workspace's digest", platform.Digest(user.With("").Do("GET "+archive.URL, nil).Body), record.Artifacts[1].SHA256)
	}

	upstream.Close() // A rescore needs no model.
	user.Do("PUT /test-cases/answer/versions/v2", object{"name": "Answer", "prompt": "Write answer.txt.", "checks": []object{
		{"name": "right", "command": "grep -q right answer.txt"}, {"name": "other", "command": "test -f other.txt"},
	}}).Want(http.StatusCreated)
	user.Do("POST /gg/launches/"+launched.LaunchID+"/rescore", nil).Want(http.StatusAccepted)
	for ended := range jobs {
		deliver()
		runTask(cluster.Environments()[jobs+ended])
	}
	rescored := read[report.Report](user.Do("GET /gg/launches/"+launched.LaunchID+"/report", nil))
	equal(t, "the rescored result", []any{rescored.Counted, *rescored.Members[0].MeanScore, rescored.Cases[0].Version}, []any{jobs, 0.5, "v2"})
	rescoreID := read[runs.RunRecord](user.Do("GET /runs/"+launched.JobIDs[0], nil)).Rescores[0].ID
	user.Do("DELETE /runs/"+launched.JobIDs[0], nil).Want(http.StatusNoContent)
	deployment.Settle()
	user.Do("GET /runs/"+rescoreID, nil).Want(http.StatusNotFound)
}
