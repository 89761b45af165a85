//go:build !linux

package bench

import "os"

// peakMemory is measured only on Linux.
func peakMemory(*os.ProcessState) int64 { return 0 }

func forgetOwnPeak() {}

func uncache(*os.File) error { return nil }
