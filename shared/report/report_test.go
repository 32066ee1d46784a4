package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

func newStudy(cases int, members ...string) *Study {
	s := &Study{}
	for i := range cases {
		s.Cases = append(s.Cases, CaseVariant{Slug: fmt.Sprint("case-", i)})
	}
	for _, model := range members {
		s.Members = append(s.Members, Identity{Preset: "Solo", Models: []string{model}})
	}
	return s
}

// add records a counted run for each score. Costs are "comparable billed".
func (s *Study) add(member, testCase int, costs string, scores ...float64) {
	listed, billed, _ := strings.Cut(costs, " ")
	for _, score := range scores {
		record := &runs.RunRecord{ID: fmt.Sprint("run-", len(s.Runs)), Score: &score}
		record.Status.State, record.Counted = runs.Completed, true
		if costs != "" {
			record.Metrics.Cost = runs.RunCost{Comparable: new(money.MustParse(listed)), Actual: new(money.MustParse(billed))}
		}
		s.Runs = append(s.Runs, Run{member, testCase, record})
	}
}

func (s *Study) last() *runs.RunRecord { return s.Runs[len(s.Runs)-1].RunRecord }

func same(t *testing.T, what string, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s = %s, want %s", what, text, want)
	}
}

func noted(r Report, phrase string) bool {
	return slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, phrase) })
}

func TestEveryCaseWeighsTheSame(t *testing.T) {
	s := newStudy(2, "a")
	s.add(0, 0, "0.1 0.2", 1, 1, 1, 0)
	s.add(0, 1, "0.3 0.3", 0.5, 0)
	m := s.Report().Members[0]
	same(t, "mean score", *m.MeanScore, "0.5")
	same(t, "pass@k", m.PassAtK, "[{1 0.375} {2 0.5}]")
	same(t, "comparable", m.Comparable, "{0.2 0.533333333333 <nil> 0}")
	same(t, "billed", m.Billed, "{0.25 0.666666666667 <nil> 0}")
}

func TestCostPerSolvedCaseIsTheTotalOverThoseSolved(t *testing.T) {
	s := newStudy(1, "a", "b")
	s.add(0, 0, "0.01 0.01", 1, 0, 0)
	s.add(1, 0, "0.01 0.01", 0.9, 0, 0)
	r := s.Report()
	same(t, "one of three solved", r.Members[0].Comparable.PerSolved, "0.03")
	same(t, "none solved", r.Members[1].Comparable.PerSolved, "<nil>")
}

func TestOnlyCountedRunsEnter(t *testing.T) {
	s := newStudy(2, "a")
	s.add(0, 0, "1 1", 1)
	for _, state := range []runs.Outcome{runs.Infrastructure, runs.Infrastructure, runs.RunCanceled, runs.HarnessError} {
		s.add(0, 0, "50 50", 0)
		s.last().Status.State, s.last().Counted = state, false
	}
	s.add(0, 0, "1 1", 0)
	s.last().Status.State, s.last().Score = runs.Hung, nil
	s.add(0, 1, "50 50", 0)
	s.last().Score = nil
	r := s.Report()
	same(t, "counted", r.Counted, "2")
	same(t, "score, with the model's unscored failure as 0", *r.Members[0].MeanScore, "0.5")
	same(t, "cost", r.Members[0].Billed.PerRun, "1")
	var reasons []string
	for _, out := range r.LeftOut {
		reasons = append(reasons, fmt.Sprint(out.Reason, " ", out.Runs))
	}
	same(t, "left out", reasons, "[infrastructure 2 canceled 1 retried 1 unscored 1]")
}

func TestAStudyWithoutChecksStillHasCosts(t *testing.T) {
	s := newStudy(1, "a", "b")
	s.add(0, 0, "2 2", 0)
	s.last().Score = nil
	r := s.Report()
	same(t, "cost", r.Members[0].Comparable, "{2 <nil> <nil> 0}")
	same(t, "score", r.Members[0].MeanScore, "<nil>")
	same(t, "differences", len(r.Differences), "0")
}

func TestAnUnknownCostIsNeverZero(t *testing.T) {
	s := newStudy(1, "a", "b")
	s.add(0, 0, "4 4", 1)
	s.add(0, 0, "", 1)
	s.last().Metrics.Cost.AtLeast = new(money.MustParse("1"))
	s.add(1, 0, "9 9", 0.5)
	r := s.Report()
	same(t, "comparable", r.Members[0].Comparable, "{<nil> <nil> 2 1}")
	same(t, "billed", r.Members[0].Billed, "{<nil> <nil> 2.5 1}")
	if r.Members[0].OnFrontier || !noted(r, "runs of a is unknown") {
		t.Errorf("a member of unknown cost: frontier %v, notes %q", r.Members[0].OnFrontier, r.Notes)
	}
}

func TestTheFrontierAndTheRankingTakeOnlyCompleteMembers(t *testing.T) {
	s := newStudy(2, "dear", "cheap", "poor", "partial", "idle")
	for testCase := range 2 {
		s.add(0, testCase, "3 3", 0.9)
		s.add(1, testCase, "1 4", 0.6)
		s.add(2, testCase, "2 2", 0.6)
	}
	s.add(3, 0, "0.1 0.1", 1)
	r := s.Report()
	var frontier []string
	for _, m := range r.Members {
		if m.OnFrontier {
			frontier = append(frontier, m.Name)
		}
	}
	same(t, "frontier", frontier, "[dear cheap]")
	same(t, "ranking", r.Ranking, "[0 1 2 3 4]")
	if !noted(r, "partial and idle") || !noted(r, "a run of cheap costs less than one of dear") || !strings.HasPrefix(r.Summary, "dear has") {
		t.Errorf("summary %q, notes %q", r.Summary, r.Notes)
	}
}

func TestDifferencesArePairedByCase(t *testing.T) {
	s := newStudy(5, "weak", "strong")
	for testCase, score := range []float64{0, 0.2, 0.4, 0.6, 0.8} {
		s.add(0, testCase, "1 1", score)
		s.add(1, testCase, "1 1", score+0.1+0.01*float64(testCase))
	}
	r := s.Report()
	same(t, "sentence", r.Differences[0].Sentence, "strong scores 12 points higher than weak over 5 cases (95% interval 10 to 14).")
	same(t, "summary", r.Summary, "strong has the highest mean score: 52%, at $1 a run. The runs tell it apart from every other member.")
}

func TestRepeatsOfAFewCasesDoNotPassForMoreCases(t *testing.T) {
	s := newStudy(3, "a", "b")
	for testCase, lead := range []float64{0.9, 0.1, 0} {
		s.add(0, testCase, "1 1", slices.Repeat([]float64{lead}, 50)...)
		s.add(1, testCase, "1 1", make([]float64, 50)...)
	}
	if d := s.Report().Differences[0]; d.Apart || !strings.Contains(d.Sentence, "on these 3 cases, but") {
		t.Errorf("difference = %+v", d)
	}
}

func TestPooledVersionsAreFlagged(t *testing.T) {
	s := newStudy(1, "a")
	for _, fingerprint := range []string{"old", "new", "new"} {
		s.add(0, 0, "1 1", 1)
		s.last().Subject.Fingerprint, s.last().Subject.HarnessVersion = fingerprint, "1"
	}
	same(t, "mixtures", s.Report().Members[0].Mixtures, "[{fingerprint [{new 2 run-1 []} {old 1 run-0 []}]}]")
}

func TestNamesTellMembersApart(t *testing.T) {
	var names []string
	for _, m := range named([]Identity{{Preset: "A", Models: []string{"x", "y"}}, {Preset: "A", Models: []string{"x", "y"}}, {Preset: "B", Models: []string{"x"}}, {Name: "Arm"}}) {
		names = append(names, m.Name)
	}
	same(t, "names", strings.Join(names, ","), "A on x + y,A on x + y (2),B on x,Arm")
}

func TestVerdictsAgainstABaseline(t *testing.T) {
	ones, zeros := []float64{1, 1, 1}, []float64{0, 0, 0}
	for _, tt := range []struct {
		name        string
		model       string
		before, now []float64
		want        Verdict
	}{
		{"a fall", "a", ones, zeros, Regressed},
		{"a fall with a new model", "b", ones, zeros, Regressed},
		{"a rise", "a", zeros, ones, Improved},
		{"the same", "a", ones, ones, NoChange},
		{"one slip", "a", ones, []float64{1, 1, 0}, NoChange},
		{"single runs", "a", ones[:1], zeros[:1], TooFewRuns},
		{"no baseline runs", "a", nil, zeros, TooFewRuns},
	} {
		before, now := newStudy(3, "a"), newStudy(2, tt.model)
		slices.Reverse(before.Cases)
		before.add(0, 0, "1 1", 0.3, 0.7)
		for testCase := range 2 {
			before.add(0, testCase+1, "1 1", tt.before...)
			now.add(0, testCase, "1 1", tt.now...)
		}
		same(t, tt.name, now.Against(*before).Members[0].Verdict, string(tt.want))
	}
	same(t, "matches", matchMembers(newStudy(0, "b", "x", "y").Members, newStudy(0, "a", "b").Members), "[1 -1 -1]")
	same(t, "matches of members that look alike", matchMembers(newStudy(0, "a", "a").Members, newStudy(0, "a", "a").Members), "[0 1]")
}

// hang records counted failures of the model that left no score.
func (s *Study) hang(member, testCase, times int) {
	for range times {
		s.add(member, testCase, "1 1", 0)
		s.last().Status.State, s.last().Score = runs.Hung, nil
	}
}

func TestUnscoredFailuresOnACaseThatTheBaselineScoredAreAFall(t *testing.T) {
	before, now, dead := newStudy(2, "a"), newStudy(2, "a"), newStudy(2, "a")
	for testCase := range 2 {
		before.add(0, testCase, "1 1", 1, 1, 1, 1)
		dead.hang(0, testCase, 4)
	}
	now.add(0, 0, "1 1", 1, 1, 1, 1)
	now.hang(0, 1, 4)
	same(t, "failing on one case", now.Against(*before).Members[0].Verdict, "regressed")
	same(t, "failing on both", dead.Against(*before).Members[0].Verdict, "regressed")
}

func TestMissingRunsDoNotPassForNoChange(t *testing.T) {
	whole, partial := newStudy(2, "a", "b"), newStudy(2, "a", "b")
	for cell := range 4 {
		if whole.add(cell/2, cell%2, "1 1", 1, 1, 1, 1); cell < 3 {
			partial.add(cell/2, cell%2, "1 1", 1, 1, 1, 1)
		}
	}
	for _, members := range [][]BaselineMember{whole.Against(*partial).Members, partial.Against(*whole).Members} {
		same(t, "verdicts", []Verdict{members[0].Verdict, members[1].Verdict}, "[no_change too_few_runs]")
	}
	other := newStudy(1, "a", "b")
	other.Cases[0].Slug = "other"
	other.add(0, 0, "1 1", 1, 1, 1, 1)
	same(t, "no case in common", other.Against(*whole).Members[0].Verdict, "not_compared")
}
