package stacks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"git.example/cabinet.git/functions"
	"git.example/cabinet.git/functions/endpoint"
	"git.example/cabinet.git/functions/settings"
	"git.example/cabinet.git/shared/platform"
)

func TestARunHasTheKeyAndNothingElse(t *testing.T) {
	all := get(t, onAWS)
	task := all.one(t, "ECS::TaskDefinition", "Family", "lab-runners")
	key := "arn:aws:ssm:" + arnScope + "parameter/cabinet/lab/openrouter-key"
	task.want(t, map[string]string{
		"TaskRoleArn": "", "ContainerDefinitions|1": "", "ContainerDefinitions|0|Name": platform.RunnerContainer, "ContainerDefinitions|0|PortMappings": "",
		"ContainerDefinitions|0|Secrets|0|Name": "OPENROUTER_API_KEY", "ContainerDefinitions|0|Secrets|0|ValueFrom": key,
		"ContainerDefinitions|0|Environment|0|Name": "CABINET_URL", "ContainerDefinitions|0|Environment|1": "",
	})
	role := task.follow(t, "ExecutionRoleArn")
	prober := all.one(t, "Lambda::Function", "Handler", "probe").follow(t, "Role")
	reconciler := all.one(t, "Lambda::Function", "Handler", "reconcile-spend").follow(t, "Role")
	for _, other := range all.of("IAM::Role") {
		if reads := strings.Contains(other.text("Policies"), key); reads != (other == role || other == prober || other == reconciler) {
			t.Errorf("%s may read the key: %t, expected only the execution role and the workers that probe and reconcile spend to", other.id, reads)
		}
	}
	if want := "iam:PassRole arn:aws:iam::123456789012:role/" + role.text("RoleName"); !slices.Contains(permissions(t, all.one(t, "Lambda::Function", "Handler", "dispatcher")), want) {
		t.Errorf("the dispatcher lacks %s", want)
	}
	for _, file := range []string{"Dockerfile", "cabinet"} {
		if staged, _ := filepath.Glob(filepath.Join(task.in.folder, "asset.*", file)); len(staged) != 1 {
			t.Errorf("got %d staged copies of %s, want 1", len(staged), file)
		}
	}
}

func TestRunsCallOutAndAcceptNothing(t *testing.T) {
	all := get(t, onAWS)
	for kind, want := range map[string]int{"NatGateway": 0, "EIP": 0, "SecurityGroupIngress": 0, "SecurityGroup": 1, "Subnet": 2, "SubnetRouteTableAssociation": 2} {
		if got := len(all.of("EC2::" + kind)); got != want {
			t.Fatalf("got %d of %s, want %d", got, kind, want)
		}
	}
	group := all.of("EC2::SecurityGroup")[0]
	group.want(t, map[string]string{"SecurityGroupIngress": ""})
	if got := all.one(t, "EC2::Route", "DestinationCidrBlock", "0.0.0.0/0").follow(t, "GatewayId").Type; got != "AWS::EC2::InternetGateway" {
		t.Errorf("the default route leads to %s, want the internet gateway", got)
	}
	manifest, err := os.ReadFile(filepath.Join(group.in.folder, "manifest.json"))
	if err != nil || strings.Contains(string(manifest), `"missing"`) {
		t.Errorf("the assembly wants a look-up in the account (%v), want it complete offline", err)
	}
}

func TestTheRunQueueWakesTheDispatcher(t *testing.T) {
	const variables = "Environment|Variables|"
	all := get(t, onAWS)
	dispatcher := all.one(t, "Lambda::Function", "Handler", "dispatcher")
	all.one(t, "Lambda::EventSourceMapping", "FunctionName", dispatcher.ref()).want(t, map[string]string{"EventSourceArn": "arn:aws:sqs:" + arnScope + "lab-runs"})
	if hidden, busy := all.one(t, "SQS::Queue", "QueueName", "lab-runs").Properties["VisibilityTimeout"], dispatcher.Properties["Timeout"]; hidden.(float64) < 6*busy.(float64) {
		t.Errorf("messages are hidden for %v s, want six times the dispatcher's %v s", hidden, busy)
	}
	dispatcher.want(t, map[string]string{
		variables + settings.RunnerCluster: all.of("ECS::Cluster")[0].text("ClusterName"),
		variables + settings.RunnerTask:    all.of("ECS::TaskDefinition")[0].text("Family"), variables + settings.MaxRunners: "10",
	})
	if got := dispatcher.text(variables + settings.RunnerSubnets); strings.Count(got, "<") != 2 || !strings.Contains(got, ">,<") {
		t.Errorf("the subnets are %q, want two imports and a comma", got)
	}
	if without := get(t, crowded); len(without.of("ECS")) > 0 || without.one(t, "Lambda::Function", "Handler", "worker-0").text(variables+settings.RunnerCluster) != "" {
		t.Error("MAX_RUNNERS=0 still has a cluster, want none")
	}
}

func TestAnExternalHarnessReachesTheTasksAndTheFunctions(t *testing.T) {
	app := newApp()
	app.Areas, app.Runners.Harness = []functions.Area{{Name: "one", Workers: []endpoint.Worker{{WorkerSpec: endpoint.WorkerSpec{Name: "only"}}}}}, "/opt/gg"
	named := get(t, func() (assembly, error) { return synthesize("harness", app.Synth) })
	named.one(t, "Lambda::Function", "Handler", "only").want(t, map[string]string{"Environment|Variables|" + settings.ExternalHarness: "true"})
	for want, all := range map[string]assembly{"[--harness /opt/gg]": named, "<nil>": get(t, onAWS)} {
		container := all.of("ECS::TaskDefinition")[0].Properties["ContainerDefinitions"].([]any)[0].(map[string]any)
		if got := fmt.Sprint(container["Command"]); got != want {
			t.Errorf("the task's command is %s, want %s", got, want)
		}
	}
}
