package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/runs"
)

func TestAnInstallationMovesToAWSAndBack(t *testing.T) {
	openRouter := standin.Demo()
	openRouter.SetChat(standin.ByTurn(standin.Use("shell", object{"command": "echo right > answer.txt"}), standin.Finish("Done.")))
	upstream := httptest.NewServer(openRouter)
	t.Cleanup(upstream.Close)
	cloud := startLambda(t, upstream.URL)
	first, last := startServe(t, upstream.URL), startServe(t, upstream.URL)
	cabinet := func(h home, role auth.Role, args ...string) {
		t.Helper()
		command, as := servertest.NewProcess(t).Command(args...), h.as(role)
		command.Env = append(command.Env, "CABINET_URL="+as.URL, "CABINET_TOKEN="+as.Token, "OPENROUTER_API_KEY=test")
		if said, err := command.CombinedOutput(); err != nil {
			t.Fatalf("cabinet %s: %v\n%s", args[0], err, said)
		}
	}

	user := first.as(auth.Member)
	user.Do("POST /models/import", object{"id": "demo/forge-coder"}).Want(http.StatusOK)
	user.Do("PUT /test-cases/answer/versions/v1", object{
		"name": "Answer", "prompt": strings.Repeat("Write answer.txt. ", 2000), "checks": []object{{"name": "right", "command": "grep right answer.txt"}},
	}).Want(http.StatusCreated)
	minimal, err := os.ReadFile("../examples/configs/01-minimal.json")
	must(t, err)
	launched := read[launch.FanOutResult](user.Do("POST /gg/launches", launch.FanOut{
		Cases: []launch.CaseChoice{{Slug: "answer", Version: "v1"}}, Runs: 2,
		Members: []launch.MemberChoice{{
			ConfigID: read[configs.Config](user.Do("POST /gg/configs", string(minimal))).ID, SlotModels: map[string]string{"root.primary": "demo/forge-coder"},
		}},
	}))
	cabinet(first, auth.Runner, "runner", "--once", "--openrouter-url", upstream.URL)
	run := launched.JobIDs[0]
	want := map[string]string{}
	for _, path := range []string{"/runs", "/runs/" + run, "/runs/" + run + "/events", "/test-cases/answer/versions/v1", "/gg/launches/" + launched.LaunchID + "/report"} {
		want[path] = string(user.Do("GET "+path, nil).Want(http.StatusOK).Body)
	}

	file := filepath.Join(t.TempDir(), "cabinet.zip")
	for _, move := range [][2]home{{first, cloud}, {cloud, last}} {
		cabinet(move[0], auth.Admin, "export", "--force", file)
		cabinet(move[1], auth.Admin, "import", file)
		user = move[1].as(auth.Member)
		for path, body := range want {
			equal(t, path, string(user.Do("GET "+path, nil).Body), body)
		}
		equal(t, "the job that had not run", read[runs.Job](user.Do("GET /jobs/"+launched.JobIDs[1], nil)).State, runs.Pending)
		cabinet(move[1], auth.Member, "runs", "download", run, "--dir", t.TempDir())
	}
	cabinet(last, auth.Member, "jobs", "resume")
	cabinet(last, auth.Runner, "runner", "--once", "--openrouter-url", upstream.URL)
	equal(t, "the score of the moved job", read[runs.RunRecord](user.Do("GET /runs/"+launched.JobIDs[1], nil)).Score, new(1.0))
}
