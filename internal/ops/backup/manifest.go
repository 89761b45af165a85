package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/durable"
)

const (
	format       = 1
	manifestName = "manifest.json"
)

// A manifest lists all that a backup holds, each folder before what is in it.
type manifest struct {
	Format   int       `json:"format"`
	Made     time.Time `json:"made"`
	Withheld []string  `json:"withheld"`
	Entries  []entry   `json:"entries"`
	// Repositories are in the order of their bundles' numbers.
	Repositories []*repository `json:"repositories,omitempty"`
	// Identities tell the repository of each workspace from a later clone at its path.
	Identities map[string]string `json:"identities,omitempty"`
}

// An entry is a file, a link, or with neither hash nor target a folder.
type entry struct {
	Path       string `json:"path"`
	SHA256     string `json:"sha256,omitempty"`
	Executable bool   `json:"executable,omitempty"`
	Link       string `json:"link,omitempty"`
}

func (e entry) part() string {
	top, _, _ := strings.Cut(e.Path, "/")
	return top
}

func (m *manifest) parts() (names []string) {
	for _, e := range m.Entries {
		if e.Path == e.part() {
			names = append(names, e.Path)
		}
	}
	return names
}

// seal lists what is in a folder, and writes the list there.
func (m *manifest) seal(dir string) error {
	files := os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		e := entry{Path: name}
		info, err := d.Info()
		if d.Type() == fs.ModeSymlink {
			e.Link, err = fs.ReadLink(files, name)
		} else if err == nil && !d.IsDir() {
			e.Executable = info.Mode()&0o100 != 0
			e.SHA256, err = digest(files, name, io.Discard)
		}
		m.Entries = append(m.Entries, e)
		return err
	})
	text, unwritable := json.MarshalIndent(m, "", " ")
	if err := errors.Join(err, unwritable, hideFromGit(dir)); err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(dir, manifestName), text)
}

// readManifest refuses one that names anything but a part of a backup, or what lies within one.
func readManifest(dir string) (m manifest, err error) {
	text, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err != nil {
		return m, fmt.Errorf("%s is not a backup: %w", dir, err)
	} else if m.Format != format {
		return m, fmt.Errorf("%s has format %d, and this fleet reads %d", dir, m.Format, format)
	}
	known := slices.Concat(ownFolders, journalFolders, []string{configName, logName, databaseName, gatewayName, gitName})
	for _, e := range m.Entries {
		if !fs.ValidPath(e.Path) || !slices.Contains(known, e.part()) || e.Link != "" && e.Path == e.part() {
			return m, fmt.Errorf("%s lists %q, which has no place in fleet's home", dir, e.Path)
		}
	}
	if slices.ContainsFunc(m.Repositories, func(r *repository) bool { return r == nil || !filepath.IsAbs(r.GitDir) }) {
		return m, fmt.Errorf("%s lists a repository without its path", dir)
	}
	if !slices.Contains(m.parts(), databaseName) {
		return m, fmt.Errorf("%s is not a backup: it lists no %s", dir, databaseName)
	}
	return m, nil
}

// unpack copies a backup into an empty folder, which nothing can lead it out of, and checks each file.
func (m *manifest) unpack(backup, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, e := range m.Entries {
		if err := e.unpack(os.DirFS(backup), root); err != nil {
			return fmt.Errorf("%s: %w; nothing was changed", backup, err)
		}
	}
	return nil
}

func (e entry) unpack(backup fs.FS, root *os.Root) error {
	if e.Link != "" {
		return root.Symlink(e.Link, e.Path)
	} else if e.SHA256 == "" {
		return root.Mkdir(e.Path, 0o700)
	}
	out, err := root.OpenFile(e.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateMode(e.Executable))
	if err != nil {
		return err
	}
	sum, err := digest(backup, e.Path, out)
	if err == nil && sum != e.SHA256 {
		err = fmt.Errorf("%s is damaged", e.Path)
	}
	return errors.Join(err, out.Sync(), out.Close())
}
