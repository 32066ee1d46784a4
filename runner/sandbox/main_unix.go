//go:build linux || darwin

package sandbox

import (
	"fmt"
	"net"
	"os"
)

// callsFD is where a helper finds its socket to the runner.
const callsFD = 3

// A warden and a worker need no other package, and Go runs this before the initialisers of most.
// Those would cost each run's worker megabytes for as long as it lives.
func init() {
	if role := os.Getenv(roleVariable); role == roleWarden || role == roleWorker || role == roleSetup {
		Main()
	}
}

// Main turns this process into one of the sandbox's helpers if it was started as one,
// and then never returns. Otherwise it does nothing.
func Main() {
	var serve func(*net.UnixConn) error
	switch role := os.Getenv(roleVariable); {
	case role == roleWarden:
		serve = serveWarden
	case role == roleSetup:
		runSetup()
		os.Exit(1)
	case role == roleWorker:
		serve = serveWorker
	case cellRoles[role] != nil:
		serve = func(runner *net.UnixConn) error { return serveCell(runner, role) }
	default:
		return
	}
	runner, err := asConn(os.NewFile(callsFD, "runner"))
	if err == nil {
		err = serve(runner)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
