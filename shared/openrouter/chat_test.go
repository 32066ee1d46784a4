package openrouter

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/written"
)

const chatKey = "sk-or-secret"

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func delta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func chatWith(t *testing.T, status int, contentType, body string) (ChatReply, error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	return Chat{server.URL, chatKey, server.Client()}.Stream(t.Context(), ChatRequest{}, StreamObserver{OnDelta: func(string) {}})
}

func wholeStream() string {
	return ": OPENROUTER PROCESSING\n\n" + sse(
		delta(`"reasoning":"th","reasoning_details":[{"type":"reasoning.text","text":"th","signature":"","index":0,"later":[1.0]}]`),
		delta(`"reasoning_details":[{"type":"reasoning.text","text":"ink","index":0}]`),
		delta(`"reasoning_details":[{"type":"reasoning.text","signature":"s","index":0},{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`),
		delta(`"content":"Hé"`), delta(`"content":"llo","tool_calls":null`),
		delta(`"tool_calls":[{"index":1,"id":"b","function":{"name":"tree"}},{"index":0,"id":"a","function":{"name":"shell","arguments":"{\"comm"}}]`),
		delta(`"tool_calls":[{"index":0,"id":null,"function":{"arguments":"and\":\"ls\"}"}}]`),
		`{"provider":"Z.AI","choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":null}`,
		`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":4,"cost":0.00000012345678901234567,"prompt_tokens_details":null}}`, "[DONE]")
}

func TestStreamJoinsFragments(t *testing.T) {
	for name, body := range map[string]string{
		"as sent": wholeStream(), "CRLF": strings.ReplaceAll(wholeStream(), "\n", "\r\n"),
		"no [DONE]":        strings.TrimSuffix(wholeStream(), "data: [DONE]\n\n"),
		"multi-line event": strings.ReplaceAll(wholeStream(), `{"choices":`, "{\nevent: x\ndata:\"choices\":"),
	} {
		reply, err := chatWith(t, 200, "text/event-stream; charset=utf-8", body)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := fmt.Sprintln(string(reply.Encode(FormText)), reply.Provider, reply.FinishReason, reply.Usage.Cost, reply.Usage.PromptDetails.Cached)
		want := `{"role":"assistant","content":"Héllo","tool_calls":[{"id":"a","type":"function","function":{"name":"shell","arguments":"{\"command\":\"ls\"}"}},` +
			`{"id":"b","type":"function","function":{"name":"tree","arguments":"{}"}}],"reasoning_details":[{"index":0,"later":[1.0],"signature":"s","text":"think","type":"reasoning.text"},` +
			`{"data":"x","type":"reasoning.encrypted"},{"data":"y","type":"reasoning.encrypted"}]} Z.AI tool_calls 0.00000012345678901234567 <nil>` + "\n"
		if got != want {
			t.Errorf("%s:\ngot  %swant %s", name, got, want)
		}
	}
}

func TestStream_SeparatesCallsThatShareAnIndex(t *testing.T) {
	fragment := func(id, name, arguments string) string {
		return delta(fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"function":{"name":%q,"arguments":%q}}]`, id, name, arguments))
	}
	for name, tt := range map[string]struct {
		events   []string
		expected string
	}{
		"one after the other":       {[]string{fragment("a", "x", "{"), fragment("", "", "}"), fragment("b", "y", "{"), fragment("", "", "}")}, "[{a x {}} {b y {}}]"},
		"interleaved":               {[]string{fragment("a", "x", "{"), fragment("b", "y", "{"), fragment("a", "", "}"), fragment("b", "", "}")}, "[{a x {}} {b y {}}]"},
		"a new id in each fragment": {[]string{fragment("a", "x", "{"), fragment("b", "", "}")}, "[{a x {}}]"},
	} {
		reply, err := chatWith(t, 200, "text/event-stream", sse(append(tt.events, "[DONE]")...))
		if actual := fmt.Sprint(reply.Calls); err != nil || actual != tt.expected {
			t.Errorf("%s: calls = %s (%v), expected %s", name, actual, err, tt.expected)
		}
	}
}

func TestStreamFailures(t *testing.T) {
	const stream, whole = "text/event-stream", "application/json"
	text := delta(`"content":"a"`)
	for _, tt := range []struct {
		status                  int
		contentType, body, want string
	}{
		{401, whole, `{"error":{"code":401,"message":"bad key ` + chatKey + `"}}`, "HTTP 401: bad key [key]"},
		{400, whole, `{"error":{"message":"Provider returned error","metadata":{"raw":"no images"}}}`, "HTTP 400: Provider returned error (no images)"},
		{402, whole, `{"error":{"code":402,"message":"x","metadata":{"provider_name":null}}}`, "HTTP 402: x"},
		{401, whole, `{"error":{"code":401,"message":"x","metadata":{"provider_name":"Acme","raw":"y"}}}`, "HTTP 404: (sent as 401) x (y)"},
		{429, whole, `{"error":{"code":429,"message":"x","metadata":{"provider_name":"Acme"}}}`, "HTTP 429: x"},
		{403, whole, `{"error":{"code":403,"message":"x","metadata":{"limit_source":"openrouter_key_limit","limit_usd":5}}}`, "HTTP 402: (sent as 403) x"},
		{200, stream, sse(text, `{"error":{"code":403,"message":"x","metadata":{"error_type":"refusal","provider_name":"Acme"}}}`), "HTTP 400: x"},
		{200, stream, sse(`{"error":{"code":"declined","message":"x","metadata":{"error_type":"refusal"}}}`), "HTTP 400: x"},
		{524, "text/html", "<p>Timeout</p>", "HTTP 524: <p>Timeout</p>"},
		{200, whole, `{"error":{"code":502,"message":"x"}}`, "HTTP 502: x"},
		{200, "text/html", "<p>Hello</p>", "unreadable reply: it is not an event stream"},
		{200, stream, sse(text, `{"error":{"code":429,"message":"x"},"choices":[]}`), "HTTP 429: x"},
		{200, stream, sse(text, `{"error":{"code":"server_error","message":"x"}}`), "HTTP 502: x"},
		{200, stream, sse(`{"choices":[{"error":{"code":503,"message":"x"}}]}`), "HTTP 503: x"},
		{200, stream, sse(`{"choices":[{"finish_reason":"error"}]}`, "[DONE]"), "HTTP 502: the provider failed"},
		{200, stream, sse(`{"choices":[{"finish_reason":"stop"}]}`, "[DONE]"), "no complete reply: the provider sent no content"},
		{200, stream, sse(delta(`"tool_calls":[{"function":{"name":"f","arguments":"{\"a"}}]`), "[DONE]"), "no complete reply: the provider stopped in the middle"},
		{200, stream, sse(text) + `data: {"cho`, "no complete reply: unexpected EOF"},
		{200, stream, sse(text, "{"), "unreadable reply"},
		{200, stream, sse(text, `{"usage":{"cost":"free"}}`), "unreadable reply"},
		{200, stream, sse(strings.Repeat("x", largestEvent)), "unreadable reply: an event is over 16 MiB"},
	} {
		if _, err := chatWith(t, tt.status, tt.contentType, tt.body); err == nil || !strings.HasPrefix(err.Error(), tt.want) {
			t.Errorf("%d %.90s: error = %v, want %s", tt.status, tt.body, err, tt.want)
		}
	}
}

func TestCostIncludesTheProvidersBillUnderAnOwnKey(t *testing.T) {
	for usage, want := range map[string]string{
		`"cost":0.05,"is_byok":true,"cost_details":{"upstream_inference_cost":1.0}`:   "1.05",
		`"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":1.2e-7}`:   "0.00000012",
		`"cost":0,"is_byok":true,"cost_details":{"upstream_inference_cost":null}`:     "<nil>",
		`"is_byok":true,"cost_details":{"upstream_inference_cost":1}`:                 "<nil>",
		`"cost":0.05,"is_byok":false,"cost_details":{"upstream_inference_cost":0.05}`: "0.05",
		`"cost":0.05,"cost_details":null`:                                             "0.05",
	} {
		reply, err := readReply(strings.NewReader(sse(delta(`"content":"a"`), `{"usage":{`+usage+`}}`, "[DONE]")))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(reply.Usage.Cost); got != want {
			t.Errorf("%s costs %s, want %s", usage, got, want)
		}
	}
}

func TestTheModelsOwnEndingsAreReplies(t *testing.T) {
	const capped = `{"error":{"code":400,"message":"x","metadata":{"error_type":"max_tokens_exceeded"}},"choices":[{"delta":{},"finish_reason":"error"}]}`
	for want, stream := range map[string]string{
		"No. content_filter": sse(`{"choices":[{"delta":{"content":null,"refusal":"No."},"finish_reason":"content_filter"}]}`, "[DONE]"),
		"So length":          sse(delta(`"content":"So"`), capped),
		" length":            sse(capped),
	} {
		if reply, err := readReply(strings.NewReader(stream)); err != nil || reply.Text+" "+reply.FinishReason != want {
			t.Errorf("got %q, %q, %v; want %s", reply.Text, reply.FinishReason, err, want)
		}
	}
}

func TestAnOverflowIsNoRefusalOfImages(t *testing.T) {
	for fields, overflows := range map[string]bool{
		`"message":"The maximum context length is 9 tokens, and you asked for 12 (4 of text input, 8 of image input)."`: true,
		`"message":"Too many tokens in text and images.","metadata":{"error_type":"context_length_exceeded"}`:           true,
		`"message":"This model takes no image input."`:                                                                  false,
	} {
		_, err := chatWith(t, 400, "application/json", `{"error":{"code":400,`+fields+`}}`)
		if failed, ok := errors.AsType[*ChatError](err); !ok || failed.Overflows() != overflows || failed.RefusesImages() == overflows {
			t.Errorf("%s: got %v, want an overflow (%t) or else a refusal of images", fields, err, overflows)
		}
	}
}

func readReply(stream io.Reader) (ChatReply, error) {
	builder := replyBuilder{observer: StreamObserver{OnDelta: func(string) {}}, openCalls: map[int]*joinedCall{}}
	err := builder.readStream(stream)
	return builder.build(), err
}

func TestAnyTextSurvivesAnyFragmenting(t *testing.T) {
	pieces := []string{"data: ", "[DONE]", "\n\n", "\r", ": ", `"`, `\`, "é", "😀", " "}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var want, stream string
		for range 1 + random.IntN(20) {
			piece := pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
			want += piece
			stream += strings.Repeat(": keep\n\n", random.IntN(2)) + sse(delta(`"content":`+string(written.JSON(piece))))
		}
		if reply, err := readReply(iotest.OneByteReader(strings.NewReader(stream + sse("[DONE]")))); err != nil || reply.Text != want {
			t.Fatalf("seed %d: got %q, %v; want %q", seed, reply.Text, err, want)
		}
	}
}

func TestAStreamCutBeforeItsFinishIsNeverAReply(t *testing.T) {
	stream := wholeStream()
	for end := range strings.Index(stream, `"usage":null`) {
		if _, err := readReply(strings.NewReader(stream[:end])); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("cut at %d: error = %v, want an unexpected EOF", end, err)
		}
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add(wholeStream())
	f.Add(sse(`{"error":{"code":502}}`))
	f.Add(sse(delta(`"reasoning_details":[null,{"type":"reasoning.text","text":1}],"content":"\ud800"`), "[DONE]"))
	f.Fuzz(func(t *testing.T, stream string) {
		reply, _ := readReply(strings.NewReader(stream))
		body, err := io.ReadAll(ChatRequest{Messages: []jsontext.Value{reply.Encode(FormText), reply.Encode(FormMarkedHour)}}.body())
		if err != nil || !jsontext.Value(body).IsValid() {
			t.Errorf("the reply cannot be sent back: %s", body)
		}
	})
}
