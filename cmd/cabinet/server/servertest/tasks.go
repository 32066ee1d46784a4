package servertest

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"git.example/cabinet.git/functions"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/platformtest"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

// PendingTasks lists the requested tasks, apart from those that wait for time to pass: the snapshot, the compaction and reconciling spend.
func (c Cabinet) PendingTasks(t testing.TB) []task.Task {
	t.Helper()
	rows, _, err := platform.LoadRange[task.Task](t.Context(), c.Env.Ports.Table, task.Table.Partition("request"))
	platformtest.Must(t, err)
	return slices.DeleteFunc(platform.Values(rows), func(pending task.Task) bool {
		return pending == task.Snapshot || pending == runs.CompactTask || pending.Kind == runs.ReconcileTask("").Kind
	})
}

// SignalTask hands a task to its worker, and waits for it.
func (c Cabinet) SignalTask(t testing.TB, pending task.Task) error {
	for _, worker := range functions.Workers() {
		if worker.Name == pending.Kind {
			return worker.OnSignal(t.Context(), c.Env, pending.Key)
		}
	}
	return fmt.Errorf("there is no worker %s", pending.Kind)
}

// Settle works, beside the server's own workers, until no task is pending.
func (c Cabinet) Settle(t testing.TB) {
	t.Helper()
	for pending := c.PendingTasks(t); len(pending) > 0; pending = c.PendingTasks(t) {
		platformtest.Must(t, c.SignalTask(t, pending[0]))
		runtime.Gosched()
	}
}
