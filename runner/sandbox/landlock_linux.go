package sandbox

import (
	"maps"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// landlockLayers returns the rulesets to apply, in order. None uses go-landlock's best-effort downgrade.
func landlockLayers(p policy, openPorts func() (int, error)) ([]int, error) {
	if p.Means.ABI == 0 {
		return nil, nil
	}
	files, err := fileRuleset(p)
	if err != nil || !p.needsPortRuleset() {
		return []int{files}, err
	}
	ports, err := openPorts()
	if err == nil {
		err = allowMoves(ports)
	}
	if err != nil {
		unix.Close(files)
	}
	return []int{files, ports}, err
}

func closeLayers(layers []int) {
	for _, ruleset := range layers {
		unix.Close(ruleset)
	}
}

// fileRuleset handles all that the ABI can, apart from the network:
// the syscall filter decides which sockets exist.
func fileRuleset(p policy) (int, error) {
	const (
		readFile = ll.AccessFSExecute | ll.AccessFSReadFile
		devices  = ll.AccessFSMakeChar | ll.AccessFSMakeBlock | ll.AccessFSIoctlDev
	)
	versions := []landlock.Config{
		landlock.V1, landlock.V2, landlock.V3, landlock.V4, landlock.V5, landlock.V6, landlock.V7, landlock.V8, landlock.V9,
	}
	config := versions[min(p.Means.ABI, len(versions))-1]
	config.HandledAccessNet = 0
	rules := []landlock.Rule{
		landlock.PathAccess(config.HandledAccessFS&^devices, p.Workspace, p.Temp).IgnoreIfMissing(), // A cell has neither.
		landlock.PathAccess(readFile, self),
		landlock.PathAccess(ll.AccessFSReadFile|ll.AccessFSWriteFile, devicePaths...).IgnoreIfMissing(),
	}
	readable := p.Readable
	if p.Means.Namespaces {
		readable = []string{"/"} // Nothing else is mounted.
		rules = append(rules,
			landlock.PathAccess(config.HandledAccessFS&^devices, slices.Collect(maps.Keys(privateDirs))...),
			landlock.PathAccess(config.HandledAccessFS&(ll.AccessFSWriteFile|ll.AccessFSIoctlDev), "/dev/pts", "/dev/tty").IgnoreIfMissing())
	}
	for _, path := range readable {
		access := landlock.AccessFSSet(readFile)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			access |= ll.AccessFSReadDir
		}
		rules = append(rules, landlock.PathAccess(access, path).IgnoreIfMissing())
	}
	ruleset, _, err := config.NewRulesetFD(rules...)
	return ruleset, err
}

// maxPortRulesetUseCount bounds the rules that allowMoves adds to the shared ruleset, one for each mount namespace.
const maxPortRulesetUseCount = 4096

var sharedPortRuleset struct {
	sync.Mutex
	fd, useCount int
}

// openPortRuleset returns a new descriptor of the ruleset that closes port 80.
func openPortRuleset() (int, error) {
	shared := &sharedPortRuleset
	shared.Lock()
	defer shared.Unlock()
	if shared.useCount%maxPortRulesetUseCount == 0 {
		fd, err := buildPortRuleset()
		if err != nil {
			return -1, err
		}
		if shared.useCount > 0 {
			unix.Close(shared.fd)
		}
		shared.fd = fd
	}
	shared.useCount++
	return unix.FcntlInt(uintptr(shared.fd), unix.F_DUPFD_CLOEXEC, 0)
}

// buildPortRuleset allows every port but 80, since Landlock has no rule that denies. That is too slow to do for each worker.
func buildPortRuleset() (int, error) {
	ruleset, err := ll.LandlockCreateRuleset(&ll.RulesetAttr{HandledAccessFS: ll.AccessFSRefer, HandledAccessNet: ll.AccessNetConnectTCP}, 0)
	rule := ll.NetPortAttr{AllowedAccess: ll.AccessNetConnectTCP}
	for ; err == nil && rule.Port <= math.MaxUint16; rule.Port++ {
		if rule.Port != 80 {
			err = ll.LandlockAddNetPortRule(ruleset, &rule, 0)
		}
	}
	return ruleset, err
}

// allowMoves leaves moves between directories under the caller's root to the file layer. A layer that is silent on them forbids them.
func allowMoves(ruleset int) error {
	root, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(root)
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: ll.AccessFSRefer, ParentFd: root}, 0)
}
