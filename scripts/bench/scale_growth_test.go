package bench

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// mayGrow holds the calls whose storage may grow faster than what they send and return, and why.
var mayGrow = []struct{ calls, reason string }{
	{"/gg/query|/gg/fields|cabinet (query|fields|queries (run|save)|dashboards (show|add))|compact-runs", "Reads the columns of every run"},
	{"refresh|snapshot|of every model", "Covers the whole catalog"},
	{"/exports|cabinet (export|import)", "Moves everything"},
	{"collect-case-files", "Reads every case version, to find the files that are still in use"},
	{"/stats/cabinet", "Counts the models and the cases that have runs"},
	{"/models/openrouter/search", "Searches all that OpenRouter lists"},
	{"/coverage-plans/summary", "Sums up the cells of each plan"},
	{"(/report|/shortfall|launches/{id}|cabinet (plans|study) report|cabinet jobs watch)` of the large", "Sums up all the runs or cells of its subject"},
	{"(POST /gg/launches|/status|cabinet configs (push|pull))` " + ofTeam, "Reads or stores the whole configuration"},
	{"(monitor/module|monitor/requests/{number}|cabinet runs show)` " + ofLongRun, "Reads the history of an agent or a module"},
	{misspelt, "Compares it with every name, to offer the nearest"},
	{"cabinet (runner|study run|models probe`|models probes cancel)|Worker `probe`", "Polls or writes as time passes, so its counts vary"},
}

func reasonToGrow(name string) string {
	for _, allowed := range mayGrow {
		if regexp.MustCompile(allowed.calls).MatchString(name) {
			return allowed.reason
		}
	}
	return ""
}

// growth holds a home's results at a size and at ten times it.
type growth [2]results

func (g growth) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g[0])), func(name string) bool { return g[1][name] == nil })
}

// outgrows reports whether a figure grew by more than the factor and the slack, beyond the growth of what was moved.
func outgrows(before, after sample, which int, factor, slack float64) bool {
	moved := max(1, after[movedKB]/max(before[movedKB], 0.001))
	return after[which] > before[which]*moved*factor+slack
}

// storageGrowth describes each count that outgrows what the call moves, in the first round or in later ones.
// There is some slack where the larger installation's names and sums are a little longer, or its pages fuller.
func (g growth) storageGrowth(name string) (grown []string) {
	first, later := [2]sample{g[0][name][0], g[1][name][0]}, [2]sample{g[0].later(name), g[1].later(name)}
	tripFactor := 1.0
	if later[1][movedKB] > 2*later[0][movedKB] {
		tripFactor = 1.2
	}
	objectSlack := 16.0
	if strings.Contains(name, ofLongRun) {
		objectSlack = 256 // An event is read with the compressed block that holds it, which a short run does not fill.
	}
	for _, count := range []struct {
		which         int
		name          string
		factor, slack float64
	}{{roundTrips, "round trips", tripFactor, 0}, {readUnits, "read units", 1.2, 2}, {writeUnits, "write units", 1.2, 2}, {objectKB, "KB of objects", 1.2, objectSlack}} {
		for _, pair := range [][2]sample{later, first} {
			if outgrows(pair[0], pair[1], count.which, count.factor, count.slack) {
				grown = append(grown, fmt.Sprintf("%.0f → %.0f %s", pair[0][count.which], pair[1][count.which], count.name))
				break
			}
		}
	}
	return grown
}

func (g growth) check(t testing.TB) {
	for _, name := range g.names() {
		if grown := g.storageGrowth(name); grown != nil && reasonToGrow(name) == "" {
			t.Errorf("%s grows with data that it does not return: %v", name, grown)
		}
	}
}
