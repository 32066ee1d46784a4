package runner

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"git.example/cabinet.git/runner/verifier"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/runs"
)

// verifyBaseline returns an error if a rescore's reverted paths may differ from the run's own baseline, which is not stored.
// Each must be a path that the agent is known to have changed, and that init writes the same way twice.
func (j *job) verifyBaseline(ctx context.Context, environment verifier.Environment, baseline *workspace.Snapshot, jobCase runs.JobCase, reverted []string) error {
	if jobCase.Init == "" || len(reverted) == 0 {
		return nil
	}
	unexplained := slices.DeleteFunc(slices.Clone(reverted), func(name string) bool { return slices.Contains(jobCase.Reverted, name) })
	if len(unexplained) > 0 && jobCase.Diff != nil {
		diff, err := environment.Start.Uploads(ctx, jobCase.Diff.SHA256)
		if err != nil {
			return fmt.Errorf("downloading %s: %w", runs.DiffArtifact, err)
		}
		defer diff.Close()
		if unexplained, err = removeDiffPaths(unexplained, diff); err != nil {
			return fmt.Errorf("reading %s: %w", runs.DiffArtifact, err)
		}
	}
	isRestored := func(name string) bool { return baseline.Entries[name].IsFile() }
	if len(unexplained) == 0 && slices.ContainsFunc(reverted, isRestored) {
		err := environment.WithWorkspace(ctx, func(second *workspace.Workspace) error {
			unexplained = slices.DeleteFunc(second.Baseline.ListChanges(baseline), func(name string) bool { return !slices.Contains(reverted, name) })
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(unexplained) == 0 {
		return nil
	}
	j.noRetry = true
	return fmt.Errorf("init is not deterministic, so %s cannot be restored as the run had it; list it in editable to score it as stored", unexplained[0])
}

// removeDiffPaths returns the names for which diff has no header.
func removeDiffPaths(names []string, diff io.Reader) ([]string, error) {
	const maxHeaderBytes = 64 << 10
	reader, isChanged := bufio.NewReaderSize(diff, maxHeaderBytes), map[string]bool{}
	for isContinuation := false; ; {
		line, isPrefix, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return slices.DeleteFunc(names, func(name string) bool { return isChanged[name] }), nil
		} else if err != nil {
			return nil, err
		}
		if paths, isHeader := bytes.CutPrefix(line, []byte("diff --git ")); isHeader && !isContinuation {
			name := string(paths[len(paths)/2:]) // Both paths have the same length.
			if unquoted, err := strconv.Unquote(strings.TrimPrefix(name, " ")); err == nil {
				name = " " + unquoted
			}
			isChanged[strings.TrimPrefix(name, " b/")] = true
		}
		isContinuation = isPrefix
	}
}
