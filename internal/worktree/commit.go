package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/durable"
	"github.com/fleet/fleet/internal/git"
)

// withheldFile, in a worktree's git folder, lists the files that Commit leaves out.
const withheldFile = "fleet-withheld"

// Commit commits every change in the working tree that holds dir; see Repo.Commit.
func Commit(ctx context.Context, dir, message string) (commit string, err error) {
	r, err := At(dir)
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, message)
}

// Commit stages and commits every change that is not withheld, and returns the commit
// that HEAD then names. With no change it makes none, so it is safe to repeat.
// Nobody is there to unlock a key, so it does not sign.
func (r Repo) Commit(ctx context.Context, message string) (commit string, err error) {
	if err := r.run(ctx, "add", "--all"); err != nil {
		return "", err
	}
	if err := r.unstageWithheld(ctx); err != nil {
		return "", err
	}
	err = r.run(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
	if git.SaidNo(err) {
		c := r.git()
		c.Input = message
		for _, who := range []string{"AUTHOR", "COMMITTER"} {
			if r.git().Setting("user.useConfigOnly=true").Run(ctx, "var", "GIT_"+who+"_IDENT") != nil {
				c = c.AsFleet(who)
			}
		}
		err = c.Run(ctx, "commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-")
	}
	if err != nil {
		return "", err
	}
	return r.Resolve(ctx, "HEAD")
}

// WithholdIgnored keeps the files that git now ignores out of every Commit, whatever
// becomes of the rules. In a new worktree they are copies such as .env.
func (r Repo) WithholdIgnored(ctx context.Context) error {
	ignored, err := r.line(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
	if ignored == "" || err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(r.GitDir, withheldFile), []byte(ignored))
}

func (r Repo) unstageWithheld(ctx context.Context) error {
	list, err := os.ReadFile(filepath.Join(r.GitDir, withheldFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	added, err := r.git().Items(ctx, "diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A")
	withheld := slices.Sorted(strings.SplitSeq(string(list), "\x00"))
	exposed := slices.DeleteFunc(added, func(name string) bool {
		_, found := slices.BinarySearch(withheld, name)
		return !found
	})
	if len(exposed) == 0 || err != nil {
		return err
	}
	return r.git().Reading(exposed).Run(ctx, "update-index", "--force-remove", "-z", "--stdin")
}
