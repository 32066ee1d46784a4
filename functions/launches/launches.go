// Package launches holds the endpoints that enqueue runs and follow a launch.
package launches

import (
	"context"
	"net/http"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// Repeatable is embedded in the input of the routes that spend money.
type Repeatable struct {
	Key string `header:"Idempotency-Key" maxLength:"255" doc:"Repeating a request with the same key returns the first one's launch."`
}

func launcher(call *endpoint.Call) launch.Launcher {
	l := launch.New(call.Ports, call.Catalog(), call.Account)
	l.ExternalHarness = call.ExternalHarness()
	return l
}

type runInput struct {
	Repeatable
	endpoint.JSON[launch.RunRequest]
}

// Run enqueues one run of a bound set.
var Run = endpoint.New(endpoint.Spec{
	Name: "launch-run", Route: "POST /gg/runs", Summary: "Launch one run of a bound capability set",
	Audience: endpoint.SignedIn, Access: launch.Access, Status: http.StatusAccepted, MaxBodyBytes: 2 << 20,
}, func(ctx context.Context, call *endpoint.Call, in runInput) (launch.RunReceipt, error) {
	request, defects := in.Parsed()
	return launcher(call).Run(ctx, request, defects, in.Key)
})

type fanOutInput struct {
	Repeatable
	endpoint.JSON[launch.FanOut]
}

// FanOut answers 202 for a launch, and 200 for a dry run.
var FanOut = endpoint.New(endpoint.Spec{
	Name: "launch", Route: "POST /gg/launches", Summary: "Launch cases × members × runs, or plan it",
	Audience: endpoint.SignedIn, Access: launch.Access, Status: http.StatusAccepted, OtherStatus: http.StatusOK,
}, func(ctx context.Context, call *endpoint.Call, in fanOutInput) (launch.FanOutResult, error) {
	request, defects := in.Parsed()
	if request.DryRun {
		call.SetStatus(http.StatusOK)
	}
	return launcher(call).FanOut(ctx, request, defects, in.Key)
})

type listInput struct {
	endpoint.Paging
	Label string `query:"label" maxLength:"200" doc:"Only the caller's own launches that have this label."`
}

// List pages through every account's launches.
var List = endpoint.New(endpoint.Spec{
	Name: "list-launches", Route: "GET /gg/launches", Summary: "List launches, newest first", Audience: endpoint.SignedIn, Access: platform.Reads(runs.JobTable),
}, func(ctx context.Context, call *endpoint.Call, in listInput) ([]runs.LaunchRecord, error) {
	return endpoint.Page(call, in.Paging, func(after string, limit int) ([]runs.LaunchRecord, string, error) {
		if in.Label != "" {
			return runs.NewQueue(call.Ports).Labelled(ctx, call.Account, in.Label, after, limit)
		}
		return runs.NewQueue(call.Ports).Launches(ctx, after, limit)
	})
})

// Get returns a launch and counts its jobs.
var Get = endpoint.New(endpoint.Spec{
	Name: "get-launch", Route: "GET /gg/launches/{id}", Summary: "Read a launch and count its jobs by state", Audience: endpoint.SignedIn, Access: runs.ListAccess,
}, func(ctx context.Context, call *endpoint.Call, in endpoint.ByID) (runs.LaunchProgress, error) {
	return runs.NewQueue(call.Ports).Progress(ctx, in.ID)
})

// Cancel cancels a launch's unfinished jobs.
var Cancel = endpoint.New(endpoint.Spec{
	Name: "cancel-launch", Route: "POST /gg/launches/{id}/cancel", Summary: "Cancel a launch", Audience: endpoint.SignedIn, Access: runs.MoveAccess,
}, func(ctx context.Context, call *endpoint.Call, in endpoint.ByID) (runs.Cancellation, error) {
	return runs.NewQueue(call.Ports).CancelLaunch(ctx, call.Caller, in.ID)
})

type rescoreInput struct {
	endpoint.ByID
	endpoint.OptionalJSON[runs.RescoreRequest]
}

// Rescore answers 202 with a launch to follow, and 200 for a dry run or if there is nothing to do.
var Rescore = endpoint.New(endpoint.Spec{
	Name: "rescore-launch", Route: "POST /gg/launches/{id}/rescore", Summary: "Score a launch's stored workspaces against newer case versions",
	Audience: endpoint.SignedIn, Access: runs.RescoreAccess, Status: http.StatusAccepted, OtherStatus: http.StatusOK,
}, func(ctx context.Context, call *endpoint.Call, in rescoreInput) (runs.RescorePlan, error) {
	request, err := in.Valid()
	if err != nil {
		return runs.RescorePlan{}, err
	}
	plan, err := runs.NewQueue(call.Ports).Rescore(ctx, call.Caller, in.ID, request)
	if plan.LaunchID == "" {
		call.SetStatus(http.StatusOK)
	}
	return plan, err
})
