package team

import (
	"context"
	"path/filepath"

	"github.com/fleet/fleet/internal/git"
)

// repository runs git on the store's bare repository. It has the user's own
// settings and credentials, and no terminal or other way to ask for more.
func (s *Store) repository() git.Command {
	return git.Command{
		GitDir: filepath.Join(s.dir, "repository.git"), Dir: s.dir, Inherited: s.env, Timeout: s.timeout, Remote: true, Hide: s.address.hide,
	}.With("GIT_ALLOW_PROTOCOL="+protocols, "GIT_NO_LAZY_FETCH=1", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
}

func (s *Store) git(ctx context.Context, args ...string) (string, error) {
	return s.repository().Line(ctx, args...)
}
