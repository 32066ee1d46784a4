package localaws

import (
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"git.example/cabinet.git/shared/platform"
)

func (f Handler) serveObject(w http.ResponseWriter, r *http.Request, body []byte) {
	reply, err := f.actOnObject(w.Header(), r, body)
	refuse := func(status int, code string) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
	switch {
	case errors.Is(err, platform.ErrNoObject):
		refuse(http.StatusNotFound, "NoSuchKey")
	case errors.Is(err, platform.ErrStale):
		refuse(http.StatusPreconditionFailed, "PreconditionFailed")
	case err != nil:
		refuse(http.StatusBadRequest, "InvalidRequest")
	default:
		_, _ = w.Write(reply) // The function notices a reply that is cut off.
	}
}

func (f Handler) actOnObject(header http.Header, r *http.Request, body []byte) ([]byte, error) {
	name, key, _ := strings.Cut(r.URL.Path[1:], "/")
	ctx, bucket, version := r.Context(), platform.Bucket(name), r.Header.Get("If-Match")
	var first, last int64
	_, noRange := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last)
	switch {
	case key == "":
		return f.list(r, bucket)
	case r.Method == http.MethodHead:
		size, err := f.Objects.Size(ctx, bucket, key)
		header.Set("Content-Length", strconv.FormatInt(size, 10))
		return nil, err
	case r.Method == http.MethodDelete:
		return nil, f.Objects.Delete(ctx, bucket, key)
	case r.Method == http.MethodPut && version+r.Header.Get("If-None-Match") != "":
		return nil, f.Objects.Swap(ctx, bucket, key, body, version)
	case r.Method == http.MethodPut:
		return nil, f.Objects.Put(ctx, bucket, key, body)
	case noRange == nil:
		part := make([]byte, last-first+1)
		return part, f.Objects.ReadAt(ctx, bucket, key, part, first)
	}
	found, err := f.Objects.Get(ctx, bucket, key)
	header.Set("ETag", found.Version)
	return found.Data, err
}

// list gives a prefix's keys in one page. Only a scan states a limit.
func (f Handler) list(r *http.Request, bucket platform.Bucket) ([]byte, error) {
	var keys []string
	var next string
	query := r.URL.Query()
	limit, err := strconv.Atoi(query.Get("max-keys"))
	if err == nil {
		keys, next, err = f.Scanner.ScanObjects(r.Context(), query.Get("start-after"), limit)
	} else {
		keys, err = f.Objects.List(r.Context(), bucket, query.Get("prefix"))
	}
	if err != nil {
		return nil, err
	}
	type entry struct{ Key string }
	type ListBucketResult struct {
		IsTruncated bool
		Contents    []entry
	}
	page := ListBucketResult{IsTruncated: next != ""}
	for _, key := range keys {
		page.Contents = append(page.Contents, entry{key})
	}
	return xml.Marshal(page)
}
