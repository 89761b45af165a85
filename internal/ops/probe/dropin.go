package probe

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/runs"
)

// withDropIns adds the adapters in a folder, except those whose names are taken.
func withDropIns(dir string, all Registry) Registry {
	dir, _ = filepath.Abs(dir)    // or a name would be looked for on PATH
	entries, _ := os.ReadDir(dir) // there may be none
	for _, e := range entries {
		path, name := filepath.Join(dir, e.Name()), strings.TrimSuffix(e.Name(), filepath.Ext(e.Name()))
		if d := (dropIn{path, name, definesFunctions(path, name)}); name != "" && !slices.Contains(all.names(), name) && d.runnable() {
			all = append(all, Adapter{
				Name: name, Description: "A drop-in", Path: path, probe: d.probe,
				check: func(config.Runtime) error { return nil }, address: func(r config.Runtime) string { return shownURL(r.URL) },
			})
		}
	}
	return all
}

// A dropIn is a program, or a bash file with the functions adapter_NAME_health and adapter_NAME_version.
type dropIn struct {
	path, name string
	functions  bool
}

func definesFunctions(path, name string) bool {
	if filepath.Ext(path) != ".sh" {
		return false
	}
	text, _ := os.ReadFile(path) // then it is no adapter
	return bytes.Contains(text, []byte("adapter_"+name+"_health"))
}

func (d dropIn) runnable() bool {
	_, err := exec.LookPath(d.path)
	return d.functions || err == nil
}

func (d dropIn) ask(ctx context.Context, h *runs.Host, t Target, verb string) (f finding, err error) {
	s := proc.Spec{Argv: []string{d.path, verb}, Stdin: bytes.NewReader(t.Entry), Env: []string{fmt.Sprint("FLEET_ADAPTER_TIMEOUT=", t.Timeout.Seconds())}}
	if d.functions {
		s.Argv = []string{"bash", "-c", `source "$1"; "$2" "$(cat)"`, d.name, d.path, "adapter_" + d.name + "_" + verb}
	}
	if t.TokenEnv != "" {
		s.Env = append(s.Env, t.TokenEnv+"="+string(t.Bearer))
	}
	out, err := Ask(ctx, h, s)
	if err == nil && json.Unmarshal([]byte(out), &f) != nil {
		err = fmt.Errorf(`%s must print a JSON object like {"status": "online"}`, d.path)
	}
	return f, err
}

func (d dropIn) probe(ctx context.Context, h *runs.Host, t Target) finding {
	f, err := d.ask(ctx, h, t, "health")
	if err != nil {
		return finding{Status: Error, Message: err.Error()}
	} else if !slices.Contains([]string{Online, Starting, Degraded, AuthFailed, Offline, Unreachable, Unknown, Error}, f.Status) {
		return finding{Status: Error, Message: fmt.Sprintf("%s gave the status %q, which is not one", d.path, f.Status)}
	}
	if d.functions && t.Thorough && f.Status == Online {
		said, _ := d.ask(ctx, h, t, "version") // it need not have one
		f.Version = said.Version
	}
	return f
}
