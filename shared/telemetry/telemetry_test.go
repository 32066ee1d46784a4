package telemetry

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/written"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

func foldLines(t *testing.T, lines string) *Fold {
	t.Helper()
	var fold Fold
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		event, err := Parse([]byte(line))
		if err != nil {
			t.Fatalf("Parse(%s): %v", line, err)
		}
		fold.Add(event)
	}
	return &fold
}

func TestLineWritesOneFlatObject(t *testing.T) {
	envelope := Envelope{Timestamp: noon, SessionID: "r1", AgentID: "root"}
	const head = `{"timestamp":"2027-01-04T12:00:00Z","type":`
	for want, payload := range map[string]Payload{
		`"turn_started","sessionId":"r1","agentId":"root"}`:                                    TurnStarted{},
		`"tasks_state","sessionId":"r1","agentId":"root","moduleId":"tasks-0","tasks":[]}`:     TasksState{ModuleID: "tasks-0"},
		`"assistant_message","sessionId":"r1","agentId":"root","text":"a` + "\uFFFD" + `\n<"}`: AssistantMessage{"a\xff\n<"},
	} {
		if got := string(Event{envelope, payload}.Line()); got != head+want {
			t.Errorf("got  %s\nwant %s", got, head+want)
		}
	}
}

func TestRelay(t *testing.T) {
	for line, want := range map[string]string{
		`{"type":"assistant_message","text":"hi"}`:                          "agent hi, gg",
		`{"type":"assistant_message","text":" "}`:                           "gg",
		`{"type":"code_execution","finished":"done"}`:                       "agent done, gg",
		`{"type":"tool_call","name":"shell","args":{"command":"ls"}}`:       "command ls, gg",
		`{"type":"tool_call","name":"shell","args":{"command":1}}`:          "command shell, gg",
		`{"type":"tool_call","name":"read_file","args":{"path":"a"}}`:       "read a, gg",
		`{"type":"tool_call","name":"write_file","args":{"path":"a"}}`:      "write a, gg",
		`{"type":"tool_call","name":"list_dir","args":{}}`:                  "list, gg",
		`{"type":"tool_call","name":"tree","args":{"path":"a"}}`:            "command tree, gg",
		`{"type":"tool_result","name":"tree","ok":true}`:                    "gg",
		`{"type":"tool_result","name":"tree","ok":false,"failure":"other"}`: "warning tree: other, gg",
		`{"type":"log","level":"info","message":"m"}`:                       "gg",
		`{"type":"log","level":"warn","message":"m"}`:                       "warning m, gg",
		`{"type":"log","level":"error","message":"m","new":1.50}`:           "error m, gg",
		`{"type":"never_seen","figure":[1e400]}`:                            "gg",
		`panic: oh`:                                                         "warning panic: oh",
		`{}`:                                                                "warning {}",
		` `:                                                                 "",
	} {
		var got []string
		for _, e := range new(Fold).Relay([]byte(line), noon, "r1") {
			got = append(got, strings.TrimSpace(e.Type+" "+e.Message+e.Command+e.Path))
			wrapped := `{"timestamp":"2027-01-04T12:00:00Z","sessionId":"r1","type":"gg","event":` + line + `}`
			if e.Type == RunHarness && string(e.Line()) != wrapped {
				t.Errorf("wrapped = %s, want %s", e.Line(), wrapped)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("Relay(%s) = %q, want %q", line, got, want)
		}
	}
}

func TestRelayKeepsAnEventThatItCannotFold(t *testing.T) {
	events := new(Fold).Relay([]byte(`{"type":"usage","tokens":"many"}`), noon, "r1")
	if len(events) != 2 || events[0].Type != RunWarning || events[1].Type != RunHarness {
		t.Errorf("events = %v, want a warning and the event", events)
	}
}

func TestFoldChargesTheCandidateThatWasAsked(t *testing.T) {
	summary := foldLines(t, `
{"type":"session_started","capabilitySet":{"agents":[],"limits":{"maxModelRetries":0}},"modelProviders":{"m":[{"provider":"Z.AI"},{"provider":"Baidu"}]}}
{"type":"agent_spawned","agentId":"root","profileId":"p","modelId":"m","depth":0}
{"type":"turn_started","agentId":"root"}
{"type":"usage","agentId":"root","profileId":"p","modelId":"m","provider":"z-ai","tokens":{"output":5},"cost":{"actual":0.1},"figure":"work"}
{"type":"turn_outcome","agentId":"root","outcome":"progressed"}
{"type":"turn_started","agentId":"root"}
{"type":"turn_outcome","agentId":"root","outcome":"error","error":"model_api","errorType":"model_timeout","consecutiveErrors":1}
{"type":"turn_started","agentId":"root"}
{"type":"provider_fault","agentId":"root","modelId":"m","provider":"Z.AI","fault":"stall"}
{"type":"usage","agentId":"root","profileId":"p","modelId":"m","provider":"Z.AI","tokens":{"cachedInput":1},"cost":{"actual":0.2}}
{"type":"provider_switch","agentId":"root","modelId":"m","from":"Z.AI","to":"Baidu","fault":"failed_call"}
{"type":"turn_outcome","agentId":"root","outcome":"error","error":"model_api","errorType":"model_rejected","consecutiveErrors":2}`).Summary()
	var got []string
	for _, row := range summary.ProviderStats {
		got = append(got, fmt.Sprint(row.Provider, " calls ", row.Calls, " turns ", row.Turns, " working ", row.Working, " faults ", row.Faults()))
	}
	got = append(got, string(written.JSON(summary.SlotCosts)), fmt.Sprint(*summary.Limits.MaxModelRetries, *summary.Limits.ModelCallTimeoutSecs, summary.Errors.MaxConsecutive))
	want := []string{
		"Baidu calls 0 turns 1 working 0 faults 0", "z-ai calls 2 turns 2 working 1 faults 3",
		`[{"profileId":"p","modelId":"m","tokens":{"uncachedInput":null,"cachedInput":1,"output":5,"reasoning":null},` +
			`"cost":{"comparable":null,"actual":0.3},"workCost":{"comparable":null,"actual":0.1}}]`,
		"0 900 2",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFoldCountsATeam(t *testing.T) {
	s := foldLines(t, `
{"type":"agent_spawned","agentId":"root","depth":0}
{"type":"agent_spawned","agentId":"agent-1","depth":1}
{"type":"limit_exceeded","agentId":"agent-1","breach":{"limit":"turns"}}
{"type":"board_state","issues":[{"id":"A-1","status":"done"},{"id":"A-2","status":"open"}]}
{"type":"board_state","issues":[{"id":"A-1","status":"done"}]}
{"type":"issue_review","phase":"requested"}
{"type":"issue_review","phase":"changes_requested"}
{"type":"issue_review","phase":"approved"}
{"type":"code_execution","compileMs":7}`).Summary()
	got := fmt.Sprint(s.SubagentCount, s.MaxSubagentDepth, s.LimitHit, s.IssuesCreated, s.IssuesCompleted, s.IssueReviews, s.ReviewCycles, s.IssuesReopened, s.CodeExecutions, s.CompileMs)
	if want := "1 1 <nil> 2 1 1 2 1 1 7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOutage(t *testing.T) {
	for _, tt := range []struct {
		status, errorType, log string
		want                   Outage
	}{
		{StatusAuthError, ModelAuth, "the key was refused", OutageKey},
		{StatusAuthError, ModelAuth, "HTTP 403: flagged", OutageForbidden},
		{StatusModelError, ModelRejected, "llama-405b returned 402 Payment Required", OutageCredit},
		{StatusModelError, ModelRejected, "HTTP 400: 402 tokens too many", ""},
		{StatusModelError, ModelRejected, "HTTP 404: no endpoints", OutageProviders},
		{StatusModelError, ModelRetryExhausted, "dial 402", OutageProviders},
		{StatusInternalError, "", "HTTP 402: no credit", OutageCredit},
		{StatusInternalError, "", "nil map", OutageHarness},
		{StatusHookError, "", "exit 402", ""},
	} {
		if got := (Ending{Status: tt.status, Errors: []string{tt.log}, endingCauses: endingCauses{RootTurn: TurnOutcome{ErrorType: tt.errorType}, Replied: true}}).Outage(); got != tt.want {
			t.Errorf("%s after %q: outage = %q, want %q", tt.status, tt.log, got, tt.want)
		}
	}
}

// A runner folds parsed lines and the harness folds values; both must agree, and every view of the spend must add up.
func TestFoldsAgreeAndSumsBalance(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		var direct, relayed Fold
		var spent money.USD
		for range 40 {
			amount := money.MustParse(fmt.Sprintf("%de-%d", random.IntN(1000), random.IntN(12)))
			spent = spent.Add(amount)
			event := Event{Envelope{Timestamp: noon, AgentID: "root"}, Usage{
				ProfileID: fmt.Sprint(random.IntN(2)), ModelID: fmt.Sprint(random.IntN(2)), Provider: []string{"", "A", "b"}[random.IntN(3)],
				Tokens: Tokens{Output: new(random.Int64N(99))}, Cost: Billed(&amount),
			}}
			direct.Add(event)
			relayed.Relay(event.Line(), noon, "")
		}
		summary := direct.Summary()
		if a, b := string(written.JSON(summary)), string(written.JSON(relayed.Summary())); a != b {
			t.Fatalf("seed %d:\ndirect  %s\nrelayed %s", seed, a, b)
		}
		var byProvider *Cost
		var tokens Tokens
		for _, row := range summary.ProviderStats {
			byProvider, tokens = byProvider.Add(row.Cost), tokens.Add(row.Tokens)
		}
		if !summary.Cost.Actual.Equal(spent) || !byProvider.Actual.Equal(spent) || tokens.Total() != summary.Tokens().Total() {
			t.Fatalf("seed %d: total %s, by provider %s, want %s", seed, summary.Cost.Actual, byProvider.Actual, spent)
		}
	}
}
