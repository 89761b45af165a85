package definitions

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Strays warns of the project's and the user's files that seem meant as
// definitions, but are not read because of their name or their folder.
func (c *Catalog) Strays() (warnings Problems) {
	if home := c.options.FleetHome; home != "" {
		for _, kind := range Kinds { // the rest of the home is fleet's own
			warnings = append(warnings, tree{disk{dir: home}, User, home}.strays(".", kind.Folder())...)
		}
	}
	if p := c.project(); p.hasFleet {
		warnings = append(warnings, p.strays(fleetFolder, fleetFolder)...)
	}
	return warnings
}

// strays looks under dir, in the tier that begins at root.
func (t tree) strays(root, dir string) (warnings Problems) {
	_ = fs.WalkDir(t.FS, dir, func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil: // discovery reports what cannot be read
		case d.IsDir() && path.Dir(name) == path.Join(root, KindSkill.Folder()):
			return fs.SkipDir // a skill's folder may hold anything
		case !d.IsDir():
			if place := properPlace(root, name); place != name {
				f := t.file("", name)
				warnings.Warnf(Pos{f, 1, 1}, "this file is not read; as a definition it must be %s", t.file("", place).Path)
			}
		}
		return nil
	})
	return warnings
}

// properPlace returns where a file must be to be read. That is where it is, unless it seems a misplaced definition.
func properPlace(root, name string) string {
	base := path.Base(name)
	if _, isTest := testStem(base); isTest || base == skillFile || strings.HasPrefix(base, ".") || isVariant(base) || strings.EqualFold(base, "README.md") {
		return name
	}
	if kind := kindBySuffix(base, ""); slices.Contains(Kinds, kind) {
		return path.Join(root, kind.Folder(), base)
	}
	for _, kind := range Kinds {
		misnamed := IsYAML(base) || path.Ext(base) == ".md" && kind != KindRole // plain Markdown is a role
		if misnamed && path.Dir(name) == path.Join(root, kind.Folder()) {
			stem, _, _ := strings.Cut(base, ".")
			return path.Join(root, kind.Folder(), stem+kind.suffix())
		}
	}
	return name
}
