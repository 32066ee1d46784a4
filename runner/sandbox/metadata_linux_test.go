package sandbox_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"git.example/cabinet.git/runner/sandbox"
	"git.example/cabinet.git/runner/sandbox/sandboxtest"
)

// changeMetadata tries each kind of change on each argument, and prints those that succeed.
const changeMetadata = `import os, sys
for path in sys.argv[1:]:
    for name, change in {
        "chmod": lambda: os.chmod(path, 0o666),
        "fchmod": lambda: os.fchmod(os.open(path, os.O_RDONLY), 0o666),
        "fchmodat": lambda: os.chmod(os.path.basename(path), 0o666, dir_fd=os.open(os.path.dirname(path), os.O_PATH)),
        "procfs": lambda: os.chmod("/proc/self/fd/%d" % os.open(path, os.O_PATH), 0o666),
        "chown": lambda: os.chown(path, -1, os.getgid()),
        "utime": lambda: os.utime(path, (1, 1)),
        "futimens": lambda: os.utime(os.open(path, os.O_RDONLY)),
        "setxattr": lambda: os.setxattr(path, "user.test", b"x"),
    }.items():
        try:
            change()
            print(name)
        except OSError:
            pass`

func TestMetadataOutsideCannotBeChanged(t *testing.T) {
	requireProgram(t, "python3")
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		home, data, toolchain := folder(t, 0o700), folder(t, 0o700), folder(t, 0o755)
		t.Setenv("HOME", home)
		options.Hidden, options.AllowRead = []string{data}, []string{toolchain}
		box := sandboxtest.Open(t, sandboxtest.New(t, options), sandbox.Spec{})
		for _, path := range []string{home, home + "/canary", data + "/canary", toolchain, toolchain + "/canary"} {
			var before, after unix.Stat_t
			sandboxtest.Require(t, unix.Stat(path, &before))
			result := sh(t, box, `ln -sfn "$2" link; python3 -c "$1" "$2" ./link`, changeMetadata, path)
			sandboxtest.Require(t, unix.Stat(path, &after))
			if result.ExitCode != 0 || len(result.Stdout.Tail) > 0 || after.Ctim != before.Ctim {
				t.Errorf("%s: changed by %q (%s), ctime %v, expected %v", path, result.Stdout.Tail, result.Stderr.Tail, after.Ctim, before.Ctim)
			}
		}
		const expected = "chmod\nfchmod\nfchmodat\nprocfs\nchown\nutime\nfutimens\n"
		if result := sh(t, box, `touch own; python3 -c "$1" ./own`, changeMetadata); !strings.HasPrefix(string(result.Stdout.Tail), expected) {
			t.Errorf("the run's own file was changed by %q (%s), expected %q", result.Stdout.Tail, result.Stderr.Tail, expected)
		}
	})
}

func TestMetadataInsideIsPreservedByCommonTools(t *testing.T) {
	const script = `set -e; mkdir a b; touch -d @1000.5 a/file; chmod 751 a/file; ln -s /usr a/link; touch -h -d @2000 a/link
cp -a a "$TMPDIR/copy"; tar -C "$TMPDIR/copy" --format=pax -cf - . | tar -C b -xpf -; stat -c '%a %.1Y' b/file b/link`
	eachMode(t, func(t *testing.T, options sandbox.Options) {
		result := sh(t, sandboxtest.Open(t, sandboxtest.New(t, options), sandbox.Spec{}), script)
		if expected := "751 1000.5\n777 2000.0\n"; string(result.Stdout.Tail) != expected || len(result.Stderr.Tail) > 0 {
			t.Errorf("output = %q (%s), expected %q", result.Stdout.Tail, result.Stderr.Tail, expected)
		}
	})
}
