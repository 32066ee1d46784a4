package runs

import (
	"context"
	"time"

	"git.example/cabinet.git/shared/counter"
	"git.example/cabinet.git/shared/money"
)

// CabinetStats sums up every recorded run, of any harness and in any state.
type CabinetStats struct {
	Runs        int64        `json:"runs"`
	CountedRuns int64        `json:"countedRuns"`
	Tokens      TokenTotal   `json:"tokens"`
	Cost        CostTotal    `json:"cost" doc:"At list prices."`
	Billed      CostTotal    `json:"billed" doc:"The total includes the known part of each bill that is not wholly known."`
	TestCases   int          `json:"testCases" doc:"Distinct slugs."`
	Models      int          `json:"models" doc:"Distinct canonical ids."`
	Weekly      []WeeklyRuns `json:"weekly" doc:"The last 52 weeks, oldest first, by the runs' start."`
}

// TokenTotal is the tokens of the runs that reported any.
type TokenTotal struct {
	Total          int64 `json:"total"`
	UnreportedRuns int64 `json:"unreportedRuns"`
}

// CostTotal is the cost of the runs whose cost is known.
type CostTotal struct {
	Total          money.USD `json:"total" doc:"USD."`
	UnreportedRuns int64     `json:"unreportedRuns"`
}

// WeeklyRuns counts the runs of one week.
type WeeklyRuns struct {
	WeekStart string `json:"weekStart" format:"date" doc:"A Monday, in UTC."`
	Runs      int64  `json:"runs"`
}

var billedID = counter.ID{Group: totalsID.Group, Name: "billed"}

// groups reads the totals and then whole groups of counters.
func (a Archive) groups(ctx context.Context, names ...string) (totals map[string]counter.Sums, groups []map[string]counter.Sums, err error) {
	totals, err = counter.Group(ctx, a.ports.Table, totalsID.Group, "")
	groups = make([]map[string]counter.Sums, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		groups[i], err = counter.Group(ctx, a.ports.Table, names[i], "")
	}
	return totals, groups, err
}

// CabinetStats reads the totals. Like the other statistics it needs counter.ReadAccess.
func (a Archive) CabinetStats(ctx context.Context) (CabinetStats, error) {
	totals, groups, err := a.groups(ctx, caseGroup, modelGroup)
	if err != nil {
		return CabinetStats{}, err
	}
	all, billed := totals[totalsID.Name], totals[billedID.Name]
	stats := CabinetStats{
		Runs: all.Counts["runs"], CountedRuns: all.Counts["counted"], TestCases: len(groups[0]), Models: len(groups[1]),
		Tokens: TokenTotal{all.Counts["tokens"], all.Counts["withoutTokens"]},
		Cost:   CostTotal{all.Cost, all.Counts["withoutCost"]}, Billed: CostTotal{billed.Cost, billed.Counts["withoutCost"]},
	}
	const weeks = 52
	monday := func(weeksAgo int) string {
		return weekOf(a.ports.Now()).AddDate(0, 0, -7*weeksAgo).Format(time.DateOnly)
	}
	weekly, err := counter.Group(ctx, a.ports.Table, weekGroup, monday(weeks))
	for ago := weeks - 1; ago >= 0; ago-- {
		stats.Weekly = append(stats.Weekly, WeeklyRuns{monday(ago), weekly[monday(ago)].Counts["runs"]})
	}
	return stats, err
}
