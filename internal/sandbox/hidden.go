package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleet/fleet/internal/files"
)

// journalFiles, in fleet's home, keep params and results exactly.
const journalFiles = "fleet.db fleet.db-wal backups"

// hidden returns what a step may not read: the credentials that there are, and
// with them the journal and the token that reads it. Landlock grants only what exists when a process begins,
// so hiding has a cost, which is not paid while there are no credentials.
func (s Site) hidden(home string, writable []string) []string {
	needed := slices.Concat(writable, []string{s.Dir, s.checkout.CommonDir, files.Physical(home)})
	hideable := func(paths []string) (places []string) {
		for _, path := range paths {
			path, _ = filepath.Abs(path) // fleet has a working folder
			if path = files.Physical(path); !withinAny(writable, path) && !holdsAny(path, needed) {
				places = append(places, path)
			}
		}
		return places
	}
	credentials := hideable(slices.Concat(s.Credentials(), gatewayFiles(home)))
	if !slices.ContainsFunc(credentials, files.Exists) {
		return nil
	}
	return append(credentials, hideable(append(under(s.Home, journalFiles), s.Descriptor))...)
}

// gatewayFiles returns all that OpenClaw's profiles keep, but for workspaces, skills and programs.
func gatewayFiles(home string) (paths []string) {
	for _, pattern := range []string{".openclaw/*", ".openclaw-*/*"} {
		names, _ := fs.Glob(os.DirFS(home), pattern) // the pattern is sound
		for _, name := range names {
			name, base := filepath.Join(home, name), filepath.Base(name)
			if workspace, _ := filepath.Match("workspace*", base); !workspace && !slices.Contains([]string{"skills", "bin", "lib", "tools"}, base) {
				paths = append(paths, name)
			}
		}
	}
	return paths
}
