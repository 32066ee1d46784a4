package prompt

import (
	"fmt"
	"strings"
)

const summaryContents = "what has been done, what was learned and decided, which files matter, and what remains"

// What a model is told in the course of a run.
const (
	ImageDropped   = "[The image is left out: this model reads only text.]"
	ImageRejected  = "[The image is left out: the model's provider rejected it.]"
	ReplyTruncated = "Your last reply reached the output limit, so it was discarded and none of its calls ran. " +
		"Reply more briefly: reason less, and split a large file or edit over several calls."
	ViewEvicted = "[You evicted this view. Read the file again if you need it.]"

	AskSummary = "Your context is nearly full, and this conversation is about to be replaced by your summary of it. " +
		"Reply with that summary alone, in prose and with no calls: " + summaryContents + "."
	AskCompact = "Your context is nearly full. Call `compact` now, and nothing else. Its summary replaces this conversation, so say " +
		summaryContents + ". The files that you list are read again for you."
	AskMemories = "Your context is nearly full, and this conversation is about to be dropped. In one reply, using memory calls alone, save " +
		summaryContents + "."

	HandoffSystem = "An agent's context is full. You are shown its conversation, and write the summary that it will carry on from: " +
		summaryContents + ". Be exact about names, paths and errors. Do not continue its work."
	HandoffAskSummary = "Write the summary now."
	HandoffAskCompact = "Call `compact` now with the summary and the files that the agent should be shown again."

	FallbackSummary = "No summary could be made. Look at the workspace to find how far the task has come, and carry on."
	MemoriesSummary = "You saved your progress in your memories. Consult them and carry on."
)

// NoCall answers a reply that made no call.
func NoCall(endingCalls ...string) string {
	return "That reply made no call. Carry on with your tools, or call `" + strings.Join(endingCalls, "` or `") + "` if the task is done."
}

// NotFinished answers an ending that was turned down.
func NotFinished(reason string) string { return "You cannot finish yet: " + reason }

// Summary opens the conversation again after a compaction.
func Summary(text string) string {
	return "The earlier conversation was removed to make room. This is where it stood:\n\n" + text
}

// Labelled puts text under a heading, for a file or a message of another conversation.
func Labelled(label, text string) string { return label + "\n----\n" + text }

// View is a file in an agent's window.
type View struct {
	Path   string
	Tokens int
}

// ContextSignal tells an agent that manages its own context how full that is.
func ContextSignal(tokens, limit, oldestTurn, turn int, largest []View) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Your context holds about %d of %d tokens (%d%%). It starts at turn %d, and this is turn %d. Free what you no longer need.",
		tokens, limit, 100*tokens/limit, oldestTurn, turn)
	if len(largest) > 0 {
		text.WriteString("\nThe largest file views:")
	}
	for _, view := range largest {
		fmt.Fprintf(&text, "\n- %s: %d tokens", view.Path, view.Tokens)
	}
	return text.String()
}
