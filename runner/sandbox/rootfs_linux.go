package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var (
	devicePaths = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}
	deviceLinks = map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "/proc/self/fd/0", "/dev/stdout": "/proc/self/fd/1", "/dev/stderr": "/proc/self/fd/2",
		"/dev/ptmx": "pts/ptmx", "/etc/mtab": "/proc/self/mounts",
	}
)

// rootBuilder assembles a root file system in which only the paths that a policy names exist.
// It retains its first error, after which its methods do nothing.
type rootBuilder struct {
	stagingDir string
	// tmpfsPaths become read-only once every mount point exists.
	tmpfsPaths []string
	err        error
}

// enterRootFilesystem makes the policy's paths the whole of this mount namespace. All but the run's
// own directories are read-only mounts, which also reject chmod, chown, utimes and setxattr.
func enterRootFilesystem(p policy) error {
	unix.Umask(0o022)
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("mount", err)
	}
	b := &rootBuilder{stagingDir: filepath.Join(filepath.Dir(p.BoxDir), stagingDirName)}
	b.mountTmpfs("/", "0755")
	for path, name := range privateDirs {
		b.bindPath(filepath.Join(p.BoxDir, name), path, 0)
	}
	// rename and link work only within one mount. Without a uid of its own, though, a run could write to
	// BoxDir by Landlock's rule for /tmp, and replace a directory that the runner later empties with a symlink.
	sharesMount := p.UID != 0 || !withinAny(p.BoxDir, slices.Collect(maps.Keys(privateDirs)))
	if sharesMount {
		b.bindPath(p.BoxDir, p.BoxDir, 0)
	}
	for _, path := range []string{p.Workspace, p.Temp} {
		if !sharesMount || !within(path, p.BoxDir) {
			b.bindPath(path, path, 0)
		}
	}
	accountFiles := buildAccountFiles(p)
	for path, content := range accountFiles {
		b.createFile(path, content)
	}
	for _, path := range slices.Concat(p.Readable, devicePaths, []string{"/dev/tty"}) {
		if accountFiles[path] == "" && !within(path, "/proc") {
			b.bindPath(path, path, unix.MOUNT_ATTR_RDONLY)
		}
	}
	links := maps.Clone(deviceLinks)
	maps.Copy(links, p.Symlinks)
	for path, target := range links {
		b.createSymlink(path, target)
	}
	b.mountFilesystem("devpts", "/dev/pts", unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=0600,max=64")
	b.mountFilesystem("proc", "/proc", unix.MS_NOEXEC|unix.MS_NODEV|unix.MS_RDONLY, "")
	for _, path := range b.tmpfsPaths {
		b.setAttributes(path, 0, unix.MOUNT_ATTR_RDONLY)
	}
	if err := cmp.Or(b.err, os.Chdir(b.stagingDir)); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return os.NewSyscallError("pivot_root", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}

// buildAccountFiles names the run's uid and gid, and none of the machine's users.
func buildAccountFiles(p policy) map[string]string {
	uid, gid := cmp.Or(p.UID, os.Geteuid()), cmp.Or(p.UID, os.Getegid())
	return map[string]string{
		"/etc/passwd": fmt.Sprintf("%s:x:%d:%d::%s:/bin/sh\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", userName, uid, gid, p.Temp),
		"/etc/group":  fmt.Sprintf("%s:x:%d:\nroot:x:0:\nnogroup:x:65534:\n", userName, gid),
	}
}

func (b *rootBuilder) recordError(operation, path string, err error) {
	if b.err == nil && err != nil {
		b.err = fmt.Errorf("%s %s: %w", operation, path, err)
	}
}

// createParents returns the staged location of path. Where path lies in a directory that the run can write, such as
// /tmp, its first component becomes a tmpfs. The run can neither replace that mount point with a symlink for the next
// setup to follow, nor list it, so `rm -rf /tmp/*` spares the workspace.
func (b *rootBuilder) createParents(path string) string {
	for privateDir := range privateDirs {
		relative, isInside := strings.CutPrefix(path, privateDir+"/")
		name, _, isNested := strings.Cut(relative, "/")
		if top := filepath.Join(privateDir, name); isInside && !slices.Contains(b.tmpfsPaths, top) {
			_ = os.Remove(b.stagingDir + top) // What cannot be removed is a directory, and so no symlink.
			if isNested {
				b.mountTmpfs(top, "0111")
			}
		}
	}
	if b.err == nil {
		b.recordError("mkdir", path, os.MkdirAll(filepath.Dir(b.stagingDir+path), 0o755))
	}
	return b.stagingDir + path
}

func (b *rootBuilder) createDirectory(path string) {
	if staged := b.createParents(path); b.err == nil {
		b.recordError("mkdir", path, os.MkdirAll(staged, 0o755))
	}
}

func (b *rootBuilder) createFile(path, content string) {
	if staged := b.createParents(path); b.err == nil {
		b.recordError("create", path, os.WriteFile(staged, []byte(content), 0o644))
	}
}

func (b *rootBuilder) createSymlink(path, target string) {
	if staged := b.createParents(path); b.err == nil {
		if err := os.Symlink(target, staged); !errors.Is(err, fs.ErrExist) {
			b.recordError("symlink", path, err)
		}
	}
}

func (b *rootBuilder) mountTmpfs(path, mode string) {
	b.mountFilesystem("tmpfs", path, unix.MS_NODEV, "mode="+mode)
	b.tmpfsPaths = append(b.tmpfsPaths, path)
}

func (b *rootBuilder) mountFilesystem(kind, path string, flags uintptr, options string) {
	if b.createDirectory(path); b.err == nil {
		b.recordError("mount", path, unix.Mount(kind, b.stagingDir+path, kind, flags|unix.MS_NOSUID, options))
	}
}

// bindPath skips a source that was removed after the runner started.
func (b *rootBuilder) bindPath(source, path string, attributes uint64) {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return
	case info.IsDir():
		b.createDirectory(path)
	default:
		b.createFile(path, "")
	}
	if b.err == nil {
		b.recordError("bind", path, unix.Mount(source, b.stagingDir+path, "", unix.MS_BIND|unix.MS_REC, ""))
	}
	b.setAttributes(path, unix.AT_RECURSIVE, attributes|unix.MOUNT_ATTR_NOSUID)
}

func (b *rootBuilder) setAttributes(path string, flags uint, attributes uint64) {
	if b.err == nil {
		b.recordError("mount_setattr", path, unix.MountSetattr(unix.AT_FDCWD, b.stagingDir+path, flags, &unix.MountAttr{Attr_set: attributes}))
	}
}
