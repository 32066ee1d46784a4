package telemetry

import "github.com/go-json-experiment/json/jsontext"

// TurnStarted opens a turn.
type TurnStarted struct{}

// AssistantMessage is the prose of a reply.
type AssistantMessage struct {
	Text string `json:"text"`
}

// ToolCall is answered by the same agent's next ToolResult.
type ToolCall struct {
	Name string         `json:"name"`
	Args jsontext.Value `json:"args"`
}

// Failure is why a call failed.
type Failure string

// The ways in which a call fails.
const (
	FailureInvalidArgument Failure = "invalid-argument"
	FailureNotFound        Failure = "not-found"
	FailureConflict        Failure = "conflict"
	FailureRefused         Failure = "refused"
	FailureUnavailable     Failure = "unavailable"
	FailureLimitExceeded   Failure = "limit-exceeded"
	FailureIO              Failure = "io-error"
	FailureOther           Failure = "other"
)

// ToolResult has a Failure exactly when it is not OK.
type ToolResult struct {
	Name    string  `json:"name"`
	OK      bool    `json:"ok"`
	Summary string  `json:"summary,omitempty"`
	Failure Failure `json:"failure,omitempty"`
}

// Shell is a command that was run. Each stream keeps its last 16,384 characters.
type Shell struct {
	// Origin is tool or hook.
	Origin  string   `json:"origin"`
	Command string   `json:"command"`
	Cwd     ShellCwd `json:"cwd"`
	// ExitCode is -1 if the command was killed or never started.
	ExitCode      int    `json:"exitCode"`
	Stdout        string `json:"stdout"`
	Stderr        string `json:"stderr"`
	StdoutDropped int64  `json:"stdoutDropped,omitzero"`
	StderrDropped int64  `json:"stderrDropped,omitzero"`
}

// ShellCwd is where a command ran.
type ShellCwd struct {
	// Type is workspace, or relative or absolute with a Path.
	Type string `json:"type"`
	Path string `json:"path,omitempty"`
}

// TurnTiming splits a turn into building the request, the call, and handling the reply.
type TurnTiming struct {
	PromptMs   int64 `json:"promptMs"`
	RequestMs  int64 `json:"requestMs"`
	ResponseMs int64 `json:"responseMs"`
}

// The outcomes of a turn.
const (
	OutcomeProgressed = "progressed"
	OutcomeFinished   = "finished"
	OutcomeError      = "error"
	OutcomeFatal      = "fatal"
)

// The kinds of error turn that a Tools agent has.
const (
	ErrorModelAPI          = "model_api"
	ErrorMissingCompletion = "missing_completion"
)

// The types of error turn. Each is of the kind that its name starts like.
const (
	ModelTimeout           = "model_timeout"
	ModelParse             = "model_parse"
	ModelLengthCapped      = "model_length_capped"
	ModelResponseLoop      = "model_response_loop"
	ModelRetryExhausted    = "model_retry_exhausted"
	ModelAuth              = "model_auth"
	ModelRejected          = "model_rejected"
	ModelProviderMismatch  = "model_provider_mismatch"
	ModelVisionUnsupported = "model_vision_unsupported"
	MissingCall            = "missing_completion_no_call"
	MissingCompaction      = "missing_completion_compaction"
)

// TurnOutcome closes a turn.
type TurnOutcome struct {
	Outcome   string `json:"outcome"`
	Error     string `json:"error,omitempty"`
	ErrorType string `json:"errorType,omitempty"`
	// ByModel means that the model caused a rejection, by a refusal or by overflowing its window. ByProvider means that it did not.
	ByModel    bool `json:"byModel,omitzero"`
	ByProvider bool `json:"byProvider,omitzero"`
	// ConsecutiveErrors is 0 unless this turn is an error.
	ConsecutiveErrors int `json:"consecutiveErrors"`
	// Turns is the agent's count, this one included.
	Turns                int   `json:"turns"`
	ResponseChars        int   `json:"responseChars,omitzero"`
	ResponseOutputTokens int64 `json:"responseOutputTokens,omitzero"`
	LoopAborts           int   `json:"loopAborts,omitzero"`
	LoopAbortWords       int   `json:"loopAbortWords,omitzero"`
	LoopAbortChars       int   `json:"loopAbortChars,omitzero"`
}
