//go:build !amd64

package sandbox

// legacyMetadataCalls is empty, since arm64 has only the *at family.
var legacyMetadataCalls map[uint32]metadataSignature
