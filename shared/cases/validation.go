package cases

import "context"

// Validation is the result of trying a case version in one environment. Scoring a run there depends on it.
type Validation struct {
	Failure       string        `json:"failure,omitzero" doc:"Why the version cannot be solved in the environment. Absent if it can."`
	HasReference  bool          `json:"hasReference,omitzero" doc:"Whether the version has a reference solution."`
	SolutionPaths []string      `json:"solutionPaths,omitempty" doc:"The paths that would be reverted, but that the reference solution changes."`
	Expectations  []Expectation `json:"expectations,omitempty" doc:"One for each check, in order."`
}

// Expectation is what a check must report in order to pass. With the zero value, its exit code alone decides.
type Expectation struct {
	MinPassed         int      `json:"minPassed,omitzero" doc:"The least number of tests that must be reported as passed."`
	Required          []string `json:"required,omitempty" doc:"The tests that must be reported as passed."`
	AllowsFailures    bool     `json:"allowsFailures,omitzero" doc:"Whether tests that are not required may be reported as failed."`
	Optional          []string `json:"optional,omitempty" doc:"The other names that the check reports with the reference solution."`
	IgnoresAddedTests bool     `json:"ignoresAddedTests,omitzero" doc:"Whether a failure that is in neither list excuses a non-zero exit code."`
}

// GetContentDigest returns a digest that is equal for versions with equal content, or NotFound.
func (s Store) GetContentDigest(ctx context.Context, slug, version string) (string, error) {
	stored, err := s.mustLoad(ctx, slug, version)
	return stored.Content.Digest(), err
}
