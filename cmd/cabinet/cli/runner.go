package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/cmd/cabinet/presence"
	"git.example/cabinet.git/cmd/cabinet/server"
	"git.example/cabinet.git/runner"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/written"
)

func (a *app) runner() *cobra.Command {
	var (
		options runner.Options
		once    bool
		slots   int
	)
	cmd := a.command("runner", "Conduct queued runs on this machine", func(ctx context.Context, _ []string) (err error) {
		if err := a.aimRunner(&options); err != nil {
			return err
		}
		if options.APIKey = openRouterKey(); options.APIKey == "" {
			a.log.linef("%s is not set, so only mock/ models can run. Any other will pause the queue.", runner.KeyVariable)
		}
		r, err := a.newRunner(ctx, options)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, r.Close()) }()
		if !once && !strings.HasPrefix(options.Token, auth.TicketPrefix) { // A ticket would claim the same job again.
			a.log.linef("Taking up to %s at a time from %s, in a %s sandbox.", written.Count(slots, "job"), options.URL, r.Sandbox().Mode())
			return r.Serve(ctx, slots, nil)
		}
		id, err := r.Once(ctx)
		if err == nil && id == "" {
			a.log.linef("No job can be claimed.")
		}
		return err
	})
	addressFlag(cmd, &options.URL, "url", "the server's `URL` (default CABINET_URL, or the local server)")
	cmd.Flags().BoolVar(&once, "once", false, "conduct one job, if there is one, and exit")
	countFlag(cmd, &slots, "runners", 1, 1, "conduct up to `N` runs at once")
	cmd.MarkFlagsMutuallyExclusive("once", "runners")
	runnerFlags(cmd, &options)
	return cmd
}

// addressFlag takes the base address of an API. An empty one is refused, and so never means the default.
func addressFlag(cmd *cobra.Command, into *string, name, usage string) {
	cmd.Flags().Var(parsed{set: func(value string) error {
		*into = strings.TrimRight(value, "/")
		_, err := client.ParseAddress("the address", *into)
		return err
	}}, name, usage)
}

func runnerFlags(cmd *cobra.Command, options *runner.Options) {
	addressFlag(cmd, &options.OpenRouterURL, "openrouter-url", "the base `URL` of OpenRouter's API (default "+openrouter.DefaultURL+")")
	cmd.Flags().Var(parsed{set: func(value string) (err error) {
		options.Harness, err = exec.LookPath(value)
		return err
	}}, "harness", "run the gg at `PATH` in place of the built-in harness")
	sandboxFlags(cmd, &options.Sandbox)
}

func sandboxFlags(cmd *cobra.Command, options *sandbox.Options) {
	cmd.Flags().StringArrayVar(&options.AllowRead, "allow-read", nil, "let runs read the toolchain at `PATH`; may be repeated")
	cmd.Flags().BoolVar(&options.AllowPort80, "allow-port-80", false, "run cases with the network even where port 80, and so cloud metadata, cannot be closed")
}

func openRouterKey() string { return strings.TrimSpace(os.Getenv(runner.KeyVariable)) }

// aimRunner finds the server and a token for it, and hides every local data folder from the runs.
func (a *app) aimRunner(options *runner.Options) error {
	if options.URL == "" {
		target, err := client.Locate()
		if err != nil {
			return err
		}
		options.URL = target.URL
	}
	options.Token = strings.TrimSpace(os.Getenv("CABINET_TOKEN"))
	live, _ := presence.Live() // A machine that cannot list local servers has none.
	for _, local := range live {
		options.Sandbox.Hidden = append(options.Sandbox.Hidden, local.DataDir)
		if options.Token == "" && local.URL == options.URL {
			signer, err := server.Signer(local.DataDir)
			if err == nil {
				options.Token, err = runnerToken(signer, a.Now())
			}
			if err != nil {
				return err
			}
		}
	}
	if options.Token == "" {
		return fmt.Errorf("set CABINET_TOKEN to a runner's token, since %s is not a server that you are running on this machine", options.URL)
	}
	return nil
}

// runnerToken outlasts any process, and is kept only in its memory.
func runnerToken(signer auth.Signer, now time.Time) (string, error) {
	token, _, err := signer.LongLived(auth.Caller{Account: "runner", Role: auth.Runner}, now.AddDate(10, 0, 0))
	return token, err
}

func (a *app) newRunner(ctx context.Context, options runner.Options) (*runner.Runner, error) {
	options.Version = "cabinet-" + programVersion()
	r, err := runner.New(ctx, options)
	if err != nil {
		return nil, err
	}
	a.log.linef("Unless its case sets resources, a run may use %s.", r.Sandbox().DescribeDefaultLimits())
	for _, limit := range r.Sandbox().Limits() {
		a.log.linef("In this machine's sandbox, %s.", limit)
	}
	return r, nil
}
