//go:build linux || darwin

package sandbox

import (
	"bytes"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// settingsVariable holds a worker's workerSettings as hexadecimal gob, since a path need not be text.
const settingsVariable = "CABINET_SANDBOX_SETTINGS"

// workerSettings are the restrictions that a worker applies to itself.
type workerSettings struct {
	MaxFileBytes uint64
	// MaxTaskCount is 0 for no limit.
	MaxTaskCount uint64
	// MetadataDirs, unless empty, are the only directories in which commands may change modes, owners and times.
	MetadataDirs []string
}

// encodeWorkerSettings returns the NAME=value pair for a worker's environment.
func encodeWorkerSettings(p policy) string {
	// A single file stops just beyond the disk limit, where the monitor sees a violation.
	settings := workerSettings{MaxFileBytes: uint64(p.Limits.DiskBytes + mebibyte), MaxTaskCount: uint64(computeTaskRlimit(p))}
	if p.Means.getFullMode() == Landlock {
		settings.MetadataDirs = []string{p.Workspace, p.Temp}
	}
	var encoded bytes.Buffer
	_ = gob.NewEncoder(&encoded).Encode(settings) // Numbers and strings always encode.
	return settingsVariable + "=" + hex.EncodeToString(encoded.Bytes())
}

func applyWorkerSettings() (settings workerSettings, err error) {
	if err := gob.NewDecoder(hex.NewDecoder(strings.NewReader(os.Getenv(settingsVariable)))).Decode(&settings); err != nil {
		return settings, err
	}
	syscall.Umask(0o022)
	if settings.MaxTaskCount > 0 {
		err = lowerLimit(unix.RLIMIT_NPROC, settings.MaxTaskCount)
	}
	return settings, errors.Join(err, hardenWorker(), lowerLimit(syscall.RLIMIT_CORE, 0), lowerLimit(syscall.RLIMIT_FSIZE, settings.MaxFileBytes))
}

func lowerLimit(resource int, maximum uint64) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(resource, &limit); err != nil {
		return err
	}
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: min(limit.Cur, maximum), Max: min(limit.Max, maximum)})
}
