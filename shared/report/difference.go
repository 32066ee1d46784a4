package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"git.example/cabinet.git/shared/stats"
	"git.example/cabinet.git/shared/written"
)

// significance is one tail of a 95% interval.
const significance = 0.025

// pairing is two sides' scores on the cases that they share.
type pairing []stats.Stratum

func pair(a, b [][]float64) (p pairing) {
	for i := range a {
		if len(a[i]) > 0 && len(b[i]) > 0 {
			p = append(p, stats.Stratum{A: a[i], B: b[i]})
		}
	}
	return p
}

func (p pairing) swapped() pairing {
	other := make(pairing, len(p))
	for i, s := range p {
		other[i] = stats.Stratum{A: s.B, B: s.A}
	}
	return other
}

// difference is A less B, without its sentence.
func (p pairing) difference() Difference {
	d := Difference{Cases: len(p)}
	if len(p) == 0 {
		return d
	}
	byCase := make([]float64, len(p))
	for i, s := range p {
		byCase[i] = stats.Mean(s.A) - stats.Mean(s.B)
	}
	if d.Points = new(stats.Mean(byCase)); math.Abs(*d.Points) < 1e-12 {
		*d.Points = 0
	}
	if len(p) > 1 {
		d.Interval = stats.MeanInterval(byCase).Within(-1, 1)
	} else if len(p[0].A) > 1 && len(p[0].B) > 1 {
		d.Interval = stats.WelchInterval(p[0].A, p[0].B).Within(-1, 1)
	}
	return d
}

// between compares two members, and puts the one that scores higher first.
func between(members []MemberFigures, sheets []scoreSheet, a, b int) MemberDifference {
	p := pair(sheets[a].scores, sheets[b].scores)
	d := MemberDifference{A: a, B: b, Difference: p.difference()}
	if d.Points != nil && *d.Points < 0 {
		p = p.swapped()
		d = MemberDifference{A: b, B: a, Difference: p.difference()}
	}
	d.Apart = d.getLeadSign() != 0
	d.Sentence = d.sentence(members[d.A].Name, members[d.B].Name, stats.ChanceOfLead(p) < significance)
	extremes, bounds := pairExtremes(sheets[d.A], sheets[d.B])
	d.Bounds = bounds
	d.CouldChangeVerdict = slices.ContainsFunc(extremes, func(extreme pairing) bool { return extreme.difference().getLeadSign() != d.getLeadSign() })
	if d.CouldChangeVerdict {
		d.Sentence += d.describeBounds()
	}
	return d
}

// getLeadSign is the sign of the difference if its interval excludes 0, and otherwise 0.
func (d Difference) getLeadSign() int {
	if d.Interval == nil || d.Interval.Holds(0) {
		return 0
	}
	return cmp.Compare(*d.Points, 0)
}

func (d MemberDifference) sentence(a, b string, leadsOnTheseCases bool) string {
	switch {
	case d.Points == nil:
		return fmt.Sprintf("%s and %s have no scored case in common.", a, b)
	case d.Interval == nil:
		return fmt.Sprintf("These runs cannot tell %s from %s: one case needs two runs of each.", a, b)
	case d.Apart && d.Cases == 1:
		return fmt.Sprintf("On this one case, %s scores %s higher than %s %s.", a, points(*d.Points), b, d.formatInterval())
	case d.Apart:
		return fmt.Sprintf("%s scores %s higher than %s over %s %s.", a, points(*d.Points), b, written.Count(d.Cases, "case"), d.formatInterval())
	case leadsOnTheseCases && d.Cases > 1:
		return fmt.Sprintf("%s scored %s higher than %s on these %s, but they cannot tell whether that holds on others %s.",
			a, points(*d.Points), b, written.Count(d.Cases, "case"), d.formatInterval())
	}
	return fmt.Sprintf("These runs cannot tell %s from %s: they differ by %s over %s %s.", a, b, points(*d.Points), written.Count(d.Cases, "case"), d.formatInterval())
}

func (d Difference) formatInterval() string {
	return fmt.Sprintf("(95%% interval %s to %s)", hundredths(d.Interval.Low), hundredths(d.Interval.High))
}

// hundredths shows a score out of 100. A value near 0 keeps a digit, so that its side of 0 shows.
func hundredths(score float64) string {
	if math.Abs(score) < 0.0005 {
		return strconv.FormatFloat(score*100, 'g', 1, 64)
	}
	return strconv.FormatFloat(math.Round(score*1000)/10, 'f', -1, 64)
}

func points(score float64) string {
	if text := hundredths(score); text != "1" {
		return text + " points"
	}
	return "1 point"
}
