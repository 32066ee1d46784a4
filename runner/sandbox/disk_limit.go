package sandbox

// GetDiskLimitMB returns the box's disk limit in MiB, with the default applied.
func (b *Box) GetDiskLimitMB() int { return int(b.policy.Limits.DiskBytes / mebibyte) }
