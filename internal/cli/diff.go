package cli

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/fleet/fleet/internal/progress"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/workspace"
)

// spoiler heads a patch that is not exact. Git refuses a hunk that belongs to no file, and quotes it.
const spoiler = "@@ -0,0 +0,0 @@ secrets are redacted, so this patch must not be applied; use fleet diff --raw\n"

type diffCmd struct {
	runArg `embed:""`
	Stage  string `arg:"" optional:"" help:"Only this stage, or with STAGE@VISIT one visit to it."`
	Stat   bool   `help:"List the files, with their added and deleted lines, in place of the patch."`
	Raw    bool   `help:"Leave secrets in the patch."`
}

type diffReport struct {
	Run   string                 `json:"run"`
	Files []workspace.FileChange `json:"files"`
	Patch *string                `json:"patch,omitempty"`
	Exact *bool                  `json:"exact,omitempty"` // nothing in Patch was redacted, or replaced as not UTF-8
	Notes []string               `json:"notes,omitempty"`
}

func (c *diffCmd) Run(a *app) error {
	r, err := a.host.LoadPast(c.ID)
	if err != nil {
		return err
	}
	shown := isTerminal(a.stdout) && !a.wantsJSON()
	d, err := r.Diff(a.ctx, c.Stage, !shown && !c.Stat)
	if err != nil {
		return err
	}
	if shown {
		d.Patch = redact.Printable(d.Patch)
	}
	patch := d.Patch
	if !c.Raw && !c.Stat {
		if patch = r.Redactor().String(patch); patch != d.Patch && !shown {
			patch, d.Notes = spoiler+patch, append(d.Notes, "secrets are redacted, so git will not apply this patch; --raw gives the exact one")
		}
	}
	if len(d.Files) == 0 {
		d.Notes = append(d.Notes, "there are no changes to show")
	}
	for _, note := range d.Notes {
		a.notef("%s", note)
	}
	switch {
	case a.wantsJSON():
		report := diffReport{Run: r.ID, Files: append([]workspace.FileChange{}, d.Files...), Notes: d.Notes}
		if !c.Stat {
			report.Patch, report.Exact = &patch, new(patch == d.Patch && utf8.ValidString(patch))
		}
		return a.printJSON(report)
	case !c.Stat:
		_, err = io.WriteString(a.stdout, patch)
	case len(d.Files) > 0:
		a.printStat(d.Files)
	}
	return err
}

func (a *app) printStat(files []workspace.FileChange) {
	t, added, deleted := newTable(a.stdout), 0, 0
	for _, f := range files {
		name, lines := f.Path, fmt.Sprintf("+%d -%d", f.Added, f.Deleted)
		if f.From != "" {
			name = f.From + " -> " + name
		}
		if f.Binary {
			lines = "binary"
		}
		t.row(f.Status, name, lines)
		added, deleted = added+f.Added, deleted+f.Deleted
	}
	t.flush()
	a.printf("%s, +%d -%d", progress.Count(len(files), "file"), added, deleted)
}
