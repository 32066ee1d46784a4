package runner

import (
	"bytes"
	"context"
	"errors"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/runs"
)

// exposedKey is an OpenRouter key that a run's commands can read. It has to be
// kept out of all that the run leaves, which every account can read.
type exposedKey string

// shortestKey is the least that is taken for a key or a part of one. A placeholder such as "none" would match ordinary text.
const shortestKey = 16

// blanked returns the output without the key, and without its end where only the output's own end has been kept.
func (k exposedKey) blanked(output []byte) []byte {
	const blank = "[key]"
	key := []byte(k)
	if len(key) < shortestKey {
		return output
	}
	for end := key[1:]; len(end) >= shortestKey; end = end[1:] {
		if rest, found := bytes.CutPrefix(output, end); found {
			output = append([]byte(blank), rest...)
			break
		}
	}
	return bytes.ReplaceAll(output, key, []byte(blank))
}

// redactValidation removes the key from every text that a run can influence.
func (k exposedKey) redactValidation(validation *runs.RunValidation) {
	redact := func(text *string) { *text = string(k.blanked([]byte(*text))) }
	for i := range validation.Reverted {
		redact(&validation.Reverted[i])
	}
	for i := range validation.Checks {
		check := &validation.Checks[i]
		redact(&check.Output)
		redact(&check.Detail)
		for n := range check.Tests {
			redact(&check.Tests[n].Name)
		}
	}
}

// absentFrom fails unless the workspace is free of the key. Blanking would miss it in a commit or a binary diff.
func (k exposedKey) absentFrom(ctx context.Context, folder *workspace.Workspace) error {
	if len(k) < shortestKey {
		return nil
	}
	found, err := folder.ContainsText(ctx, string(k))
	if found {
		return errors.New("a file or a commit holds the OpenRouter key")
	}
	return err
}
