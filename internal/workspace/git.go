package workspace

import (
	"os"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

// gitAt runs git on one git directory and working tree, with nothing left to
// discovery and no way for the repository to start other programs.
func gitAt(dir, root string) git.Command {
	return git.Command{GitDir: dir, Dir: root, Inherited: slices.DeleteFunc(os.Environ(), steersGit)}.
		With("GIT_ALLOW_PROTOCOL=none").Setting("core.logAllRefUpdates=false")
}

// unlessEmpty drops the error by which a git query says that it found nothing.
func unlessEmpty(err error) error {
	if git.SaidNo(err) {
		return nil
	}
	return err
}

// steersGit reports whether an inherited variable could change what a command
// works on. Only those that find git's own programs and the user's settings stay.
func steersGit(variable string) bool {
	return strings.HasPrefix(variable, "GIT_") &&
		!strings.HasPrefix(variable, "GIT_CONFIG_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
}
