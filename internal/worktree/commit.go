package worktree

import (
	"context"
)

// Commit commits every change in the working tree that holds dir; see Repo.Commit.
func Commit(ctx context.Context, dir, message string) (commit string, err error) {
	r, err := At(dir)
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, message)
}

// Commit stages and commits every change, and returns the commit that HEAD then
// names. With no change it makes none, so it is safe to repeat. Nobody is there
// to unlock a key, so it does not sign.
func (r Repo) Commit(ctx context.Context, message string) (commit string, err error) {
	if err := r.run(ctx, "add", "--all"); err != nil {
		return "", err
	}
	err = r.run(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none")
	if exitedWith(1, err) {
		c := call{Repo: r, stdin: message}
		for _, who := range []string{"AUTHOR", "COMMITTER"} {
			if _, err := (call{Repo: r, settings: []string{"user.useConfigOnly=true"}}).output(ctx, "var", "GIT_"+who+"_IDENT"); err != nil {
				c.env = append(c.env, standIn(who)...)
			}
		}
		err = c.stream(ctx, nil, "commit", "--quiet", "--no-gpg-sign", "--cleanup=whitespace", "--file=-")
	}
	if err != nil {
		return "", err
	}
	return r.Resolve(ctx, "HEAD")
}

// standIn returns the variables that make fleet a commit's AUTHOR or COMMITTER.
func standIn(who string) []string {
	return []string{"GIT_" + who + "_NAME=fleet", "GIT_" + who + "_EMAIL=fleet@localhost"}
}
