package outcomes

import (
	"flag"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

var (
	studyCount       = flag.Uint64("studies", 60, "how many studies to run against `cabinet serve`")
	lambdaStudyCount = flag.Uint64("lambda-studies", 20, "how many studies to run against the Lambda functions")
	firstSeed        = flag.Uint64("first", 1, "the first study's seed")

	modelIDs = slices.Sorted(maps.Keys(trueScores))
)

func TestMain(m *testing.M) {
	sandbox.Main()
	slog.SetDefault(slog.New(slog.DiscardHandler))
	servertest.Main(m)
}

// study is one launch of every member.
type study struct {
	seed              uint64
	launchID          string
	budget, worstCase money.USD
	// ampleBudget is decided before the study runs, since a budget that stops the expensive runs also shifts the scores.
	ampleBudget bool
}

func (w *world) launchStudy(seed uint64) study {
	s, request := study{seed: seed, budget: maxCost.Times(100), ampleBudget: seed%4 > 0}, w.request
	if !s.ampleBudget {
		s.budget = maxCost.Add(money.MustParse("0.01").Times(rand.New(rand.NewPCG(seed, 0)).Int64N(10)))
	}
	request.Budget, request.DryRun = &s.budget, true
	s.worstCase = *servertest.Read[launch.FanOutResult](w.user.Do("POST /gg/launches", request)).WorstCase
	request.DryRun = false
	w.mu.Lock() // No runner may draw an attempt before its launch has a seed.
	defer w.mu.Unlock()
	s.launchID = servertest.Read[launch.FanOutResult](w.user.Do("POST /gg/launches", request)).LaunchID
	w.seeds[s.launchID] = seed
	return s
}

// waitUntil polls, since other processes share no clock with the test. It reports whether done came to hold.
func waitUntil(timeout time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(timeout); !done(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (w *world) runStudies(count uint64) *audit {
	const batchSize, timeout = 20, 5 * time.Minute
	a := &audit{violations: map[string][]string{}, scores: map[string][]float64{}, seen: map[string]int{}}
	for first := uint64(0); first < count; first += batchSize {
		var studies []study
		for i := first; i < min(first+batchSize, count); i++ {
			studies = append(studies, w.launchStudy(*firstSeed+i))
		}
		for _, s := range studies {
			if !waitUntil(timeout, func() bool { return w.readReport(s).Unfinished == 0 && !w.hasUnpricedRuns(s) }) {
				w.t.Fatalf("seed %d: the jobs or their look-ups did not end", s.seed)
			}
		}
		bills := w.sumBillsByJob()
		for _, s := range studies {
			w.auditStudy(a, s, bills)
		}
	}
	var total money.USD
	if !waitUntil(timeout, func() bool {
		total = servertest.Read[runs.CabinetStats](w.user.Do("GET /stats/cabinet", nil)).Billed.Total
		return total.Equal(a.bill)
	}) {
		a.addViolation(wrongBill, "the statistics total %s USD, and the bill is %s", total, a.bill)
	}
	return a
}

// hasUnpricedRuns reports whether a look-up for one of the study's runs has yet to finish.
func (w *world) hasUnpricedRuns(s study) bool {
	return slices.ContainsFunc(servertest.Pages[runs.RunRecord](w.user, "/runs?launch="+s.launchID), func(r runs.RunRecord) bool { return r.Metrics.Cost.AtMost != nil })
}

func TestStudies_HaveUnbiasedScoresAndExactSpend(t *testing.T) {
	for name, tt := range map[string]struct {
		start startTarget
		count uint64
	}{"serve": {startServe, *studyCount}, "lambda": {startLambda, *lambdaStudyCount}, "moto": {startLambdaOverMoto, 2}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tt.start, plantedBug{})
			a := w.runStudies(tt.count)
			t.Logf("%s Billed %s USD. Faults and states: %v", a.auditScores(w.request.Runs), a.bill, a.seen)
			for promise, violations := range a.violations {
				t.Errorf("%s:\n%s", promise, strings.Join(violations, "\n"))
			}
			for _, kind := range []string{"outage", "silence", "garbled call", "throttle", "cut", "billed 502", "stall", "no cost", "timed_out", "harness_error", "limit_exceeded"} {
				if tt.count >= 50 && a.seen[kind] == 0 {
					t.Errorf("no run met %q", kind)
				}
			}
		})
	}
}

func TestPlantedBugs_AreCaught(t *testing.T) {
	for promise, bug := range map[string]plantedBug{
		bias:      {`"state":"timed_out"`, `"state":"infrastructure"`},
		overspend: {`"max_tokens"`, `"max_tokenz"`},
	} {
		t.Run(promise, func(t *testing.T) {
			violations := newWorld(t, startServe, bug).runStudies(20).violations
			if t.Log(violations); len(violations[promise]) == 0 || len(violations) > 1 {
				t.Errorf("violations = %v, expected only %s", violations, promise)
			}
		})
	}
}
