// Package transfers holds the endpoints that export and import a whole installation.
package transfers

import (
	"context"
	"net/http"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
	"git.example/cabinet.git/shared/transfer"
)

// Endpoints returns the routes for an installation of these tables.
func Endpoints(tables []platform.TableName) []endpoint.Endpoint {
	r := routes(tables)
	return append(r.exports(), r.imports()...)
}

type routes []platform.TableName

// route declares an endpoint for admins, which may also read and change the transfer's state.
func route[In, Out any](r routes, spec endpoint.Spec, handle func(context.Context, *endpoint.Call, transfer.Installation, In) (Out, error)) endpoint.Endpoint {
	spec.Audience, spec.Access = endpoint.Admins, spec.Access.And(platform.Edits(transfer.Table))
	return endpoint.New(spec, func(ctx context.Context, call *endpoint.Call, in In) (Out, error) {
		return handle(ctx, call, transfer.Installation{Ports: call.Ports, Tables: r, Lag: call.GuardLag()}, in)
	})
}

type rowsInput struct {
	endpoint.ByID
	Table  platform.TableName `path:"table"`
	Cursor string             `query:"cursor" maxLength:"4200" doc:"Take it from the Link header of the page before."`
}

type objectsInput struct {
	endpoint.ByID
	endpoint.Paging
}

func (r routes) exports() []endpoint.Endpoint {
	readsData := platform.ReadsObjects(platform.DataBucket)
	return []endpoint.Endpoint{
		route(r, endpoint.Spec{Name: "begin-export", Route: "POST /exports", Summary: "Begin an export", Status: http.StatusCreated},
			func(ctx context.Context, call *endpoint.Call, n transfer.Installation, _ endpoint.NoInput) (transfer.Manifest, error) {
				return n.BeginExport(ctx, call.Deployment().Demo)
			}),
		route(r, endpoint.Spec{Name: "renew-export", Route: "POST /exports/{id}/renew", Summary: "Keep an export going for two more minutes"},
			func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, in endpoint.ByID) (endpoint.NoContent, error) {
				return endpoint.NoContent{}, n.Renew(ctx, in.ID)
			}),
		route(r, endpoint.Spec{Name: "export-rows", Route: "GET /exports/{id}/tables/{table}", Summary: "Read a table's rows", Access: platform.ScansTables(r...)},
			func(ctx context.Context, call *endpoint.Call, n transfer.Installation, in rowsInput) ([]transfer.StoredRow, error) {
				return endpoint.Page(call, endpoint.Paging{Cursor: in.Cursor}, func(after string, _ int) ([]transfer.StoredRow, string, error) {
					return n.Rows(ctx, in.ID, in.Table, after)
				})
			}),
		route(r, endpoint.Spec{
			Name: "cut-export", Route: "POST /exports/{id}/cut", Summary: "Fix an export's moment, and get the rows that changed",
			Access: platform.Reads(r...).And(readsData, platform.WritesObjects(platform.DataBucket)),
		}, func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, in endpoint.ByID) (platform.SignedRequest, error) {
			return n.Cut(ctx, in.ID)
		}),
		route(r, endpoint.Spec{Name: "export-objects", Route: "GET /exports/{id}/objects", Summary: "List an export's objects", Access: readsData},
			func(ctx context.Context, call *endpoint.Call, n transfer.Installation, in objectsInput) ([]transfer.SignedObject, error) {
				return endpoint.Page(call, in.Paging, func(after string, limit int) ([]transfer.SignedObject, string, error) {
					return n.Objects(ctx, in.ID, after, limit)
				})
			}),
		route(r, endpoint.Spec{Name: "end-export", Route: "DELETE /exports/{id}", Summary: "End an export", Access: task.RequestAccess},
			func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, in endpoint.ByID) (endpoint.NoContent, error) {
				return endpoint.NoContent{}, n.EndExport(ctx, in.ID)
			}),
	}
}

// RowBatch is rows to import.
type RowBatch struct {
	Rows []transfer.StoredRow `json:"rows"`
}

// ObjectBatch is objects to import.
type ObjectBatch struct {
	Objects []transfer.IncomingObject `json:"objects"`
}

type batchInput[T any] struct {
	endpoint.ByID
	endpoint.JSON[T]
}

func (r routes) imports() []endpoint.Endpoint {
	return []endpoint.Endpoint{
		route(r, endpoint.Spec{Name: "begin-import", Route: "POST /imports", Summary: "Begin or resume an import into an empty Cabinet", Access: platform.ScansTables(r...)},
			func(ctx context.Context, call *endpoint.Call, n transfer.Installation, in struct {
				endpoint.JSON[transfer.Manifest]
			}) (endpoint.NoContent, error) {
				manifest, err := in.Valid()
				if err != nil {
					return endpoint.NoContent{}, err
				}
				return endpoint.NoContent{}, n.BeginImport(ctx, manifest, call.Deployment().Demo)
			}),
		route(r, endpoint.Spec{Name: "import-rows", Route: "POST /imports/{id}/rows", Summary: "Store an export's rows", Access: platform.Writes(r...), MaxBodyBytes: 2 << 20},
			func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, in batchInput[RowBatch]) (endpoint.NoContent, error) {
				batch, err := in.Valid()
				if err != nil {
					return endpoint.NoContent{}, err
				}
				return endpoint.NoContent{}, n.PutRows(ctx, in.ID, batch.Rows)
			}),
		route(r, endpoint.Spec{
			Name: "import-objects", Route: "POST /imports/{id}/objects", Summary: "Get the addresses to put an export's objects at",
			Access: platform.WritesObjects(platform.DataBucket).And(platform.ReadsObjects(platform.DataBucket)), MaxBodyBytes: 256 << 10,
		}, func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, in batchInput[ObjectBatch]) ([]transfer.SignedObject, error) {
			batch, err := in.Valid()
			if err != nil {
				return nil, err
			}
			return n.SignObjects(ctx, in.ID, batch.Objects)
		}),
		route(r, endpoint.Spec{Name: "end-import", Route: "POST /imports/{id}/end", Summary: "End an import", Access: runs.PauseAccess.And(task.RequestAccess, platform.Writes(catalog.ModelTable))},
			func(ctx context.Context, call *endpoint.Call, n transfer.Installation, in endpoint.ByID) (endpoint.NoContent, error) {
				return endpoint.NoContent{}, n.EndImport(ctx, in.ID, call.Account)
			}),
		route(r, endpoint.Spec{
			Name: "abort-import", Route: "POST /imports/abort", Summary: "Delete what an unfinished import has stored; repeat until done",
			Access: platform.ScansTables(r...).And(platform.Writes(r...), platform.WritesObjects(platform.DataBucket), task.RequestAccess),
		}, func(ctx context.Context, _ *endpoint.Call, n transfer.Installation, _ endpoint.NoInput) (transfer.AbortProgress, error) {
			return n.AbortImport(ctx)
		}),
	}
}

// Clearer removes what exports and imports have left behind.
var Clearer = endpoint.NewTaskWorker(endpoint.WorkerSpec{
	Name: transfer.ClearTask.Kind, Access: platform.Edits(transfer.Table).And(platform.ReadsObjects(platform.DataBucket), platform.WritesObjects(platform.DataBucket)),
}, func(ctx context.Context, call *endpoint.Call, _ *task.Run) error {
	return transfer.Clear(ctx, call.Ports)
})
