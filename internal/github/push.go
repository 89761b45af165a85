package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleet/fleet/internal/git"
	"github.com/fleet/fleet/internal/github/resource"
	"github.com/fleet/fleet/internal/workspace"
)

const commandTimeout = 10 * time.Minute

func (c Caller) push(ctx context.Context, q Request) (out resource.Pushed, err error) {
	if out.Branch, err = c.branch(q); err != nil {
		return out, err
	}
	ref := "refs/heads/" + out.Branch
	if err := c.git().Run(ctx, "check-ref-format", ref); err != nil {
		return out, fmt.Errorf("%q cannot name a branch", out.Branch)
	}
	if strings.TrimSpace(q.Message) == "" {
		return out, errors.New("the commit's message is empty")
	}
	remoteHead, err := c.remoteGit(ctx, "ls-remote", "--symref", "origin", "HEAD")
	if err != nil {
		return out, err
	}
	if !q.ToDefault && isDefault(ref, remoteHead) {
		return out, fmt.Errorf(`%s is the default branch; use "isolation: worktree", give "branch", or if this is meant, "toDefault: true"`, out.Branch)
	}
	if err := c.Commit(ctx, q.Message); err != nil {
		return out, err
	}
	if out.Head, err = c.head(); err != nil {
		return out, err
	}
	report, err := c.remoteGit(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "origin", out.Head+":"+ref)
	for line := range strings.Lines(report) {
		switch why := strings.TrimSpace(line[strings.LastIndexByte(line, '\t')+1:]); {
		case line[0] != '!':
		case strings.HasPrefix(why, "[rejected]"):
			return out, setback(Conflict, "origin's %s has commits that the workspace lacks", out.Branch)
		default:
			return out, fmt.Errorf("%s: %w", why, err)
		}
	}
	return out, err
}

// isDefault reads what ls-remote says of HEAD. Where it names no branch, the usual ones count.
func isDefault(ref, remoteHead string) bool {
	if named, ok := strings.CutPrefix(remoteHead, "ref: "); ok {
		return strings.HasPrefix(named, ref+"\t")
	}
	return ref == "refs/heads/main" || ref == "refs/heads/master"
}

// branch returns the remote branch that a request means.
func (c Caller) branch(q Request) (string, error) {
	own, _, err := workspace.Find(c.Dir).Head()
	if err == nil && q.Branch == "" && own == "" {
		err = errors.New("the workspace is on no branch")
	}
	return cmp.Or(q.Branch, own), err
}

func (c Caller) head() (string, error) {
	_, commit, err := workspace.Find(c.Dir).Head()
	if err == nil && commit == "" {
		err = errors.New("the workspace has no commit")
	}
	return commit, err
}

// remoteGit runs a command that reaches origin. If that is on GitHub's own host,
// the one credential helper asked is a script that reads the token from a variable.
func (c Caller) remoteGit(ctx context.Context, args ...string) (string, error) {
	s, err := c.site()
	if err != nil {
		return "", err
	}
	g := c.git().With("LC_ALL=C")
	if token := c.token(ctx, s); token != "" {
		helper := "credential." + s.web.String() + ".helper="
		g = g.Setting(helper, helper+`!f() { printf 'username=x-access-token\npassword=%s\n' "$FLEET_GITHUB_TOKEN"; }; f`)
		g = g.With("FLEET_GITHUB_TOKEN=" + token)
	}
	out, err := g.Line(ctx, args...)
	mentions := func(words ...string) bool {
		return err != nil && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(err.Error(), word) })
	}
	switch {
	case mentions("Authentication failed", "could not read Username", "Permission denied (publickey"):
		err = setback(LoggedOut, "%v; %s", err, howToLogIn)
	case mentions("error: 429", "HTTP 429"):
		err = rateLimited(time.Now().Add(usualPause))
	case mentions("error: 5", "HTTP 5", "Could not resolve host", "Failed to connect", "Connection re", "timed out", "Empty reply", "hung up unexpectedly"):
		err = setback(Unavailable, "%v", err)
	}
	return out, err
}

func (c Caller) git() git.Command {
	return git.Command{Dir: c.Dir, Inherited: c.Env, Tag: c.Tag, Timeout: commandTimeout, Remote: true}
}
