package scoring

import (
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	servertest.Main(m)
}

var must = platformtest.Must

// fixture is `cabinet serve` with a model that runs the shell script of the agent that its prompt names.
type fixture struct {
	t      *testing.T
	server *servertest.Process
	// countRequests returns the number of model requests so far.
	countRequests func() int
}

var agentName = regexp.MustCompile(`agent=([\w-]+)`)

func newFixture(t *testing.T, agents map[string]string, serveArgs ...string) *fixture {
	sandboxtest.New(t, sandbox.Options{}) // It skips the test on a machine that has no sandbox.
	openRouter := standin.Demo()
	script, listRequests := standin.Script(func(request standin.ChatRequest) standin.Reply {
		if request.Turn() > 0 {
			return standin.Finish("Done.")
		}
		return standin.Use("shell", map[string]any{"command": agents[string(agentName.FindSubmatch(request.Body)[1])]})
	}).Recorded()
	openRouter.SetChat(script)
	upstream := httptest.NewServer(openRouter)
	t.Cleanup(upstream.Close)
	f := &fixture{t, servertest.NewProcess(t, append(serveArgs, "--openrouter-url", upstream.URL, "--runners", "2")...), func() int { return len(listRequests()) }}
	f.server.Dir, f.server.Log = t.TempDir(), io.Discard
	// Toolchains that are installed in the home directory are found through it.
	f.server.Env = []string{"OPENROUTER_API_KEY=sk-or-test", "HOME=" + os.Getenv("HOME"), "XDG_CONFIG_HOME=" + t.TempDir(), "XDG_STATE_HOME=" + t.TempDir(), "XDG_CACHE_HOME=" + t.TempDir()}
	f.server.Start()
	f.server.Env = append(f.server.Env, "CABINET_URL="+f.server.URL, "CABINET_TOKEN="+f.server.As(auth.Member).Token)
	config, err := os.ReadFile("../../examples/configs/minimal.yaml")
	must(t, err)
	f.writeFile("agent.yaml", string(config))
	f.runCommand(0, "models", "add", "demo/forge-coder")
	return f
}

func (f *fixture) writeFile(name, content string) {
	path := filepath.Join(f.server.Dir, name)
	must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(f.t, os.WriteFile(path, []byte(content), 0o644))
}

// runCommand returns the command's standard output and standard error.
func (f *fixture) runCommand(expectedExitCode int, args ...string) (stdout, stderr string) {
	f.t.Helper()
	var out, errOut bytes.Buffer
	command := f.server.Command(args...)
	command.Stdout, command.Stderr = &out, &errOut
	if err := command.Run(); command.ProcessState.ExitCode() != expectedExitCode {
		f.t.Fatalf("cabinet %s: %v, expected exit code %d\n%s%s", strings.Join(args, " "), err, expectedExitCode, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// runStudy runs each of caseEntries runCount times, and returns the command's output.
func (f *fixture) runStudy(expectedExitCode int, name string, runCount int, caseEntries ...string) string {
	f.t.Helper()
	f.writeFile("study.yaml", fmt.Sprintf("name: %s\ncases: [\"%s\"]\nconfigs: [agent.yaml]\nmodels: [demo/forge-coder]\nruns: %d\nbudget: 1000\n",
		name, strings.Join(caseEntries, `", "`), runCount))
	stdout, stderr := f.runCommand(expectedExitCode, "study", "run", "study.yaml")
	return stdout + stderr
}

// listRecords returns every run's whole record.
func (f *fixture) listRecords() (records []runs.RunRecord) {
	stdout, _ := f.runCommand(0, "runs", "list", "--limit", "0", "--json")
	must(f.t, json.Unmarshal([]byte(stdout), &records))
	client := f.server.As(auth.Member)
	for i, record := range records {
		records[i] = servertest.Read[runs.RunRecord](client.Do("GET /runs/"+record.ID, nil))
	}
	return records
}
