package verifier

import (
	"cmp"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/written"
)

// These bound the memory that a check's output can take.
const (
	maxTests         = 200_000
	maxTestNameBytes = 1000
)

// Two statuses that exist only in a testSet.
const (
	// statusStarted is a test that has begun. Without a later status, it has failed.
	statusStarted runs.TestStatus = "started"
	// statusContainer is a package, file or suite that has not failed. It is not counted as a test.
	statusContainer runs.TestStatus = "container"
)

// statusPrecedence decides among several reports of one name: a later entry wins.
var statusPrecedence = []runs.TestStatus{statusContainer, statusStarted, runs.TestSkipped, runs.TestPassed, runs.TestFailed}

type test struct {
	name string
	// identifier is the text that defines the test in its source file. It is "" for a result that no solution
	// can be required to repeat, such as a load error or a documentation example.
	identifier string
	status     runs.TestStatus
}

// testSet is what a check's test runners have reported.
type testSet struct {
	// tests are in the order of their first report.
	tests       []test
	indexByName map[string]int
	// unnamed counts the tests of a runner that reported only totals.
	unnamed runs.TestCounts
	// isDetected is true if a test runner started, even if it reported no test.
	isDetected bool
	hasTAP     bool
	// abortedRunner names a runner that exited before it finished reporting.
	abortedRunner string
	// skipOrigins and exitOrigins are the files whose code raised a skip, or ended a node:test process.
	skipOrigins, exitOrigins []string
	// workspacePath is removed from names, since it differs in each run.
	workspacePath string
}

func newTestSet(workspacePath string) *testSet {
	return &testSet{indexByName: map[string]int{}, workspacePath: workspacePath}
}

func (s *testSet) add(t test) {
	s.isDetected = true
	t.name = written.Cut(strings.ReplaceAll(t.name, s.workspacePath+"/", ""), maxTestNameBytes)
	t.identifier = written.Cut(t.identifier, maxTestNameBytes)
	if i, exists := s.indexByName[t.name]; exists {
		if slices.Index(statusPrecedence, t.status) > slices.Index(statusPrecedence, s.tests[i].status) {
			s.tests[i].status = t.status
		}
	} else if len(s.tests) < maxTests {
		t.name, t.identifier = strings.Clone(t.name), strings.Clone(t.identifier) // They may be slices of a long line.
		s.indexByName[t.name] = len(s.tests)
		s.tests = append(s.tests, t)
	}
}

func (s *testSet) merge(other *testSet) {
	for _, t := range other.tests {
		s.add(t)
	}
	s.hasTAP = s.hasTAP || other.hasTAP
	s.isDetected, s.abortedRunner = s.isDetected || other.isDetected, cmp.Or(s.abortedRunner, other.abortedRunner)
}

// getStatus returns TestMissing for a name that is not a reported test.
func (s *testSet) getStatus(name string) runs.TestStatus {
	i, exists := s.indexByName[name]
	switch {
	case !exists || s.tests[i].status == statusContainer:
		return runs.TestMissing
	case s.tests[i].status == statusStarted:
		return runs.TestFailed
	}
	return s.tests[i].status
}

func (s *testSet) listResults() (results []runs.TestResult) {
	for _, t := range s.tests {
		if t.status != statusContainer {
			results = append(results, runs.TestResult{Name: t.name, Status: s.getStatus(t.name)})
		}
	}
	return results
}

func (s *testSet) countTests() runs.TestCounts {
	return cmp.Or(runs.CountTests(s.listResults()), s.unnamed)
}
