package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// removeTree also removes folders that a run made read-only, as Go's module cache does.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The second removal reports what is left.
		}
		return nil
	})
	return os.RemoveAll(root)
}

// chownTree follows no symlink. No process of the run may be alive.
func chownTree(root string, id int) error {
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, id, id)
	})
}

// passable reports whether a user who owns nothing can reach into dir.
func passable(dir string) bool {
	return isOpenToOthers(dir) && (dir == filepath.Dir(dir) || passable(filepath.Dir(dir)))
}

func isOpenToOthers(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0
}

// emptyDirectory removes the entries of dir. No process of the run may be alive.
func emptyDirectory(dir string) error {
	if err := os.Chmod(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, removeTree(filepath.Join(dir, entry.Name())))
	}
	return err
}
