package model

import (
	"net/http"
	"slices"

	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

// handleRejection acts on a 4xx that repeating the request would not change, and reports whether to make another attempt.
func (c *call) handleRejection(failed *openrouter.ChatError) bool {
	size := c.request.Window.Tokens()
	fillsWindow := 2*size >= c.getContextLength()
	switch {
	case failed.Declined():
		return c.leave(size, telemetry.FaultUnavailable, failed) || c.failAsDeclined(failed)
	case failed.RejectsReasoning() && c.request.Window.DropReasoning():
		c.warn("%s. The request is repeated without the earlier reasoning.", c.describe(failed))
		return true
	case failed.RefusesImages() && c.dropRejectedImages(failed):
		return true
	case c.forcedTool() != "" && failed.RefusesForcing():
		c.route.unforced[c.place].Store(true)
		c.warn("%s. Calls are no longer forced on this provider.", c.describe(failed))
		return true
	case failed.Overflows(), failed.MayOverflow() && fillsWindow:
		// Only a larger window is worth trying, unless this provider serves far less than it lists.
		if c.leave(max(size, c.candidate().ContextLength), telemetry.FaultUnavailable, failed) || !fillsWindow && c.leave(size, telemetry.FaultUnavailable, failed) {
			return true
		}
		c.result.Overflowed, c.result.ByModel = true, true
		return c.fail(telemetry.ModelRejected, failed)
	case failed.Status == http.StatusPaymentRequired:
		c.result.NoCredit = true
		return c.fail(telemetry.ModelRejected, failed)
	case failed.Status == http.StatusUnauthorized, failed.Status == http.StatusForbidden:
		return c.fail(telemetry.ModelAuth, failed)
	case c.leave(size, telemetry.FaultUnavailable, failed):
		return true
	}
	c.result.ByProvider = true
	if failed.RefusesImages() && c.droppedImages {
		return c.fail(telemetry.ModelVisionUnsupported, failed)
	}
	return c.fail(telemetry.ModelRejected, failed)
}

// dropRejectedImages removes the images that the provider has not accepted before or, if there are none, all.
// It reports whether it removed any. Only a 404, which says that the endpoint takes no images at all, stops later ones.
func (c *call) dropRejectedImages(failed *openrouter.ChatError) bool {
	w, dropped := c.request.Window, false
	if failed.Status == http.StatusNotFound {
		if dropped = w.DropImages(prompt.ImageDropped, w.Entries()); dropped {
			c.route.textOnly[c.place].Store(true)
			c.warn("%s. This provider is taken as text-only from now on.", c.describe(failed))
		}
	} else {
		candidates := [][]*window.Entry{listAddedEntries(c.previous.entries, w.Entries()), w.Entries()}
		if dropped = slices.ContainsFunc(candidates, func(entries []*window.Entry) bool { return w.DropImages(prompt.ImageRejected, entries) }); dropped {
			c.warn("%s. The request is repeated without the rejected images.", c.describe(failed))
		}
	}
	c.droppedImages = c.droppedImages || dropped
	return dropped
}

// failAsDeclined reports the refusal as the model's words. It is not asked
// again: such a reply has no cost, so maxCost would not end the repeats.
func (c *call) failAsDeclined(failed *openrouter.ChatError) bool {
	if c.result.ByModel = true; !c.request.Aside {
		c.emit(telemetry.AssistantMessage{Text: failed.Message})
	}
	return c.fail(telemetry.ModelRejected, failed)
}
