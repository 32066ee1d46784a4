package runner

import (
	"context"
	"crypto/rand"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"git.example/cabinet.git/runner/clock"
	"git.example/cabinet.git/runner/harness"
	"git.example/cabinet.git/runner/meter"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/runs"
)

// driver is a harness as the runner sees it.
type driver struct {
	version string
	// needsNetwork says that the harness calls its models from inside the box.
	needsNetwork bool
	// metered says that its model requests pass the assignment's meter.
	metered bool
	// key is empty unless the harness has it inside the box.
	key exposedKey
	// run returns soon after ctx ends, and emits nothing later.
	run func(ctx context.Context, a assignment) exit
}

// exit is how a harness came to stop.
type exit struct {
	// code is -1 for a process that a signal ended, or that never started.
	code int
	// stderr is what it wrote outside its telemetry.
	stderr string
	// limitError is set if the sandbox killed it for exceeding the run's resources.
	limitError error
}

// assignment is one session to conduct.
type assignment struct {
	id    string
	box   *sandbox.Box
	posed runs.JobCase
	pin   runs.Pin
	meter *meter.Meter
	// wanted ends when the session is to wind down.
	wanted context.Context
	// emit takes each line of telemetry, one at a time.
	emit func(line []byte)
}

func (a assignment) providedFiles() []string { return slices.Sorted(maps.Keys(a.posed.Specs)) }

// onRelease calls create when the session is to wind down. The result stops that, or waits for it.
func (a assignment) onRelease(create func()) (settle func()) {
	created := make(chan struct{})
	stop := context.AfterFunc(a.wanted, func() {
		defer close(created)
		create()
	})
	return func() {
		if !stop() {
			<-created
		}
	}
}

// builtIn runs sessions in this process, so that the key never enters a box.
func builtIn(version string, chat openrouter.Chat) driver {
	return driver{version: version, metered: true, run: func(ctx context.Context, a assignment) exit {
		invocation := harness.Invocation{
			SessionID: a.id, Prompt: a.posed.Prompt, CapabilitySet: a.pin.CapabilitySet, ProvidedFiles: a.providedFiles(),
			ModelWindows: a.pin.Windows, ModelModalities: a.pin.Modalities, ModelProviders: map[string][]harness.Candidate{},
			CancelFile: filepath.Join(os.TempDir(), "cabinet-cancel-"+rand.Text()),
		}
		for model, providers := range a.pin.Providers {
			for _, provider := range providers {
				if len(provider.Tariff.Tiers) == 0 {
					provider.Tariff = buildListTariff(a.pin.Prices[model])
				}
				invocation.ModelProviders[model] = append(invocation.ModelProviders[model], harness.Candidate(provider))
			}
		}
		defer os.Remove(invocation.CancelFile)
		// Without the file, the session is stopped when its time to wind down is over.
		defer a.onRelease(func() { _ = os.WriteFile(invocation.CancelFile, nil, 0o600) })()
		return exit{code: harness.Run(ctx, invocation, harness.Options{Box: a.box, Chat: chat, Emit: a.emit, Clock: clock.System{}, Meter: a.meter})}
	}}
}

// buildListTariff bounds a candidate whose stored pin has only the model's list price. Twice
// the input price covers a cache write, and doubling every price covers a long prompt.
func buildListTariff(rate money.Rate) money.Tariff {
	input := rate.UncachedInput.Times(4)
	return money.Tariff{Tiers: []money.PriceTier{{Input: input, InputHourCache: input, CachedInput: rate.CachedInput.Times(2), Output: rate.Output.Times(2)}}}
}
