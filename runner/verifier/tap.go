package verifier

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"git.example/cabinet.git/shared/runs"
)

var (
	tapPoint     = compileLazily(`^(not )?ok(?: (\d+))?(?: -)?(?: (.*))?$`)
	tapDirective = compileLazily(`(?i)(?:^|\s)# *(skip|todo|time=).*$`)
	tapPlan      = compileLazily(`^1\.\.(\d+)( +#.*)?$`)
)

const (
	tapSubtestIndent = 4
	maxTAPDepth      = 32
)

// tapParser reads the Test Anything Protocol, versions 12 to 14.
type tapParser struct {
	tests *testSet
	// isTAP is true once a version or a plan has been read. Other output may have lines that start with "ok".
	isTAP bool
	// subtests holds the name of the open subtest at each depth.
	subtests [maxTAPDepth]string
	// hasFailure is whether a test point has failed at each depth, within its parent.
	hasFailure    [maxTAPDepth]bool
	previousDepth int
	// followsPoint is true on the line after a test point, where a YAML block may start. yamlEnd is the line that ends an open block.
	followsPoint bool
	yamlEnd      string
	// These count top-level test points. Several streams may follow each other.
	plannedCount, pointCount int
	hasPlan                  bool
}

func (p *tapParser) parseLine(line string) {
	text := strings.TrimLeft(line, " ")
	indent := line[:len(line)-len(text)]
	depth, followsPoint := len(indent)/tapSubtestIndent, p.followsPoint
	switch p.followsPoint = false; {
	case p.yamlEnd != "":
		if line == p.yamlEnd {
			p.yamlEnd = ""
		}
	case followsPoint && text == "---" && indent != "":
		p.yamlEnd = indent + "..."
	case depth >= maxTAPDepth:
	case strings.HasPrefix(line, "TAP version "):
		p.isTAP = true
	case strings.HasPrefix(text, "Bail out!"):
		p.tests.abortedRunner = "the TAP producer"
	case strings.HasPrefix(text, "# Subtest: "):
		p.subtests[depth] = strings.TrimPrefix(text, "# Subtest: ")
	case strings.HasPrefix(line, "1.."):
		if match := tapPlan().FindStringSubmatch(line); match != nil {
			p.isTAP, p.hasPlan, p.plannedCount = true, true, min(maxCount, p.plannedCount+parseCount(match[1]))
		}
	case strings.HasPrefix(line, "ok  \t"): // A package of go test.
	default:
		if match := tapPoint().FindStringSubmatch(text); match != nil {
			p.addPoint(depth, match[1] == "", match[2], match[3])
		}
	}
}

func (p *tapParser) addPoint(depth int, isOK bool, number, description string) {
	if depth == 0 {
		p.pointCount++
	}
	status := runs.TestFailed
	if isOK {
		status = runs.TestPassed
	}
	if match := tapDirective().FindStringSubmatch(description); match != nil {
		if description = strings.TrimSuffix(description, match[0]); match[1] != "time=" {
			status = runs.TestSkipped
		}
	}
	// A parent is a result of its own only if it failed while its subtests did not.
	isParent := p.previousDepth > depth
	p.hasFailure[depth] = p.hasFailure[depth] || status == runs.TestFailed
	if isParent && (status != runs.TestFailed || p.hasFailure[depth+1]) {
		status = statusContainer
	}
	clear(p.hasFailure[depth+1:])
	description = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(strings.TrimSpace(description))
	title := cmp.Or(description, "test "+cmp.Or(number, strconv.Itoa(p.pointCount)))
	parents := slices.DeleteFunc(slices.Clone(p.subtests[:depth]), func(name string) bool { return name == "" })
	t := test{strings.Join(append(parents, title), " > "), title, status}
	if isParent {
		t.identifier = ""
	}
	addNodeTest(p.tests, t)
	p.subtests[depth], p.previousDepth, p.followsPoint = "", depth, true
}

func (p *tapParser) finish() *testSet {
	if p.tests.isDetected, p.tests.hasTAP = true, true; !p.hasPlan || p.pointCount < p.plannedCount {
		p.tests.abortedRunner = "the TAP producer"
	}
	return p.tests
}
