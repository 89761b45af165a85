package backup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// copyTree copies a file or folder into a backup under a name. It follows a link only at the
// top, and passes over locks, sockets and whatever a live run removes meanwhile.
func copyTree(ctx context.Context, from, backup, name string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return unlessGone(err)
	}
	return filepath.WalkDir(from, func(source string, e fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(unlessGone(err), ctx.Err())
		}
		below, _ := filepath.Rel(from, source) // the walk stays under it
		to := filepath.Join(backup, name, below)
		isLock, _ := path.Match("*/lock", filepath.ToSlash(below))
		switch {
		case source == backup:
			return fmt.Errorf("a backup cannot be put in %s, which it copies", from)
		case e.IsDir():
			return os.Mkdir(to, 0o700)
		case e.Type() == fs.ModeSymlink:
			target, err := os.Readlink(source)
			if err != nil {
				return unlessGone(err)
			}
			return os.Symlink(target, to)
		case !e.Type().IsRegular(), isLock && slices.Contains(journalFolders, name):
			return nil
		}
		return unlessGone(copyFile(source, to))
	})
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateMode(info.Mode()&0o100 != 0))
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.LimitReader(in, info.Size())) // a log may be growing
	return errors.Join(err, out.Sync(), out.Close())
}

func privateMode(executable bool) fs.FileMode {
	if executable {
		return 0o700
	}
	return 0o600
}

// digest copies a file to out, and returns its SHA-256.
func digest(files fs.FS, name string, out io.Writer) (string, error) {
	in, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer in.Close()
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(sum, out), in)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
