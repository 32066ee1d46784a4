package isolation

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/configs"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/runs"
)

func TestMain(m *testing.M) { servertest.Main(m) }

type object = map[string]any

const (
	nonRootUID  = 65534
	dropRoot    = "setpriv --reuid 65534 --regid 65534 --clear-groups"
	slugPattern = `case-[a-z-]+`
)

// environment is a way to start the server, and the sandbox mode that it must then select.
type environment struct {
	name, commandPrefix string
	uid                 int
	expectedMode        sandbox.Mode
}

var environments = []environment{
	{"root", "", 0, sandbox.NamespacesLandlockUID},
	{"root in a container", "setpriv --bounding-set -sys_admin,-sys_ptrace,-dac_read_search", 0, sandbox.LandlockUID},
	{"user", dropRoot, nonRootUID, sandbox.NamespacesLandlock},
	// The outer user namespace allows one more, which the second unshare takes.
	{"user without namespaces", dropRoot + ` unshare --map-root-user sh -c ` +
		`'echo 1 > /proc/sys/user/max_user_namespaces; exec unshare --map-user 1000 --map-group 1000 "$@"' sh`, nonRootUID, sandbox.Landlock},
}

// fixture is a server whose data, home and workspaces share one small tmpfs, which bounds what a test can write.
type fixture struct {
	t                *testing.T
	user             servertest.Client
	dataDir, homeDir string
	configID         string
	// scripts maps a case's slug to its *script.
	scripts sync.Map
}

// script is what the model does in a case: one shell command a turn, and then finish.
type script struct {
	commands []string
	// beforeTurn, if set, may block.
	beforeTurn func(turn int)
	// lastRequest holds the body of the latest request, and so every tool result.
	lastRequest []byte
	mu          sync.Mutex
}

func startServer(t *testing.T, env environment) *fixture {
	disk := t.TempDir()
	if err := errors.Join(exec.Command("sh", "-c", env.commandPrefix+" true").Run(), unix.Mount("tmpfs", disk, "tmpfs", 0, "size=256m")); err != nil {
		sandboxtest.Require(t, errors.Join(sandbox.ErrUnsupported, err))
	}
	t.Cleanup(func() { sandboxtest.Require(t, unix.Unmount(disk, unix.MNT_DETACH)) })
	f := &fixture{t: t, dataDir: filepath.Join(disk, "data"), homeDir: filepath.Join(disk, "home")}
	openRouter := standin.Demo()
	openRouter.SetChat(f.replyToChat)
	upstream := httptest.NewServer(openRouter)
	t.Cleanup(upstream.Close)

	binary := servertest.Binary(t)
	process := servertest.NewProcess(t, "--openrouter-url", upstream.URL, "--runners", "4")
	process.Program, process.DataDir, process.Dir = filepath.Join(disk, "cabinet"), f.dataDir, disk
	process.Env = []string{"OPENROUTER_API_KEY=key", "TMPDIR=" + disk, "HOME=" + f.homeDir, "PATH=/usr/bin:/bin"}
	sandboxtest.Require(t, errors.Join(
		os.Chmod(filepath.Dir(disk), 0o711), os.Chmod(filepath.Dir(binary), 0o711),
		os.WriteFile(process.Program, fmt.Appendf(nil, "#!/bin/sh\nexec %s %s \"$@\"\n", env.commandPrefix, binary), 0o755),
		os.Mkdir(f.homeDir, 0o700), os.Chown(f.homeDir, env.uid, env.uid)))
	process.Start()
	f.user = process.As(auth.Member)
	f.user.Do("POST /models/import", object{"id": "demo/forge-coder"}).Want(http.StatusOK)
	config, err := os.ReadFile("../../examples/configs/01-minimal.json")
	sandboxtest.Require(t, err)
	f.configID = servertest.Read[configs.Config](f.user.Do("POST /gg/configs", string(config))).ID
	return f
}

var findSlug = regexp.MustCompile(`This is (` + slugPattern + `)`).FindSubmatch

func (f *fixture) replyToChat(request standin.ChatRequest) standin.Reply {
	value, _ := f.scripts.Load(string(findSlug(request.Body)[1]))
	s := value.(*script)
	s.mu.Lock()
	s.lastRequest = request.Body
	s.mu.Unlock()
	if s.beforeTurn != nil {
		s.beforeTurn(request.Turn())
	}
	if request.Turn() < len(s.commands) {
		return standin.Use("shell", object{"command": s.commands[request.Turn()]})
	}
	return standin.Finish("Done.")
}

func (s *script) assertModelSaw(t *testing.T, expected string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if body := string(s.lastRequest); !strings.Contains(body, expected) {
		t.Errorf("the model's last request lacks %q: %.3000s", expected, body[max(0, strings.Index(body, `"role":"tool"`)-300):])
	}
}

// launchCase starts runs of a new case, which passes if answer.txt holds "right", and returns their ids.
func (f *fixture) launchCase(slug string, resources object, runCount int, s *script) []string {
	f.scripts.Store(slug, s)
	f.user.Do("PUT /test-cases/"+slug+"/versions/v1", object{
		"name": slug, "prompt": "This is " + slug + ".", "resources": resources,
		"checks": []object{{"name": "answer", "command": "cmp answer.txt expected", "files": object{"expected": "right\n"}}},
	}).Want(http.StatusCreated)
	return servertest.Read[launch.FanOutResult](f.user.Do("POST /gg/launches", launch.FanOut{
		Cases: []launch.CaseChoice{{Slug: slug, Version: "v1"}}, Runs: runCount, RunOptions: launch.RunOptions{RetryCount: new(0)},
		Members: []launch.MemberChoice{{ConfigID: f.configID, SlotModels: map[string]string{"root.primary": "demo/forge-coder"}}},
	})).JobIDs
}

// waitForRecord polls, since the server shares no clock with the test.
func (f *fixture) waitForRecord(id string) runs.RunRecord {
	f.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if reply := f.user.Do("GET /runs/"+id, nil); reply.Status == http.StatusOK {
			return servertest.Read[runs.RunRecord](reply)
		}
	}
	f.t.Fatalf("run %s has no record after 2 minutes", id)
	return runs.RunRecord{}
}
