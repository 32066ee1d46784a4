package sandbox

import "path/filepath"

// The Landlock ABI versions that first cover each kind of access.
const (
	abiRename      = 2
	abiTruncate    = 3
	abiTCP         = 4
	abiSignals     = 6
	abiUnixSockets = 9
)

// means is what confines a run on this machine.
type means struct {
	Mode Mode
	// ABI is the Landlock version in use, or 0.
	ABI int
	// Namespaces gives each run its own mount, PID and network namespaces, in addition to Mode.
	Namespaces bool
}

// getFullMode includes the namespaces in the mode's name.
func (m means) getFullMode() Mode {
	if m.Namespaces {
		return namespacesPrefix + m.Mode
	}
	return m.Mode
}

func (m means) ownUID() bool { return m.Mode == UID || m.Mode == LandlockUID }

func (m means) canSignalRunner() bool {
	return m.Mode == Landlock && !m.Namespaces && m.ABI < abiSignals
}

func (m means) closesPort80() bool { return m.Mode == Seatbelt || m.ABI >= abiTCP }

func (m means) limits() []string {
	var limits []string
	for _, limit := range []struct {
		applies bool
		text    string
	}{
		{!m.Namespaces, "a run has no private /tmp or /dev/shm and, unless its case sets network, no loopback interface"},
		{!m.Namespaces && m.Mode != UID, "ps fails"},
		{!m.Namespaces && m.ABI > 0, "Python's multiprocessing pools fail"},
		{!m.Namespaces && m.ownUID(), "whoami fails, since a run's uid has no name"},
		{!policy{Means: m}.allowsUnixSockets(), "a run cannot create Unix sockets, apart from connected pairs"},
		{m.Namespaces && !policy{Means: m, Network: true}.allowsUnixSockets(), "a run whose case sets network cannot create Unix sockets; Landlock on Linux 6.12 allows them"},
		{m.Mode == UID && !m.Namespaces, "a run can read and write what every user can, such as /tmp, and see the command lines of other processes"},
		{m.getFullMode() == Landlock, "a run cannot set extended attributes, and can lower the priority of the other processes of the runner's user"},
		{m.canSignalRunner(), "a run can signal other processes of the runner's user; Linux 6.12 prevents that"},
		{m.Mode == Seatbelt, "a process that both detaches and clears its environment outlives its run, still confined"},
		{m.Mode == Seatbelt, "resources.cpus is not enforced, and files that are deleted but open do not count toward the disk limit"},
		{!m.closesPort80(), "port 80 cannot be closed, so a case with the network runs only if that port is allowed; Landlock on Linux 6.7 closes it"},
	} {
		if limit.applies {
			limits = append(limits, limit.text)
		}
	}
	return limits
}

// policy is all that the warden needs to confine one worker.
type policy struct {
	Means    means
	Readable []string
	// Symlinks maps the symlinks that lead into Readable to their targets.
	Symlinks map[string]string
	// BoxDir contains Temp, the directories of privateDirs and, by default, Workspace.
	BoxDir    string
	Workspace string
	Temp      string
	Network   bool
	Limits    limits
	// UID is 0 unless the run has one of its own.
	UID int
	// Cell is the role of a Cell, and "" for a box's own worker.
	Cell string
}

// privateDirs maps each directory that a mount namespace replaces to the name of its replacement in BoxDir.
var privateDirs = map[string]string{"/tmp": "system-tmp", "/var/tmp": "var-tmp", "/dev/shm": "shm"}

// listTempDirs returns the host paths of the directories that the run can write, apart from its workspace.
func (p policy) listTempDirs() []string {
	dirs := []string{p.Temp}
	if p.Means.Namespaces {
		for _, name := range privateDirs {
			dirs = append(dirs, filepath.Join(p.BoxDir, name))
		}
	}
	return dirs
}

func (p policy) needsPortRuleset() bool { return p.Network && p.Means.closesPort80() }

// allowsUnixSockets reports whether the machine's own Unix sockets are out of the run's reach. A mount
// namespace hides those with paths. A network namespace, or Landlock's scoping, hides the abstract ones.
func (p policy) allowsUnixSockets() bool {
	m := p.Means
	return m.Mode == Seatbelt || m.ABI >= abiUnixSockets || m.Namespaces && (!p.Network || m.ABI >= abiSignals)
}
