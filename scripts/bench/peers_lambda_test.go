package bench

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"git.example/cabinet.git/functions/lambda/lambdatest"
	"git.example/cabinet.git/functions/lambda/lambdatest/localaws"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/platformtest"
)

const (
	// systemRoots is where Debian and Ubuntu keep them.
	systemRoots = "/etc/ssl/certs/ca-certificates.crt"
	amazonRoots = "../../shared/platform/aws/roots.pem"
)

// invocation is a function with an event, and a figure of each kind for each of its cold starts.
type invocation struct {
	b            *testing.B
	deck         *deck
	command, env []string
	event        []byte

	tape                  []exchange
	status                int
	wallMS, cpuMS, peakMB figures
	connections           figures
	// mayFail is for the peers, whose SDK now and then repeats a request that the recording holds once.
	mayFail bool
}

// record runs the function against the real servers. That start is not counted.
func (v *invocation) record() events.APIGatewayV2HTTPResponse {
	v.deck.load(nil, true)
	response, err := v.start()
	must(v.b, err)
	v.tape, v.status, v.wallMS, v.cpuMS, v.peakMB, v.connections = v.deck.eject(), response.StatusCode, nil, nil, nil, nil
	return response
}

// replay returns the milliseconds of a start that takes the recorded course. One whose concurrent requests
// go another way is left out, and counted on the deck.
func (v *invocation) replay() float64 {
	for tries := 1; ; tries++ {
		trial := *v
		v.deck.load(v.tape, false)
		response, err := trial.start()
		if unmade := len(v.deck.eject()); err != nil || response.StatusCode != v.status || unmade > 0 {
			if tries < 10 && (err == nil || v.mayFail) {
				v.deck.leftOut++
				continue
			}
			must(v.b, err)
			v.b.Errorf("%.100s answered %d %.200s, and left %d requests of its recording unmade", v.event, response.StatusCode, response.Body, unmade)
		}
		*v = trial
		v.deck.timed++
		return v.wallMS[len(v.wallMS)-1]
	}
}

func (v *invocation) start() (events.APIGatewayV2HTTPResponse, error) {
	ctx, cancel := context.WithTimeout(v.b.Context(), 30*time.Second)
	defer cancel()
	command := exec.Command(v.command[0], v.command[1:]...)
	command.Env = slices.Clip(v.env)

	began, dialled := time.Now(), v.deck.connections.Load()
	process, err := lambdatest.StartProcess(command)
	must(v.b, err)
	reply, err := process.Invoke(ctx, v.event)
	wall, peak := time.Since(began), peakOf(command.Process.Pid)
	process.Kill()
	if err != nil {
		return events.APIGatewayV2HTTPResponse{}, err
	}

	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	v.wallMS, v.cpuMS, v.peakMB = append(v.wallMS, wall.Seconds()*1e3), append(v.cpuMS, cpu.Seconds()*1e3), append(v.peakMB, peak)
	v.connections = append(v.connections, float64(v.deck.connections.Load()-dialled))
	return lambdatest.Response(reply)
}

// making returns the conventional function set to make the requests of a tape in place of its own.
func (v *invocation) making(tape []exchange) *invocation {
	var requests bytes.Buffer
	for _, e := range tape {
		request, err := http.NewRequest(e.request.Method, "https://"+e.request.Host+e.request.RequestURI, bytes.NewReader(e.body))
		must(v.b, err)
		for _, name := range []string{"X-Amz-Target", "Range"} {
			request.Header[name] = e.request.Header[name]
		}
		must(v.b, request.WriteProxy(&requests))
	}
	file := filepath.Join(v.b.TempDir(), "requests")
	must(v.b, os.WriteFile(file, requests.Bytes(), 0o600))
	return &invocation{b: v.b, deck: v.deck, command: v.command, env: append(slices.Clip(v.env), "REQUESTS="+file), event: v.event, tape: tape, status: v.status, mayFail: true}
}

// rootsFile writes the test's root after the roots in the files, and returns the path.
func rootsFile(b *testing.B, root []byte, files ...string) string {
	for _, file := range files {
		roots, err := os.ReadFile(file)
		must(b, err)
		root = append(roots, root...)
	}
	path := filepath.Join(b.TempDir(), "roots.pem")
	must(b, os.WriteFile(path, root, 0o600))
	return path
}

// goPeer builds and records the conventional Go function.
func goPeer(b *testing.B, d *deck, root []byte) *invocation {
	binary := filepath.Join(b.TempDir(), "bootstrap")
	must(b, lambdatest.Compile(".", "conventional", binary))
	return recordPeer(b, d, "SSL_CERT_FILE="+rootsFile(b, root, systemRoots), binary)
}

// nodePeer builds and records the Node function.
func nodePeer(b *testing.B, d *deck, root []byte) *invocation {
	dir := b.TempDir()
	must(b, os.CopyFS(dir, os.DirFS("node")))
	install := exec.Command("sh", "-c", "npm install --no-audit --no-fund && npm run build")
	install.Dir = dir
	if said, err := install.CombinedOutput(); err != nil {
		b.Fatalf("building the Node function: %v\n%s", err, said)
	}
	return recordPeer(b, d, "NODE_EXTRA_CA_CERTS="+rootsFile(b, root), "node", filepath.Join(dir, "bundle.js"))
}

// recordPeer records a function that reads one item of a model's size. roots is the setting that gives it the test's root.
func recordPeer(b *testing.B, d *deck, roots string, command ...string) *invocation {
	ports := platformtest.NewBench(b).Ports
	must(b, ports.Table.Commit(b.Context(), platform.Put(catalog.ModelTable.Key("example", "example"), strings.Repeat("x", 1000))))
	storage := httptest.NewServer(localaws.Handler{Ports: ports})
	b.Cleanup(storage.Close)
	v := &invocation{
		mayFail: true,
		b:       b, deck: d, command: command,
		env:   append(pairsOf(localaws.BuildEnv(d.front(b, storage.URL))), "AWS_EC2_METADATA_DISABLED=true", "TABLE="+string(catalog.ModelTable), roots),
		event: lambdatest.HTTPEvent("GET /example", httptest.NewRequest(http.MethodGet, "/example", nil), nil),
	}
	v.record()
	return v
}

func pairsOf(env map[string]string) (pairs []string) {
	for name, value := range env {
		pairs = append(pairs, name+"="+value)
	}
	return pairs
}
