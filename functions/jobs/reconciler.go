package jobs

import (
	"context"

	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// Reconciler records a lost runner's spend, and looks up the costs that a run's responses did not report.
var Reconciler = endpoint.NewTaskWorker(endpoint.WorkerSpec{
	Name: runs.ReconcileTask("").Kind, Access: runs.ReconcileAccess.And(platform.ReadsSecrets(openrouter.KeySecret)),
}, func(ctx context.Context, call *endpoint.Call, run *task.Run) error {
	var lookup runs.GenerationLookup
	if call.HasOpenRouterKey() {
		key, err := call.Secrets.Secret(ctx, openrouter.KeySecret)
		if err != nil {
			return err
		}
		lookup = call.OpenRouter().Chat(key).GetGeneration
	}
	return runs.NewQueue(call.Ports).ReconcileSpend(ctx, run.Key, lookup)
})
