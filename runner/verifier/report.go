package verifier

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/runs"
)

// buildToolReports maps a build file to the reports that its tool writes by default.
var buildToolReports = map[string]string{
	"pom.xml":          "**/target/{surefire,failsafe}-reports/TEST-*.xml",
	"build.gradle":     "**/build/test-results/**/TEST-*.xml",
	"build.gradle.kts": "**/build/test-results/**/TEST-*.xml",
}

// listReportPatterns returns the set of glob patterns of the files that report a check's tests.
func listReportPatterns(snapshot *workspace.Snapshot, check cases.Check) map[string]bool {
	if check.Report != "" {
		return map[string]bool{check.Report: true}
	}
	patterns := map[string]bool{}
	addPattern := func(name string) {
		if pattern, exists := buildToolReports[path.Base(name)]; exists && !workspace.IsDependency(name) {
			patterns[pattern] = true
		}
	}
	for name := range snapshot.Entries {
		addPattern(name)
	}
	for name := range check.Files {
		addPattern(name)
	}
	return patterns
}

// visitReports calls visit with each file that matches one of patterns. A pipe or a broken link is not readable.
func visitReports(ctx context.Context, w *workspace.Workspace, patterns map[string]bool, visit func(name string, content []byte, isReadable bool) error) error {
	for pattern := range patterns {
		dir, _ := doublestar.SplitPattern(pattern)
		var names bytes.Buffer
		// The exit code is ignored, since dir need not exist.
		result := w.Box.Run(ctx, sandbox.Command{Args: []string{"find", "./" + dir + "/", "-name", ".git", "-prune", "-o", "!", "-type", "d", "-print0"}, Stdout: &names, Timeout: time.Minute})
		if result.Err != nil {
			return result.Err
		}
		for name := range strings.SplitSeq(names.String(), "\x00") {
			if name = path.Clean(name); name == "." || !doublestar.MatchUnvalidated(pattern, name) {
				continue
			}
			content, _, err := w.Box.ReadFile(ctx, name, 0, sandbox.MaxReadBytes)
			if err := cmp.Or(ctx.Err(), visit(name, content, err == nil)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removeReports removes the reports that exist before a check runs. It leaves other files that a pattern matches.
func removeReports(ctx context.Context, w *workspace.Workspace, patterns map[string]bool) error {
	return visitReports(ctx, w, patterns, func(name string, content []byte, isReadable bool) error {
		tests := newTestSet("")
		if parseReport(name, content, tests); isReadable && !tests.isDetected {
			return nil
		}
		return w.RemovePaths(ctx, []string{name})
	})
}

func readReports(ctx context.Context, w *workspace.Workspace, patterns map[string]bool, tests *testSet) error {
	return visitReports(ctx, w, patterns, func(name string, content []byte, _ bool) error {
		parseReport(name, content, tests)
		return nil
	})
}

// parseReport adds the tests of a JUnit XML, CTRF or TAP file, and ignores any other content.
func parseReport(name string, content []byte, tests *testSet) {
	content = bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\uFEFF")))
	parsed := newTestSet(tests.workspacePath)
	switch {
	case bytes.HasPrefix(content, []byte("<")):
		if parseJUnit(content, parsed) != nil && parsed.isDetected {
			parsed.abortedRunner = "the writer of " + name
		}
	case bytes.HasPrefix(content, []byte("{")):
		parseCTRF(content, parsed)
	default:
		parser := tapParser{tests: newTestSet(tests.workspacePath)}
		for line := range bytes.Lines(content) {
			parser.parseLine(strings.TrimRight(string(line), "\r\n"))
		}
		if parser.isTAP || parser.pointCount > 0 {
			parsed = parser.finish()
		}
	}
	tests.merge(parsed)
}

func parseJUnit(content []byte, tests *testSet) error {
	// Test output in a report may have bytes that XML forbids.
	content = bytes.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, content)
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		element, _ := token.(xml.StartElement)
		if tests.isDetected = tests.isDetected || strings.HasPrefix(element.Name.Local, "testsuite"); element.Name.Local != "testcase" {
			continue
		}
		var testCase struct {
			Name      string    `xml:"name,attr"`
			ClassName string    `xml:"classname,attr"`
			Status    string    `xml:"status,attr"`
			Failure   *struct{} `xml:"failure"`
			Error     *struct{} `xml:"error"`
			Skipped   *struct{} `xml:"skipped"`
		}
		if err := decoder.DecodeElement(&testCase, &element); err != nil {
			return err
		}
		t := newReportedTest(testCase.ClassName, ".", testCase.Name, runs.TestPassed)
		if testCase.Failure != nil || testCase.Error != nil {
			t.status = runs.TestFailed
		} else if testCase.Skipped != nil || testCase.Status == "notrun" || testCase.Status == "disabled" {
			t.status = runs.TestSkipped
		}
		addNodeTest(tests, t)
	}
}

func parseCTRF(content []byte, tests *testSet) {
	var report struct {
		Results struct {
			Tests []struct {
				Name   string `json:"name"`
				Status string `json:"status"`
				// Suite is a string, or a list of them in later versions of the schema.
				Suite any `json:"suite"`
			} `json:"tests"`
		} `json:"results"`
	}
	if json.Unmarshal(content, &report, jsontext.AllowInvalidUTF8(true)) != nil {
		return
	}
	for _, t := range report.Results.Tests {
		suite, _ := t.Suite.(string)
		levels, _ := t.Suite.([]any)
		for _, level := range levels {
			suite = strings.TrimPrefix(fmt.Sprint(suite, " > ", level), " > ")
		}
		tests.add(newReportedTest(suite, " > ", t.Name, parseStatus(t.Status)))
	}
}

func newReportedTest(parent, separator, name string, status runs.TestStatus) test {
	t := test{name, name, status}
	if end := strings.IndexAny(name, "[("); end > 0 {
		t.identifier = strings.TrimSpace(name[:end])
	}
	if parent == name && status == runs.TestFailed { // Surefire reports a class that fails to start under its own name.
		t.identifier = ""
	} else if parent != "" && parent != name {
		t.name = parent + separator + name
	}
	return t
}
