// Package update replaces fleet's programs with those of a release.
package update

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/fleet/fleet/internal/github"
)

// maxBytes limits a download, and a program in it.
const maxBytes = 512 << 20

// Newer reports whether a release comes after a version. Every release comes after a build that has none.
func Newer(release, current string) (bool, error) {
	if !semver.IsValid("v" + release) {
		return false, fmt.Errorf("the latest release is called %q, which is not a version", release)
	}
	return semver.Compare("v"+release, "v"+current) > 0, nil
}

// Install replaces the program self, and puts fleet-temporal beside it. It changes nothing until
// the archive has matched the release's checksum and both are on disk. It returns their paths.
func Install(release github.Release, self string) (installed []string, err error) {
	extension, exe := ".tar.gz", ""
	if runtime.GOOS == "windows" {
		extension, exe = ".zip", ".exe"
	}
	name := fmt.Sprintf("fleet_%s_%s_%s%s", strings.TrimPrefix(release.Tag, "v"), runtime.GOOS, runtime.GOARCH, extension)
	archive, err := verified(release, name)
	if err != nil {
		return nil, err
	}
	programs, err := extract(name, archive, "fleet"+exe, "fleet-temporal"+exe)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	drafts, err := os.MkdirTemp(filepath.Dir(self), ".fleet-update-")
	if err != nil {
		return nil, fmt.Errorf("%s cannot be replaced: %w", self, err)
	}
	defer os.RemoveAll(drafts)
	installed = []string{self, filepath.Join(filepath.Dir(self), "fleet-temporal"+exe)}
	for i, program := range programs {
		if err := writeProgram(filepath.Join(drafts, fmt.Sprint(i)), program); err != nil {
			return nil, err
		}
	}
	for _, i := range []int{1, 0} { // fleet last: until then, another update does it all again
		if err := replace(filepath.Join(drafts, fmt.Sprint(i)), installed[i]); err != nil {
			return nil, err
		}
	}
	return installed, nil
}

func verified(release github.Release, name string) ([]byte, error) {
	sums, err := download(release, "checksums.txt")
	if err != nil {
		return nil, err
	}
	archive, err := download(release, name)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(sums)) {
		if words := strings.Fields(line); len(words) == 2 && strings.TrimPrefix(words[1], "*") == name {
			if sum := fmt.Sprintf("%x", sha256.Sum256(archive)); !strings.EqualFold(sum, words[0]) {
				return nil, fmt.Errorf("%s has the checksum %s, and checksums.txt says %s; nothing was installed", name, sum, words[0])
			}
			return archive, nil
		}
	}
	return nil, fmt.Errorf("checksums.txt does not list %s; nothing was installed", name)
}

func download(release github.Release, name string) ([]byte, error) {
	open := release.Assets[name]
	if open == nil {
		return nil, fmt.Errorf("the release %s has no %s; nothing was installed", release.Tag, name)
	}
	body, err := open()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return readLimited(body)
}

func readLimited(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(content) > maxBytes {
		return nil, fmt.Errorf("a file of the release is over the limit of %d MiB", maxBytes>>20)
	}
	return content, err
}

func writeProgram(path string, content []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Chmod(0o755), f.Sync(), f.Close())
}

func replace(draft, program string) error {
	if runtime.GOOS != "windows" || os.Rename(program, program+".old") != nil { // there, a running program can only be moved
		return os.Rename(draft, program)
	}
	if err := os.Rename(draft, program); err != nil {
		return errors.Join(err, os.Rename(program+".old", program))
	}
	return nil
}
