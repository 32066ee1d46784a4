package tools_test

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/telemetry"
)

// onePixelWebP is a lossless image of one transparent pixel.
const onePixelWebP = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"

func encodeImage(t *testing.T, width, height int, encode func(io.Writer, image.Image) error) string {
	var encoded bytes.Buffer
	sandboxtest.Require(t, encode(&encoded, image.NewGray(image.Rect(0, 0, width, height))))
	return encoded.String()
}

func TestReadFile_AttachesValidImages(t *testing.T) {
	files := map[string]string{
		"image/png":  encodeImage(t, 8000, 2, png.Encode),
		"image/jpeg": encodeImage(t, 2, 2, func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }),
		"image/gif":  encodeImage(t, 2, 2, func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"image/webp": onePixelWebP,
	}
	a := equip(t, profile(), files)
	for mediaType, data := range files {
		actual := a.call(fmt.Sprintf(`read_file {"path":%q}`, mediaType)).Images
		if len(actual) != 1 || actual[0].MediaType != mediaType || string(actual[0].Data) != data {
			t.Errorf("images = %q, expected one %s", actual, mediaType)
		}
	}
	withoutImages := a.View(t.Context(), "image/png", false)
	a.images = false
	if textOnly := a.call(`read_file {"path":"image/webp"}`); len(withoutImages.Images)+len(textOnly.Images) > 0 || !matches(textOnly.Text, "*image/webp, 34 bytes*") {
		t.Errorf("results = %q and %q, expected descriptions only", withoutImages.Text, textOnly.Text)
	}
}

func TestReadFile_RejectsInvalidImages(t *testing.T) {
	small := encodeImage(t, 2, 2, png.Encode)
	files := map[string]string{
		"truncated": small[:20], "text": "GIF89a is a format", "tall": encodeImage(t, 2, 8001, png.Encode), "large": small + strings.Repeat("x", 3840<<10),
	}
	a := equip(t, profile(), files)
	a.run(
		step{`read_file {"path":"truncated"}`, telemetry.FailureInvalidArgument, "truncated (image/png)*does not decode*"},
		step{`read_file {"path":"text"}`, telemetry.FailureLimitExceeded, "text (image/gif)*"},
		step{`read_file {"path":"tall"}`, telemetry.FailureLimitExceeded, "*2 x 8001 pixels*8000*"},
		step{`read_file {"path":"large"}`, telemetry.FailureLimitExceeded, "*up to 3932160 bytes*"},
	)
	for name := range files {
		if view := a.View(t.Context(), name, true); view.Failure != "" || len(view.Images) > 0 || !strings.Contains(view.Text, "be shown") {
			t.Errorf("autoloaded %s = %q (%s), expected a description of the fault", name, view.Text, view.Failure)
		}
	}
}
