package runner

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/telemetry"
)

// KeyVariable is the environment variable that holds the OpenRouter key.
const KeyVariable = "OPENROUTER_API_KEY"

// maxLineBytes has room for an event that carries several images.
const maxLineBytes = 64 << 20

// ggInvocation is the file that gg reads. A key that it does not know is fatal to it.
type ggInvocation struct {
	SessionID       string                                 `json:"sessionId"`
	WorkspaceDir    string                                 `json:"workspaceDir"`
	Prompt          string                                 `json:"prompt"`
	CapabilitySet   capset.Set                             `json:"capabilitySet"`
	ModelWindows    map[string]int                         `json:"modelWindows"`
	ModelProviders  map[string][]telemetry.SessionProvider `json:"modelProviders"`
	ModelModalities map[string][]string                    `json:"modelModalities,omitempty"`
	ProvidedFiles   []string                               `json:"providedFiles,omitempty"`
	CancelFile      string                                 `json:"cancelFile"`
}

// gg is an external harness. It runs in the box, key and all, since it runs the model's commands itself.
type gg struct {
	path string
	key  exposedKey
}

// adopt makes a copy of the external harness the runner's. Every run's uid can reach
// the copy, and an upgrade of the original cannot make a record's version wrong.
func (r *Runner) adopt(ctx context.Context, options Options) error {
	program, err := os.ReadFile(options.Harness)
	if err != nil {
		return err
	}
	if r.copied, err = os.MkdirTemp("", "cabinet-harness-"); err != nil {
		return err
	}
	g := gg{filepath.Join(r.copied, filepath.Base(options.Harness)), exposedKey(options.APIKey)}
	if err := cmp.Or(os.WriteFile(g.path, program, 0o700), os.Chmod(g.path, 0o555), os.Chmod(r.copied, 0o755)); err != nil {
		return err
	}
	options.Sandbox.AllowRead = append(slices.Clone(options.Sandbox.AllowRead), r.copied)
	if r.sandbox, err = sandbox.New(options.Sandbox); err != nil {
		return err
	}
	r.harness = driver{needsNetwork: true, key: g.key, run: g.run}
	r.harness.version, err = g.version(ctx, r.sandbox)
	return err
}

func (g gg) version(ctx context.Context, s *sandbox.Sandbox) (version string, err error) {
	box, err := s.Open(sandbox.Spec{Network: true})
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, box.Close()) }()
	result := box.Run(ctx, sandbox.Command{Args: []string{g.path, "--version"}, Keep: 1000, Timeout: time.Minute})
	words := strings.Fields(string(result.Stdout.Tail))
	if result.Err != nil {
		return "", fmt.Errorf("it does not start in the sandbox: %w", result.Err)
	} else if result.ExitCode != 0 || len(words) == 0 {
		return "", fmt.Errorf("--version gave no version, and exit code %d: %s", result.ExitCode, result.Stderr.Tail)
	}
	return words[len(words)-1], nil
}

func (g gg) run(ctx context.Context, a assignment) exit {
	config, invocation := filepath.Join(a.box.Temp(), "invocation.json"), invocationOf(a)
	encoded, err := json.Marshal(invocation, json.Deterministic(true))
	if err == nil {
		err = a.box.WriteFile(ctx, config, encoded, 0o600)
	}
	if err != nil {
		return exit{code: -1, stderr: err.Error()}
	}
	// Without the file, the session is stopped when its time to wind down is over.
	defer a.onRelease(func() { _ = a.box.WriteFile(ctx, invocation.CancelFile, nil, 0o600) })()

	output, stdout := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, maxLineBytes); lines.Scan(); {
			a.emit(g.key.blanked(lines.Bytes()))
		}
		output.CloseWithError(lines.Err())
	})
	result := a.box.Run(ctx, sandbox.Command{Args: []string{g.path, "--config", config}, Env: []string{KeyVariable + "=" + string(g.key)}, Stdout: stdout, Keep: 4000})
	stdout.Close()
	reading.Wait()
	if limitError, ok := errors.AsType[*sandbox.LimitError](result.Err); ok {
		return exit{code: -1, limitError: limitError}
	} else if result.Err != nil && ctx.Err() == nil {
		return exit{code: -1, stderr: result.Err.Error()}
	}
	return exit{code: result.ExitCode, stderr: string(g.key.blanked(result.Stderr.Tail))}
}

func invocationOf(a assignment) ggInvocation {
	invocation := ggInvocation{
		SessionID: a.id, WorkspaceDir: a.box.Workspace(), Prompt: a.posed.Prompt, CapabilitySet: a.pin.CapabilitySet,
		ModelWindows: a.pin.Windows, ModelModalities: a.pin.Modalities, ModelProviders: map[string][]telemetry.SessionProvider{},
		ProvidedFiles: a.providedFiles(), CancelFile: filepath.Join(a.box.Temp(), "cancel"),
	}
	invocation.CapabilitySet.Limits.MaxCost = a.meter.Limit
	for model, providers := range a.pin.Providers {
		for _, p := range providers {
			invocation.ModelProviders[model] = append(invocation.ModelProviders[model], telemetry.SessionProvider{Provider: p.Provider, Quantization: p.Quantization})
		}
	}
	return invocation
}
