// Package cases holds the endpoints of test cases and their uploads.
package cases

import (
	"context"
	"net/http"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// CaseList is a page of the test cases.
type CaseList struct {
	TestCases []cases.CaseSummary `json:"testCases"`
}

// List pages through the cases.
var List = endpoint.New(endpoint.Spec{
	Name: "list-cases", Route: "GET /test-cases", Summary: "List the test cases", Audience: endpoint.SignedIn, Access: platform.Reads(cases.Table),
}, func(ctx context.Context, call *endpoint.Call, in endpoint.Paging) (CaseList, error) {
	return endpoint.Page(call, in, func(after string, limit int) (CaseList, string, error) {
		summaries, next, err := cases.NewStore(call.Ports).List(ctx, after, limit)
		return CaseList{summaries}, next, err
	})
})

type versionsInput struct {
	Slug string `path:"slug"`
}

// Versions lists one case's versions.
var Versions = endpoint.New(endpoint.Spec{
	Name: "list-case-versions", Route: "GET /test-cases/{slug}/versions", Summary: "List a test case's versions",
	Audience: endpoint.SignedIn, Access: platform.Reads(cases.Table),
}, func(ctx context.Context, call *endpoint.Call, in versionsInput) (cases.CaseSummary, error) {
	return cases.NewStore(call.Ports).Summary(ctx, in.Slug)
})

// ByVersion is embedded in the input of the routes of one version.
type ByVersion struct {
	Slug    string `path:"slug"`
	Version string `path:"version"`
}

// Get returns one version, checks included.
var Get = endpoint.New(endpoint.Spec{
	Name: "get-case", Route: "GET /test-cases/{slug}/versions/{version}", Summary: "Read a version of a test case",
	Audience: endpoint.SignedInOrRunner, Access: cases.ReadAccess,
}, func(ctx context.Context, call *endpoint.Call, in ByVersion) (cases.CaseVersion, error) {
	return cases.NewStore(call.Ports).Get(ctx, in.Slug, in.Version)
})

type putInput struct {
	ByVersion
	cases.PutOptions
	endpoint.JSON[cases.CaseWrite]
}

// Put answers 201 for a new version, and 200 for one that exists with the same content.
var Put = endpoint.New(endpoint.Spec{
	Name: "put-case", Route: "PUT /test-cases/{slug}/versions/{version}", Summary: "Add a version of a test case",
	Audience: endpoint.SignedIn, Access: cases.PutAccess, MaxBodyBytes: 4 << 20, OtherStatus: http.StatusCreated,
}, func(ctx context.Context, call *endpoint.Call, in putInput) (cases.CaseVersion, error) {
	written, defects := in.Parsed()
	stored, created, err := cases.NewStore(call.Ports).WithOptions(in.PutOptions).Put(ctx, call.Account, in.Slug, in.Version, written.CaseInput, defects)
	if created {
		call.SetStatus(http.StatusCreated)
	}
	return stored, err
})

// Delete removes a version. A job that is enqueued meanwhile fails for want of its case, as an infrastructure failure.
var Delete = endpoint.New(endpoint.Spec{
	Name: "delete-case", Route: "DELETE /test-cases/{slug}/versions/{version}", Summary: "Delete a version of a test case, with its files",
	Audience: endpoint.SignedIn, Access: cases.DeleteAccess.And(runs.ListAccess),
}, func(ctx context.Context, call *endpoint.Call, in ByVersion) (endpoint.NoContent, error) {
	return endpoint.NoContent{}, cases.NewStore(call.Ports).Delete(ctx, call.Caller, in.Slug, in.Version, func() error {
		return runs.NewQueue(call.Ports).RequireCaseUnused(ctx, in.Slug, in.Version)
	})
})

// Collector deletes the files that only deleted versions used.
var Collector = endpoint.NewTaskWorker(endpoint.WorkerSpec{
	Name: cases.CollectTask.Kind, Access: cases.CollectAccess,
}, func(ctx context.Context, call *endpoint.Call, run *task.Run) error {
	return cases.NewStore(call.Ports).Collect(ctx, run)
})

type uploadInput struct {
	endpoint.JSON[cases.UploadInput]
}

// Upload returns a signed URL, so that a file never passes through a Lambda.
var Upload = endpoint.New(endpoint.Spec{
	Name: "begin-upload", Route: "POST /uploads", Summary: "Get the address to upload a file to", Audience: endpoint.SignedIn, Access: cases.UploadAccess,
}, func(ctx context.Context, call *endpoint.Call, in uploadInput) (cases.UploadTicket, error) {
	announced, defects := in.Parsed()
	return cases.NewStore(call.Ports).BeginUpload(ctx, announced, defects)
})

type downloadInput struct {
	SHA256 string `path:"sha256"`
}

// Download returns a signed URL of an upload.
var Download = endpoint.New(endpoint.Spec{
	Name: "get-upload", Route: "GET /uploads/{sha256}", Summary: "Get the address of an uploaded file",
	Audience: endpoint.SignedInOrRunner, Access: platform.ReadsObjects(platform.DataBucket),
}, func(ctx context.Context, call *endpoint.Call, in downloadInput) (platform.SignedRequest, error) {
	return cases.NewStore(call.Ports).Download(ctx, in.SHA256)
})
