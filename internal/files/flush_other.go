//go:build !linux && !darwin

package files

import "os"

func flushTogether(*os.Root, int) (done bool, err error) { return false, nil }

// Boot is "", as this start of the computer has no known name.
func Boot() string { return "" }
