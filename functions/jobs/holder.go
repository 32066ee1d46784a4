package jobs

import (
	"context"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

func holdOf(call *endpoint.Call, job endpoint.ByID) runs.Hold {
	return runs.Hold{JobID: job.ID, Token: call.Bearer}
}

type heartbeatInput struct {
	endpoint.ByID
	endpoint.OptionalJSON[runs.HeartbeatInput]
}

// Heartbeat is how a holder keeps its job, reports its spend so far, and learns of a cancel.
var Heartbeat = endpoint.New(endpoint.Spec{
	Name: "heartbeat-job", Route: "POST /jobs/{id}/heartbeat", Summary: "Renew a job's lease and read its state", Audience: endpoint.JobHolder, Access: runs.HeartbeatAccess,
}, func(ctx context.Context, call *endpoint.Call, in heartbeatInput) (runs.Heartbeat, error) {
	body, defects := in.Parsed()
	return runs.NewQueue(call.Ports).Heartbeat(ctx, holdOf(call, in.ByID), body, defects)
})

// Case gives a holder what the workspace starts from.
var Case = endpoint.New(endpoint.Spec{
	Name: "get-job-case", Route: "GET /jobs/{id}/case", Summary: "Read a job's prompt and files", Audience: endpoint.JobHolder, Access: runs.CaseAccess,
}, func(ctx context.Context, call *endpoint.Call, in endpoint.ByID) (runs.JobCase, error) {
	return runs.NewQueue(call.Ports).Case(ctx, holdOf(call, in))
})

// Checks gives a holder the checks, once the agent has ended.
var Checks = endpoint.New(endpoint.Spec{
	Name: "get-job-checks", Route: "GET /jobs/{id}/checks", Summary: "Read a validating job's checks", Audience: endpoint.JobHolder, Access: runs.CaseAccess,
}, func(ctx context.Context, call *endpoint.Call, in endpoint.ByID) (runs.JobChecks, error) {
	return runs.NewQueue(call.Ports).Checks(ctx, holdOf(call, in))
})

type appendInput struct {
	endpoint.ByID
	endpoint.JSON[runs.EventBatch]
}

// Append answers only once the events are stored.
var Append = endpoint.New(endpoint.Spec{
	Name: "append-job-events", Route: "POST /jobs/{id}/events", Summary: "Store a job's next events",
	Audience: endpoint.JobHolder, Access: runs.AppendAccess, MaxBodyBytes: runs.MaxBatchBytes,
}, func(ctx context.Context, call *endpoint.Call, in appendInput) (endpoint.NoContent, error) {
	batch, defects := in.Parsed()
	return endpoint.NoContent{}, runs.NewQueue(call.Ports).Append(ctx, holdOf(call, in.ByID), batch, defects)
})

type artifactInput struct {
	endpoint.ByID
	endpoint.JSON[runs.Artifact]
}

// Upload says where to PUT an artifact.
var Upload = endpoint.New(endpoint.Spec{
	Name: "begin-job-artifact", Route: "POST /jobs/{id}/artifacts", Summary: "Get the address to upload an artifact to", Audience: endpoint.JobHolder, Access: runs.UploadAccess,
}, func(ctx context.Context, call *endpoint.Call, in artifactInput) (platform.SignedRequest, error) {
	artifact, defects := in.Parsed()
	return runs.NewQueue(call.Ports).BeginArtifact(ctx, holdOf(call, in.ByID), artifact, defects)
})

type reportInput struct {
	endpoint.ByID
	endpoint.JSON[runs.StatusReport]
}

// Report moves a job on.
var Report = endpoint.New(endpoint.Spec{
	Name: "report-job", Route: "POST /jobs/{id}/status", Summary: "Report a job's state",
	Audience: endpoint.JobHolder, Access: runs.ReportAccess, MaxBodyBytes: runs.MaxRecordBytes,
}, func(ctx context.Context, call *endpoint.Call, in reportInput) (endpoint.NoContent, error) {
	report, defects := in.Parsed()
	return endpoint.NoContent{}, runs.NewQueue(call.Ports).Report(ctx, holdOf(call, in.ByID), report, defects)
})
