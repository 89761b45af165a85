// Package version says which release of fleet this is.
package version

import (
	"runtime/debug"
	"strings"
)

// Repository is where fleet's releases are, on GitHub.
const Repository = "fleet/fleet"

// stamp is set by the linker: -X github.com/fleet/fleet/internal/version.stamp=1.2.3
var stamp string

// String returns the version without a leading v, or "devel" if the build recorded none.
func String() string {
	if stamp != "" {
		return strings.TrimPrefix(stamp, "v")
	} else if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}
