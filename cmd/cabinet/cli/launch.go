package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/shared/capset"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/launch"
	"git.example/cabinet.git/shared/openrouter"
)

// launched is a launch's answer with what was asked, defaults included.
type launched struct {
	launch.FanOutResult
	Request        launch.FanOut  `json:"request"`
	IdempotencyKey string         `json:"idempotencyKey"`
	Results        *launchResults `json:"results,omitzero"`
}

func (a *app) launch() *cobra.Command {
	var (
		caseNames, configNames, models []string
		request                        = launch.FanOut{RunOptions: launch.RunOptions{RetryCount: new(int)}}
		key                            string
		watch                          bool
	)
	cmd := a.online("launch", "Queue runs of configurations on test cases", func(ctx context.Context, _ []string) error {
		for _, name := range caseNames {
			choice, err := a.chooseCase(ctx, name)
			if err != nil {
				return err
			}
			request.Cases = append(request.Cases, choice)
		}
		members, err := a.members(ctx, configNames, models)
		if err != nil {
			return err
		}
		request.Members = each(members, member.choice)
		if !request.DryRun {
			key = cmp.Or(key, rand.Text())
		}
		result, err := a.postLaunch(ctx, request, key)
		if err != nil {
			return a.explainLaunch(ctx, failureOf(err), members, key)
		}
		if watch {
			return a.watchLaunched(ctx, result, members)
		}
		return a.show(result, func() { a.printLaunch(ctx, result, members) })
	})
	cmd.Long = cmd.Short + `: every case, with every configuration
and choice of models, --runs times. Prices and providers are pinned at launch.`
	cmd.Example = `  cabinet launch --case greeting --config Solo --runs 3 --watch
  cabinet launch --case greeting@v1 --config Solo --model demo/swift-mini --model demo/forge-coder --dry-run
  cabinet launch --case greeting --config Team --model planner=demo/atlas-large --model cheap=demo/swift-mini`
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&caseNames, "case", nil, "a test case, as `SLUG[@VERSION][:VARIANT]`; the newest version by default (repeatable)")
	flags.StringArrayVar(&configNames, "config", nil, "a configuration's `NAME` or id (repeatable)")
	flags.StringArrayVar(&models, "model", nil, "a slot's model, as `[SLOT=]ID`; repeat a slot to compare models")
	countFlag(cmd, &request.Runs, "runs", 1, 1, "run each combination `N` times")
	flags.Func("budget", "spend at most this many `USD`, checked before each model request", func(value string) (err error) {
		request.Budget, err = parseDollars(value)
		return err
	})
	flags.StringVar(&request.Label, "label", "", "a `LABEL` for the launch")
	countFlag(cmd, request.RetryCount, "retries", 1, 0, fmt.Sprintf("retry a run that ends as infrastructure up to `N` times, at most %d", launch.MaxRetries))
	flags.BoolVar(&request.DryRun, "dry-run", false, "show what would be pinned, and queue nothing")
	flags.BoolVar(&watch, "watch", false, "wait for the runs, show their results, and fail unless every one completes")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "watch")
	flags.StringVar(&key, "idempotency-key", "", "repeating a launch with the same `KEY` queues nothing more (default a random one)")
	_, _ = cmd.MarkFlagRequired("case"), cmd.MarkFlagRequired("config") // They fail only for an undeclared flag.
	completeFlag(cmd, "case", a.fromServer(a.caseNames))
	completeFlag(cmd, "config", a.fromServer(a.configShelf().names))
	completeFlag(cmd, "model", a.fromServer(a.modelNames))
	return cmd
}

// explainLaunch adds to a failure the commands that would get past it. key is "" if none is needed to repeat the command.
func (a *app) explainLaunch(ctx context.Context, f *failure, members []member, key string) error {
	advise := func(format string, args ...any) {
		if advice := fmt.Sprintf(format, args...); !slices.Contains(f.Advice, advice) {
			f.Advice = append(f.Advice, advice)
		}
	}
	if key != "" && (f.Code == clientFailure || f.Code == defect.Internal || f.Code == defect.Unavailable) {
		advise("The launch may have been queued. To be sure of exactly one, repeat the command with --idempotency-key %s", shellWord(key))
	}
	for _, d := range f.Defects {
		switch id := string(d.Locus); {
		case d.Remedy != nil:
			advise("Remedy for %s: %s", id, d.Remedy.Summary)
			advise("  %s", fixCommand(a.heldID(ctx, id), needsReasoning(members, id)))
		case d.Code == "not_curated" && !strings.Contains(d.Message, "Did you mean"):
			advise("To add %s: cabinet models add %s", id, shellWord(id))
		case d.Rule == "R16" || d.Rule == "R17":
			for _, m := range members {
				for _, input := range m.config.LaunchInputs {
					if m.models[input.Name] == "" {
						advise("`%s` has no default for a slot. Add: --model %s (in a study file, under models)", m.config.Name, shellWord(input.Name+"=ID"))
					}
				}
			}
		}
	}
	return f
}

// heldID returns the alias that covers id, so that fixing a tagged id edits its entry and adds none.
func (a *app) heldID(ctx context.Context, id string) string {
	model, err := a.findModel(ctx, id)
	if err != nil || slices.ContainsFunc(model.Aliases, func(alias catalog.Alias) bool { return alias.Slug == id }) {
		return id
	}
	base, _ := openrouter.SplitTag(id)
	return base
}

func needsReasoning(members []member, id string) bool {
	return slices.ContainsFunc(members, func(m member) bool {
		set, _ := capset.BindAndPin(m.config.CapabilitySet, m.models)
		return slices.ContainsFunc(capset.BoundModels(set), func(bound capset.BoundModel) bool { return bound.Reasoning && openrouter.CleanID(bound.ID) == id })
	})
}
