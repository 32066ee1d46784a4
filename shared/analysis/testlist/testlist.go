// Package testlist packs a run's per-test results into two text columns, so that
// the number of a segment's columns does not depend on the number of tests.
package testlist

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"slices"
	"sort"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/runs"
)

// The packed columns, which hold JSON. Only the evaluator reads them.
const (
	// FailuresColumn maps each check's name to the sorted names of its failed and missing tests.
	FailuresColumn = "_testFailures"
	// IndexColumn maps each check's name to a checkIndex. The runs of a case tend to share one value.
	IndexColumn = "_testIndex"
)

// IsPacked reports whether name is one of the packed columns.
func IsPacked(name string) bool { return name == FailuresColumn || name == IndexColumn }

// MaxFailureBytes bounds the names in a run's FailuresColumn, and so the memory of a compaction.
const MaxFailureBytes = 64 << 10

// Outcome is the result of one test in one run.
type Outcome int

// The outcomes.
const (
	Unknown Outcome = iota
	Passed
	Failed
	// NotRun is a test that was skipped, or that a complete list lacks.
	NotRun
)

type checkIndex struct {
	// Hashes is sorted hashes of hashBytes each, concatenated. It covers the listed tests that passed and those in FailuresColumn.
	Hashes []byte `json:"hashes,omitempty"`
	// Unlisted is the outcome of every other test.
	Unlisted Outcome `json:"unlisted"`
}

const hashBytes = 6

func hashName(name string) []byte {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // A hash's Write never fails.
	return hash.Sum(nil)[hash.Size()-hashBytes:]
}

// Encode returns the values of the packed columns, each "" if it would be empty.
func Encode(checks []runs.CheckResult) (failures, index string) {
	failuresByCheck, indexByCheck, remainingBytes := map[string][]string{}, map[string]checkIndex{}, MaxFailureBytes
	for _, check := range checks {
		listed := runs.CountTests(check.Tests)
		counts := cmp.Or(check.TestCounts, listed)
		if counts == (runs.TestCounts{}) {
			continue
		}
		entry, isDuplicate := indexByCheck[check.Name]
		unlisted := NotRun
		if listed.Failed+listed.Missing < counts.Failed+counts.Missing {
			unlisted = Unknown
		} else if listed.Passed < counts.Passed {
			unlisted = Passed
		}
		for _, test := range check.Tests {
			if test.Status == runs.TestFailed || test.Status == runs.TestMissing {
				if remainingBytes -= len(test.Name) + len(`"",`); remainingBytes < 0 {
					unlisted = Unknown
					continue
				}
				failuresByCheck[check.Name] = append(failuresByCheck[check.Name], test.Name)
			}
			if test.Status != runs.TestSkipped {
				entry.Hashes = append(entry.Hashes, hashName(test.Name)...)
			}
		}
		if isDuplicate {
			unlisted = min(unlisted, entry.Unlisted)
		}
		entry.Hashes = bytes.Join(slices.SortedFunc(slices.Chunk(entry.Hashes, hashBytes), bytes.Compare), nil)
		slices.Sort(failuresByCheck[check.Name])
		indexByCheck[check.Name] = checkIndex{entry.Hashes, unlisted}
	}
	return encodeMap(failuresByCheck), encodeMap(indexByCheck)
}

func encodeMap[T any](byCheck map[string]T) string {
	if len(byCheck) == 0 {
		return ""
	}
	data, _ := json.Marshal(byCheck, json.Deterministic(true)) // A stored record's text is valid UTF-8.
	return string(data)
}

// Failures is a decoded FailuresColumn.
type Failures map[string][]string

// Index is a decoded IndexColumn.
type Index map[string]checkIndex

// GetOutcome returns the result of a test in the run that has these columns.
func GetOutcome(failures Failures, index Index, checkName, testName string) Outcome {
	if _, found := slices.BinarySearch(failures[checkName], testName); found {
		return Failed
	}
	hashes, hash := index[checkName].Hashes, hashName(testName)
	if _, found := sort.Find(len(hashes)/hashBytes, func(i int) int { return bytes.Compare(hash, hashes[i*hashBytes:][:hashBytes]) }); found {
		return Passed
	}
	return index[checkName].Unlisted
}
