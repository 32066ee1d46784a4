package verifier

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

var (
	//go:embed hooks/sitecustomize.py
	pythonHook string
	//go:embed hooks/preload.cjs
	nodeHook string
)

// hooks make the known test runners name each test, whatever script starts them.
type hooks struct {
	// dir holds the hooks of one check, and the results that they write.
	dir string
	// homeEnv gives the check an empty HOME where the run's own cannot be emptied.
	homeEnv []string
}

func installHooks(ctx context.Context, w *workspace.Workspace, needsOwnHome bool) (hooks, error) {
	h := hooks{dir: path.Join(w.Box.Temp(), ".cabinet-"+rand.Text())}
	if needsOwnHome {
		h.homeEnv = []string{"HOME=" + h.dir}
	}
	return h, w.WriteFiles(ctx, h.dir, cases.Files{"sitecustomize.py": {Text: pythonHook}, "preload.cjs": {Text: nodeHook}}, nil)
}

// instrument returns the script and the environment that run command with the hooks.
func (h hooks) instrument(command string) (script string, env []string) {
	// Each value starts with the separator of its variable's items.
	suffixes := map[string]string{"PYTHONPATH": ":" + h.dir, "NODE_OPTIONS": " --require " + strconv.Quote(h.dir+"/preload.cjs"), "GOFLAGS": " -test.v"}
	env = slices.Clone(h.homeEnv)
	for name, suffix := range suffixes {
		env = append(env, name+"="+suffix[1:])
	}
	return rewriteCommand(command, suffixes), env
}

func (h hooks) readResults(ctx context.Context, box *sandbox.Box, tests *testSet) error {
	entries, err := box.ReadDir(ctx, h.dir)
	if errors.Is(err, fs.ErrNotExist) { // The check emptied its temporary directory.
		return nil
	} else if err != nil {
		return err
	}
	for _, entry := range entries {
		isJSON := path.Ext(entry.Name) == ".json"
		if !entry.Mode.IsRegular() || !isJSON && entry.Name != "python.log" && entry.Name != "exit.log" {
			continue
		}
		content, _, err := box.ReadFile(ctx, path.Join(h.dir, entry.Name), 0, sandbox.MaxReadBytes)
		if err != nil {
			return err
		}
		if entry.Name == "exit.log" {
			tests.exitOrigins = strings.Split(string(content), "\n")
		} else if tests.isDetected = true; !isJSON {
			parsePythonLog(string(content), tests)
		} else if parseJestJSON(content, tests) != nil {
			tests.abortedRunner, _, _ = strings.Cut(entry.Name, "-")
		}
	}
	return nil
}

// parsePythonLog reads the lines of sitecustomize.py: a status, a name and an identifier, separated by tabs.
func parsePythonLog(log string, tests *testSet) {
	openSessions := map[string]int{}
	for line := range strings.Lines(log) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 3 {
			continue
		}
		switch status := runs.TestStatus(fields[0]); {
		case status == "begin":
			openSessions[fields[1]]++
		case status == "skip-origin":
			tests.skipOrigins = append(tests.skipOrigins, fields[1])
		case status == "end":
			openSessions[fields[1]]--
		case slices.Contains(statusPrecedence, status):
			tests.add(test{fields[1], fields[2], status})
		}
	}
	for runner, count := range openSessions {
		if count > 0 {
			tests.abortedRunner = runner
		}
	}
}

// parseJestJSON reads the output of Jest's --json, which Vitest's JSON reporter also writes.
func parseJestJSON(content []byte, tests *testSet) error {
	var report struct {
		TestResults []struct {
			Name             string `json:"name"`
			Status           string `json:"status"`
			AssertionResults []struct {
				AncestorTitles []string `json:"ancestorTitles"`
				Title          string   `json:"title"`
				Status         string   `json:"status"`
			} `json:"assertionResults"`
		} `json:"testResults"`
	}
	if err := json.Unmarshal(content, &report, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	for _, file := range report.TestResults {
		fileStatus := statusContainer
		if file.Status == "failed" {
			fileStatus = runs.TestFailed
		}
		for _, assertion := range file.AssertionResults {
			name := strings.Join(slices.Concat([]string{file.Name}, assertion.AncestorTitles, []string{assertion.Title}), " > ")
			if tests.add(test{name, assertion.Title, parseStatus(assertion.Status)}); assertion.Status == "failed" {
				fileStatus = statusContainer // The test accounts for the file's failure.
			}
		}
		tests.add(test{name: file.Name, status: fileStatus})
	}
	return nil
}

// parseStatus treats every status but passed and failed, such as pending or todo, as skipped.
func parseStatus(text string) runs.TestStatus {
	if status := runs.TestStatus(text); status == runs.TestPassed || status == runs.TestFailed {
		return status
	}
	return runs.TestSkipped
}
