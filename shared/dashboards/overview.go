package dashboards

import (
	"git.example/cabinet.git/shared/tcq"
	"git.example/cabinet.git/shared/tcq/syntax"
)

// OverviewID is the id of the built-in dashboard, which is not stored and cannot be changed.
const OverviewID = "overview"

func overview() Dashboard {
	panel := func(title string, width int, query string) Panel { return Panel{title, width, View{Query: query}} }
	return Dashboard{Stamp{ID: OverviewID, Version: OverviewID}, DashboardInput{
		Heading{Name: "Overview", Description: "What ran, how it ended and what it cost.", RangeID: syntax.AllTime},
		[]Panel{
			panel("Runs over time", 12, "| stats count() as runs by bucket(started, 1d)"),
			panel("Runs by state", 6, "| stats count() as runs by state"),
			panel("Runs by ceiling hit", 6, "| stats count() as runs by limit"),
			panel("Runs by model", 6, "| stats count() as runs by model"),
			panel("Runs by configuration", 6, "| stats count() as runs by preset"),
			panel("Median session time by model", 6, "| stats median(metric.sessionSeconds) as time by model | sort time desc"),
			panel("List and billed cost of counted runs by model", 6, "counted:true | stats sum(metric.cost) as list, sum(metric.costActual) as billed by model | sort list desc"),
			panel("Ran out of context, by configuration", 12, "| stats avg(summary.ranOutOfContext) as rate by preset | sort rate desc"),
		},
	}}
}

// Requests returns the batch that fills the panels, in their order.
func (d DashboardInput) Requests() []tcq.Request {
	requests := make([]tcq.Request, len(d.Panels))
	for i, panel := range d.Panels {
		requests[i] = tcq.Request{Text: &panel.Query, RangeID: d.RangeID, Panel: true}
	}
	return requests
}
