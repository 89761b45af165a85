package workspace

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// list reads the names in a folder, which is nil if it may not be read, unless they cannot have changed.
func (v *visit) list(folder *os.File) error {
	switch {
	case folder == nil:
	case v.exact && v.was != nil && v.was.stamp == v.stamp && v.changed > 0:
		v.contents.listed, v.unchanged = v.was.contents.listed, true
	default:
		names, err := folder.Readdirnames(0)
		if err != nil {
			return err
		}
		for i := 0; i < len(names) && runtime.GOOS == "darwin"; i++ {
			names[i] = norm.NFC.String(names[i]) // as git spells them there
		}
		slices.Sort(names)
		v.contents.listed = names
	}
	return nil
}

// names returns what to stamp in a folder: its listing, and any tracked name that is
// there though it is not listed, because the folder is closed or ignores case.
func (v *visit) names(dir string) []string {
	listed := v.contents.listed
	var more []string
	folded := map[string]bool{}
	for _, entry := range v.seen.children() {
		for len(listed) > 0 && listed[0] < entry.name {
			listed = listed[1:]
		}
		if len(listed) > 0 && listed[0] == entry.name {
			continue
		}
		if _, err := stampOf(nil, dir, entry.name); unlessAbsent(err) != nil || err == nil {
			more, folded[strings.ToLower(entry.name)] = append(more, entry.name), true
		}
	}
	if more == nil {
		return v.contents.listed
	}
	names := slices.DeleteFunc(slices.Clone(v.contents.listed), func(name string) bool { return folded[strings.ToLower(name)] })
	return slices.Compact(slices.Sorted(slices.Values(append(names, more...))))
}
