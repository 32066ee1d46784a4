package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/verifier"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/telemetry"
)

// run fills in the record. An error means that the run reached no verdict.
func (j *job) run(working, wanted context.Context) error {
	var state runState
	metrics := &j.record.Metrics
	defer func() {
		metrics.RunTimeSeconds = sum(metrics.SetupSeconds, metrics.SessionSeconds, metrics.TeardownSeconds)
		if err := state.close(); err != nil {
			slog.ErrorContext(working, "a workspace was not removed", "job", j.JobID, "error", err)
		}
	}()
	err := j.stage("setup", &metrics.SetupSeconds, func() error { return j.setUp(wanted, &state) })
	// Only the first runs of a case wait for its validation, so that time would skew a comparison.
	*metrics.SetupSeconds = max(0, *sum(metrics.SetupSeconds, new(-state.validationTime.Seconds())))
	if err != nil {
		return err
	}
	if err := j.stage("session", &metrics.SessionSeconds, func() error { return j.session(working, wanted, state.box, state.jobCase) }); err != nil {
		return err
	}
	// The workspace is stored before the checks are written, so it never holds them.
	if err := j.stage("teardown", &metrics.TeardownSeconds, func() error { return j.tearDown(working, &state) }); err != nil {
		return err
	}
	if err := context.Cause(wanted); err != nil || !j.record.Status.State.ByModel() {
		return err
	}
	return j.stage("validation", &metrics.ValidationSeconds, func() error { return j.scoreWorkspace(wanted, &state) })
}

// runState is what a run's stages pass on to each other.
type runState struct {
	jobCase        runs.JobCase
	validation     cases.Validation
	validationTime time.Duration
	box            *sandbox.Box
	workspace      *workspace.Workspace
	// final is the workspace as the agent left it, or nil if its content prevented a snapshot.
	final *workspace.Snapshot
}

func (s *runState) close() error {
	err := s.final.Close()
	if s.workspace != nil {
		err = errors.Join(err, s.workspace.Close())
	}
	if s.box != nil {
		err = errors.Join(err, s.box.Close())
	}
	return err
}

func (j *job) setUp(ctx context.Context, state *runState) (err error) {
	jobCase := &state.jobCase
	if err := j.api.call(ctx, http.MethodGet, j.path("case"), nil, jobCase); err != nil {
		return err
	}
	environment := j.buildEnvironment(*jobCase)
	if state.box, err = j.sandbox.Open(environment.Spec); err != nil {
		return err
	}
	start := time.Now()
	state.validation, err = j.validateCase(ctx, state.box, environment, *jobCase)
	if state.validationTime = time.Since(start); err != nil {
		return err
	}
	if state.workspace, err = workspace.Seed(ctx, state.box, environment.Start); err != nil {
		return err
	}
	j.record.SeedCommit = state.workspace.SeedCommit
	return j.enter(ctx, runs.Running)
}

func (j *job) buildEnvironment(jobCase runs.JobCase) verifier.Environment {
	return verifier.Environment{
		Sandbox: j.sandbox,
		Spec:    sandbox.Spec{Network: jobCase.Network || j.harness.needsNetwork, Resources: verifier.ConvertResources(jobCase.Resources)},
		Start:   workspace.Start{Layers: []cases.Files{jobCase.Files, jobCase.Specs}, Init: jobCase.Init, Uploads: j.uploads("case", jobCase.Downloads)},
	}
}

// stage times a step, and tells of its start and its end.
func (j *job) stage(name string, seconds **float64, do func() error) error {
	j.tell(telemetry.RunEvent{Type: telemetry.RunSystem, Stage: name, Status: "started"})
	start := time.Now()
	err := do()
	*seconds = new(time.Since(start).Round(time.Millisecond).Seconds())
	end := telemetry.RunEvent{Type: telemetry.RunSystem, Stage: name, Status: "completed"}
	if err != nil {
		end.Status, end.Message, err = "failed", err.Error(), fmt.Errorf("%s: %w", name, err)
	}
	j.tell(end)
	return err
}

func sum(stages ...*float64) *float64 {
	var total time.Duration
	for _, seconds := range stages {
		if seconds != nil {
			total += time.Duration(*seconds * float64(time.Second))
		}
	}
	return new(total.Round(time.Millisecond).Seconds())
}

func (j *job) enter(ctx context.Context, state runs.State) error {
	return j.report(ctx, runs.StatusReport{State: state})
}

// tearDown takes the final snapshot, and saves the artifacts that derive from it.
func (j *job) tearDown(ctx context.Context, state *runState) (err error) {
	if !state.jobCase.KeepProcesses {
		if err := state.box.KillAll(); err != nil {
			return err
		}
	}
	// A snapshot would take the disk space that the other runs have left.
	if failure := state.box.ResourceFailure(); failure != nil && !failure.CausedByRun && failure.Resource == sandbox.ResourceDisk {
		j.warn("%s and %s were not kept: %s", runs.WorkspaceArtifact, runs.DiffArtifact, failure.Detail)
		return nil
	}
	// The search runs git with the agent's settings, so it precedes the snapshot that is scored.
	keyErr := j.harness.key.absentFrom(ctx, state.workspace)
	state.final, err = verifier.TakeFinalSnapshot(ctx, state.workspace, state.jobCase.KeepProcesses)
	if err != nil && !errors.Is(err, workspace.ErrBlocked) {
		return err
	}
	if err := errors.Join(err, keyErr); err != nil {
		j.warn("%s and %s were not kept: %v", runs.WorkspaceArtifact, runs.DiffArtifact, err)
		return nil
	}
	j.keep(ctx, runs.WorkspaceArtifact, gzipped(func(_ context.Context, to io.Writer) error { return state.final.WriteArchive(to) }))
	j.keep(ctx, runs.DiffArtifact, func(_ context.Context, to io.Writer) error { return state.workspace.WriteDiff(state.final, to) })
	return nil
}

func (j *job) scoreWorkspace(ctx context.Context, state *runState) (err error) {
	if err := j.enter(ctx, runs.Validating); err != nil {
		return err
	}
	var hidden runs.JobChecks
	if err := j.api.call(ctx, http.MethodGet, j.path("checks"), nil, &hidden); err != nil {
		return j.explainConflict(ctx, err)
	}
	if status := &j.record.Status; status.State == runs.Completed && state.final == nil && !state.workspace.IsUsable(ctx) {
		*status = runs.RunStatus{State: runs.Catastrophic, Detail: "The session ended, but left a workspace that no command can enter."}
	}
	verifierCase := buildVerifierCase(state.jobCase, hidden, j.uploads("checks", hidden.Downloads))
	j.record.Validation, err = verifier.Score(ctx, state.workspace, state.final, verifierCase, state.validation)
	j.harness.key.redactValidation(&j.record.Validation)
	return err
}

func buildVerifierCase(jobCase runs.JobCase, hidden runs.JobChecks, uploads workspace.Uploads) verifier.Case {
	return verifier.Case{
		Prompt: jobCase.Prompt, Specs: jobCase.Specs, KeepProcesses: jobCase.KeepProcesses,
		Checks: hidden.Checks, Editable: hidden.Editable, Solution: hidden.Solution, Uploads: uploads,
	}
}
