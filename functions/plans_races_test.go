package functions_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/plans"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

// beforeLaunch runs step once, just before the nth launch from now commits.
func (l lab) beforeLaunch(n int32, step func()) {
	var launches atomic.Int32
	l.Faults.BeforeCommit(func(writes []platform.Write) error {
		if slices.ContainsFunc(writes, func(w platform.Write) bool { return w.Key.Partition == "launch" }) && launches.Add(1) == n {
			step()
		}
		return nil
	})
}

func TestAHaltThatRacesATopUpLeavesNoWaitingJob(t *testing.T) {
	for n := range int32(4) {
		t.Run(fmt.Sprint("before launch ", n+1), func(t *testing.T) {
			l := newStudyLab(t)
			plan, halted := l.plan(2, nil), make(chan runs.Cancellation, 1)
			l.beforeLaunch(n+1, func() { halted <- read[runs.Cancellation](l.owner.Do("POST "+plan+"/halt", nil)) })
			l.do(plan+"/fill", nil)
			equal(t, "something was canceled", (<-halted).Canceled > 0, n > 0)
			equal(t, "unfinished jobs", l.states("/active"), "")
			equal(t, "the plan", fmt.Sprint(l.cells(plan), " ", l.matrix(plan).Filling), "0+0 0+0 0+0 0+0 false")
		})
	}
}

func TestAHaltedFillsJobsAreNotRetried(t *testing.T) {
	l := newStudyLab(t)
	plan := l.plan(1, nil)
	l.do(plan+"/fill", nil)
	failing := l.started()
	l.claim()
	equal(t, "canceled", read[runs.Cancellation](l.do(plan+"/halt", nil)).Canceled, 2)
	l.finish(failing, "infrastructure", passing).Want(http.StatusNoContent)
	l.lapse() // The other returns to the queue, since its runner never reported.
	l.nothingToClaim()
	equal(t, "what is left", l.states("/active")+l.cells(plan), "0+0 0+0 0+0 0+0")

	l.do(plan+"/fill", nil)
	l.conduct("infrastructure")
	l.started()
	equal(t, "canceled with a retry among them", read[runs.Cancellation](l.do(plan+"/halt-all", nil)).Canceled, 4)
}

func TestTwoPlansNeverLaunchTheSameShortfall(t *testing.T) {
	l := newStudyLab(t)
	first, second := l.plan(2, nil), l.plan(3, object{"inFlightLimit": bounded(100)})
	l.beforeLaunch(1, func() { l.owner.Do("POST "+second+"/fill", nil) })
	l.do(first+"/fill", nil)
	equal(t, "jobs", l.drain(allPass), 12)
}

// Whatever happens to jobs, a cell's figures are what counting the jobs and runs gives.
func TestCellsAgreeWithTheQueueAndTheArchive(t *testing.T) {
	l := newStudyLab(t)
	plan, random := l.plan(100, nil), rand.New(rand.NewPCG(3, 3))
	var open []runs.Claim
	for step := range 150 {
		jobs := servertest.Pages[runs.Job](l.owner, "/jobs?limit=1000")
		switch move := random.IntN(20); {
		case move < 2 || len(jobs) == 0:
			l.launch(launch.FanOut{Cases: casesNamed("second", "first")[random.IntN(2):], Members: []launch.MemberChoice{l.two, l.one}, Runs: 1 + random.IntN(3)})
		case move < 4:
			l.owner.Do("POST /jobs/"+jobs[random.IntN(min(len(jobs), 12))].ID+"/cancel", nil)
		case move == 4:
			l.owner.Do("POST /gg/launches/"+jobs[random.IntN(len(jobs))].LaunchID+"/cancel", nil)
		case move == 5:
			l.owner.Do("DELETE /runs/"+jobs[random.IntN(len(jobs))].ID, nil)
		case move == 6:
			l.lapse()
		case move < 14 || len(open) == 0:
			if reply := l.runner.Do("POST /jobs/next", nil); reply.Status == http.StatusOK {
				open = append(open, read[runs.Claim](reply))
				l.report(open[len(open)-1], "running")
			}
		default:
			i := random.IntN(len(open))
			l.finish(open[i], []string{"completed", "completed", "hung", "infrastructure"}[random.IntN(4)], passing)
			open = slices.Delete(open, i, i+1)
		}
		if step%5 == 0 {
			continue // Let some changes pile up.
		}
		got, want := map[string][2]int{}, map[string][2]int{}
		m := l.matrix(plan)
		for _, cell := range m.Cells {
			key := m.Cases[cell.Case].Slug + m.Members[cell.Member].Model
			got[key], want[key] = [2]int{cell.Counted, cell.InFlight}, [2]int{}
		}
		for _, run := range servertest.Pages[runs.RunRecord](l.owner, "/runs") {
			if key := run.Subject.TestCaseSlug + run.Subject.ModelID; run.Counted {
				want[key] = [2]int{want[key][0] + 1, 0}
			}
		}
		for _, job := range servertest.Pages[runs.Job](l.owner, "/jobs/active") {
			key := job.TestCaseSlug + job.ModelID
			want[key] = [2]int{want[key][0], want[key][1] + 1}
		}
		if equal(t, fmt.Sprint("after step ", step), got, want); t.Failed() {
			return
		}
	}
}

func TestALaunchOfMoreCellsThanATransactionHoldsIsCounted(t *testing.T) {
	l := newStudyLab(t)
	var slugs []string
	for i := range 60 {
		slugs = append(slugs, fmt.Sprint("case-", i))
		l.addCase(slugs[i])
	}
	plan := l.plan(5, object{"cases": casesNamed(slugs...), "inFlightLimit": object{"kind": "unbounded"}})
	launched := l.launch(launch.FanOut{Cases: casesNamed(slugs...), Members: []launch.MemberChoice{l.one, l.two}, Runs: 2})
	equal(t, "in flight at once", l.matrix(plan).RunsInFlight, 240)
	l.do(plan+"/fill", nil)
	equal(t, "jobs after a fill that outlasts its request", len(servertest.Pages[runs.Job](l.owner, "/jobs/active?limit=1000")), 600)
	l.do(plan+"/halt", nil)
	l.do("/gg/launches/"+launched.LaunchID+"/cancel", nil)
	equal(t, "in flight after both are stopped", l.matrix(plan).RunsInFlight, 0)
}

// cellReads notes the cells whose rows or runs are read, and the other tables' round trips.
type cellReads struct {
	platform.Table
	mu    sync.Mutex
	cells map[string]bool
	trips int
}

func (c *cellReads) note(keys ...platform.Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(keys) > 0 && keys[0].Table != "task" { // The sweeper reads that one at any time.
		c.trips++
	}
	for _, key := range keys {
		if id, ofRuns := strings.CutPrefix(key.Partition, "cell/"); ofRuns {
			c.cells[id] = true
		} else if key.Table == runs.CellTable {
			c.cells[key.Partition+"~"+key.Sort] = true
		}
	}
}

func (c *cellReads) Get(ctx context.Context, keys ...platform.Key) ([]platform.Item, error) {
	c.note(keys...)
	return c.Table.Get(ctx, keys...)
}

func (c *cellReads) Query(ctx context.Context, r platform.Range) (platform.Page, error) {
	c.note(r.Table.Key(r.Partition, "all"))
	return c.Table.Query(ctx, r)
}

func (c *cellReads) reset() (cells, trips int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cells, trips, c.cells, c.trips = len(c.cells), c.trips, map[string]bool{}, 0
	return cells, trips
}

func TestARunsEndCostsWorkForItsOwnCellOnly(t *testing.T) {
	reads := &cellReads{cells: map[string]bool{}}
	l := newLab(t, func(s *server.Server) { reads.Table, s.Env.Ports.Table = s.Env.Ports.Table, reads })
	in := l.ready(1)
	var slugs []string
	for i := range 80 {
		slugs = append(slugs, fmt.Sprint("case-", i))
		l.addCase(slugs[i])
	}
	plan := l.add("/coverage-plans", object{"runsPerCell": 4, "cases": casesNamed(slugs...), "combos": in.Members, "inFlightLimit": bounded(6)})
	bystander := l.add("/coverage-plans", object{"runsPerCell": 4, "cases": in.Cases, "combos": in.Members, "inFlightLimit": bounded(0)})
	l.do(bystander+"/fill", nil)
	l.do(plan+"/fill", nil)
	var woken atomic.Bool
	l.Faults.BeforeCommit(func(writes []platform.Write) error {
		if slices.ContainsFunc(writes, func(w platform.Write) bool {
			return strings.Contains(w.Key.Sort, strings.TrimPrefix(bystander, "/coverage-plans/"))
		}) {
			woken.Store(true)
		}
		return nil
	})
	fewest := 1000
	for _, want := range []int{1, 1, 2} { // The third leaves room for the next cell.
		claim := l.started()
		reads.reset()
		l.finish(claim, "completed", passing)
		l.settle()
		cells, trips := reads.reset()
		equal(t, "cells read", cells, want)
		fewest = min(fewest, trips)
	}
	if fewest > 45 || woken.Load() {
		t.Errorf("a run's end took %d reads, and woke another plan: %t; want at most 45, and false", fewest, woken.Load())
	}
	equal(t, "in flight", read[[]plans.PlanSummary](l.owner.Do("GET /coverage-plans/summary", nil))[0].RunsInFlight, 9)
}
