package bench

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/functions/lambda/lambdatest"
	"git.example/cabinet.git/functions/lambda/lambdatest/localaws"
	"git.example/cabinet.git/functions/settings"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/local"
	"git.example/cabinet.git/shared/transfer"
)

// home is a running Cabinet.
type home struct {
	url, openRouterURL string
	signer             auth.Signer
	// accessToken is "" where there is no sign-in.
	accessToken string
	// meter is nil where storage cannot be watched. Elsewhere it holds the signals back for wake.
	meter *meter
	wake  func(platform.Signal)
	// processes returns the ids of those that serve a function.
	processes func(function string) []int
	// env is the environment of the Lambda functions.
	env map[string]string
}

// startHome serves a data folder until the test ends.
type startHome func(t testing.TB, dir string, openRouter *standin.Server) home

func listen(t testing.TB, openRouter *standin.Server) string {
	upstream := httptest.NewServer(openRouter)
	t.Cleanup(upstream.Close)
	return upstream.URL
}

func startServe(t testing.TB, dir string, openRouter *standin.Server) home {
	upstream := listen(t, openRouter)
	process := servertest.NewProcess(t, "--openrouter-url", upstream, "--runners", "0")
	process.DataDir, process.Log, process.Env = dir, io.Discard, []string{"OPENROUTER_API_KEY=" + servertest.OpenRouterKey}
	for name, value := range newOutside(t).env {
		process.Env = append(process.Env, name+"="+value)
	}
	process.Start()
	signer, err := server.Signer(dir)
	must(t, err)
	return home{url: process.URL, openRouterURL: upstream, signer: signer, processes: func(string) []int { return []int{process.Cmd.Process.Pid} }}
}

func startLambda(t testing.TB, dir string, openRouter *standin.Server) home {
	signer, err := server.Signer(dir)
	must(t, err)
	key, err := os.ReadFile(filepath.Join(dir, "signing.key"))
	must(t, err)
	objects, err := local.OpenObjects(filepath.Join(dir, "objects"), time.Now)
	must(t, err)
	table, err := local.OpenTable(filepath.Join(dir, "cabinet.db"))
	must(t, err)
	t.Cleanup(func() { must(t, table.Close()) })
	ports := platform.Ports{
		Table: table, Objects: objects, Scanner: local.Scanner{Table: table, Objects: objects},
		Secrets: local.Secrets{auth.SigningKey: string(key), openrouter.KeySecret: servertest.OpenRouterKey},
	}
	m := attach(&ports)
	ports.Table = unguardedCount{ports.Table, m.table}
	storage := httptest.NewServer(localaws.Handler{Ports: ports})
	t.Cleanup(storage.Close)
	upstream, others, env := listen(t, openRouter), newOutside(t), localaws.BuildEnv(storage.URL)
	maps.Copy(env, others.env)
	env[settings.PublicKeys], env[settings.OpenRouterURL], env[settings.HasOpenRouterKey] = signer.PublicKey(), upstream, "true"
	d := lambdatest.Over(t, env)
	return home{d.URL, upstream, signer, others.accessToken, m, func(signal platform.Signal) {
		if _, err := d.Invoke(signal.Kind, lambdatest.SignalEvent(signal)); err != nil {
			t.Errorf("%s: %v", signal.Kind, err)
		}
	}, d.IdleProcesses, env}
}

// unguardedCount leaves out of the count the row that a writer reads, at most every two seconds, to learn of a transfer.
type unguardedCount struct {
	platform.Table
	uncounted platform.Table
}

func (u unguardedCount) Get(ctx context.Context, keys ...platform.Key) ([]platform.Item, error) {
	if keys[0].Table == transfer.Table {
		return u.uncounted.Get(ctx, keys...)
	}
	return u.Table.Get(ctx, keys...)
}

// home is that of tests. Its clock stands still, so its counts repeat.
func (m *metered) home() home {
	return home{url: m.admin.URL, signer: m.Signer, meter: m.meter, processes: func(string) []int { return nil }, wake: func(signal platform.Signal) {
		for _, worker := range m.workers {
			if worker.Name == signal.Kind {
				must(m.b, worker.OnSignal(m.b.Context(), m.Env, signal.Key))
			}
		}
	}}
}

// awaitRest returns once all of a process's threads have slept through that many milliseconds.
func awaitRest(pid, milliseconds int) {
	for resting, last := 0, ""; resting < milliseconds; time.Sleep(time.Millisecond) {
		var now strings.Builder
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
		for _, path := range threads {
			stat, _ := os.ReadFile(path) // A thread may have ended.
			now.Write(stat)
		}
		if resting++; now.String() != last || strings.Contains(last, ") R ") || strings.Contains(last, ") D ") {
			resting, last = 0, now.String()
		}
	}
}
