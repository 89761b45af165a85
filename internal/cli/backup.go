package cli

import (
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/ops/backup"
	"github.com/fleet/fleet/internal/ops/setup"
	"github.com/fleet/fleet/internal/web/descriptor"
)

func (a *app) backupHome() backup.Home {
	c := a.host.Config
	return backup.Home{Dir: c.Home, Config: config.Path(c.Home), Log: c.Ops.Log, OpenClaw: setup.OpenClawDir(), Redactor: a.host.Redactor}
}

type backupCmd struct {
	Folder string `arg:"" optional:"" type:"path" help:"Where to make it; by default in backups in fleet's home."`
}

func (c *backupCmd) Run(a *app) error {
	store, err := a.host.Store()
	if err != nil {
		return err
	}
	r, err := a.backupHome().Backup(a.ctx, store, c.Folder)
	if err != nil {
		return err
	}
	return a.printBackup(r, "backed up %s to %s", "secrets left out of config.json")
}

type restoreCmd struct {
	Backup string `arg:"" optional:"" type:"path" help:"A backup, or a folder of them for its latest; by default backups in fleet's home."`
	consent
}

func (c *restoreCmd) Run(a *app) error {
	home := a.backupHome()
	from, _, err := home.Find(c.Backup)
	if err != nil {
		return err
	}
	if err := c.ask(a, fmt.Sprintf("replace the settings, definitions and journal in %s with those of %s", home.Dir, from)); err != nil {
		return err
	}
	if server, _, up := descriptor.Find(a.ctx, a.host.Config.DescriptorPath()); up {
		return fmt.Errorf("fleet's server is running, as process %d; stop it first", server.PID)
	}
	r, err := home.Restore(a.ctx, from)
	if r.Replaced != "" {
		a.notef("what was replaced is in %s", r.Replaced)
	}
	if err != nil {
		return err
	}
	return a.printBackup(r, "restored %s from %s", "secrets to put back in config.json")
}

func (a *app) printBackup(r backup.Report, done, withheld string) error {
	return a.conclude(r, len(r.Faults) == 0, func() {
		a.printf(done, strings.Join(r.Parts, ", "), r.Path)
		if len(r.Withheld) > 0 {
			a.printf("%s: %s", withheld, strings.Join(r.Withheld, ", "))
		}
		for _, note := range r.Notes {
			a.printf("%s", note)
		}
		for _, fault := range r.Faults {
			a.notef("fleet: %s", fault)
		}
	})
}
