package team

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/proc"
)

// inert keeps git from starting anything that a repository names, or that would outlive it.
var inert = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "core.alternateRefsCommand=true",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// A gitCall is one run of git on the store's bare repository. It has the user's
// own settings and credentials, and no terminal or other way to ask for more.
type gitCall struct {
	store  *Store
	env    []string
	stdin  string
	stdout io.Writer
}

func (s *Store) git(ctx context.Context, args ...string) (string, error) {
	return gitCall{store: s}.output(ctx, args...)
}

// output returns what git printed, less the last newline.
func (g gitCall) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	g.stdout = &out
	err := g.run(ctx, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (g gitCall) run(ctx context.Context, args ...string) error {
	s := g.store
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	stderr := &capped{limit: 4 << 10}
	code, err := proc.Run(ctx, proc.Spec{
		Argv: slices.Concat([]string{"git", "--git-dir=" + filepath.Join(s.dir, "repository.git")}, inert, args),
		Dir:  s.dir, Stdin: strings.NewReader(g.stdin), Stdout: g.stdout, Stderr: stderr,
		Env: slices.Concat(slices.DeleteFunc(slices.Clone(s.env), locatesRepository), g.env, []string{
			"GIT_ALLOW_PROTOCOL=" + protocols, "GIT_NO_LAZY_FETCH=1",
			"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
		}),
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("git %s did not finish in %v", args[0], s.timeout)
	case err == nil && code != 0:
		return fmt.Errorf("git %s: %s", args[0], strings.Join(strings.Fields(s.address.hide(string(stderr.text))), " "))
	}
	return err
}

// locatesRepository matches the variables that point git at another repository, as they do inside a hook.
func locatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
		"GIT_QUARANTINE_PATH", "GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE",
	}, name)
}

// A capped writer keeps the writes that fit its limit, and calls overflow, if set, for the rest.
type capped struct {
	text     []byte
	limit    int
	full     bool
	overflow func()
}

func (c *capped) Write(p []byte) (int, error) {
	if c.full = c.full || len(c.text)+len(p) > c.limit; !c.full {
		c.text = append(c.text, p...)
	} else if c.overflow != nil {
		c.overflow()
	}
	return len(p), nil
}
