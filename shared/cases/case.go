// Package cases stores test cases: a prompt, a starting workspace and hidden
// checks, in versions that never change.
package cases

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"git.example/cabinet.git/shared/platform"
)

// BaseVariant is the variant that every case has.
const BaseVariant = "base"

// CaseInput is the content of one version of a case.
type CaseInput struct {
	Name              string    `json:"name"`
	Prompt            string    `json:"prompt"`
	Files             Files     `json:"files,omitempty" doc:"The starting workspace."`
	Specs             Files     `json:"specs,omitempty" doc:"Files of the workspace that describe the task."`
	Init              string    `json:"init,omitzero" doc:"A shell command that runs before the agent starts."`
	Network           bool      `json:"network,omitzero" doc:"Whether commands may use the network."`
	MaxRuntimeSeconds *int      `json:"maxRuntimeSeconds,omitzero" doc:"1 to 86400; the default is 3600."`
	Variants          []Variant `json:"variants,omitempty"`
	Checks            []Check   `json:"checks,omitempty"`

	Solution      Files     `json:"solution,omitempty" doc:"The reference solution, hidden from the agent: files that a correct answer adds or replaces. A solve.sh among them is run."`
	Editable      []string  `json:"editable,omitempty" doc:"Glob patterns of test files and test-runner configuration that the agent may change. Other such files are reverted before the checks."`
	KeepProcesses bool      `json:"keepProcesses,omitzero" doc:"Whether the agent's background processes keep running during the checks."`
	Resources     Resources `json:"resources,omitzero" doc:"Overrides the runner's default limits."`
}

// SolveScript is the file of a solution that is run in the workspace.
const SolveScript = "solve.sh"

// Resources are the limits of one run. A nil limit is the runner's default.
type Resources struct {
	CPUs     *float64 `json:"cpus,omitzero" doc:"0.1 to 256."`
	MemoryMB *int     `json:"memoryMb,omitzero" doc:"In MiB, 16 to 1048576."`
	DiskMB   *int     `json:"diskMb,omitzero" doc:"In MiB, 16 to 1048576."`
}

// Variant poses the same task differently.
type Variant struct {
	Slug   string `json:"slug"`
	Prompt string `json:"prompt,omitzero" doc:"Replaces the case's prompt."`
	Specs  Files  `json:"specs,omitempty" doc:"Laid over the case's specs."`
}

// Check is a command whose success earns its share of the score.
type Check struct {
	Name        string   `json:"name"`
	Command     string   `json:"command"`
	Weight      *float64 `json:"weight,omitzero" doc:"Above 0; the default is 1."`
	TimeoutSecs *int     `json:"timeoutSecs,omitzero" doc:"1 to 86400; the default is 600."`
	Report      string   `json:"report,omitzero" doc:"The path or glob pattern, relative to the workspace, of the JUnit XML, CTRF or TAP files that the command writes."`
	Files       Files    `json:"files,omitempty" doc:"Written into the workspace only after the agent has ended."`
}

// Files maps a relative, slash-separated path to its content.
type Files map[string]File

// File is text, written as a JSON string, or else an upload.
type File struct {
	Text   string
	Upload *UploadedFile
}

// UploadedFile points at the bytes of an earlier upload.
type UploadedFile struct {
	SHA256     string `json:"sha256"`
	Executable bool   `json:"executable,omitzero"`
}

// MarshalJSON writes the text or the upload.
func (f File) MarshalJSON() ([]byte, error) {
	if f.Upload != nil {
		return json.Marshal(f.Upload)
	}
	return json.Marshal(f.Text)
}

// UnmarshalJSON reads the text or the upload.
func (f *File) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		return json.Unmarshal(data, &f.Text)
	}
	if json.Unmarshal(data, &f.Upload, json.RejectUnknownMembers(true)) != nil || f.Upload == nil || !platform.IsDigest(f.Upload.SHA256) {
		return errors.New(`must be the file's text, or {"sha256": "<64 lowercase hex digits>"} of an upload`)
	}
	return nil
}

// CaseVersion is a stored version.
type CaseVersion struct {
	Slug      string    `json:"slug"`
	Version   string    `json:"version"`
	CreatedAt time.Time `json:"createdAt"`
	CreatedBy string    `json:"createdBy"`
	CaseInput
}

// CaseWrite is a CaseInput that may also carry the keys of a CaseVersion, so
// that what was read can be sent back. They are ignored.
type CaseWrite struct {
	Slug      string `json:"slug,omitzero"`
	Version   string `json:"version,omitzero"`
	CreatedAt string `json:"createdAt,omitzero"`
	CreatedBy string `json:"createdBy,omitzero"`
	CaseInput
}

// CaseSummary lists a case's versions.
type CaseSummary struct {
	Slug     string   `json:"slug"`
	Name     string   `json:"name" doc:"That of the newest version."`
	Versions []string `json:"versions" doc:"Oldest first."`
	Variants []string `json:"variants" doc:"Those of the newest version."`
}

// Outline is what a launch needs to know of a version.
type Outline struct {
	Variants          []string `json:"variants"`
	MaxRuntimeSeconds int      `json:"maxRuntimeSeconds"`
	Checks            int      `json:"checks"`
}
