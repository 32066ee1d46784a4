// Package functions is the route table: every endpoint and worker that Cabinet
// has. Whatever is listed here is served locally, deployed as a Lambda function
// with a role of its own, and described in OpenAPI.
package functions

//go:generate go test -run TestOpenAPIIsCurrent -update

import (
	"sync"

	"git.example/cabinet.git/functions/accounts"
	"git.example/cabinet.git/functions/cases"
	"git.example/cabinet.git/functions/configs"
	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/functions/jobs"
	"git.example/cabinet.git/functions/launches"
	"git.example/cabinet.git/functions/models"
	"git.example/cabinet.git/functions/runs"
	"git.example/cabinet.git/functions/stats"
	"git.example/cabinet.git/functions/system"
	"git.example/cabinet.git/functions/transfers"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/transfer"
)

// Area is a group of functions that is deployed as one stack.
type Area struct {
	Name      string
	Endpoints []endpoint.Endpoint
	Workers   []endpoint.Worker
}

// Areas returns the route table.
// It is built once, and must not be changed.
func Areas() []Area { return builtAreas() }

var builtAreas = sync.OnceValue(buildAreas)

func buildAreas() []Area {
	type (
		endpoints = []endpoint.Endpoint
		workers   = []endpoint.Worker
	)
	areas := []Area{
		{"system", endpoints{system.Healthz, system.Config, system.OpenAPI}, workers{system.Sweeper}},
		{"accounts", endpoints{accounts.CreateSession, accounts.Invite, accounts.Me, accounts.MintToken, accounts.ListTokens, accounts.RevokeToken}, nil},
		{"models", endpoints{
			models.List, models.Get, models.LookUp, models.Create, models.Put, models.Delete, models.History,
			models.Fill, models.Search, models.Import, models.Candidates, models.Preview,
			models.FetchLogo, models.Logo, models.Refresh, models.RefreshStatus, models.Seed,
		}, workers{models.Refresher, models.Publisher, models.Observer}},
		{"configs", endpoints{
			configs.List, configs.Get, configs.Create, configs.Put, configs.Delete, configs.Check, configs.Vocabulary,
			configs.ListAgents, configs.GetAgent, configs.CreateAgent, configs.PutAgent, configs.DeleteAgent,
			configs.GetFile, configs.GetAgentFile, configs.ReadFile, configs.ReadAgentFile, configs.Diff, configs.Fresh, configs.BuiltInPrompt, configs.CheckAgent,
		}, nil},
		{"cases", endpoints{cases.List, cases.Versions, cases.Get, cases.Put, cases.Delete, cases.Upload, cases.Download}, workers{cases.Collector}},
		{"launches", endpoints{launches.Run, launches.FanOut, launches.List, launches.Get, launches.Cancel, launches.Rescore}, nil},
		{"jobs", endpoints{
			jobs.List, jobs.Active, jobs.Get, jobs.Request, jobs.Cancel, jobs.CancelWaiting, jobs.CancelActive, jobs.CancelAll,
			jobs.QueueStatus, jobs.Pause, jobs.Resume,
			jobs.Claim, jobs.Renew, jobs.Heartbeat, jobs.Case, jobs.AcquireValidation, jobs.StoreValidation, jobs.Checks, jobs.Append, jobs.Upload, jobs.Report,
		}, nil},
		{"dispatch", nil, workers{jobs.Dispatcher}},
		{"runs", endpoints{
			runs.List, runs.Get, runs.JobEvents, runs.Events, runs.Artifact, runs.Delete, runs.Import, stats.Cabinet, stats.Providers, stats.Accuracy,
		}, workers{runs.Settler, jobs.Reconciler, stats.Folder}},
		monitorArea(), probesArea(), queriesArea(), dashboardsArea(), plansArea(), reportsArea(),
	}
	return append(areas, Area{"transfer", transfers.Endpoints(transfer.Moving(Grants(areas))), workers{transfers.Clearer}})
}

// Grants returns every grant of the areas' functions, once.
func Grants(areas []Area) (all platform.Access) {
	seen := make(map[platform.Grant]bool, 64)
	add := func(access platform.Access) {
		for _, grant := range access {
			if !seen[grant] {
				seen[grant], all = true, append(all, grant)
			}
		}
	}
	for _, area := range areas {
		for _, e := range area.Endpoints {
			add(e.Access)
		}
		for _, w := range area.Workers {
			add(w.Access)
		}
	}
	return all
}

// Endpoints returns the endpoints of every area.
func Endpoints() (all []endpoint.Endpoint) {
	for _, area := range Areas() {
		all = append(all, area.Endpoints...)
	}
	return all
}

// Workers returns the workers of every area.
func Workers() (all []endpoint.Worker) {
	for _, area := range Areas() {
		all = append(all, area.Workers...)
	}
	return all
}
