// Package managed lets an agent free its own context, by evicting file views
// and by moving turns to an archive that it can search.
package managed

import (
	"cmp"
	"context"
	"path"
	"slices"

	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/harness/window"
	"git.example/cabinet.git/shared/prompt"
	"git.example/cabinet.git/shared/telemetry"
)

const defaultSignalPercent = 75

// Settings tie a Context to its agent.
type Settings struct {
	// ModuleID names the archive.
	ModuleID string
	// TopFileViews is how many files a signal lists.
	TopFileViews int
	// SignalPercent is the fullness at which signals start; nil for the default.
	SignalPercent *float64
	Window        func() *window.Window
	// Turn returns the number of the turn in hand, from 1.
	Turn func() int
	Emit func(telemetry.Payload)
}

// Context is one agent's control over its window.
type Context struct {
	Settings
	archive []archived
}

// New returns a context with an empty archive.
func New(settings Settings) *Context {
	settings.SignalPercent = cmp.Or(settings.SignalPercent, new(float64(defaultSignalPercent)))
	return &Context{Settings: settings}
}

// Tools returns every call, granted or not.
func (c *Context) Tools() []tools.Tool {
	return []tools.Tool{
		tools.New("evict_file_view", "Remove from your context the contents of files that you have read.", c.evict),
		tools.New("archive_thread", "Move earlier turns from your context to an archive. Each reply of yours is a turn, counted from 1.", c.archiveTurns),
		tools.New("search_archive", "Find text in the turns that you have archived.", c.search),
	}
}

// Signal returns the message that ends a request once a window of limit tokens is full enough, and before that nil.
// It has the user role, since some chat templates reject a system message after the first.
func (c *Context) Signal(limit int) *window.Entry {
	w, oldest := c.Window(), c.Turn()
	if float64(100*w.Tokens()) < *c.SignalPercent*float64(limit) {
		return nil
	}
	sizes := map[string]int{}
	for _, entry := range w.Entries() {
		if evictable(entry) {
			sizes[entry.Label] += entry.Tokens()
		}
		if entry.Turn > 0 && !entry.Pinned {
			oldest = min(oldest, entry.Turn)
		}
	}
	var views []prompt.View
	for label, tokens := range sizes {
		views = append(views, prompt.View{Path: label, Tokens: tokens})
	}
	slices.SortFunc(views, func(a, b prompt.View) int { return cmp.Or(b.Tokens-a.Tokens, cmp.Compare(a.Path, b.Path)) })
	return window.UserText(telemetry.SourceSystem, prompt.ContextSignal(w.Tokens(), limit, oldest, c.Turn(), views[:min(len(views), c.TopFileViews)]))
}

func evictable(entry *window.Entry) bool {
	return entry.Source == telemetry.SourceFileView && !entry.Pinned
}

type evictArgs struct {
	Path string `json:"path,omitempty" doc:"The file, relative to the workspace if it lies there. Leave it out to evict every file."`
}

func (c *Context) evict(_ context.Context, args evictArgs) tools.Result {
	w := c.Window()
	before := w.Tokens()
	gone := w.Rewrite(func(entry *window.Entry) *window.Entry {
		if evictable(entry) && (args.Path == "" || path.Clean(args.Path) == entry.Label) {
			return entry.Rewritten(telemetry.SourceToolOutput, prompt.ViewEvicted)
		}
		return entry
	})
	if len(gone) == 0 {
		return tools.Fail(telemetry.FailureNotFound, "Your context holds no such file view that can be evicted.")
	}
	return c.freed("evict_file_views", before, len(gone), cmp.Or(args.Path, "all file views"))
}

func (c *Context) freed(action string, before, items int, detail string) tools.Result {
	reclaimed := max(0, before-c.Window().Tokens())
	c.Emit(telemetry.ContextManaged{Action: action, ReclaimedTokens: reclaimed, Items: items, Detail: detail})
	return tools.Done("Freed about %d tokens, from %d messages.", reclaimed, items)
}
