package cases

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/defect"
)

// MaxEditablePatterns bounds a case's editable list.
const MaxEditablePatterns = 100

const (
	minCPUs, maxCPUs           = 0.1, 256
	minMegabytes, maxMegabytes = 16, 1 << 20
	// maxGlobAlternations bounds the {a,b} groups of a pattern, since matching is exponential in their number.
	maxGlobAlternations = 4
)

func (r *review) validateEditable(patterns []string) {
	if len(patterns) > MaxEditablePatterns {
		r.refuse("editable", "too_many", "", fmt.Sprintf("editable has %d patterns; expected at most %d.", len(patterns), MaxEditablePatterns))
		return
	}
	for i, pattern := range patterns {
		r.validateGlob(defect.Path("editable").Index(i), strings.TrimSuffix(pattern, "/"))
	}
}

func (r *review) validateGlob(at defect.Path, pattern string) {
	if !isWorkspacePath(pattern) || !doublestar.ValidatePattern(pattern) || strings.Count(pattern, "{") > maxGlobAlternations {
		r.refuse(at, "path", pattern, fmt.Sprintf(
			"Expected a path or glob pattern relative to the workspace, such as tests/**/*.xml, with no `..`, `.` or `.git` part and at most %d {a,b} groups.",
			maxGlobAlternations))
	}
}

func (r *review) validateResources(resources Resources) {
	validateRange(r, "cpus", resources.CPUs, minCPUs, maxCPUs)
	validateRange(r, "memoryMb", resources.MemoryMB, minMegabytes, maxMegabytes)
	validateRange(r, "diskMb", resources.DiskMB, minMegabytes, maxMegabytes)
}

func validateRange[T int | float64](r *review, key string, value *T, minimum, maximum T) {
	if value != nil && (*value < minimum || *value > maximum) {
		r.refuse(defect.Path("resources").Field(key), "range", "", fmt.Sprintf("%s is %v; expected %v to %v.", key, *value, minimum, maximum))
	}
}

// equalsWithoutSolution reports whether stored is in without its solution.
func (in CaseInput) equalsWithoutSolution(stored CaseInput) bool {
	in.Solution = nil
	actual, actualErr := json.Marshal(in, json.Deterministic(true))
	expected, expectedErr := json.Marshal(stored, json.Deterministic(true))
	return actualErr == nil && expectedErr == nil && bytes.Equal(actual, expected)
}
