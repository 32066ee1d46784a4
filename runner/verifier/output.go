package verifier

import (
	"bytes"
	"strconv"
	"strings"

	"git.example/cabinet.git/shared/runs"
)

// maxLineBytes is how much of the end of an output line is parsed.
const maxLineBytes = 4096

var ansiEscape = compileLazily(`\x1b\[[0-9;?]*[A-Za-z]`)

// outputParser is an io.Writer that finds the results of known test runners in a check's output.
type outputParser struct {
	partialLine []byte
	goTest      goTestParser
	cargo       cargoParser
	tap         tapParser
	nodeSpec    nodeSpecParser
	totals      totalsParser
}

func newOutputParser(workspacePath string) *outputParser {
	return &outputParser{
		goTest: goTestParser{tests: newTestSet(workspacePath), pending: newTestSet(workspacePath)},
		cargo:  cargoParser{tests: newTestSet(workspacePath)}, tap: tapParser{tests: newTestSet(workspacePath)},
		nodeSpec: nodeSpecParser{tests: newTestSet(workspacePath)},
	}
}

func (p *outputParser) Write(data []byte) (int, error) {
	for chunk := range bytes.Lines(data) {
		p.partialLine = append(p.partialLine, chunk...)
		if excess := len(p.partialLine) - maxLineBytes; excess > 0 {
			p.partialLine = append(p.partialLine[:0], p.partialLine[excess:]...)
		}
		if chunk[len(chunk)-1] == '\n' {
			p.flushLine()
		}
	}
	return len(data), nil
}

func (p *outputParser) flushLine() {
	line := strings.TrimRight(string(p.partialLine), "\r\n")
	if p.partialLine = p.partialLine[:0]; strings.Contains(line, "\x1b") {
		line = ansiEscape().ReplaceAllString(line, "")
	}
	p.goTest.parseLine(line)
	p.cargo.parseLine(line)
	p.tap.parseLine(line)
	p.nodeSpec.parseLine(line)
	p.totals.parseLine(line)
}

// addResults ends the output, and adds what it reported to tests.
func (p *outputParser) addResults(tests *testSet) {
	p.flushLine()
	tests.merge(p.goTest.finish())
	tests.merge(p.cargo.finish())
	if p.tap.isTAP {
		tests.merge(p.tap.finish())
	}
	if p.nodeSpec.hasSummary {
		tests.merge(p.nodeSpec.tests)
	}
	tests.unnamed, tests.isDetected = p.totals.counts, tests.isDetected || p.totals.isDetected
}

var (
	nodeSpecResult = compileLazily(`^\s*([✔✖﹣]) (.+) \([\d.]+ms\)( # .*)?$`)
	scriptFileName = compileLazily(`^\S+\.[cm]?[jt]s$`)
)

// nodeSpecParser reads the spec reporter of node:test.
type nodeSpecParser struct {
	tests      *testSet
	hasSummary bool
}

func (p *nodeSpecParser) parseLine(line string) {
	if p.hasSummary = p.hasSummary || strings.HasPrefix(line, "ℹ tests "); !strings.Contains(line, "ms)") {
		return
	}
	if match := nodeSpecResult().FindStringSubmatch(line); match != nil {
		status := map[string]runs.TestStatus{"✔": runs.TestPassed, "✖": runs.TestFailed}[match[1]]
		if status == "" || match[3] != "" {
			status = runs.TestSkipped
		}
		addNodeTest(p.tests, test{match[2], match[2], status})
	}
}

// addNodeTest does not count a file as a test. node:test reports a file in which no test ran as one that passed.
func addNodeTest(tests *testSet, t test) {
	if scriptFileName().MatchString(t.name) {
		if t.identifier = ""; t.status != runs.TestFailed {
			t.status = statusContainer
		} else {
			tests.abortedRunner = "node:test"
		}
	}
	tests.add(t)
}

var (
	// totalsLine matches the last line of pytest, Jest, Vitest and cargo test.
	totalsLine    = compileLazily(`^(=* ?\d+ (passed|failed|skipped|errors?)\b.* in [\d.]+s|Tests: +\d.*total$| +Tests +\d+ \w+.*\(\d+\)$|test result: \w+\. \d+ passed)`)
	totalsCount   = compileLazily(`(\d+) (passed|failed|errors?|skipped|ignored)\b`)
	unittestRan   = compileLazily(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestCount = compileLazily(`(failures|errors|skipped|expected failures|unexpected successes)=(\d+)`)
)

// totalsParser reads the totals of a runner that names no tests, because a script has disabled its hook.
type totalsParser struct {
	counts     runs.TestCounts
	isDetected bool
	// unittestTotal is from a "Ran" line whose verdict has not been read yet.
	unittestTotal int
}

func (p *totalsParser) parseLine(line string) {
	if match := unittestRan().FindStringSubmatch(line); match != nil {
		p.unittestTotal, p.isDetected = parseCount(match[1]), true
	} else if p.unittestTotal > 0 && (strings.HasPrefix(line, "OK") || strings.HasPrefix(line, "FAILED")) {
		for _, match := range unittestCount().FindAllStringSubmatch(line, -1) {
			p.addCount(match[1], parseCount(match[2]))
			p.unittestTotal -= parseCount(match[2])
		}
		p.addCount("passed", max(0, p.unittestTotal))
		p.unittestTotal = 0
	} else if totalsLine().MatchString(line) {
		p.isDetected = true
		for _, match := range totalsCount().FindAllStringSubmatch(line, -1) {
			p.addCount(match[2], parseCount(match[1]))
		}
	}
}

func (p *totalsParser) addCount(label string, count int) {
	total := &p.counts.Failed
	switch label {
	case "passed":
		total = &p.counts.Passed
	case "skipped", "ignored", "expected failures":
		total = &p.counts.Skipped
	}
	*total = min(*total+count, maxCount)
}

// maxCount keeps the totals that a run prints from overflowing.
const maxCount = 1 << 29

func parseCount(digits string) int {
	count, _ := strconv.Atoi(digits) // Out of range, it is the largest int.
	return min(count, maxCount)
}
