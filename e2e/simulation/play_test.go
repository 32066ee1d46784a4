package simulation

import (
	"context"
	"fmt"
	"testing"
	"testing/cryptotest"
	"testing/synctest"
	"time"

	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
	"git.example/cabinet.git/shared/task"
)

type deed = func(actor)

// casts are who may meet in a seed. Each actor does some of its deeds, in any order.
// A seed has one small cast, since few actors on few records collide the most.
var casts = [][][]deed{
	{{curate}, {curate}, {curate, curate, refresh}},
	{{importRun}, {importRun, deleteRun}, {importRun, deleteRun, query}, {query, curate}},
	{{launchRuns}, {launchRuns, cancel}, {work}, {work}},
	{{launchRuns, deleteRun}, {deleteRun, query, cancel}, {work}, {work}},
	{{steerPlan}, {steerPlan, cancel}, {work}, {work}},
	{{steerPlan, launchRuns}, {steerPlan, deleteRun, refresh}, {work}, {work}},
	{{steerLadder}, {steerLadder, cancel}, {work}, {work}},
	{{probe}, {probe, refresh, replaceCase}},
}

// play runs one seed: a storm, the calm after it, and the audit.
func play(t *testing.T, seed uint64, planted bug) (w *world) {
	f := theFixture(t)
	cryptotest.SetGlobalRandom(t, seed)
	synctest.Test(t, func(*testing.T) {
		time.Sleep(26 * time.Hour) // The fixture's old snapshots are now due to be pruned.
		w = newWorld(seed, f)
		w.bug, w.weather = planted, anyWeather(w.random)
		if w.happens(0.3) {
			w.containers = map[string]bool{}
		}
		w.storm(casts[seed%uint64(len(casts))])
		w.weather = weather{}
		w.settle()
		w.act("auditor", "ann", 0, audit)
		w.run()
		spare = append(spare, w.warm...)
	})
	return w
}

func (w *world) stormy() bool { return w.weather.chances != nil }

func (w *world) storm(cast [][]deed) {
	for i, deeds := range cast {
		w.act(fmt.Sprint("actor ", i), "ann", 0, func(a actor) {
			for range 2 + w.random.IntN(4) {
				pick(a, deeds...)(a)
				a.think()
			}
		})
	}
	w.spawn("schedule", time.Minute, func(p *process) {
		for minutes := 0; w.actors > 0 && minutes < 20; minutes++ {
			w.schedule("sweeper")
			p.sleep(time.Minute)
		}
		w.weather = weather{} // Containers that keep failing could keep a storm going.
	})
	w.run()
}

// settle lets the sweeper and healthy runners work until no task or job is left.
func (w *world) settle() {
	for round := 0; ; round++ {
		tasks, _, err := platform.LoadRange[task.Task](context.Background(), w.table, task.Table.Partition("request"))
		w.must(err)
		jobs, _, err := runs.NewQueue(w.direct()).Unfinished(context.Background(), "", 1000)
		if w.must(err); len(tasks)+len(jobs) == 0 {
			return
		}
		if round == 60 {
			w.violate(follows, "after an hour without faults, the tasks %v and %d jobs are left", platform.Values(tasks), len(jobs))
			return
		}
		time.Sleep(time.Minute)
		w.schedule("sweeper")
		for _, job := range jobs {
			if w.containers == nil && job.State == runs.Queued {
				w.act("runner", "", 0, work)
			}
		}
		w.run()
	}
}
