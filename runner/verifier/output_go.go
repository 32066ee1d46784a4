package verifier

import (
	"strings"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/runs"
)

// A test's line is not anchored at its start, since it follows whatever the test printed without a newline.
var (
	goTestStart   = compileLazily(`=== RUN +(\S+)$`)
	goTestResult  = compileLazily(`--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$`)
	goPackageLine = compileLazily(`^(ok  |FAIL|\?   )\t(\S+)(.*)$`)
)

// goTestParser reads the output of `go test -v` and `go test -json`.
type goTestParser struct {
	tests *testSet
	// pending holds the tests whose package has not been named yet.
	pending *testSet
	// isVerbose is true once a test has started. Without -v, only failures are named.
	isVerbose bool
}

func (p *goTestParser) parseLine(line string) {
	if strings.HasPrefix(line, `{"Time":`) || strings.HasPrefix(line, `{"Action":`) {
		p.parseEvent(line)
	} else if match := goTestStart().FindStringSubmatch(line); match != nil {
		p.isVerbose = true
		p.pending.add(newGoTest(match[1], "run"))
	} else if match := goTestResult().FindStringSubmatch(line); match != nil {
		p.pending.add(newGoTest(match[2], strings.ToLower(match[1])))
	} else if match := goPackageLine().FindStringSubmatch(line); match != nil {
		status := statusContainer
		if match[1] == "FAIL" && p.pending.countTests().Failed == 0 {
			status = runs.TestFailed
		}
		p.tests.add(test{name: match[2], status: status})
		p.flushPackage(match[2] + ".")
	}
}

func (p *goTestParser) parseEvent(line string) {
	var event struct{ Action, Package, Test string }
	if json.Unmarshal([]byte(line), &event) != nil || event.Package == "" {
		return
	}
	t := newGoTest(event.Test, event.Action)
	switch p.isVerbose = true; {
	case t.status == "":
	case event.Test != "":
		t.name = event.Package + "." + t.name
		p.tests.add(t)
	case t.status == runs.TestFailed:
		p.tests.add(test{name: event.Package, status: t.status})
	default:
		p.tests.add(test{name: event.Package, status: statusContainer})
	}
}

func newGoTest(name, action string) test {
	function, _, _ := strings.Cut(name, "/")
	return test{name, function, map[string]runs.TestStatus{"run": statusStarted, "pass": runs.TestPassed, "fail": runs.TestFailed, "skip": runs.TestSkipped}[action]}
}

func (p *goTestParser) flushPackage(prefix string) {
	for _, t := range p.pending.tests {
		t.name = prefix + t.name
		p.tests.add(t)
	}
	p.pending = newTestSet(p.tests.workspacePath)
}

func (p *goTestParser) finish() *testSet {
	p.flushPackage("")
	p.tests.isDetected = p.isVerbose
	return p.tests
}
