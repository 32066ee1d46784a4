package window

import "git.example/cabinet.git/shared/telemetry"

// calibration pairs the size that a provider reported for a request with the estimate for it. The zero value corrects nothing.
type calibration struct{ reported, estimated int }

// Calibrate records that a request of the window's tools and those entries had reportedTokens.
// A count under half the estimate is raised to that, since some providers leave out cached tokens.
func (w *Window) Calibrate(sent []*Entry, reportedTokens int) {
	estimated := w.toolTokens
	for _, entry := range sent {
		estimated += entry.tokens
	}
	w.calibration = calibration{max(reportedTokens, estimated/2), estimated}
}

// GetScale returns how many of the provider's tokens one estimated token has lately stood for, from 1 to 4.
func (w *Window) GetScale() float64 {
	const maxScale = 4
	return min(max(float64(w.calibration.reported)/float64(max(w.calibration.estimated, 1)), 1), maxScale)
}

// Tokens is the size of a request: the provider's count for the last one, plus a scaled estimate of what has changed since.
func (w *Window) Tokens() int {
	last := w.calibration
	if w.total >= last.estimated {
		return last.reported + int(float64(w.total-last.estimated)*w.GetScale())
	}
	return min(int(float64(w.total)*w.GetScale()), w.total*last.reported/last.estimated)
}

// Bands splits Tokens by source, in proportion to the estimates.
func (w *Window) Bands() []telemetry.Band {
	bands, tokens := telemetry.Bands(w.bySource), w.Tokens()
	// Scaling the running sum makes the rounded parts add up.
	estimated, assigned := 0, 0
	for i, band := range bands {
		estimated += band.Tokens
		bands[i].Tokens = estimated*tokens/max(w.total, 1) - assigned
		assigned += bands[i].Tokens
	}
	return bands
}
