package probe

import (
	"cmp"
	"context"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

// nameLength is where Linux cuts a process's name.
const nameLength = 15

func checkPattern(r config.Runtime) error {
	_, err := regexp.Compile(r.Process)
	return cmp.Or(needs(r.Process != "", "a process"), err)
}

// probeProcess does its own matching: pgrep would find dead processes, the
// pgrep of another probe, and the command line that asked.
func probeProcess(ctx context.Context, h *runs.Host, t Target) finding {
	pattern := regexp.MustCompile(t.Process)
	pattern.Longest()
	columns := []string{"args="}
	if !t.MatchFull {
		columns = []string{"comm="}
		if len(t.Process) > nameLength {
			columns = append(columns, "args=")
		}
	}
	for _, column := range columns {
		table, err := Ask(ctx, h, proc.Spec{Argv: []string{"ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", column}})
		if err != nil {
			return finding{Status: Unknown, Message: err.Error()}
		}
		for _, p := range otherProcesses(table, t.MatchFull) {
			name := path.Base(p.text)
			if column == "args=" {
				name = path.Base(strings.Fields(p.text)[0])
			}
			if t.MatchFull && pattern.MatchString(p.text) || !t.MatchFull && pattern.FindString(name) == name {
				return finding{Status: Online, Message: "inferred from process " + p.id}
			}
		}
	}
	return finding{Status: Offline, Message: "no process matches"}
}

type process struct{ id, parent, text string }

// otherProcesses returns the living, less this process and its children, and if asked its ancestors.
func otherProcesses(table string, withoutAncestors bool) (others []process) {
	self, all := strconv.Itoa(os.Getpid()), map[string]process{}
	for line := range strings.Lines(table) {
		if f := strings.Fields(line); len(f) > 3 && f[2][0] != 'Z' && f[1] != self {
			all[f[0]] = process{f[0], f[1], strings.Join(f[3:], " ")}
		}
	}
	for p, more := all[self]; more; p, more = all[p.parent] {
		if delete(all, p.id); !withoutAncestors {
			break
		}
	}
	for _, p := range all {
		others = append(others, p)
	}
	return others
}
