package tools_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"git.example/cabinet.git/runner/harness/tools"
	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
	"git.example/cabinet.git/shared/telemetry"
)

func TestShell_NamesTheExceededLimit(t *testing.T) {
	box := sandboxtest.Open(t, sandboxtest.New(t, sandbox.Options{}), sandbox.Spec{Resources: sandbox.Resources{MemoryMB: 16, DiskMB: 4}})
	join(t, tools.NewSession(box), profile(), nil).run(
		step{`shell {"command":"echo started; yes | head -c 20000000 > log.txt"}`, telemetry.FailureLimitExceeded, "*disk limit of 4 MiB*Delete the files*started*"},
		step{`shell {"command":"rm log.txt"}`, "", "Exit code 0"},
		step{`shell {"command":"(head -c 40000000 /dev/zero; sleep 600) | tail -c 40000000"}`, telemetry.FailureLimitExceeded, "*memory limit of 16 MiB*"},
	)
}

func TestShellInline(t *testing.T) {
	a := equip(t, profile(on("shell", "inline", `{"maxLines":1,"maxChars":1}`)), nil)
	a.run(
		step{`shell {"command":"echo out; echo err >&2; exit 2"}`, telemetry.FailureOther, "Exit code 2\nout\n[stderr]\nerr"},
		step{`shell {"command":"head -c 20000 /dev/zero | tr '\\0' x"}`, "", "Exit code 0\n[Earlier output was cut.]\n" + strings.Repeat("x", 16<<10)},
		step{`shell {"command":"printf 'a\\377b'"}`, "", "Exit code 0\na\uFFFDb"},
		step{`shell {"command":"sleep 600","timeout_secs":0.05}`, telemetry.FailureLimitExceeded, "*killed after 0.05 s*"},
		step{`shell {"command":"true","timeout_secs":1e300}`, "", "Exit code 0"},
		step{`shell {"command":"kill -9 $$"}`, telemetry.FailureOther, "*signal*"},
		step{`shell {"command":"kill $PPID; sleep 600"}`, telemetry.FailureOther, "*cut short*"},
		step{`shell {"command":"true","timeout_secs":0}`, telemetry.FailureInvalidArgument, "*above 0*"},
		step{`shell {"command":" "}`, telemetry.FailureInvalidArgument, "*empty*"},
		step{`shell {"command":"` + strings.Repeat("#", 128<<10-1) + `"}`, "", "Exit code 0"},
		step{`shell {"command":"` + strings.Repeat("#", 128<<10) + `"}`, telemetry.FailureLimitExceeded, "*128 KiB*"},
	)
	events := eventsOf[telemetry.Shell](a)
	want := telemetry.Shell{Origin: "tool", Command: "echo out; echo err >&2; exit 2", Cwd: telemetry.ShellCwd{Type: "workspace"}, ExitCode: 2, Stdout: "out\n", Stderr: "err\n"}
	if events[0] != want {
		t.Errorf("event = %+v, want %+v", events[0], want)
	}
	if got := events[1]; len(got.Stdout) != 16384 || got.StdoutDropped != 20000-16384 {
		t.Errorf("the event keeps %d characters and drops %d, want 16384 and the rest", len(got.Stdout), got.StdoutDropped)
	}
	if got := events[3].ExitCode; got != -1 {
		t.Errorf("a killed command's exit code = %d, want -1", got)
	}
}

func TestShellOffload(t *testing.T) {
	a := equip(t, profile(on("shell", "offload", `{"maxLines":3.0,"maxChars":2e1}`)), nil)
	a.run(
		step{`shell {"command":"seq 3"}`, "", "Exit code 0\n1\n2\n3"},
		step{`shell {"command":"cat $TMPDIR/output/1.stdout | wc -l | tr -d ' '"}`, "", "Exit code 0\n3"},
		step{`shell {"command":"seq 9; echo bad >&2"}`, "", "Exit code 0\n[*All of it is in *.stdout and *.stderr]\n8\n9\n[stderr]\nbad"},
		step{`shell {"command":"printf ` + strings.Repeat("é", 30) + `"}`, "", "*]\n" + strings.Repeat("é", 20)},
		step{`shell {"command":"seq 1000000"}`, "", "*The last 1 MiB*\n1000000"},
	)
	saved := regexp.MustCompile(`\S+\.stdout`).FindString(a.call(`shell {"command":"seq 5"}`).Text)
	a.run(step{fmt.Sprintf(`read_file {"path":%q}`, saved), "", "1\n2\n3\n4\n5\n"})

	for range 33 {
		a.call(`shell {"command":"head -c 1100000 /dev/zero; head -c 1100000 /dev/zero >&2"}`)
	}
	a.run(
		step{fmt.Sprintf(`read_file {"path":%q}`, saved), telemetry.FailureNotFound, "*"},
		step{`shell {"command":"cat $TMPDIR/output/* | wc -c | tr -d ' '"}`, "", fmt.Sprint("Exit code 0\n", 64<<20)},
	)
}
