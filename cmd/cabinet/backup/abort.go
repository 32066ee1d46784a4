package backup

import (
	"context"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/transfer"
)

// AbortImport deletes what an unfinished import has stored, and returns the Cabinet to service. After a failure it may be repeated.
func AbortImport(ctx context.Context, api *client.Client, progress func(Totals)) (totals Totals, err error) {
	for {
		step, err := client.Post[transfer.AbortProgress](ctx, api, "/imports/abort", nil)
		totals.Rows, totals.Objects = totals.Rows+step.Rows, totals.Objects+step.Objects
		if err != nil || step.Done {
			return totals, err
		}
		progress(totals)
	}
}
