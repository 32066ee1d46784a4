package runner_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/cmd/cabinet/demo/standin"
	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/runner/clock/clocktest"
	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/runs"
)

// sumBill returns what the stand-in has billed.
func (l *lab) sumBill() (bill money.USD) {
	for _, generation := range l.OpenRouter.ListGenerations() {
		bill = bill.Add(money.MustParse(generation.Cost))
	}
	return bill
}

// drainQueue conducts jobs until none is left, and returns their verdicts in order.
func (l *lab) drainQueue() (verdicts []string) {
	for r := l.runner(); ; {
		id, err := r.Once(l.t.Context())
		if must(l.t, err); id == "" {
			return verdicts
		}
		verdicts = append(verdicts, verdict(l.record(id)))
	}
}

func (l *lab) sumRecordedSpend() (total money.USD) {
	for _, record := range servertest.Pages[runs.RunRecord](l.owner, "/runs") {
		if record.Metrics.Cost.Actual != nil {
			total = total.Add(*record.Metrics.Cost.Actual)
		}
	}
	return total
}

func (l *lab) limitSpend(maxCost, budget string) {
	l.config.CapabilitySet.Limits.MaxCost, l.fanOut.Budget = new(money.MustParse(maxCost)), new(money.MustParse(budget))
}

func withUsage(reply standin.Reply, completionTokens int64) standin.Reply {
	reply.Usage = &standin.Usage{Prompt: 1000, Completion: completionTokens}
	return reply
}

func TestSpend_StaysWithinMaxCostAndBudget(t *testing.T) {
	unpriced := withUsage(shell("true"), 2000)
	unpriced.OmitCost = true
	for name, tt := range map[string]struct {
		reply    standin.Reply
		expected string
	}{
		"priced streams that end in a 502": {withUsage(standin.Reply{Text: "So", Status: 502, Fault: standin.ErrorChunk}, 2000), "infrastructure"},
		"usage without a cost":             {unpriced, "limit_exceeded 0.25 counted"},
		"streams cut before their usage":   {withUsage(standin.Reply{Text: "So", Fault: standin.Cut}, 2000), "infrastructure"},
		"a full-length reply":              {withUsage(shell("true"), 72_000), "limit_exceeded 0.25 counted"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, standin.ByTurn(tt.reply))
			l.options.Clock, l.fanOut.RetryCount, l.fanOut.Runs = &clocktest.Clock{}, new(1), 3
			l.limitSpend("0.1", "0.1")
			l.launch()
			equal(t, "the first verdict", l.drainQueue()[0], tt.expected)
			if bill := l.sumBill(); bill.Cmp(money.MustParse("0.1")) > 0 || bill.Cmp(money.MustParse("0.07")) < 0 {
				t.Errorf("the bill is %s USD; expected from 0.07 to 0.1", bill)
			}
			equal(t, "the recorded spend", l.sumRecordedSpend().String(), l.sumBill().String())
		})
	}
}

func TestSpend_OfAParallelTeamStaysWithinMaxCost(t *testing.T) {
	spawn := standin.Reply{}
	for range 16 {
		spawn.Calls = append(spawn.Calls, standin.Use("spawn_subagent", object{"agent": "root", "prompt": "Help."}).Calls...)
	}
	l := newLab(t, func(request standin.ChatRequest) standin.Reply {
		if request.Turn() == 0 && !strings.Contains(request.Prompt(), "Help.") {
			return withUsage(spawn, 100)
		}
		return withUsage(shell("true"), 2000)
	})
	root := &l.config.CapabilitySet.Agents[0]
	must(t, json.Unmarshal([]byte(`[{"agentId":"root","description":"A helper.","scopes":["subagent"]}]`), &root.Subagents))
	root.Capabilities = append(root.Capabilities, capset.Capability{ID: "subagents", Enabled: true, Params: []byte(`{"maxDepth":1}`)})
	root.Tools, l.config.CapabilitySet.Limits.MaxParallel = append(root.Tools, "spawn_subagent"), new(uint64(16))
	l.limitSpend("0.1", "0.1")
	record := l.run()
	holds(t, "the summary", string(record.Subject.Summary), `"agentsSpawned":17`)
	equal(t, "state, and whether the bill is within maxCost", fmt.Sprint(record.Status.State, " ", l.sumBill().Cmp(money.MustParse("0.1")) <= 0), "limit_exceeded true")
	equal(t, "the recorded spend", record.Metrics.Cost.Actual.String(), l.sumBill().String())
}

func TestBudget_IsUsedBeforeALaunchGivesUp(t *testing.T) {
	// A run bills 0.02 USD.
	for budget, tt := range map[string]struct{ completed, stopped int }{"0.5": {8, 0}, "0.11": {5, 3}} {
		t.Run(budget, func(t *testing.T) {
			l := newLab(t, standin.ByTurn(withUsage(fix, 1000), withUsage(finish, 1000)))
			l.limitSpend(budget, budget)
			l.fanOut.Runs = 8
			job := l.job(l.launch())
			completed := strings.Count(strings.Join(l.drainQueue(), ","), "completed 1 counted")
			progress := read[runs.LaunchProgress](l.owner.Do("GET /gg/launches/"+job.LaunchID, nil))
			equal(t, "runs completed and stopped", []int{completed, progress.StoppedByBudget}, []int{tt.completed, tt.stopped})
			equal(t, "committed", progress.Committed.String(), l.sumBill().String())
		})
	}
}

func TestRecord_CountsCacheWrites(t *testing.T) {
	reply := finish
	reply.Usage = &standin.Usage{Prompt: 1000, Cached: 100, CacheWrite: 800, Completion: 50}
	l := newLab(t, standin.ByTurn(reply))
	listing := acme("2")
	listing.Endpoints[0].CacheWrite = "4"
	l.OpenRouter.Put(listing)
	m := l.run().Metrics
	equal(t, "uncached tokens, cache writes, and both costs", fmt.Sprint(*m.Tokens.UncachedInput, *m.Tokens.CacheWrite, m.Cost.Comparable, m.Cost.Actual), "900 800 0.00222 0.00382")
}

func TestKilledRunner_LosesNoSpend(t *testing.T) {
	l := newLab(t, standin.ByTurn(withUsage(fix, 1000), withUsage(shell("true"), 1000), withUsage(standin.Reply{Text: "So", Fault: standin.Stall}, 500)))
	id := l.launch()
	process := servertest.NewProcess(t)
	process.Env = []string{"CABINET_TOKEN=" + l.options.Token, "OPENROUTER_API_KEY=" + key}
	process.Cmd = process.Command("runner", "--once", "--url", l.options.URL, "--openrouter-url", l.options.OpenRouterURL)
	reported := l.awaitRequest(`"id":"gen-3"`)
	must(t, process.Cmd.Start())
	<-reported
	process.Kill()
	l.lapse()
	eventually(t, "the whole bill to be in the statistics", func() bool {
		return read[runs.CabinetStats](l.owner.Do("GET /stats/cabinet", nil)).Billed.Total.Equal(l.sumBill())
	})
	cost := read[runs.RunRecord](l.owner.Do("GET /runs/"+id, nil).Want(http.StatusOK)).Metrics.Cost
	equal(t, "the record's cost", fmt.Sprint(cost.Actual, cost.AtLeast, cost.RunnerLost), "<nil> 0.026 true")
}
