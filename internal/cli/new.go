package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/runs"
	"github.com/fleet/fleet/internal/scaffold"
)

type newCmd struct {
	Kind string `arg:"" help:"workflow, role, skill, crew, gate or intake."`
	Name string `arg:"" help:"What to call it."`
	User bool   `help:"Write it among your own definitions, not the project's."`
}

type newJSON struct {
	Kind  definitions.Kind `json:"kind"`
	Name  string           `json:"name"`
	Tier  definitions.Tier `json:"tier"`
	Files []string         `json:"files"`
	Next  []string         `json:"next"`
}

func (c *newCmd) Run(a *app) error {
	kind, err := parseKind(c.Kind)
	if err != nil {
		return err
	}
	files, err := scaffold.Files(kind, c.Name)
	if err != nil {
		return runs.Usage(err)
	}
	place, tier, err := c.place(a)
	if err != nil {
		return err
	}
	rivals := slices.DeleteFunc(a.host.Catalog.List(kind), func(l definitions.Listing) bool { return l.File.Name != c.Name })
	for _, rival := range rivals {
		if rival.File.Tier == tier {
			return usagef("there is already a %s %q, in %s; nothing was written", kind, c.Name, rival.File.Path)
		}
	}
	paths, err := place.Write(files)
	if errors.Is(err, fs.ErrExist) {
		return usagef("%v; nothing was written", err)
	} else if err != nil {
		return err
	}
	if tier == definitions.Project {
		for i, path := range paths {
			paths[i], _ = filepath.Rel(a.host.Dir, path) // the project holds the working directory
		}
		if err := allowNew(a, paths[0], files[0].Text); err != nil {
			return err
		}
	}
	for _, rival := range rivals {
		if rival.File.Tier == definitions.Project {
			a.notef("in this project %s has the same name, and wins it if it is trusted", rival.File.Path)
		} else {
			a.notef("it takes the place of the %s %s %q (%s)", rival.File.Tier, kind, c.Name, rival.File.Path)
		}
	}
	return newJSON{kind, c.Name, tier, paths, nextSteps(kind, c.Name, tier)}.print(a)
}

func (c *newCmd) place(a *app) (scaffold.Place, definitions.Tier, error) {
	if c.User {
		return scaffold.Place{Dir: a.host.Config.Home, Private: true}, definitions.User, nil
	}
	place := scaffold.Place{Dir: a.host.Workspace(), Folder: ".fleet"}
	userHome, _ := os.UserHomeDir()
	if sameFile(place.Dir, userHome) || sameFile(filepath.Join(place.Dir, place.Folder), a.host.Config.Home) {
		return place, "", usagef("%s is not a project; go to one, or add --user", place.Dir)
	}
	return place, definitions.Project, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, err2 := os.Stat(b)
	return err == nil && err2 == nil && os.SameFile(first, second)
}

// allowNew trusts the text that was just written, and nothing else of the project's.
func allowNew(a *app, path, text string) error {
	catalog := a.host.CatalogTrusting(definitions.Trust{})
	return catalog.Allow(slices.DeleteFunc(catalog.ProjectFiles(), func(f *definitions.File) bool { return f.Text != text || !sameFile(f.Path, path) }))
}

func nextSteps(kind definitions.Kind, name string, tier definitions.Tier) (steps []string) {
	for _, format := range map[definitions.Kind][]string{
		definitions.KindWorkflow: {"fleet test %s", "fleet graph %s", "fleet run %s"},
		definitions.KindRole:     {"fleet explain role:%s", "use it in a stage, as agents: [%s]"},
		definitions.KindSkill:    {"fleet explain skill:%s", "use it in a role or a stage, as skills: [%s]"},
		definitions.KindGate:     {"fleet explain gate:%s", "use it in a stage, as gates: [%s]"},
		definitions.KindIntake:   {"fleet explain intake:%s", "use it in a stage, as intake: %s"},
		definitions.KindCrew:     {"fleet explain crew:%s", "name its members under a stage's agents, and run that workflow with --crew %s"},
	}[kind] {
		steps = append(steps, fmt.Sprintf(format, name))
	}
	if tier == definitions.Project {
		return append(steps, "after you edit it: fleet check, then fleet allow")
	}
	return append(steps, "after you edit it: fleet check")
}

func (n newJSON) print(a *app) error {
	if a.wantsJSON() {
		return a.printJSON(n)
	}
	for _, path := range n.Files {
		a.printf("wrote %s", path)
	}
	a.printf("\nNext:")
	for _, step := range n.Next {
		a.printf("  %s", step)
	}
	return nil
}
