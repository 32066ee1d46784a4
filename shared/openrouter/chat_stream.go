package openrouter

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	largestEvent  = 16 << 20
	largestStream = 512 << 20
)

// wireChunk is one event of a stream. A refusal has the same shape.
type wireChunk struct {
	ID       string         `json:"id"`
	Provider string         `json:"provider"`
	Error    *wireError     `json:"error"`
	Usage    jsontext.Value `json:"usage"`
	Choices  []struct {
		Delta        wireDelta  `json:"delta"`
		FinishReason string     `json:"finish_reason"`
		NativeFinish string     `json:"native_finish_reason"`
		Error        *wireError `json:"error"`
	} `json:"choices"`
}

type wireDelta struct {
	Content          string       `json:"content"`
	Refusal          string       `json:"refusal"`
	Reasoning        string       `json:"reasoning"`
	ReasoningDetails []wireDetail `json:"reasoning_details"`
	ToolCalls        []wireCall   `json:"tool_calls"`
}

// failure returns the error that the chunk holds in any of its three places, or nil.
func (c wireChunk) failure() *wireError {
	found := c.Error
	for _, choice := range c.Choices {
		if found = cmp.Or(found, choice.Error); found == nil && choice.FinishReason == "error" {
			found = &wireError{}
		}
	}
	return found
}

func (b *replyBuilder) readStream(body io.Reader) error {
	for data, err := range events(io.LimitReader(body, largestStream)) {
		if err != nil {
			return err
		}
		if string(data) == "[DONE]" {
			return b.complete()
		}
		var chunk wireChunk
		if err = json.Unmarshal(data, &chunk, jsontext.AllowInvalidUTF8(true)); err == nil {
			err = b.add(chunk)
		}
		if failed := chunk.failure(); failed != nil && failed.Metadata.Type == "max_tokens_exceeded" {
			b.finishReason = "length" // The model wrote too much; no provider failed, even if none of it was shown.
			return nil
		} else if failed != nil {
			return failed.read(http.StatusOK)
		}
		if err != nil {
			return &ChatError{Kind: ChatUnreadable, Message: err.Error()}
		}
	}
	if b.finishReason == "" {
		return io.ErrUnexpectedEOF
	}
	return b.complete()
}

// events yields the data of each server-sent event, valid until the next.
// Comments and other fields are skipped, and so is an event that is cut short.
func events(stream io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, largestEvent)
		var data []byte
		for len(data) <= largestEvent && lines.Scan() {
			if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
				data = append(append(data, value...), '\n')
			} else if len(lines.Bytes()) == 0 {
				if event := bytes.TrimSpace(data); len(event) > 0 && !yield(event, nil) {
					return
				}
				data = data[:0]
			}
		}
		if err := lines.Err(); len(data) > largestEvent || errors.Is(err, bufio.ErrTooLong) {
			yield(nil, &ChatError{Kind: ChatUnreadable, Message: "an event is over 16 MiB"})
		} else if err != nil {
			yield(nil, err)
		}
	}
}
