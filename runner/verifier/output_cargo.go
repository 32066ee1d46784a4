package verifier

import (
	"strings"

	"git.example/cabinet.git/shared/runs"
)

var (
	cargoTarget  = compileLazily(`^ +(?:Running (?:unittests )?(\S+) \(.*\)|Doc-tests \S+)$`)
	cargoRunning = compileLazily(`^running \d+ tests?$`)
	cargoTest    = compileLazily(`test (\S+|\S+ - .*\(line \d+\))(?: - [a-z ]+)? \.\.\. (.*)$`)
)

// cargoParser reads the output of Rust's test harness.
type cargoParser struct {
	tests *testSet
	// target is the source file of the test binary that is running.
	target    string
	isRunning bool
	// pending holds the tests whose status their own output has displaced, as with --nocapture.
	pending []test
}

func (p *cargoParser) parseLine(line string) {
	if match := cargoTarget().FindStringSubmatch(line); match != nil {
		p.finish()
		p.target = match[1]
	} else if cargoRunning().MatchString(line) {
		p.finish()
		p.isRunning, p.tests.isDetected = true, true
	} else if !p.isRunning {
		return
	} else if strings.HasPrefix(line, "test result: ") {
		for _, t := range p.pending {
			if strings.HasPrefix(line, "test result: ok.") {
				t.status = runs.TestPassed
				p.tests.add(t)
			}
		}
		p.isRunning, p.pending = false, nil
	} else if match := cargoTest().FindStringSubmatch(line); match != nil {
		p.addTest(match[1], match[2])
	}
}

func (p *cargoParser) addTest(name, outcome string) {
	t := test{name: name, status: statusStarted}
	// A documentation example is named after its line, which differs in each solution.
	if !strings.Contains(name, "(line ") {
		if t.identifier = name[strings.LastIndex(name, ":")+1:]; p.target != "" {
			t.name = p.target + "::" + name
		}
	}
	switch {
	case outcome == "ok":
		t.status = runs.TestPassed
	case outcome == "FAILED":
		t.status = runs.TestFailed
	case outcome == "ignored" || strings.HasPrefix(outcome, "ignored, "):
		t.status = runs.TestSkipped
	case len(p.pending) < maxTests:
		p.pending = append(p.pending, t)
	}
	p.tests.add(t)
}

// finish ends the current test binary.
func (p *cargoParser) finish() *testSet {
	if p.isRunning {
		p.tests.abortedRunner = "cargo test"
	}
	p.isRunning, p.pending = false, nil
	return p.tests
}
