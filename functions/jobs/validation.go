package jobs

import (
	"context"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/runs"
)

type acquireValidationInput struct {
	endpoint.ByID
	endpoint.JSON[runs.ValidationRequest]
}

// AcquireValidation lets concurrent jobs share one validation of their case.
var AcquireValidation = endpoint.New(endpoint.Spec{
	Name: "acquire-job-validation", Route: "POST /jobs/{id}/validation", Summary: "Read or take on the validation of a starting job's case",
	Audience: endpoint.JobHolder, Access: runs.CaseValidationAccess,
}, func(ctx context.Context, call *endpoint.Call, in acquireValidationInput) (runs.ValidationStatus, error) {
	request, defects := in.Parsed()
	return runs.NewQueue(call.Ports).AcquireValidation(ctx, holdOf(call, in.ByID), request, defects)
})

type storeValidationInput struct {
	endpoint.ByID
	endpoint.JSON[runs.ValidationReport]
}

// StoreValidation ends the validation that AcquireValidation assigned.
var StoreValidation = endpoint.New(endpoint.Spec{
	Name: "store-job-validation", Route: "PUT /jobs/{id}/validation", Summary: "Store the validation of a starting job's case",
	Audience: endpoint.JobHolder, Access: runs.CaseValidationAccess, MaxBodyBytes: runs.MaxRecordBytes,
}, func(ctx context.Context, call *endpoint.Call, in storeValidationInput) (endpoint.NoContent, error) {
	report, defects := in.Parsed()
	return endpoint.NoContent{}, runs.NewQueue(call.Ports).StoreValidation(ctx, holdOf(call, in.ByID), report, defects)
})
