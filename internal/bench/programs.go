package bench

import (
	_ "embed" // for LangGraph's script
	"fmt"
	"strconv"
	"strings"
)

// A shape is how the steps of some work hang together.
type shape string

const (
	chain shape = "chain" // each command waits for the one before
	fan   shape = "fan"   // none waits, and atOnce run at a time
	items shape = "items" // as fan, but written once over a list
	loop  shape = "loop"  // one step counts its visits, and starts no process
)

const atOnce = 12

// A work is n steps, named s1 and up. An @ in its script stands for the step's number.
type work struct {
	shape  shape
	n      int
	script string
}

// each repeats a text for every step, with SCRIPT, @ and ^ (the number before) filled in.
func (w work) each(text string) string {
	text = strings.ReplaceAll(text, "SCRIPT", w.script)
	var all strings.Builder
	for i := 1; i <= w.n; i++ {
		all.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "@", strconv.Itoa(i)), "^", strconv.Itoa(i-1)))
	}
	return all.String()
}

// graph is each for a chain or a fan, where wait is left out of a step that waits for none.
func (w work) graph(step, wait string) string {
	if w.shape == fan {
		return w.each(strings.Replace(step, "WAIT", "", 1))
	}
	text := w.each(strings.Replace(step, "WAIT", wait, 1))
	return strings.Replace(text, strings.ReplaceAll(wait, "^", "0"), "", 1)
}

// A program is fleet or a peer, with its default settings.
type program struct {
	name, binary string
	version      []string // the arguments that print it
	loops        bool     // it can go round with no process
	durable      bool     // it keeps its state under HOME
	// tally, if known, is what it prints once for each command that it runs.
	tally string
	// define returns a file that holds the work, and the arguments that do it.
	define func(work) (file, text string, args []string)
}

const workflowFile = "work.workflow.md"

func workflow(stages string) string { return "---\nstages:\n" + stages + "---\n" }

func countingStage(visits int) string {
	return fmt.Sprintf("  - name: count\n    set: { n: \"{{ visit }}\" }\n    onSuccess: { to: count, when: output.n < %d, maxPasses: %[1]d }\n", visits)
}

func fleet(binary string) *program {
	return &program{name: "fleet", binary: binary, loops: true, durable: true, tally: " succeeded in ", define: func(w work) (string, string, []string) {
		var stages string
		switch w.shape {
		case chain:
			stages = w.each("  - name: s@\n    run: SCRIPT\n")
		case fan:
			stages = w.each("  - name: s@\n    after: []\n    run: SCRIPT\n")
		case items:
			stages = fmt.Sprintf("  - name: each\n    forEach: 1..%d\n    run: %s\n", w.n, w.script)
		case loop:
			stages = countingStage(w.n) + "outputs: { counted: \"{{ stages.count.output.n }}\" }\n"
		}
		return workflowFile, workflow(stages), []string{"run", workflowFile}
	}}
}

//go:embed langgraph.mjs
var langGraphScript string

func peers() []*program {
	return []*program{{
		name: "make", binary: "make", version: []string{"--version"}, tally: "/bin/",
		define: func(w work) (string, string, []string) {
			args := []string{"s" + strconv.Itoa(w.n)}
			if w.shape == fan {
				args = []string{"-j", strconv.Itoa(atOnce), "all"}
			}
			return "Makefile", ".PHONY: all" + w.each(" s@") + "\nall:" + w.each(" s@") + "\n" + w.graph("s@:WAIT\n\tSCRIPT\n", " s^"), args
		},
	}, {
		name: "go-task", binary: "task", version: []string{"--version"}, tally: "/bin/",
		define: func(w work) (string, string, []string) {
			text := "version: \"3\"\ntasks:\n" + w.graph("  s@:\nWAIT    cmds: [SCRIPT]\n", "    deps: [s^]\n")
			if w.shape == fan {
				return "Taskfile.yml", text + "  all:\n    deps:\n" + w.each("      - s@\n"), []string{"--concurrency", strconv.Itoa(atOnce), "all"}
			}
			return "Taskfile.yml", text, []string{"s" + strconv.Itoa(w.n)}
		},
	}, {
		name: "langgraph", binary: "node", loops: true, durable: true, tally: "ran s",
		version: []string{"--print", `require("@langchain/langgraph/package.json").version`},
		define: func(w work) (string, string, []string) {
			return "graph.mjs", langGraphScript, []string{"graph.mjs", string(w.shape), strconv.Itoa(w.n), strconv.Itoa(atOnce), w.script}
		},
	}, {
		name: "archon", binary: "archon", version: []string{"version", "--quiet"}, durable: true,
		define: func(w work) (string, string, []string) { // it has no limit on how many run at once; unless quiet, it asks GitHub for updates
			text := "name: work\ndescription: Commands to be timed.\nnodes:\n" + w.graph("  - id: s@\nWAIT    bash: SCRIPT\n", "    depends_on: [s^]\n")
			return ".archon/workflows/work.yaml", text, []string{"workflow", "run", "work", "--no-worktree", "--quiet"}
		},
	}, {
		name: "dagu", binary: "dagu", version: []string{"version"}, durable: true,
		define: func(w work) (string, string, []string) { // later releases also take run for command, but 2.6 does not
			text := fmt.Sprintf("type: graph\nmax_active_steps: %d\nsteps:\n", atOnce) + w.graph("  - id: s@\nWAIT    command: SCRIPT\n", "    depends: [s^]\n")
			return "work.yaml", text, []string{"start", "work.yaml"}
		},
	}}
}
