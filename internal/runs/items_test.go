package runs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/fleet/fleet/engine"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/config"
	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/stages"
)

func TestItemsAreSettledForARunThatDiedAtItsEnd(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	env := []string{"PATH=" + os.Getenv("PATH"), "FLEET_HOME=" + t.TempDir()}
	c, _, err := config.Load(nil, func(name string) string { return proc.Getenv(env, name) })
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "w.workflow.md"), []byte(`---
stages:
  - { name: list, intake: { run: seq 3, key: item } }
  - { name: work, forEach: stages.list.output, gates: [{ check: item != 2 }] }
outputs: { listed: "{{ stages.list.output }}" }
---`), 0o600))
	h := NewHost(c, dir, env)
	defer h.Close()
	p, err := h.Compile(h.Catalog, "w.workflow.md")
	must(t, err)

	// Each run commits its last event and does nothing more.
	for _, want := range []string{"[1,2,3]", "[2]", "[2]", "[]"} {
		r, err := h.New(p, nil, nil)
		must(t, err)
		status, err := engine.Drive(t.Context(), engine.Params{Machine: r.Machine, Journal: r.Run, Executor: stages.New(r.stageParams(c))})
		must(t, err)
		r.Close()
		outputs, err := r.Decode(r.Machine.Root().Outputs)
		must(t, err)
		if got := value.Text(outputs); got != `{"listed":`+want+`}` || (status == machine.Succeeded) != (want == "[]") {
			t.Fatalf("the run %s with %s, want %s", status, got, want)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
