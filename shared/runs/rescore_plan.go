package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/cases"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/platform"
)

// RescoreAccess is what Rescore needs.
var RescoreAccess = EnqueueAccess.And(ListAccess, RecordAccess, cases.ReadAccess)

// MaxRescores bounds the rescores of one run, which every list of runs carries.
const MaxRescores = 50

// RescoreRequest asks for the runs of a launch to be scored again.
type RescoreRequest struct {
	Cases  []RescoreChoice `json:"cases,omitempty" doc:"The cases to rescore. The default is every case of the launch."`
	Again  bool            `json:"again,omitzero" doc:"Also rescore the runs whose latest score is already from the chosen version."`
	DryRun bool            `json:"dryRun,omitzero" doc:"Respond with the plan, and queue nothing."`
}

// RescoreChoice is the version to score a case's runs against.
type RescoreChoice struct {
	Slug    string `json:"slug"`
	Version string `json:"version,omitzero" doc:"The default is the newest."`
}

// RescorePlan says what becomes of each run of the chosen cases.
type RescorePlan struct {
	SourceLaunchID string        `json:"sourceLaunchId"`
	LaunchID       string        `json:"launchId,omitzero" doc:"The launch whose jobs do the scoring. Absent for a dry run, and if there is nothing to do."`
	InProgress     bool          `json:"inProgress,omitzero" doc:"That launch was queued by an earlier request for the same versions."`
	Jobs           int           `json:"jobs" doc:"How many runs are to be rescored."`
	Cases          []RescoreCase `json:"cases"`
	Skipped        []SkippedRun  `json:"skipped" doc:"The runs that cannot be rescored. Each keeps the score that it has."`
}

// RescoreCase is one case of a RescorePlan.
type RescoreCase struct {
	Slug        string `json:"slug"`
	Variant     string `json:"variant"`
	FromVersion string `json:"fromVersion" doc:"The version that was launched."`
	ToVersion   string `json:"toVersion"`
	Jobs        int    `json:"jobs"`
	UpToDate    int    `json:"upToDate" doc:"The runs whose latest score is already from toVersion."`
}

// SkippedRun is a run that cannot be rescored.
type SkippedRun struct {
	RunID   string `json:"runId"`
	Reason  string `json:"reason" enum:"unfinished,uncounted,no_workspace,too_many_rescores"`
	Message string `json:"message"`
}

// latestRescoreKey holds the id of a launch's latest rescore. Only one is in progress at a time.
func latestRescoreKey(launchID string) platform.Key { return JobTable.Key("rescore", launchID) }

// Rescore queues a job for each counted run of a launch whose latest score is not from the chosen version of its case.
// The id of a rescore stands for the launch that it rescored. It fails with NotFound, Forbidden, Unprocessable
// for a version that poses another task, or Conflict while a rescore against other versions is in progress.
func (q Queue) Rescore(ctx context.Context, caller auth.Caller, launchID string, in RescoreRequest) (RescorePlan, error) {
	source, err := q.getSourceLaunch(ctx, launchID)
	if err != nil {
		return RescorePlan{}, err
	}
	if !caller.Manages(source.Account) {
		return RescorePlan{}, defect.Errorf(defect.Forbidden, "Only %s, who launched this, or an admin can rescore it.", source.Account)
	}
	return platform.Update(ctx, func() (RescorePlan, error) {
		// The previous rescore is read before the runs, so that none of its results is missed if it ends meanwhile.
		latest, err := platform.Load[string](ctx, q.ports.Table, latestRescoreKey(source.ID))
		var previous LaunchProgress
		if err == nil && latest.Exists() {
			previous, err = q.Progress(ctx, latest.Value)
		}
		if err != nil {
			return RescorePlan{}, err
		}
		plan, launch, err := q.planRescore(ctx, source, in)
		if err != nil {
			return RescorePlan{}, err
		}
		if previous.hasUnfinishedJobs() {
			if !slices.Equal(previous.Cases, launch.Cases) {
				return RescorePlan{}, defect.Errorf(defect.Conflict, "Launch %s is rescoring these runs against other versions. Wait for it, or cancel it.", previous.ID)
			}
			if plan.InProgress = true; !in.DryRun {
				plan.LaunchID = previous.ID
			}
			return plan, nil
		}
		if in.DryRun || plan.Jobs == 0 {
			return plan, nil
		}
		launch.CreatedAt = q.now()
		launch.ID = platform.NewID(launch.CreatedAt)
		plan.LaunchID = launch.ID
		if err := q.ports.Table.Commit(ctx, append(launch.buildEnqueueWrites(), latest.Replace(launch.ID))...); err != nil {
			return RescorePlan{}, err
		}
		q.wake(ctx, launch.ID)
		return plan, nil
	})
}

// getSourceLaunch returns the launch with that id or, if it is a rescore, the one that it rescored.
func (q Queue) getSourceLaunch(ctx context.Context, id string) (LaunchRecord, error) {
	launch, err := q.launch(ctx, id)
	if err != nil || launch.Rescore == nil {
		return launch, err
	}
	return q.launch(ctx, launch.Rescore.LaunchID)
}

func (p LaunchProgress) hasUnfinishedJobs() bool {
	for state := range p.States {
		if !state.Ended() {
			return true
		}
	}
	return false
}

// planRescore returns the plan and the launch that carries it out, which has no id yet.
func (q Queue) planRescore(ctx context.Context, source LaunchRecord, in RescoreRequest) (plan RescorePlan, launch LaunchRecord, err error) {
	attempts, err := q.listAttempts(ctx, source)
	if err != nil {
		return plan, launch, err
	}
	versions, err := q.chooseVersions(ctx, source, attempts, in)
	if err != nil {
		return plan, launch, err
	}
	hasWorkspace, err := q.findWorkspaces(ctx, attempts)
	if err != nil {
		return plan, launch, err
	}
	launch = LaunchRecord{
		Account: source.Account, Label: "Rescore of " + cmp.Or(source.Label, source.ID), Cases: slices.Clone(source.Cases),
		Members: slices.Clone(source.Members), Runs: source.Runs, RetryCount: 1, Rescore: &RescoreSource{LaunchID: source.ID},
	}
	for i := range launch.Members {
		launch.Members[i].Binding, launch.Members[i].MaxCost = "", nil
	}
	plan = RescorePlan{SourceLaunchID: source.ID}
	for i, c := range source.Cases {
		launch.Cases[i].Version = cmp.Or(versions[i], c.Version)
		plan.Cases = append(plan.Cases, RescoreCase{Slug: c.Slug, Variant: c.Variant, FromVersion: c.Version, ToVersion: versions[i]})
	}
	for i, attempt := range attempts {
		c, card := &plan.Cases[attempt.Case], attempt.Card
		_, latestVersion := orZero(card).GetLatestScore()
		isDue := in.Again || cmp.Or(latestVersion, c.FromVersion) != c.ToVersion
		skip := func(reason, message string) {
			plan.Skipped = append(plan.Skipped, SkippedRun{attempt.JobID, reason, message})
		}
		switch {
		case c.ToVersion == "", card == nil && attempt.State.Ended():
		case !isDue:
			c.UpToDate += int(one(orZero(card).Counted))
		case card == nil:
			skip("unfinished", "It has not finished. Rescore again when it has.")
		case !card.Counted:
			skip("uncounted", fmt.Sprintf("It ended as %s and is not counted, so it has no score.", card.Status.State))
		case !hasWorkspace[i]:
			skip("no_workspace", "Its workspace was not stored, so it keeps its score.")
		case len(card.Rescores) >= MaxRescores:
			skip("too_many_rescores", fmt.Sprintf("It has %d rescores, which is the limit, so it keeps its score. Delete one.", MaxRescores))
		default:
			c.Jobs, plan.Jobs = c.Jobs+1, plan.Jobs+1
			launch.Rescore.RunSuffixes = append(launch.Rescore.RunSuffixes, strings.TrimPrefix(attempt.JobID, source.ID+"-"))
		}
	}
	plan.Cases = slices.DeleteFunc(plan.Cases, func(c RescoreCase) bool { return c.ToVersion == "" })
	return plan, launch, nil
}

// findWorkspaces reports, for each attempt, whether its record lists a workspace.
func (q Queue) findWorkspaces(ctx context.Context, attempts []Attempt) ([]bool, error) {
	stored, found := make([]Change, len(attempts)), make([]bool, len(attempts))
	for i, attempt := range attempts {
		if attempt.Card != nil {
			stored[i].Folder = attempt.JobID
		}
	}
	return found, NewArchive(q.ports).Changed(ctx, stored, func(i int, record RunRecord) { found[i] = record.findArtifact(WorkspaceArtifact) != nil })
}
