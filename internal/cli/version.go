package cli

import (
	"runtime"

	"github.com/fleet/fleet/internal/version"
)

type versionCmd struct{}

func (versionCmd) Run(a *app) error {
	if a.wantsJSON() {
		return a.printJSON(map[string]string{"version": version.String(), "os": runtime.GOOS, "arch": runtime.GOARCH, "go": runtime.Version()})
	}
	a.printf("fleet %s (%s/%s)", version.String(), runtime.GOOS, runtime.GOARCH)
	return nil
}
