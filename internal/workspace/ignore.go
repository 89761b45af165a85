package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const ignoreFile = ".gitignore"

// ignoreRules gathers ignore files from all over a tree into one that means the
// same when read at its top. As there the last match wins, weaker rules go first.
// Unlike the originals, the copy is out of an agent's way.
type ignoreRules []byte

// addRepository adds all the rules of the repository whose top is base.
// files are its ignore files under prefix.
func (r *ignoreRules) addRepository(ctx context.Context, repo Checkout, base, prefix string, files []entry) error {
	if base != "" { // no rule from outside reaches into a nested repository
		*r = fmt.Appendf(*r, "!/%s\n!/%[1]s**\n", literal(base))
	}
	global, err := repo.git().Line(ctx, "config", "--type=path", "--default="+defaultExcludesFile(), "--get", "core.excludesFile")
	if err != nil {
		return err
	}
	for _, file := range []string{resolve(repo.Root, global), filepath.Join(repo.CommonDir, "info", "exclude")} {
		text, _ := os.ReadFile(file) // git, too, passes over what it cannot read
		r.add(base, string(text))
	}
	for folder := path.Clean(prefix); folder != "."; {
		folder = path.Dir(folder)
		files = append(files, entry{name: path.Join(folder, ignoreFile)})
	}
	slices.SortStableFunc(files, func(a, b entry) int { return cmp.Compare(len(a.name), len(b.name)) })
	disk := newDisk(repo.Root)
	for _, e := range files {
		folder := strings.TrimSuffix(e.name, ignoreFile)
		info, _ := disk.lstat(e.name)
		switch {
		case info != nil && info.Mode().IsRegular():
			text, _ := os.ReadFile(disk.abs(e.name))
			r.add(base+folder, string(text))
		case e.tag == tagSparse && disk.folders[path.Dir(e.name)]: // git reads this one from the index
			text, _ := repo.git().Output(ctx, "cat-file", "blob", e.id)
			r.add(base+folder, text)
		}
	}
	return nil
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
