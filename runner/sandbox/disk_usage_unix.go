//go:build linux || darwin

package sandbox

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

const (
	// minFileBytes is charged even for an empty file, so the disk limit also bounds inodes.
	minFileBytes = 4096
	// maxWalkDepth bounds the descriptors that one walk holds.
	maxWalkDepth    = 512
	listPermissions = unix.S_IRUSR | unix.S_IXUSR
)

func readDiskState(path string) (diskState, error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return diskState{}, err
	}
	blockBytes := uint64(stat.Bsize)
	freeBytes := stat.Bavail * blockBytes
	if stat.Files > 0 && stat.Ffree < freeBytes/minFileBytes { // A file system without an inode table reports no Files.
		freeBytes = stat.Ffree * minFileBytes
	}
	return diskState{sizeBytes: int64(stat.Blocks * blockBytes), freeBytes: int64(freeBytes)}, nil
}

type fileID struct{ device, inode uint64 }

// diskUsage sums the space allocated to files, each counted once.
type diskUsage struct {
	totalBytes int64
	// counted holds the files that a walk could meet again: those that are open or have several links.
	counted   map[fileID]bool
	isTooDeep bool
}

// measureDiskUsage counts the run's directories, and the files that the processes pids hold open.
// It follows no symlink, since the run can change its directories meanwhile.
func measureDiskUsage(p policy, pids []int) int64 {
	usage := diskUsage{counted: map[fileID]bool{}}
	visitOpenFiles(pids, p, func(stat *unix.Stat_t) { usage.addFile(stat, true) })
	for _, path := range append(append(p.listTempDirs(), p.Workspace), listSharedTempFiles(p)...) {
		usage.addTree(unix.AT_FDCWD, path, 0)
	}
	if usage.isTooDeep {
		return usage.totalBytes + p.Limits.DiskBytes
	}
	return usage.totalBytes
}

func (u *diskUsage) addFile(stat *unix.Stat_t, mayRecur bool) {
	id := fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is an int32 on macOS.
	if u.counted[id] {
		return
	}
	if mayRecur {
		u.counted[id] = true
	}
	u.totalBytes += max(stat.Blocks*512, minFileBytes)
}

func (u *diskUsage) addTree(parentFD int, name string, depth int) {
	var stat unix.Stat_t
	if unix.Fstatat(parentFD, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return
	}
	isDir := stat.Mode&unix.S_IFMT == unix.S_IFDIR
	u.addFile(&stat, !isDir && stat.Nlink > 1)
	if !isDir {
		return
	}
	if depth == maxWalkDepth {
		u.isTooDeep = true
		return
	}
	// A runner that is not root cannot list a directory that the run has made unreadable, but owns it.
	mode := uint32(stat.Mode) & 0o7777 //nolint:unconvert // Mode is a uint16 on macOS.
	if mode&listPermissions != listPermissions && os.Geteuid() != 0 && unix.Fchmodat(parentFD, name, mode|listPermissions, unix.AT_SYMLINK_NOFOLLOW) == nil {
		defer restoreMode(parentFD, name, &stat)
	}
	fd, err := unix.Openat(parentFD, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	dir := os.NewFile(uintptr(fd), name)
	defer dir.Close()
	for err == nil {
		var names []string
		names, err = dir.Readdirnames(1024)
		for _, child := range names {
			u.addTree(fd, child, depth+1)
		}
	}
}

// restoreMode takes listPermissions back, unless the run has changed the directory's mode meanwhile.
func restoreMode(parentFD int, name string, original *unix.Stat_t) {
	var current unix.Stat_t
	if unix.Fstatat(parentFD, name, &current, unix.AT_SYMLINK_NOFOLLOW) == nil && current.Ino == original.Ino && current.Mode == original.Mode|listPermissions {
		_ = unix.Fchmodat(parentFD, name, uint32(original.Mode&^unix.S_IFMT), unix.AT_SYMLINK_NOFOLLOW) //nolint:unconvert // Mode is a uint16 on macOS.
	}
}

// listSharedTempFiles returns the run's entries in the machine's own temp directories, which it can write in the plain uid mode.
func listSharedTempFiles(p policy) (paths []string) {
	if p.Means.getFullMode() != UID || p.UID == 0 {
		return nil
	}
	for dir := range privateDirs {
		entries, _ := os.ReadDir(dir) // Not every machine has each of them.
		for _, entry := range entries {
			var stat unix.Stat_t
			if path := filepath.Join(dir, entry.Name()); unix.Lstat(path, &stat) == nil && int(stat.Uid) == p.UID && path != p.Workspace {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
