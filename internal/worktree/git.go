package worktree

import (
	"context"
	"os"

	"github.com/fleet/fleet/internal/git"
)

// git runs git on the working tree, with the user's own settings.
func (r Repo) git() git.Command {
	return git.Command{
		GitDir: r.GitDir, Dir: r.Root, Inherited: os.Environ(), Tag: r.Tag,
		Timeout: r.Timeout, TimeoutSetting: "AGENTS_FLEET_WORKTREE_GIT_TIMEOUT_MS",
	}.With("GIT_OPTIONAL_LOCKS=0").Setting("submodule.recurse=false")
}

func (r Repo) run(ctx context.Context, args ...string) error { return r.git().Run(ctx, args...) }

func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	return r.git().Line(ctx, args...)
}
