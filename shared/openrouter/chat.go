package openrouter

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/shared/platform"
)

// Chat asks for chat completions. It never retries, and is safe for concurrent use.
type Chat struct {
	// URL is the base of the API.
	URL string
	// Key appears in no error.
	Key  string
	HTTP *http.Client
}

// KeySecret holds the key that a deployment spends.
const KeySecret platform.Secret = "openrouter-key"

// Chat returns a Chat with the same API, over the client's connections.
func (c *Client) Chat(key string) Chat { return Chat{URL: c.baseURL, Key: key, HTTP: c.http} }

// StreamObserver follows a response as it arrives.
type StreamObserver struct {
	// OnDelta gets each piece of its text, reasoning and arguments.
	OnDelta func(text string)
	// OnGenerationID, if set, is called at most once.
	OnGenerationID func(id string)
}

// Stream sends the request and reads the reply. The error is a *ChatError, or the
// cause of ctx once that has ended. Even then the reply holds what arrived, usage included.
func (c Chat) Stream(ctx context.Context, request ChatRequest, observer StreamObserver) (ChatReply, error) {
	reply := replyBuilder{observer: observer, openCalls: map[int]*joinedCall{}}
	err := c.exchange(ctx, request, &reply)
	if ctx.Err() != nil {
		return reply.build(), context.Cause(ctx)
	}
	if err == nil {
		return reply.build(), nil
	}
	failed, ok := errors.AsType[*ChatError](err)
	if !ok {
		failed = &ChatError{Kind: ChatTransport, Message: err.Error()}
	}
	failed.Message = c.quotable(failed.Message)
	return reply.build(), failed
}

func (c Chat) exchange(ctx context.Context, request ChatRequest, reply *replyBuilder) error {
	body := request.body()
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(c.URL, "/")+"/chat/completions", body)
	if err != nil {
		return err
	}
	for _, piece := range *body {
		post.ContentLength += int64(len(piece))
	}
	post.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(request.body()), nil }
	post.Header.Set("Authorization", "Bearer "+c.Key)
	post.Header.Set("Content-Type", "application/json")
	post.Header.Set("HTTP-Referer", "http://localhost/cabinet")
	post.Header.Set("X-Title", "gg")
	post.Header.Set("X-Session-Id", request.SessionKey)
	response, err := c.HTTP.Do(post)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		reply.setGenerationID(response.Header.Get("X-Generation-Id"))
	}
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return reply.readStream(response.Body)
	}
	return refusal(response)
}

// refusal reads an answer that is not a stream.
func refusal(response *http.Response) error {
	const largestRefusal = 1 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, largestRefusal))
	var whole wireChunk
	failed := &ChatError{Kind: ChatStatus, Status: response.StatusCode, Message: cmp.Or(string(body), http.StatusText(response.StatusCode))}
	switch {
	case json.Unmarshal(body, &whole) == nil && whole.failure() != nil:
		failed = whole.failure().read(response.StatusCode)
	case response.StatusCode != http.StatusOK:
	case err != nil:
		return err
	default:
		return &ChatError{Kind: ChatUnreadable, Message: "it is not an event stream"}
	}
	failed.RetryAfter = retryAfter(response.Header)
	return failed
}

// quotable makes someone else's message fit for a log.
func (c Chat) quotable(message string) string {
	const longest = 1000
	if c.Key != "" {
		message = strings.ReplaceAll(message, c.Key, "[key]")
	}
	if len(message) > longest {
		message = message[:longest] + "…"
	}
	return strings.ToValidUTF8(strings.TrimSpace(message), "")
}
