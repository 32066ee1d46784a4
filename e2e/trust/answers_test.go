package trust

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/shared/platform"
)

// answer is a read, and what the release that made a kept folder replied.
type answer struct {
	Route string          `json:"route"`
	Body  json.RawMessage `json:"body,omitempty"`
	Reply any             `json:"reply"`
}

func (a answer) ask(api servertest.Client, headers ...string) servertest.Reply {
	return api.Do(a.Route, string(a.Body), headers...)
}

// gist is a successful reply in a form that is small enough to keep. A signed address stands for what it leads to.
func gist(t *testing.T, api servertest.Client, reply servertest.Reply) any {
	if !json.Valid(reply.Want(http.StatusOK).Body) {
		return abridged(string(reply.Body))
	}
	var value any
	decodeExactly(t, reply.Body, &value)
	if signed, _ := value.(object); signed["url"] != nil && signed["headers"] != nil {
		return gist(t, api, api.With("").Do(fmt.Sprint("GET ", signed["url"]), nil))
	}
	return abridged(value)
}

func decodeExactly(t *testing.T, data []byte, into any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	must(t, decoder.Decode(into))
}

func abridged(value any) any {
	const longestText, longestList = 200, 6
	switch value := value.(type) {
	case string:
		if len(value) > longestText {
			return "sha256:" + platform.Digest([]byte(value))
		}
	case object:
		for key, member := range value {
			value[key] = abridged(member)
		}
	case []any:
		if n := len(value); n > longestList {
			return []any{abridged(value[0]), fmt.Sprint(n-2, " more"), abridged(value[n-1])}
		}
		for i, element := range value {
			value[i] = abridged(element)
		}
	}
	return value
}

// departures lists where got does not say what want does. It may say more, as a later release will.
func departures(at string, got, want any) (found []string) {
	switch want := want.(type) {
	case object:
		if got, ok := got.(object); ok {
			for key, member := range want {
				found = append(found, departures(at+"."+key, got[key], member)...)
			}
			return found
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i, element := range want {
				found = append(found, departures(fmt.Sprintf("%s[%d]", at, i), got[i], element)...)
			}
			return found
		}
	default:
		if got == want {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.200s, want %.200s", at, fmt.Sprint(got), fmt.Sprint(want))}
}

func (a answer) check(t *testing.T, api servertest.Client, reply servertest.Reply) {
	expected := a.Reply
	if report, isObject := expected.(object); isObject && strings.HasSuffix(a.Route, "/report") {
		// A report's summary is prose that is derived from its figures, which are all compared.
		report = maps.Clone(report)
		delete(report, "summary")
		expected = report
	}
	for _, departure := range departures("the reply", gist(t, api, reply), expected) {
		t.Errorf("%s: %s", a.Route, departure)
	}
}
