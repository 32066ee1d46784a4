package layout

import (
	"cmp"
	"strconv"

	"git.example/cabinet.git/shared/openrouter"
)

// RunnerKey is the secret that holds the OpenRouter key of the Fargate runners. Of the functions, only the workers that probe and reconcile spend can read it.
const RunnerKey = openrouter.KeySecret

// Runners are the operator's choices for the Fargate runners.
type Runners struct {
	// Max is a whole number, or "" for the default.
	Max string `json:"max,omitempty"`
	// Image is a folder with a Dockerfile, or "" for the default.
	Image string `json:"image,omitempty"`
	// Harness is the path of an external harness in that image, or "" for the built-in one.
	Harness string `json:"harness,omitempty"`
}

// Cap is how many runners may exist at once, or -1 if Max is no number.
func (r Runners) Cap() int {
	most, err := strconv.Atoi(cmp.Or(r.Max, "10"))
	if err != nil {
		return -1
	}
	return most
}

// HasRunners reports whether runs start on Fargate.
func (d Deployment) HasRunners() bool { return d.HasRunnerKey && d.Runners.Cap() > 0 }

// RunnerName is that of the runners' stack, cluster and task definition.
func (d Deployment) RunnerName() string { return d.Named("runners") }

// RunnerRole is the role with which ECS starts a runner. The runner itself has none.
func (d Deployment) RunnerRole() string { return d.Named("runners-" + d.unique()) }
