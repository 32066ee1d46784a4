package outcomes

import (
	"context"
	"net/http/httptest"
	"sync"
	"testing"

	"git.example/cabinet.git/cmd/cabinet/server/servertest"
	"git.example/cabinet.git/functions/lambda/lambdatest"
	"git.example/cabinet.git/functions/lambda/lambdatest/localaws"
	"git.example/cabinet.git/functions/settings"
	"git.example/cabinet.git/runner"
	"git.example/cabinet.git/shared/auth"
	"git.example/cabinet.git/shared/openrouter"
	"git.example/cabinet.git/shared/platform"
	"git.example/cabinet.git/shared/platform/local"
	"git.example/cabinet.git/shared/platform/platformtest"
)

// startTarget starts Cabinet with an OpenRouter key, and returns a member's client and a runner's token.
type startTarget func(t *testing.T, openRouterURL string) (servertest.Client, string)

func startServe(t *testing.T, openRouterURL string) (servertest.Client, string) {
	process := servertest.NewProcess(t, "--openrouter-url", openRouterURL, "--runners", "0")
	process.Env = []string{runner.KeyVariable + "=" + servertest.OpenRouterKey}
	process.Start()
	return process.As(auth.Member), process.As(auth.Runner).Token
}

func startLambdaOverMoto(t *testing.T, openRouterURL string) (servertest.Client, string) {
	deployment := lambdatest.Start(t, lambdatest.Options{OpenRouterURL: openRouterURL, OpenRouterKey: servertest.OpenRouterKey})
	return servertest.Client{T: t, URL: deployment.URL, Token: deployment.Token(auth.Member)}, deployment.Token(auth.Runner)
}

// signalFunc hands each task's signal to a function.
type signalFunc func(platform.Signal)

func (deliver signalFunc) Send(_ context.Context, signals ...platform.Signal) error {
	for _, signal := range signals {
		if signal.Topic == platform.TasksTopic {
			deliver(signal)
		}
	}
	return nil
}

// startLambda runs the Lambda binary over local storage, which is fast enough for a thousand studies.
func startLambda(t *testing.T, openRouterURL string) (servertest.Client, string) {
	var deployment *lambdatest.Deployment
	var workers sync.WaitGroup
	key, ports := auth.NewSigningKey(), platformtest.NewBench(t).Ports
	t.Cleanup(workers.Wait)
	ports.Secrets = local.Secrets{auth.SigningKey: key, openrouter.KeySecret: servertest.OpenRouterKey}
	ports.Signals = signalFunc(func(signal platform.Signal) {
		workers.Go(func() {
			if _, err := deployment.Invoke(signal.Kind, lambdatest.SignalEvent(signal)); err != nil && t.Context().Err() == nil {
				t.Errorf("the worker %s failed: %v", signal.Kind, err)
			}
		})
	})
	storage := httptest.NewServer(localaws.Handler{Ports: ports})
	t.Cleanup(storage.Close)
	signer, err := auth.ParseSigner(key)
	must(t, err)
	env := localaws.BuildEnv(storage.URL)
	env[settings.PublicKeys], env[settings.OpenRouterURL], env[settings.HasOpenRouterKey] = signer.PublicKey(), openRouterURL, "true"
	deployment = lambdatest.Over(t, env)
	deployment.Signer = signer
	return servertest.Client{T: t, URL: deployment.URL, Token: deployment.Token(auth.Member)}, deployment.Token(auth.Runner)
}
