// Package ferry carries a run's files and large values between computers, as
// hidden refs of a git remote under refs/fleet. They are there only encrypted.
package ferry

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/redact"
	"github.com/fleet/fleet/internal/workspace"
)

// remoteTimeout leaves time for the first fetch of a large repository.
const remoteTimeout = 20 * time.Minute

// A Repo is a repository on this computer, and the remote that it deals with.
type Repo struct {
	GitDir string
	URL    string
	// Shelf names the refs: it is a run's id, or for a schedule's values that schedule's.
	Shelf string
	// Secret is the run's, and encrypts its snapshots.
	Secret string
	// Cache says that the repository is fleet's own, to be made on first use.
	Cache bool
}

// flights keeps two goroutines from making one repository, or fetching one ref, at once.
var flights singleflight.Group

func once(key string, work func() error) error {
	_, err, _ := flights.Do(key, func() (any, error) { return nil, work() })
	return err
}

// Git runs git in the repository.
func (r Repo) Git() git.Command {
	return git.Command{GitDir: r.GitDir, Inherited: os.Environ()}.AsFleet("AUTHOR").AsFleet("COMMITTER")
}

func (r Repo) remote() git.Command {
	return git.Command{GitDir: r.GitDir, Inherited: os.Environ(), Remote: true, Timeout: remoteTimeout, Hide: redact.New(os.Environ()).String}
}

// RefsOf returns what the refs of a shelf are under.
func RefsOf(shelf string) string { return workspace.RefPrefix + shelf }

func (r Repo) ref(kind, name string) string { return RefsOf(r.Shelf) + "/" + kind + "/" + name }

// ready makes a cache whole or not at all, since several processes may share one.
func (r Repo) ready(ctx context.Context) error {
	if !r.Cache || files.Exists(r.GitDir) {
		return nil
	}
	return once(r.GitDir, func() error {
		if err := os.MkdirAll(filepath.Dir(r.GitDir), 0o700); err != nil {
			return err
		}
		made, err := os.MkdirTemp(filepath.Dir(r.GitDir), "making-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(made)
		if err = (git.Command{GitDir: made, Inherited: os.Environ()}).Run(ctx, "init", "--quiet", "--bare", "--template="); err == nil {
			err = os.Rename(made, r.GitDir)
		}
		if files.Exists(r.GitDir) {
			return nil
		}
		return err
	})
}

// fetch brings refs of the remote here, as a refspec says.
func (r Repo) fetch(ctx context.Context, refspec string) error {
	if err := r.ready(ctx); err != nil {
		return err
	}
	return once(r.GitDir+" "+refspec, func() error {
		return r.fetchAll(ctx, []string{"+" + refspec})
	})
}

func (r Repo) fetchAll(ctx context.Context, refspecs []string) error {
	return r.remote().ReadingLines(refspecs).Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--stdin", "--", r.URL)
}

func (r Repo) push(ctx context.Context, refspecs ...string) error {
	return r.remote().Run(ctx, append([]string{"push", "--quiet", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", r.URL}, refspecs...)...)
}

// FetchBranches brings the remote's branches here, as those of origin.
func (r Repo) FetchBranches(ctx context.Context) error {
	return r.fetch(ctx, "refs/heads/*:refs/remotes/origin/*")
}

// HasBranch reports whether the remote has a branch.
func (r Repo) HasBranch(ctx context.Context, name string) (bool, error) {
	listed, err := r.remote().Output(ctx, "ls-remote", "--", r.URL, "refs/heads/"+name)
	return name != "" && listed != "", err
}

// Address returns where a checkout's remote is, for others to reach it: with
// no login in it, and if it is a folder, by its whole path.
func Address(ctx context.Context, root, remote string) (string, error) {
	address, err := git.Command{Dir: root, Inherited: os.Environ()}.Line(ctx, "config", "--get", "remote."+remote+".url")
	if err != nil {
		return "", err
	}
	if u, err := url.Parse(address); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		u.User = nil
		return u.String(), nil
	}
	if within := filepath.Join(root, address); !filepath.IsAbs(address) && files.Exists(within) {
		return within, nil
	}
	return address, nil
}
