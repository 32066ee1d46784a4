// Package localaws serves AWS's protocols from local ports, so that the Lambda binary
// can run on more data and more requests than an emulator manages.
package localaws

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"git.example/cabinet.git/functions/settings"
	"git.example/cabinet.git/shared/platform"
)

type object = map[string]any

// Handler serves the calls that package aws makes. It checks no signature.
type Handler struct{ platform.Ports }

// BuildEnv returns the environment that points the Lambda binary at a Handler.
func BuildEnv(address string) map[string]string {
	return map[string]string{
		"AWS_ENDPOINT_URL": address, "AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy",
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE": "512",
		settings.DataBucket:               string(platform.DataBucket), settings.SnapshotBucket: string(platform.SnapshotBucket),
		settings.EventBus: "bus", settings.RunQueueURL: address + "/runs", settings.SnapshotURL: address + "/snapshot/",
	}
}

func (f Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	_, action, isJSON := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	if !isJSON {
		f.serveObject(w, r, body)
		return
	}
	var in request
	var reply any
	if err = json.Unmarshal(body, &in); err == nil {
		reply, err = f.answer(r.Context(), action, in)
	}
	switch {
	case errors.Is(err, platform.ErrStale):
		w.WriteHeader(http.StatusBadRequest)
		reply = object{"__type": "ConditionalCheckFailedException"}
	case err != nil:
		w.WriteHeader(http.StatusBadRequest)
		reply = object{"__type": "ValidationException", "message": err.Error()}
	}
	_ = json.MarshalWrite(w, reply) // The function notices a reply that is cut off.
}

// request has the members of every action's request.
type request struct {
	tableRequest
	TransactItems []map[string]tableRequest
	RequestItems  map[string]struct{ Keys []attributes }
	Entries       []struct{ Detail, MessageBody string }
	Name          platform.Secret
}

func (f Handler) answer(ctx context.Context, action string, in request) (any, error) {
	switch action {
	case "GetItem":
		return f.getItem(ctx, in.tableRequest)
	case "BatchGetItem":
		return f.batchGetItem(ctx, in)
	case "Query":
		return f.query(ctx, in.tableRequest)
	case "Scan":
		return f.scan(ctx, in.tableRequest)
	case "PutItem", "DeleteItem":
		return object{}, f.commit(ctx, map[string]tableRequest{strings.TrimSuffix(action, "Item"): in.tableRequest})
	case "TransactWriteItems":
		return object{}, f.commit(ctx, in.TransactItems...)
	case "PutEvents", "SendMessageBatch":
		signals := make([]platform.Signal, len(in.Entries))
		for i, entry := range in.Entries {
			if err := json.Unmarshal([]byte(entry.Detail+entry.MessageBody), &signals[i]); err != nil {
				return nil, err
			}
		}
		return object{}, f.Signals.Send(ctx, signals...)
	case "GetParameter":
		value, err := f.Secrets.Secret(ctx, in.Name)
		return object{"Parameter": object{"Value": value}}, err
	}
	return nil, fmt.Errorf("localaws has no action %s", action)
}
