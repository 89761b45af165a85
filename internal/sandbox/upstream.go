package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/workspace"
)

// maxUpstreamGrowth bounds what is read of a config that a step has written.
const maxUpstreamGrowth = 1 << 20

func (s Site) isGitConfig(path string) bool {
	own := workspace.Find(s.Dir)
	return own.Root != "" && path == filepath.Join(files.Physical(own.CommonDir), "config")
}

// acceptUpstreams takes a git config into the record, if it differs only in which branches track which.
func (r record) acceptUpstreams(path string) bool {
	old := r[path]
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode() != old.Mode || info.Size() > int64(len(old.Data))+maxUpstreamGrowth {
		return false
	}
	data, err := os.ReadFile(path)
	if err != nil || withoutUpstreams(string(data)) != withoutUpstreams(string(old.Data)) {
		return false
	}
	r[path] = item{old.Mode, data}
	return true
}

// withoutUpstreams drops the lines that git writes when a branch is made to track one of a remote
// that the config has already. It knows only git's own spelling: any other line stays, under its header.
func withoutUpstreams(config string) string {
	var rest strings.Builder
	header, inBranch := "", false
	for line := range strings.Lines(config) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			if header, inBranch = "", isWord(line, `[branch "`, "\"]\n"); inBranch {
				header = line
				continue
			}
		} else if inBranch && tracks(line, config) {
			continue
		}
		rest.WriteString(header + line)
		header = ""
	}
	return rest.String()
}

func tracks(line, config string) bool {
	if isWord(line, "\tremote = ", "\n") {
		name := strings.Fields(line)[2]
		return name == "." || strings.Contains(config, "\n[remote \""+name+"\"]\n")
	}
	return isWord(line, "\tmerge = refs/", "\n") || line == "\trebase = true\n"
}

// isWord reports whether a line is a prefix, a word in which nothing is special to git, and a suffix.
func isWord(line, prefix, suffix string) bool {
	word, begins := strings.CutPrefix(line, prefix)
	word, ends := strings.CutSuffix(word, suffix)
	return begins && ends && strings.TrimSpace(word) != "" && !strings.ContainsAny(word, "\"\\[] \t\r")
}
