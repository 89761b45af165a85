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

// excludes is git's core.excludesFile, with the text of the settings that it was read from.
type excludes struct{ file, settings string }

// readGeneralRules reads the rules that lie outside a repository's working tree. Git is
// asked where they are unless its settings are as they last were, and include no others.
func (r *repository) readGeneralRules(ctx context.Context, last excludes) (err error) {
	for _, file := range []string{
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), userGitFile("config"),
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(os.Getenv("HOME"), ".gitconfig")),
		filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree"),
	} {
		r.excludes.settings += readLine(file) + "\x00"
	}
	if r.excludes.file = last.file; r.excludes.settings != last.settings || strings.Contains(strings.ToLower(last.settings), "include") {
		r.excludes.file, err = r.git().Line(ctx, "config", "--type=path", "--default="+userGitFile("ignore"), "--get", "core.excludesFile")
	}
	for _, file := range []string{resolve(r.Root, r.excludes.file), filepath.Join(r.CommonDir, "info", "exclude")} {
		text, _ := os.ReadFile(file) // git, too, passes over what it cannot read
		r.general.add("", string(text))
	}
	return err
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

func userGitFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "git", name)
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
