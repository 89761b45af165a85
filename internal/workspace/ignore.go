package workspace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/git"
)

const ignoreFile = ".gitignore"

// generalRules reads the rules that lie outside a repository's working tree.
func generalRules(ctx context.Context, repo Checkout) (rules ignoreRules, err error) {
	global, err := repo.git().Line(ctx, "config", "--type=path", "--default="+defaultExcludesFile(), "--get", "core.excludesFile")
	for _, file := range []string{resolve(repo.Root, global), filepath.Join(repo.CommonDir, "info", "exclude")} {
		text, _ := os.ReadFile(file) // git, too, passes over what it cannot read
		rules.add("", string(text))
	}
	return rules, err
}

// ignoredBy returns those of the names, from a repository's top, that its rules match.
// Git is asked through the private directory, so that only these rules count.
func (s *store) ignoredBy(ctx context.Context, r *repository, names []string) ([]string, error) {
	rules := slices.Clone(r.general)
	for _, folder := range slices.Sorted(slices.Values(r.absent)) {
		rules.add(folder, r.files[folder])
	}
	file := filepath.Join(s.scratch, "ignore")
	if err := os.WriteFile(file, rules, 0o600); err != nil {
		return nil, err
	}
	g := s.private().Setting("core.excludesFile=" + file)
	g.Dir = r.Root
	return ignored(ctx, g, names)
}

// ignored returns those of the names that git's rules match, in the same order.
func ignored(ctx context.Context, g git.Command, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	dotted := make([]string, len(names))
	for i, name := range names {
		dotted[i] = "./" + name // a leading colon would be pathspec magic
	}
	matched, err := g.With("GIT_FLUSH=0").Reading(dotted).Items(ctx, "check-ignore", "--no-index", "-z", "--stdin")
	for i, name := range matched {
		matched[i] = strings.TrimPrefix(name, "./")
	}
	return matched, unlessEmpty(err)
}

// ignoreRules gathers ignore files from all over a tree into one that means the
// same when read at its top. As there the last match wins, weaker rules go first.
// Unlike the originals, the copy is out of an agent's way.
type ignoreRules []byte

func gather(repos map[string]*repository) (r ignoreRules) {
	for _, base := range slices.Sorted(maps.Keys(repos)) {
		if base != "" { // no rule from outside reaches into a nested repository
			r = fmt.Appendf(r, "!/%s\n!/%[1]s**\n", literal(base))
		}
		repo := repos[base]
		r.add(base, string(repo.general))
		for _, folder := range slices.Sorted(maps.Keys(repo.files)) {
			r.add(base+folder, repo.files[folder])
		}
	}
	return r
}

func defaultExcludesFile() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", "ignore")
}

// add adds the text of an ignore file that lies in folder.
func (r *ignoreRules) add(folder, text string) {
	*r = append(*r, '\n') // no rule comes first, where its start could pass for a byte order mark
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		pattern, negated := strings.CutPrefix(line, "!")
		bare := strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(pattern, "\r"), " "), "/")
		if bare == "" || line[0] == '#' {
			continue
		}
		if negated {
			*r = append(*r, '!')
		}
		switch {
		case folder == "":
			*r = fmt.Appendf(*r, "%s\n", pattern)
		case strings.Contains(bare, "/"):
			*r = fmt.Appendf(*r, "/%s%s\n", literal(folder), strings.TrimPrefix(pattern, "/"))
		default:
			*r = fmt.Appendf(*r, "/%s**/%s\n", literal(folder), pattern)
		}
	}
}

// literal escapes a folder's name for use in a rule. A rule cannot hold a
// newline, but it can hold the narrowest range around one.
func literal(folder string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "\n", "[\t-\v]").Replace(folder)
}
