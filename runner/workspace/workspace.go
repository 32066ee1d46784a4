// Package workspace seeds a run's directory from its case, and compares it with a baseline that is
// stored outside the box. Every operation on the directory itself happens inside the box.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/cases"
)

const (
	// harnessDirectory holds the harness's own files. A fresh configuration looks for skills in skillsDirectory.
	harnessDirectory = ".gg"
	skillsDirectory  = harnessDirectory + "/skills"

	// scriptTimeout bounds init and solve.sh.
	scriptTimeout = 30 * time.Minute
	// utilityTimeout bounds git and tar, whose input a run controls.
	utilityTimeout = 5 * time.Minute
)

// ErrScriptFailed means that init or a solve.sh ran, and exited with a non-zero code or timed out.
var ErrScriptFailed = errors.New("failed")

// Uploads opens the upload with that SHA-256.
type Uploads func(ctx context.Context, digest string) (io.ReadCloser, error)

// Start is what a workspace starts from.
type Start struct {
	// Layers are written in order, so a later file replaces an earlier one.
	Layers  []cases.Files
	Init    string
	Uploads Uploads
}

// Workspace is a seeded directory in a box.
type Workspace struct {
	Box *sandbox.Box
	// Baseline is the content after init.
	Baseline *Snapshot
	// SeedCommit is the only commit of the agent's repository. It is empty where git does not work.
	SeedCommit string

	// caseFiles are the files of Start.Layers.
	caseFiles cases.Files
}

// createRepository replaces the repository with one whose only commit holds the workspace.
// The paths on its standard input are committed even if git ignores them.
const createRepository = sandbox.GitAddAll + `set -e
if [ -d .git ]; then chmod -R u+rwX .git; fi
rm -rf .git
export GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
git -c init.defaultBranch=main init --quiet --template=
printf '[user]\nname = Agent\nemail = agent@cabinet.invalid\n[maintenance]\nauto = false\n' >> .git/config
mkdir .git/info
echo /` + harnessDirectory + `/ > .git/info/exclude
git update-index --add --remove -z --stdin || true
add_all --ignore-errors || true
git -c core.hooksPath=/dev/null commit --quiet --allow-empty --message 'Starting files'
git rev-parse HEAD`

// Seed writes the files, runs init, starts the git history and takes the baseline. The caller closes the result.
func Seed(ctx context.Context, box *sandbox.Box, start Start) (*Workspace, error) {
	w := &Workspace{Box: box, caseFiles: cases.Files{}}
	for _, files := range start.Layers {
		if err := w.WriteFiles(ctx, "", files, start.Uploads); err != nil {
			return nil, err
		}
		maps.Copy(w.caseFiles, files)
	}
	if err := w.runUtility(ctx, sandbox.Command{Args: []string{"mkdir", "-p", skillsDirectory}}); err != nil {
		return nil, fmt.Errorf("creating %s: %w", skillsDirectory, err)
	}
	w.resetRepository(ctx)
	if start.Init != "" {
		if err := w.RunScript(ctx, "init", start.Init); err != nil {
			return nil, err
		}
		w.resetRepository(ctx) // The first repository holds whatever init has removed.
	}
	var err error
	if w.Baseline, err = w.TakeSnapshot(ctx); err != nil {
		return nil, fmt.Errorf("storing the baseline: %w", err)
	}
	return w, nil
}

// Close releases the baseline. It leaves the box open.
func (w *Workspace) Close() error { return w.Baseline.Close() }

func (w *Workspace) resetRepository(ctx context.Context) {
	var commit strings.Builder
	w.SeedCommit = ""
	command := sandbox.Command{Args: sandbox.Shell(createRepository), Stdin: joinPaths(slices.Sorted(maps.Keys(w.caseFiles))), Stdout: &commit}
	if w.runUtility(ctx, command) == nil {
		w.SeedCommit = strings.TrimSpace(commit.String())
	}
}

// RunScript runs a shell script of the case. An error includes name and the end of the script's output.
func (w *Workspace) RunScript(ctx context.Context, name, script string) error {
	result := w.Box.Run(ctx, sandbox.Command{Args: MergeStreams(script), Timeout: scriptTimeout})
	if result.Err != nil {
		return fmt.Errorf("running %s: %w", name, result.Err)
	}
	if err := describeFailure(result, result.Stdout); err != nil {
		return fmt.Errorf("%s %w: %w", name, ErrScriptFailed, err)
	}
	return nil
}

// IsUsable reports whether a command can still start in the workspace, which an agent can prevent.
func (w *Workspace) IsUsable(ctx context.Context) bool {
	return !errors.Is(w.Box.Run(ctx, sandbox.Command{Args: sandbox.Shell(":")}).Err, fs.ErrPermission)
}

// ContainsText reports whether a line of text is in any file, or in any object of a git repository.
func (w *Workspace) ContainsText(ctx context.Context, text string) (bool, error) {
	const script = `if grep -rqsF -D skip -e "$TEXT" . ||
find . -name .git -prune -exec git --git-dir {} cat-file --batch-all-objects --batch ';' | grep -qF -e "$TEXT"; then echo found; fi`
	var output strings.Builder
	err := w.runUtility(ctx, sandbox.Command{Args: sandbox.Shell(script), Env: []string{"TEXT=" + text, "LC_ALL=C"}, Stdout: &output})
	return output.Len() > 0, err
}

// MergeStreams returns the arguments that run script with its standard error redirected to its standard output.
func MergeStreams(script string) []string {
	return append(sandbox.Shell(`exec /bin/sh -c "$0" 2>&1`), script)
}

// DecodeOutput returns a command's output as trimmed, valid UTF-8.
func DecodeOutput(output []byte) string {
	return strings.TrimSpace(strings.ToValidUTF8(string(output), "\uFFFD"))
}

func (w *Workspace) runUtility(ctx context.Context, command sandbox.Command) error {
	command.Timeout = utilityTimeout
	result := w.Box.Run(ctx, command)
	return describeFailure(result, result.Stderr)
}

// describeFailure returns why a command did not succeed, with the end of output, or nil.
func describeFailure(result sandbox.Result, output sandbox.Output) error {
	const maxBytes = 1500
	tail := DecodeOutput(output.Tail[max(0, len(output.Tail)-maxBytes):])
	switch {
	case result.Err != nil:
		return result.Err
	case result.TimedOut:
		return fmt.Errorf("timed out: %s", tail)
	case result.ExitCode != 0:
		return fmt.Errorf("exit code %d: %s", result.ExitCode, tail)
	}
	return nil
}

// joinPaths returns paths, each terminated by NUL.
func joinPaths(paths []string) io.Reader {
	var list strings.Builder
	for _, path := range paths {
		list.WriteString(path + "\x00")
	}
	return strings.NewReader(list.String())
}
