package workspace

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
)

// RefPrefix begins the name of each ref that a run has, which goes on with the run's id.
const RefPrefix = "refs/fleet/"

// runOf returns the run that a ref belongs to, or "".
func runOf(ref string) string {
	rest, ours := strings.CutPrefix(ref, RefPrefix)
	if run, _, below := strings.Cut(rest, "/"); ours && below {
		return run
	}
	return ""
}

// listRefs runs a command that prints an id and a ref on each line, and returns the ids of runs' refs.
func listRefs(ctx context.Context, repository string, args ...string) (map[string]string, error) {
	lines, err := gitAt(repository, "").Line(ctx, args...)
	ids := map[string]string{}
	for line := range strings.SplitSeq(lines, "\n") {
		if id, ref, _ := strings.Cut(line, " "); runOf(ref) != "" {
			ids[ref] = id
		}
	}
	return ids, err
}

func presentRefs(ctx context.Context, repository string) (map[string]string, error) {
	return listRefs(ctx, repository, "for-each-ref", "--format=%(objectname) %(refname)", RefPrefix)
}

// Bundle writes some runs' snapshots in a git folder as a git bundle that needs
// no other objects. It writes nothing if there are none.
func Bundle(ctx context.Context, repository string, wanted func(run string) bool, out io.Writer) error {
	ids, err := presentRefs(ctx, repository)
	refs := slices.DeleteFunc(slices.Sorted(maps.Keys(ids)), func(ref string) bool { return !wanted(runOf(ref)) })
	if err != nil || len(refs) == 0 {
		return err
	}
	return gitAt(repository, "").ReadingLines(refs).Stream(ctx, out, "bundle", "create", "--quiet", "-", "--ignore-missing", "--stdin")
}

// Unbundle gives a git folder the snapshots in such a file that it lacks, and counts them.
// It moves no ref: a snapshot whose name has since gone to another is kept as by Keep.
func Unbundle(ctx context.Context, repository, file string) (added int, err error) {
	present, err := presentRefs(ctx, repository)
	if err != nil {
		return 0, err
	}
	carried, err := listRefs(ctx, repository, "bundle", "list-heads", file)
	var creations []string
	for ref, id := range carried {
		if present[ref] != "" && present[ref] != id {
			ref = RefPrefix + runOf(ref) + "/" + keptName(id)
		}
		if present[ref] == "" {
			present[ref], creations = id, append(creations, "create "+ref+" "+id)
		}
	}
	if err != nil || len(creations) == 0 {
		return 0, err
	}
	repo := gitAt(repository, "")
	if err := repo.Run(ctx, "bundle", "unbundle", file); err != nil {
		return 0, err
	}
	// It is not cut short, which would leave the refs locked.
	return len(creations), repo.ReadingLines(creations).Run(context.WithoutCancel(ctx), "update-ref", "--no-deref", "--stdin")
}
