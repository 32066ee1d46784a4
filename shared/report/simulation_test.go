package report

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"git.example/cabinet.git/shared/stats"
)

// scoresAt draws runs of a case whose checks each pass with the given chance.
func scoresAt(random *rand.Rand, chance float64, checks, repeats int) []float64 {
	scores := make([]float64, repeats)
	for i := range scores {
		for range checks {
			if random.Float64() < chance {
				scores[i]++
			}
		}
		scores[i] /= float64(checks)
	}
	return scores
}

// Cases differ in how hard they are, and in how much of A's lead they show.
func TestIntervalsCoverTheTrueDifference(t *testing.T) {
	const trials = 4000
	for _, tt := range []struct {
		cases, repeats, checks int
		lead, spread           float64
	}{
		{5, 5, 1, 0.1, 0.2}, {5, 5, 1, 0, 0}, {5, 1, 1, 0.1, 0.1}, {5, 3, 4, 0.1, 0.2}, {5, 20, 1, 0.1, 0.2}, {5, 1, 10, 0, 0.3},
		{3, 5, 4, 0.1, 0.2}, {10, 3, 1, 0.15, 0.1}, {40, 1, 1, 0.1, 0.2}, {1, 10, 1, 0.1, 0}, {1, 5, 4, 0.1, 0},
	} {
		t.Run(fmt.Sprintf("%+v", tt), func(t *testing.T) {
			random, covered := rand.New(rand.NewPCG(9, 5)), 0.0
			for range trials {
				p := make(pairing, tt.cases)
				for i := range p {
					ease, lead := 0.3+0.4*random.Float64(), tt.lead+tt.spread*(random.Float64()-random.Float64())
					p[i] = stats.Stratum{A: scoresAt(random, ease+lead, tt.checks, tt.repeats), B: scoresAt(random, ease, tt.checks, tt.repeats)}
				}
				if p.difference().Interval.Holds(tt.lead) {
					covered++
				}
			}
			if t.Logf("coverage %.3f", covered/trials); covered/trials < 0.93 || covered/trials > 0.975 {
				t.Error("want about 0.95")
			}
		})
	}
}

func TestAnUnchangedStudyRarelyRegressesAndAWorseOneUsuallyDoes(t *testing.T) {
	regressions := func(members int, fall float64) (share float64) {
		const trials = 600
		random := rand.New(rand.NewPCG(3, 8))
		for range trials {
			models := []string{"a", "b", "c", "d"}[:members]
			before, now := newStudy(5, models...), newStudy(5, models...)
			for cell := range members * 5 {
				ease := 0.5 + 0.5*random.Float64()
				before.add(cell/5, cell%5, "", scoresAt(random, ease, 1, 5)...)
				now.add(cell/5, cell%5, "", scoresAt(random, ease-fall, 1, 5)...)
			}
			for _, m := range now.Against(*before).Members {
				if m.Verdict == Regressed {
					share += 1.0 / trials
					break
				}
			}
		}
		return share
	}
	if one, four, worse := regressions(1, 0), regressions(4, 0), regressions(1, 0.5); one > 0.04 || four > 0.04 || worse < 0.9 {
		t.Errorf("false alarms %.3f with one member and %.3f with four; a fall of 50 points is caught %.3f of the time", one, four, worse)
	}
}
