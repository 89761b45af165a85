//go:build !linux

package proc

// Sweeper returns Sweep for a tag that no process has yet.
func Sweeper(tag string) func() { return func() { Sweep(tag) } }
