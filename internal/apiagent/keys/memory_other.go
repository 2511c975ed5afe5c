//go:build !linux

package keys

// On macOS, reading another process's memory takes a privilege already.
func hideMemory() error { return nil }
