package runs

import "github.com/go-json-experiment/json/jsontext"

// RunValidation is what became of the case's checks.
type RunValidation struct {
	Checks        []CheckResult  `json:"checks,omitempty" doc:"Every check of the case, or none if they did not run."`
	Detail        string         `json:"detail,omitzero"`
	Reverted      []string       `json:"reverted,omitempty" doc:"The test files and test-runner configuration that the agent changed, and that were restored before the checks. A long list is truncated."`
	RevertedCount int            `json:"revertedCount,omitzero" doc:"The number of reverted paths, listed or not."`
	Loaded        *bool          `json:"loaded,omitzero" doc:"Kept as an import gives it."`
	Proofs        jsontext.Value `json:"proofs,omitzero" doc:"Kept as an import gives it."`
	Install       jsontext.Value `json:"install,omitzero" doc:"Kept as an import gives it."`
	Build         jsontext.Value `json:"build,omitzero" doc:"Kept as an import gives it."`
}

// CheckResult is the verdict of one check.
type CheckResult struct {
	Name       string       `json:"name"`
	Passed     bool         `json:"passed"`
	Weight     float64      `json:"weight,omitzero" doc:"The default is 1."`
	ExitCode   *int         `json:"exitCode,omitzero"`
	TimedOut   bool         `json:"timedOut,omitzero"`
	Seconds    float64      `json:"seconds,omitzero"`
	Output     string       `json:"output,omitzero" doc:"The last 16 KiB are kept."`
	Detail     string       `json:"detail,omitzero" doc:"Why the check failed, where its exit code does not say."`
	Tests      []TestResult `json:"tests,omitempty" doc:"Failed and missing tests first. A long list is truncated."`
	TestCounts TestCounts   `json:"testCounts,omitzero" doc:"Counts every test, listed or not. Absent if the check reported none."`
}

// RunEnvironment is where a run took place.
type RunEnvironment struct {
	OS             string `json:"os,omitzero"`
	Sandbox        string `json:"sandbox,omitzero" doc:"How the agent's commands were confined."`
	ContainerImage string `json:"containerImage,omitzero"`
	NodeVersion    string `json:"nodeVersion,omitzero"`
	AuthMode       string `json:"authMode,omitzero" enum:"apiKey,subscription"`
}
