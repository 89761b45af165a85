package cli

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/sandbox"
)

type doctorCmd struct{}

// A finding is a line of the doctor's report.
type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
}

const (
	statusOK   = "ok"
	statusWarn = "warn" // fleet works, with less than the user may expect
	statusFail = "fail"
)

func found(check, detail string, err error) finding {
	if err != nil {
		return finding{check, statusFail, err.Error()}
	}
	return finding{check, statusOK, detail}
}

func (doctorCmd) Run(a *app) error {
	findings := slices.Concat(
		[]finding{a.checkProgram("git"), a.checkProgram("bash")},
		a.checkConfig(), []finding{a.checkStore()}, a.checkProviders(), []finding{a.checkSandbox()},
	)
	for _, bypass := range activeBypasses(a.host.Config.Posture()) {
		findings = append(findings, finding{"permissions", statusWarn, bypass})
	}
	t := newTable(a.stdout)
	for i := range findings {
		f := &findings[i]
		if f.Detail = a.host.Redactor.String(f.Detail); !a.wantsJSON() {
			t.row(f.Status, f.Check, f.Detail)
		}
	}
	if t.flush(); a.wantsJSON() {
		if err := a.printJSON(findings); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.Status == statusFail }) {
		return exitFailed
	}
	return nil
}

func (a *app) checkProgram(name string) finding {
	out, err := exec.CommandContext(a.ctx, name, "--version").Output()
	version, _, _ := strings.Cut(string(out), "\n")
	return found(name, version, err)
}

func (a *app) checkConfig() []finding {
	c, warnings, err := config.Load(a.flags, a.host.Getenv)
	path := config.Path(c.Home)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		path += " does not exist, so the defaults apply"
	}
	findings := []finding{found("config", path, err)}
	for _, w := range warnings {
		findings = append(findings, finding{"config", statusWarn, w.Error()})
	}
	for _, note := range c.Unread(a.host.Env) {
		findings = append(findings, finding{"config", statusWarn, note})
	}
	return findings
}

func (a *app) checkStore() finding {
	store, err := a.host.Store()
	if err == nil {
		_, err = store.List("", 1)
	}
	return found("store", a.host.Config.Home, err)
}

// checkProviders fails only for the provider that runs would use. It starts none of them.
func (a *app) checkProviders() (findings []finding) {
	usual, err := a.host.DefaultProvider()
	if err != nil {
		findings = append(findings, found("provider", "", err))
	}
	for _, p := range a.host.ProviderPrograms() {
		path, err := exec.LookPath(p.Program)
		f := found("provider "+p.Name, path, errors.Unwrap(err))
		if err != nil {
			f.Detail = p.Program + ": " + f.Detail
		}
		switch _, configured := a.host.Config.Providers[p.Name]; {
		case p.Name == usual:
			f.Detail += " (the default)"
		case err != nil && configured:
			f.Status = statusWarn
		case err != nil:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

func (a *app) checkSandbox() finding {
	enforced, detail := sandbox.Status()
	switch {
	case a.host.Config.Sandbox.Off:
		return finding{"sandbox", statusWarn, "turned off by --no-sandbox or sandbox.enabled"}
	case !enforced:
		return finding{"sandbox", statusWarn, detail}
	}
	return finding{"sandbox", statusOK, detail}
}
