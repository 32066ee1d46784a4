package runs_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
)

func TestTruncate_BoundsSizeAndKeepsFailuresAndCounts(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(seed, 0))
		validation := runs.RunValidation{Checks: make([]runs.CheckResult, 1+random.IntN(20))}
		var expected []runs.TestCounts
		for i := range validation.Checks {
			check := &validation.Checks[i]
			for n := range 3000 {
				name := fmt.Sprint(n, strings.Repeat("\"\x00\xff\\é", random.IntN(80)))
				check.Tests = append(check.Tests, runs.TestResult{Name: name, Status: runs.TestPassed})
				validation.Reverted = append(validation.Reverted, name)
			}
			check.Tests[random.IntN(3000)].Status = runs.TestFailed
			expected = append(expected, runs.TestCounts{Passed: 2999, Failed: 1})
		}
		validation.Truncate()
		encoded, err := json.Marshal(validation)
		platformtest.Must(t, err)
		if len(encoded) > 430<<10 || validation.RevertedCount != 3000*len(expected) {
			t.Errorf("seed %d: %d bytes and revertedCount %d, expected at most 430 KiB and %d", seed, len(encoded), validation.RevertedCount, 3000*len(expected))
		}
		for i, check := range validation.Checks {
			if check.TestCounts != expected[i] || check.Tests[0].Status != runs.TestFailed {
				t.Errorf("seed %d, check %d: counts %+v and first test %+v, expected %+v and the failure", seed, i, check.TestCounts, check.Tests[0], expected[i])
			}
		}
		validation.Truncate()
		if again, _ := json.Marshal(validation); string(again) != string(encoded) {
			t.Errorf("seed %d: a second Truncate changed the record", seed)
		}
	}
}
