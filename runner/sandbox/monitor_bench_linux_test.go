package sandbox_test

import (
	"syscall"
	"testing"
	"time"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

// BenchmarkMonitor reports the runner's processor time for watching 100 boxes.
func BenchmarkMonitor(b *testing.B) {
	readCPUTime := func() time.Duration {
		var usage syscall.Rusage
		sandboxtest.Require(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	for name, script := range map[string]string{"idle": ":", "background": "sleep 600 >/dev/null 2>&1 &", "command": "sleep 600"} {
		b.Run(name, func(b *testing.B) {
			s := sandboxtest.New(b, sandbox.Options{})
			for range 100 {
				box := sandboxtest.Open(b, s, sandbox.Spec{})
				go box.Run(b.Context(), sandbox.Command{Args: sandbox.Shell(script)})
			}
			time.Sleep(time.Second)
			start := readCPUTime()
			for b.Loop() {
				time.Sleep(5 * time.Second)
			}
			b.ReportMetric(100*(readCPUTime()-start).Seconds()/b.Elapsed().Seconds(), "%cpu")
		})
	}
}
