//go:build !darwin

package disk

// reflink leaves it to io.Copy, whose copy_file_range makes one on Btrfs and XFS.
func reflink(string, string) bool { return false }
