package casefolder

import (
	"context"
	"io"
	"os"
)

// OpenUpload opens the file that has that digest.
func (c *Case) OpenUpload(_ context.Context, digest string) (io.ReadCloser, error) {
	return os.Open(c.Uploads[digest].Path)
}
