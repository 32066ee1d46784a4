package standin

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/openrouter"
)

func TestChat(t *testing.T) {
	demo := Demo()
	demo.SetChat(ByTurn(Reply{Text: "Hello there, reader.", Usage: &Usage{Prompt: 3000, Cached: 1000, Completion: 100}}).Except("summit", Fail(503, "busy")))
	server := httptest.NewServer(demo)
	defer server.Close()
	task := openrouter.Message{Role: "user", Text: "Hi"}
	for _, tt := range []struct {
		tag     string
		message openrouter.Message
		want    string
	}{
		{"northwind/fp8", task, "Northwind 0.0023 Hello there, reader."},
		{"unlisted", task, " <nil> Hello there, reader."},
		{"summit", task, "HTTP 503: busy"},
		{"demo", openrouter.Message{Role: "tool", CallID: "c"}, "HTTP 400: a tool message answers no call: c"},
		{"demo", openrouter.Message{Role: "assistant", Calls: []openrouter.ToolCall{{ID: "c", Name: "shell"}}}, "HTTP 400: a tool call has no answer"},
	} {
		request := openrouter.ChatRequest{Model: "demo/atlas-large", Tag: tt.tag, Messages: []jsontext.Value{tt.message.Encode(openrouter.FormText)}}
		reply, err := openrouter.Chat{URL: server.URL, HTTP: server.Client()}.Stream(t.Context(), request, openrouter.StreamObserver{OnDelta: func(string) {}})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %v %s", reply.Provider, reply.Usage.Cost, reply.Text)
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.tag, got, tt.want)
		}
	}
}
