package sandbox

import "golang.org/x/sys/unix"

// legacyMetadataCalls predate the *at family.
var legacyMetadataCalls = map[uint32]metadataSignature{
	unix.SYS_CHMOD:     {absent, 0, absent, 1, applyMode, 0},
	unix.SYS_CHOWN:     {absent, 0, absent, 1, applyOwner, 0},
	unix.SYS_LCHOWN:    {absent, 0, absent, 1, applyOwner, unix.AT_SYMLINK_NOFOLLOW},
	unix.SYS_UTIME:     {absent, 0, absent, 1, applyTimes(0), 0},
	unix.SYS_UTIMES:    {absent, 0, absent, 1, applyTimes(1000), 0},
	unix.SYS_FUTIMESAT: {0, 1, absent, 2, applyTimes(1000), 0},
}
