package runner_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

func (l *lab) verdicts() (all []string) {
	for _, record := range servertest.Pages[runs.RunRecord](l.owner, "/runs") {
		all = append(all, verdict(record))
	}
	return all
}

func TestAPinRulesOutItsProvidersOtherRegions(t *testing.T) {
	script, requests := standin.ByTurn(fix, finish).Recorded()
	l := newLab(t, script)
	listing := acme("2")
	for tag, quantization := range map[string]string{"acme/eu": "fp8", "acme/us": "fp8", "acme/priority": "fp8", "acme/fp4": "fp4", "acme-cloud/eu": "fp8"} {
		listing.Endpoints = append(listing.Endpoints, standin.Endpoint{Provider: "Acme", Tag: tag, Quantization: quantization, Input: "2.2", CacheRead: "0.22", Output: "8.8"})
	}
	l.OpenRouter.Put(listing)
	l.run()
	const pin = `"provider":{"allow_fallbacks":false,"ignore":["acme/eu","acme/us"],"order":["acme"],"quantizations":["fp8"]}`
	if body := string(requests()[0].Body); !strings.Contains(body, pin) {
		t.Errorf("the request is %.400s, want %s", body, pin)
	}
}

func TestAFailingProviderIsLeftAndSinks(t *testing.T) {
	script, requests := standin.ByTurn(fix, finish).Except("acme", standin.Fail(503, "overloaded")).Except("flaky", standin.Fail(502, "bad gateway")).Recorded()
	l := newLab(t, script)
	l.config.CapabilitySet.Limits.MaxModelRetries = new(uint64(0))
	listing := acme("2")
	listing.Endpoints = append(listing.Endpoints, standin.Endpoint{Provider: "Flaky", Quantization: "fp8", Input: "0.5", CacheRead: "0.05", Output: "2"})
	l.OpenRouter.Put(listing)

	order := func(id string) (tags []string) {
		for _, provider := range read[runs.JobRequest](l.owner.Do("GET /jobs/"+id+"/request", nil)).Providers[model] {
			tags = append(tags, provider.Tag)
		}
		return tags
	}
	record := l.run()
	equal(t, "the first launch's providers", order(record.ID), []string{"acme", "flaky", "reseller"})
	equal(t, "verdict", verdict(record), "completed 1 counted")
	equal(t, "the provider of the last turn", requests()[len(requests())-1].Tag(), "reseller")

	dryRun := l.fanOut
	dryRun.DryRun = true
	eventually(t, "the fault to be counted", func() bool {
		return read[launch.FanOutResult](l.owner.Do("POST /gg/launches", dryRun)).Members[0].Providers[model][1].Tag == "reseller"
	})
	equal(t, "the next launch's providers", order(l.launch()), []string{"acme", "reseller", "flaky"})
}

func TestARefusedAccountPausesTheQueueAndCountsAgainstNoModel(t *testing.T) {
	for status, reason := range map[int]runs.PauseReason{http.StatusUnauthorized: runs.KeyRefused, http.StatusPaymentRequired: runs.NoCredit} {
		t.Run(string(reason), func(t *testing.T) {
			l := newLab(t, standin.ByTurn(fix, standin.Fail(status, "refused")))
			equal(t, "verdict", verdict(l.run()), "infrastructure")
			equal(t, "the pause", read[runs.QueueStatus](l.owner.Do("GET /jobs/queue", nil)).Paused.Reason, reason)
			id, err := l.runner().Once(t.Context())
			if id != "" || err != nil {
				t.Errorf("a paused queue gave %q (%v), want nothing", id, err)
			}
			l.OpenRouter.SetChat(standin.ByTurn(fix, finish))
			l.owner.Do("POST /jobs/resume", nil)
			equal(t, "verdict after resuming", verdict(l.once()), "completed 1 counted")
			equal(t, "records", len(l.verdicts()), 2)
		})
	}
}

func TestABudgetHoldsWith20Runners(t *testing.T) {
	var calls atomic.Int64
	script := billed("0.25", fix, finish)
	l := newLab(t, func(request standin.ChatRequest) standin.Reply {
		calls.Add(1)
		return script(request)
	})
	l.config.CapabilitySet.Limits.MaxCost, l.fanOut.Budget, l.fanOut.Runs = new(money.MustParse("1")), new(money.MustParse("8")), 60
	l.launch()
	r := l.runner()
	ctx, stop := context.WithCancel(t.Context())
	var runners sync.WaitGroup
	for range 20 {
		runners.Go(func() {
			if err := r.Serve(ctx, 1, nil); err != nil {
				t.Error(err)
			}
		})
	}
	eventually(t, "the launch to end", func() bool { return len(servertest.Pages[runs.Job](l.owner, "/jobs/active")) == 0 })
	stop()
	runners.Wait()
	// Each run bills 0.5, so the last starts with half of its maxCost.
	equal(t, "runs", len(l.verdicts()), 16)
	equal(t, "model calls", calls.Load(), 32)
}

// held blocks the model's second turn until release is called. reached waits for that turn.
func held(t *testing.T, replies ...standin.Reply) (script standin.Script, reached, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive, release := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(released) })
	return func(request standin.ChatRequest) standin.Reply {
		if request.Turn() == 1 {
			arrive()
			select {
			case <-released:
			case <-t.Context().Done():
			}
		}
		return standin.ByTurn(replies...)(request)
	}, func() { <-arrived }, release
}

func TestACanceledRunWindsDownAndKeepsItsSpend(t *testing.T) {
	l := newLab(t, billed("0.5", fix, shell("sleep 0.05")))
	id, wait := l.launch(), l.start()
	eventually(t, "the first turn", func() bool { return strings.Contains(l.told(id), "tool_result") })
	l.owner.Do("POST /jobs/"+id+"/cancel", nil).Want(http.StatusOK)
	wait()
	record := l.record(id)
	equal(t, "verdict", verdict(record), "canceled")
	equal(t, "checks", record.Validation.Checks, nil)
	equal(t, "billed", record.Metrics.Cost.Actual.String(), fmt.Sprint(0.5*float64(strings.Count(l.told(id), `"type":"usage"`))))
	holds(t, "events", l.told(id), "session_summary", `"status":"canceled"`)
}

func TestAJobThatIsCanceledAsItIsClaimedIsNotRun(t *testing.T) {
	l := newLab(t, billed("0.5", fix, finish))
	id := l.launch()
	l.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if next.ServeHTTP(w, r); r.URL.Path == "/jobs/next" {
			l.owner.Do("POST /jobs/"+id+"/cancel", nil).Want(http.StatusOK)
		}
	})
	l.start()()
	page := read[runs.EventPage](l.owner.Do("GET /jobs/"+id+"/events", nil))
	equal(t, "its events, and whether they are done", []any{len(page.Events), page.Done}, []any{0, true})
}

func TestACancelDuringSetupLeavesNoRecord(t *testing.T) {
	l := newLab(t, nil)
	l.task.Init = "sleep 600"
	id, wait := l.launch(), l.start()
	eventually(t, "setup", func() bool { return l.job(id).State == runs.Starting })
	l.owner.Do("POST /jobs/"+id+"/cancel", nil).Want(http.StatusOK)
	wait()
	l.owner.Do("GET /runs/"+id, nil).Want(http.StatusNotFound)
	equal(t, "the events are done", read[runs.EventPage](l.owner.Do("GET /jobs/"+id+"/events", nil)).Done, true)
}

func TestARunnerThatIsStoppedReportsItsSpendAndTheRunIsRetried(t *testing.T) {
	script, reached, release := held(t, fix, finish)
	l := newLab(t, script)
	l.fanOut.RetryCount = new(1)
	id := l.launch()
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		reached()
		stop()
	}()
	must(t, l.runner().Serve(ctx, 2, nil))
	release()
	record := l.record(id)
	equal(t, "verdict", verdict(record), "infrastructure")
	equal(t, "has a cost", record.Metrics.Cost.Actual != nil, true)
	holds(t, "detail", record.Status.Detail, "the runner was stopped")
	equal(t, "the retry", verdict(l.once()), "completed 1 counted")
}

func TestARunnerWhoseTokenIsRefusedGivesUp(t *testing.T) {
	l := newLab(t, nil)
	l.options.Token = l.owner.Token
	holds(t, "error", fmt.Sprint(l.runner().Serve(t.Context(), 1, nil)), "403", "role is member")
}
