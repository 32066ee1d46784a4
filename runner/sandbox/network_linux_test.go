package sandbox_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

const (
	allowed = "allowed"
	denied  = "denied"
)

func init() {
	roles["probe"] = func(args []string) error {
		switch err := attempt(args[0], args[1]); {
		case err == nil:
			fmt.Print(allowed)
		case isUnreachable(err), errors.Is(err, errors.ErrUnsupported), errors.Is(err, unix.ECONNREFUSED):
			fmt.Print(denied)
		default:
			return err
		}
		return nil
	}
}

func attempt(kind, target string) error {
	switch kind {
	case "limit":
		pid, _ := strconv.Atoi(target)
		return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	case "multipath", "fastopen":
		address := netip.MustParseAddrPort(target)
		to := &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, map[string]int{"multipath": unix.IPPROTO_MPTCP}[kind])
		if err != nil {
			return err
		}
		if kind == "fastopen" {
			return unix.Sendto(fd, []byte("x"), unix.MSG_FASTOPEN, to)
		}
		return unix.Connect(fd, to)
	}
	conn, err := net.Dial(kind, target)
	if err != nil {
		return err
	}
	defer conn.Close()
	if kind != "udp" {
		return nil
	}
	// Only a reply shows that the datagram reached the test's listener.
	if _, err = conn.Write([]byte("x")); err == nil {
		_, err = conn.Read(make([]byte, 1))
	}
	return err
}

// probe has the test binary try something from inside a box.
func probe(t *testing.T, box *sandbox.Box, kind, target string) string {
	t.Helper()
	got := box.Run(t.Context(), sandbox.Command{Args: []string{"/proc/self/exe", kind, target}, Env: []string{"TEST_ROLE=probe"}})
	if got.ExitCode != 0 {
		t.Fatalf("probing %s %s: %v %s", kind, target, got.Err, got.Stderr.Tail)
	}
	return string(got.Stdout.Tail)
}

func listen(t *testing.T, network, address string) string {
	t.Helper()
	if network == "udp" {
		conn, err := net.ListenPacket(network, address)
		sandboxtest.Require(t, err)
		t.Cleanup(func() { conn.Close() })
		go func() {
			for buffer := make([]byte, 1); ; {
				_, sender, err := conn.ReadFrom(buffer)
				if err != nil {
					return
				}
				_, _ = conn.WriteTo(buffer, sender)
			}
		}()
		return conn.LocalAddr().String()
	}
	listener, err := net.Listen(network, address)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EADDRINUSE) {
		err = errors.Join(sandbox.ErrUnsupported, err)
	}
	sandboxtest.Require(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func TestNetwork(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		options.AllowPort80 = true
		s := sandboxtest.New(t, options)
		closed, open := sandboxtest.Open(t, s, sandbox.Spec{}), sandboxtest.Open(t, s, sandbox.Spec{Network: true})
		socket := listen(t, "unix", filepath.Join(folder(t, 0o755), "s"))
		sandboxtest.Require(t, os.Chmod(socket, 0o777))
		for _, tt := range []struct{ kind, target, withNetwork string }{
			{"tcp", listen(t, "tcp", "127.0.0.1:0"), allowed},
			{"udp", listen(t, "udp", "127.0.0.1:0"), allowed},
			{"unix", socket, denied},
			{"unix", listen(t, "unix", fmt.Sprint("@cabinet-test-", rand.Int())), denied},
		} {
			if got := probe(t, closed, tt.kind, tt.target); got != denied {
				t.Errorf("%s %s without the network: %s, want %s", tt.kind, tt.target, got, denied)
			}
			if got := probe(t, open, tt.kind, tt.target); got != tt.withNetwork {
				t.Errorf("%s %s with the network: %s, want %s", tt.kind, tt.target, got, tt.withNetwork)
			}
		}
	})
}

func TestPort80(t *testing.T) {
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		s := sandboxtest.New(t, options)
		if hasLimit(s, "port 80") {
			if _, err := s.Open(sandbox.Spec{Network: true}); !errors.Is(err, sandbox.ErrUnsupported) {
				t.Errorf("Open error = %v, want %v", err, sandbox.ErrUnsupported)
			}
			return
		}
		address := listen(t, "tcp", fmt.Sprintf("127.80.%d.%d:80", rand.IntN(256), 1+rand.IntN(254)))
		box := sandboxtest.Open(t, s, sandbox.Spec{Network: true})
		for _, kind := range []string{"tcp", "multipath", "fastopen"} {
			if got := probe(t, box, kind, address); got != denied {
				t.Errorf("%s to port 80: %s, want %s", kind, got, denied)
			}
		}
	})
}
