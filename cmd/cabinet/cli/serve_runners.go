package cli

import (
	"context"
	"errors"
	"fmt"
	"net"

	"git.example/cabinet.git/cmd/cabinet/presence"
	"git.example/cabinet.git/cmd/cabinet/server"
	"git.example/cabinet.git/runner"
)

const defaultRunners = 4

// localRunners are the runners in a server's own process.
type localRunners struct {
	runner.Options
	slots int
	// chosen says that slots is not the default.
	chosen bool

	// runner is nil if none runs, and status says so either way.
	runner *runner.Runner
	status string
}

// startRunners leaves the server without runners, and says why, unless what failed was asked for by name.
func (a *app) startRunners(ctx context.Context, l *localRunners, self presence.Server, s *server.Server) (err error) {
	s.Env.ExternalHarness = l.Harness != ""
	const waiting = "none, so jobs will wait for a `cabinet runner`"
	switch {
	case l.slots == 0:
		l.status = waiting
		return nil
	case l.APIKey == "" && !l.chosen:
		l.RescoreOnly, l.Harness = true, ""
	}
	l.URL, l.Sandbox.Hidden = self.URL, []string{self.DataDir}
	if l.Token, err = runnerToken(s.Signer, a.Now()); err != nil {
		return err
	}
	switch l.runner, err = a.newRunner(ctx, l.Options); {
	case err != nil && l.RescoreOnly:
		l.status = fmt.Sprintf("%s: %s is not set", waiting, runner.KeyVariable)
	case l.RescoreOnly:
		l.status = fmt.Sprintf("none except for rescores, so runs will wait for a `cabinet runner`: %s is not set", runner.KeyVariable)
	case err != nil && (l.Harness != "" || len(l.Sandbox.AllowRead) > 0):
		return err
	case err != nil:
		l.status = fmt.Sprintf("%s: %s", waiting, err)
	case l.APIKey == "":
		l.status = fmt.Sprintf("%d, for mock/ models alone: %s is not set", l.slots, runner.KeyVariable)
	default:
		l.status = fmt.Sprintf("%d, in a %s sandbox", l.slots, l.runner.Sandbox().Mode())
	}
	return nil
}

// serveWith keeps the server answering until its runners have reported the runs that they had to stop.
func (l *localRunners) serveWith(ctx context.Context, s *server.Server, listener net.Listener) error {
	if l.runner == nil {
		return s.Serve(ctx, listener)
	}
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	running, stopRunning := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		defer stopServing()
		stopped <- l.runner.Serve(running, l.slots, s.RunSignals())
	}()
	err := s.Serve(serving, listener)
	stopRunning()
	return errors.Join(err, <-stopped)
}

func (l *localRunners) close() error {
	if l.runner == nil {
		return nil
	}
	return l.runner.Close()
}
