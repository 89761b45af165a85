//go:build !linux

package sandbox

import "runtime"

func status() (enforced bool, detail string) {
	return false, "Landlock needs Linux, and this is " + runtime.GOOS
}

func launch([]string) {}
