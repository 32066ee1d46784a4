package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"

	"git.example/cabinet.git/runner/workspace"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/runs"
)

func scratch() (*os.File, error) { return workspace.CreateTempFile() }

// uploads fetches the files that a response of the route names.
func (j *job) uploads(route string, downloads runs.Downloads) workspace.Uploads {
	return j.newUploads(downloads, func(ctx context.Context) (runs.Downloads, error) {
		var response struct {
			Downloads runs.Downloads `json:"downloads"`
		}
		err := j.api.once(ctx, http.MethodGet, j.path(route), nil, &response)
		return response.Downloads, err
	})
}

// newUploads fetches files from their signed addresses, and calls refresh before those expire.
func (j *job) newUploads(downloads runs.Downloads, refresh func(context.Context) (runs.Downloads, error)) workspace.Uploads {
	const freshFor = 10 * time.Minute
	signedAt := time.Now()
	return func(ctx context.Context, digest string) (io.ReadCloser, error) {
		file, err := scratch()
		if err != nil {
			return nil, err
		}
		err = j.api.retry(ctx, func() error {
			if time.Since(signedAt) > freshFor {
				refreshed, err := refresh(ctx)
				if err != nil {
					return err
				}
				downloads, signedAt = refreshed, time.Now()
			}
			return j.api.exchange(ctx, http.MethodGet, downloads[digest], nil, func(response *http.Response) error {
				_, err := io.Copy(io.NewOffsetWriter(file, 0), io.LimitReader(response.Body, max(cases.MaxUploadBytes, runs.MaxArtifactBytes)))
				return err
			})
		})
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return file, nil
	}
}

// artifact is a file that waits to be uploaded.
type artifact struct {
	runs.Artifact
	file *os.File
}

func (a *artifact) Write(data []byte) (int, error) {
	if a.Size += int64(len(data)); a.Size > runs.MaxArtifactBytes {
		return 0, errors.New("it is larger than 1 GiB")
	}
	return a.file.Write(data)
}

type contents func(context.Context, io.Writer) error

func gzipped(write contents) contents {
	return func(ctx context.Context, to io.Writer) error {
		zip := gzip.NewWriter(to)
		if err := write(ctx, zip); err != nil {
			return err
		}
		return zip.Close()
	}
}

// keep sets an artifact aside. A run's result stands without one, so a failure is only told.
func (j *job) keep(ctx context.Context, name string, write contents) {
	file, err := scratch()
	if err == nil {
		kept, hash := &artifact{runs.Artifact{Name: name}, file}, sha256.New()
		if err = write(ctx, io.MultiWriter(kept, hash)); err == nil {
			kept.SHA256 = hex.EncodeToString(hash.Sum(nil))
			j.artifacts = append(j.artifacts, kept)
			return
		}
		file.Close()
	}
	j.warn("%s was not kept: %v", name, err)
}

// upload sends the artifacts, and lists in the record those that arrive.
func (j *job) upload(ctx context.Context) {
	for _, kept := range j.artifacts {
		err := j.api.retry(ctx, func() error {
			var put platform.SignedRequest
			if err := j.api.once(ctx, http.MethodPost, j.path("artifacts"), kept.Artifact, &put); err != nil {
				return err
			}
			return j.api.exchange(ctx, http.MethodPut, put, io.NewSectionReader(kept.file, 0, kept.Size), func(*http.Response) error { return nil })
		})
		if kept.file.Close(); err != nil {
			j.warn("%s was not stored: %v", kept.Name, err)
			continue
		}
		j.record.Artifacts = append(j.record.Artifacts, kept.Artifact)
	}
}
