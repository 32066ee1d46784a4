package tools

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/gif" // These register their formats with image.DecodeConfig.
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/webp" // Likewise.

	"git.example/cabinet.git/shared/telemetry"
)

// The limits of Anthropic's API, applied to every model so that all are shown the same images.
const (
	// maxImageBytes is 5 MiB once it is encoded as base64.
	maxImageBytes = 5 << 20 / 4 * 3
	maxImageEdge  = 8000
)

// imageMode says what a read does with an image.
type imageMode int

const (
	describeImage imageMode = iota
	// attachValidImage describes an image that a provider would reject.
	attachValidImage
	// requireValidImage fails on an image that a provider would reject.
	requireValidImage
)

func (k *Kit) readImage(ctx context.Context, name, mediaType string, size int64, mode imageMode) Result {
	result := Done("%s is an image (%s, %d bytes).", name, mediaType, size)
	if mode == describeImage || k.agent.SeesImages == nil || !k.agent.SeesImages() {
		result.Text += " It is not shown."
		return result
	}
	data, size, err := k.box.ReadFile(ctx, name, 0, maxImageBytes)
	if err != nil {
		return fileFailure(err)
	}
	switch failure := validateImage(data, size, fmt.Sprintf("%s (%s)", name, mediaType)); {
	case failure == nil:
		result.Images = []Image{{MediaType: mediaType, Data: data}}
	case mode == requireValidImage:
		return *failure
	default:
		result = Done("%s", failure.Text)
	}
	return result
}

// validateImage checks the file's size and header. It decodes no pixels, whose memory the file's author would choose.
func validateImage(data []byte, size int64, subject string) *Result {
	if size > maxImageBytes {
		return new(Fail(telemetry.FailureLimitExceeded, "%s has %d bytes, and only images up to %d bytes can be shown. Read a smaller copy.", subject, size, maxImageBytes))
	}
	switch header, _, err := image.DecodeConfig(bytes.NewReader(data)); {
	case err != nil:
		return new(Fail(telemetry.FailureInvalidArgument, "%s cannot be shown, because its header does not decode: %v.", subject, err))
	case min(header.Width, header.Height) < 1 || max(header.Width, header.Height) > maxImageEdge:
		return new(Fail(telemetry.FailureLimitExceeded, "%s has %d x %d pixels, and only images with 1 to %d on each edge can be shown. Read a scaled or cropped copy.",
			subject, header.Width, header.Height, maxImageEdge))
	}
	return nil
}
