package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/git"
)

const (
	maxEntries = 20_000
	maxBytes   = 64 << 20
	// keepFor is how long a replaced copy stays for those who may still be reading it.
	keepFor = 24 * time.Hour
)

var errTooLarge = fmt.Errorf("it is past the limit of %d files and folders, or %d MiB", maxEntries, maxBytes>>20)

// A blob is a file or a link of a commit.
type blob struct {
	mode, id, path string
	size           int
}

// list returns a commit's files and links. Submodules are left out.
func (s *Store) list(ctx context.Context, commit string) (blobs []blob, err error) {
	// A few trees that name one another many times list without end.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &git.Capped{Limit: maxEntries << 9, Overflow: stop}
	err = s.repository().Stream(ctx, out, "ls-tree", "-r", "-t", "-l", "-z", commit)
	lines := strings.Split(string(out.Text), "\x00")
	if lines = lines[:len(lines)-1]; out.Full || len(lines) > maxEntries {
		return nil, errTooLarge
	} else if err != nil {
		return nil, err
	}
	total := 0
	for _, line := range lines {
		about, name, _ := strings.Cut(line, "\t")
		if !fs.ValidPath(name) || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			return nil, fmt.Errorf("it holds the forbidden path %q", name)
		}
		if fields := strings.Fields(about); fields[1] == "blob" {
			size, err := strconv.Atoi(fields[3])
			if err != nil {
				return nil, fmt.Errorf("its file %q is damaged", name)
			}
			if total += size; total > maxBytes {
				return nil, errTooLarge
			}
			blobs = append(blobs, blob{fields[0], fields[2], name, size})
		}
	}
	return blobs, nil
}

// layOut gives a commit its folder, whole or not at all. The files are git's
// objects as they are: no checkout happens, so no filter or attribute applies.
func (s *Store) layOut(ctx context.Context, commit string) error {
	if _, err := os.Stat(s.Dir(commit)); err == nil {
		return nil
	}
	blobs, err := s.list(ctx, commit)
	if err != nil {
		return err
	}
	ids := make([]string, len(blobs))
	for i, b := range blobs {
		ids[i] = b.id
	}
	contents, err := s.repository().ReadingLines(ids).Output(ctx, "cat-file", "--batch")
	if err != nil {
		return err
	}
	draft, err := os.MkdirTemp(s.Dir(""), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := writeAll(draft, blobs, contents); err != nil {
		return err
	}
	return os.Rename(draft, s.Dir(commit))
}

// writeAll takes each blob from a batch: a line about it, its bytes and a newline.
func writeAll(dir string, blobs []blob, batch string) error {
	root, err := os.OpenRoot(dir) // which no link can lead a write out of
	if err != nil {
		return err
	}
	defer root.Close()
	for _, b := range blobs {
		if _, batch, _ = strings.Cut(batch, "\n"); len(batch) <= b.size {
			return fmt.Errorf("git gave only part of %q", b.path)
		}
		if err := b.write(root, batch[:b.size]); err != nil {
			return err
		}
		batch = batch[b.size+1:]
	}
	return nil
}

func (b blob) write(root *os.Root, content string) error {
	if err := root.MkdirAll(path.Dir(b.path), 0o700); err != nil {
		return err
	}
	if b.mode == git.ModeLink {
		return root.Symlink(content, b.path)
	}
	file, err := root.OpenFile(b.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// prune removes the copies that were replaced long ago. A folder's time is when
// it last served. What cannot be removed now is tried again by the next sync.
func (s *Store) prune(previous, current string) {
	_ = os.Chtimes(s.Dir(previous), time.Time{}, time.Now())
	copies, _ := os.ReadDir(s.Dir(""))
	for _, c := range copies {
		if info, err := c.Info(); err == nil && c.Name() != current && time.Since(info.ModTime()) > keepFor {
			// Renamed first, so that half a copy never has a commit's name.
			if doomed := s.Dir(".old-" + c.Name()); os.Rename(s.Dir(c.Name()), doomed) == nil {
				_ = os.RemoveAll(doomed)
			}
		}
	}
}
