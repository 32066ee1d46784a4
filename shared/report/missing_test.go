package report

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

func repeatScore(score float64, count int) []float64 { return slices.Repeat([]float64{score}, count) }

func TestMissingRuns_CouldChangeLeader(t *testing.T) {
	s := newStudy(1, "a", "b")
	s.RunsPerCell = 10
	s.add(0, 0, "1 1", repeatScore(1, 5)...)
	s.add(1, 0, "1 1", append(repeatScore(1, 7), 0, 0, 0)...)
	r := s.Report()
	same(t, "bounds", *r.Members[0].Bounds, "{5 0.5 1}")
	same(t, "bounds of a complete member", r.Members[1].Bounds, "<nil>")
	if !strings.HasSuffix(r.Summary, "The 5 runs left out could change this verdict. From the worst score to the best, the means would be: a 50% to 100% and b 70%.") {
		t.Errorf("summary = %q", r.Summary)
	}
}

func TestMissingRuns_CouldChangeDifference(t *testing.T) {
	for _, tt := range []struct {
		name        string
		runsPerCell int
		expected    bool
	}{{"1 of 21 missing", 21, false}, {"20 of 40 missing", 40, true}} {
		s := newStudy(1, "a", "b")
		s.RunsPerCell = tt.runsPerCell
		s.add(0, 0, "1 1", repeatScore(1, 20)...)
		s.add(1, 0, "1 1", repeatScore(0, 20)...)
		r := s.Report()
		if d := r.Differences[0]; !d.Apart || d.CouldChangeVerdict != tt.expected || r.Missing.CouldChangeVerdict != tt.expected || noted(r, "could not change") == tt.expected {
			t.Errorf("%s: difference %+v, missing %+v, notes %q", tt.name, d, r.Missing, r.Notes)
		}
	}
}

func TestMissingRuns_ExcludeRetriedAttemptsAndCasesWithoutChecks(t *testing.T) {
	s := newStudy(2, "a")
	s.RunsPerCell = 2
	s.add(0, 0, "1 1", 1, 0, 0)
	s.last().Status.State, s.last().Counted = runs.Infrastructure, false
	s.add(0, 1, "1 1", 0)
	s.last().Score = nil
	if r := s.Report(); r.Missing != nil || r.Members[0].Bounds != nil {
		t.Errorf("missing = %+v, bounds = %+v; expected neither", r.Missing, r.Members[0].Bounds)
	}
}

func TestMissingRuns_BoundsContainCompleteStudy(t *testing.T) {
	random, stableCount := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 500 {
		complete, partial := newStudy(4, "a", "b", "c"), newStudy(4, "a", "b", "c")
		complete.RunsPerCell, partial.RunsPerCell = 5, 5
		for cell := range 12 {
			for range 5 {
				score := min(1, random.Float64()+0.3*float64(cell%3))
				if complete.add(cell%3, cell/3, "1 1", score); random.Float64() > 0.04 {
					partial.add(cell%3, cell/3, "1 1", score)
				}
			}
		}
		expected, actual := complete.Report(), partial.Report()
		for i, member := range actual.Members {
			if low, high := member.getScoreRange(); *expected.Members[i].MeanScore < low-1e-9 || *expected.Members[i].MeanScore > high+1e-9 {
				t.Fatalf("trial %d: mean %v is outside %v to %v", trial, *expected.Members[i].MeanScore, low, high)
			}
		}
		if actual.Missing != nil && !actual.Missing.CouldChangeVerdict {
			if stableCount++; actual.Ranking[0] != expected.Ranking[0] {
				t.Fatalf("trial %d: the leader changed although %q", trial, actual.Missing.Sentence)
			}
		}
	}
	if stableCount == 0 {
		t.Error("no trial had a verdict that its missing runs could not change")
	}
}

func TestBaseline_MissingRunsCouldHideRegression(t *testing.T) {
	before, now := newStudy(1, "a"), newStudy(1, "a")
	before.RunsPerCell, now.RunsPerCell = 10, 10
	before.add(0, 0, "1 1", repeatScore(1, 10)...)
	now.add(0, 0, "1 1", repeatScore(1, 4)...)
	actual := now.Against(*before).Members[0]
	same(t, "verdict", actual.Verdict, "too_few_runs")
	same(t, "bounds", *actual.Bounds, "{6 -0.6 0}")
	now.add(0, 0, "1 1", repeatScore(1, 5)...)
	same(t, "verdict with 1 run missing", now.Against(*before).Members[0].Verdict, "no_change")
}

func TestBaseline_ComparesCasesAcrossVersions(t *testing.T) {
	noisy := []float64{1, 0, 1, 0, 1}
	for _, tt := range []struct {
		name                                               string
		changedBefore, changedNow, othersBefore, othersNow []float64
		expected                                           Verdict
	}{
		{"fall on the changed case among noisy ones", repeatScore(1, 5), repeatScore(0, 5), noisy, noisy, Regressed},
		{"no fall", repeatScore(1, 5), repeatScore(1, 5), noisy, noisy, NoChange},
		{"rise on the changed case beside a fall", repeatScore(0, 5), repeatScore(1, 5), repeatScore(1, 5), repeatScore(0.9, 5), Regressed},
		{"no runs of the new version", repeatScore(1, 5), nil, noisy, noisy, TooFewRuns},
	} {
		before, now := newStudy(10, "a"), newStudy(10, "a")
		before.Cases[0].Version, now.Cases[0].Version = "v1", "v2"
		before.add(0, 0, "1 1", tt.changedBefore...)
		now.add(0, 0, "1 1", tt.changedNow...)
		for testCase := 1; testCase < 10; testCase++ {
			before.add(0, testCase, "1 1", tt.othersBefore...)
			now.add(0, testCase, "1 1", tt.othersNow...)
		}
		actual := now.Against(*before)
		same(t, tt.name, actual.Members[0].Verdict, string(tt.expected))
		same(t, tt.name+": changed cases", actual.ChangedCases, "[{0 v1}]")
	}
}

func TestBaseline_ListsDroppedCasesAndMembers(t *testing.T) {
	before, now := newStudy(3, "a", "b"), newStudy(2, "a")
	now.Cases[1].Variant = "terse"
	actual := now.Against(*before)
	same(t, "dropped cases", actual.DroppedCases, "[case-1@ case-2@]")
	same(t, "dropped members", actual.DroppedMembers, "[b]")
	same(t, "notes, one of them on the new case", len(actual.Notes), "4")
}

func TestSummary_ShowsBilledCostBeyondATenth(t *testing.T) {
	for costs, expected := range map[string]string{
		"1 1.1":  "Solo on a scores 100%, at $1 a run.",
		"1 0.9":  "Solo on a scores 100%, at $1 a run.",
		"1 1.11": "Solo on a scores 100%, at $1 a run at list prices and $1.11 as billed.",
		"1 0.89": "Solo on a scores 100%, at $1 a run at list prices and $0.89 as billed.",
		"0 0.01": "Solo on a scores 100%, at $0 a run at list prices and $0.01 as billed.",
	} {
		s := newStudy(1, "a")
		s.add(0, 0, costs, 1)
		same(t, costs, s.Report().Summary, expected)
	}
	s := newStudy(1, "a")
	s.add(0, 0, "1 1", 1)
	s.last().Metrics.Cost.Actual, s.last().Metrics.Cost.AtLeast = nil, new(money.MustParse("2"))
	same(t, "partly known bill", s.Report().Summary, "Solo on a scores 100%, at $1 a run at list prices and at least $2 as billed.")
}

func TestOutdatedRuns_AreNamedSo(t *testing.T) {
	s := newStudy(1, "current", "edited", "mixed", "deleted")
	s.Current = []CurrentConfig{{Fingerprint: "new"}, {Fingerprint: "new"}, {Fingerprint: "new"}, {}}
	for member, fingerprints := range [][]string{{"new"}, {"old"}, {"old", "new"}, {"old"}} {
		for _, fingerprint := range fingerprints {
			s.add(member, 0, "1 1", 1)
			s.last().Subject.Fingerprint = fingerprint
		}
	}
	r := s.Report()
	for i, expected := range []string{"current", "edited (outdated)", "mixed (partly outdated)", "deleted (outdated)"} {
		same(t, "name", r.Members[i].Name, expected)
	}
	if !strings.HasPrefix(r.Summary, "These figures are outdated: the configuration of 3 of the 5 runs") {
		t.Errorf("summary = %q", r.Summary)
	}
}

func TestSumSpend_IncludesUncountedAttempts(t *testing.T) {
	newAttempt := func(counted bool, cost runs.RunCost) runs.Attempt {
		card := &runs.RunRecord{}
		card.Counted, card.Metrics.Cost = counted, cost
		return runs.Attempt{Started: true, Card: card}
	}
	results := runs.LaunchResults{Attempts: []runs.Attempt{
		newAttempt(true, runs.RunCost{Actual: new(money.MustParse("0.72"))}), newAttempt(false, runs.RunCost{Actual: new(money.MustParse("0.16"))}), {},
	}}
	known, complete := sumSpend(results)
	same(t, "spend", []any{known, complete}, "[0.88 true]")
	results.Attempts = append(results.Attempts, newAttempt(false, runs.RunCost{AtLeast: new(money.MustParse("0.1"))}))
	known, complete = sumSpend(results)
	same(t, "spend with a partly known bill", []any{known, complete}, "[0.98 false]")
}

func TestBudgetStop_CountsRunsCutShortAndNeverStarted(t *testing.T) {
	cutShort := &runs.RunRecord{Status: runs.RunStatus{State: runs.RunCanceled, StoppedByBudget: true}}
	r := studyOf(runs.LaunchResults{
		Launch: runs.LaunchRecord{
			Runs: 1, Members: []runs.MemberSketch{{Preset: "A"}, {Preset: "B"}},
			Cases: []runs.PinnedCase{{Slug: "x", Version: "v1"}, {Slug: "y", Version: "v1"}},
		},
		Sets: make([]capset.Set, 2),
		Attempts: []runs.Attempt{
			{State: runs.Canceled},
			{Member: 1, State: runs.Canceled, StoppedByBudget: true, Started: true, Card: cutShort},
			{Case: 1, State: runs.Canceled, StoppedByBudget: true},
			{Member: 1, Case: 1, State: runs.Canceled, StoppedByBudget: true},
		},
	}).Report()
	same(t, "sentence", r.BudgetStop.Sentence, "The budget stopped 3 of 4 runs: 1 of A and 2 of B; 1 on x@v1 and 2 on y@v1.")
	same(t, "left out", r.LeftOut, "[{canceled 1 1 run canceled} {budget 3 3 runs stopped by the budget}]")
}
