package runs

import (
	"errors"
	"os"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

// IsPath reports whether a word on the command line names a file, not a definition or a /command.
func IsPath(word string) bool {
	return strings.HasSuffix(word, ".md") || strings.ContainsAny(strings.TrimPrefix(word, "/"), "/"+string(os.PathSeparator))
}

// Workflow finds a workflow in a catalog by its path, its /command or its
// name. With a broken one it returns what could be parsed, and the error.
func (h *Host) Workflow(catalog *definitions.Catalog, target string) (*definitions.Workflow, error) {
	if IsPath(target) {
		def, err := catalog.Load(target)
		w, ok := def.(*definitions.Workflow)
		if err == nil && !ok {
			err = errors.New(target + " is not a workflow")
		}
		return w, Usage(err)
	}
	command, isCommand := strings.CutPrefix(target, "/")
	p, err := h.PlanParams(catalog)
	if err != nil {
		return nil, err
	}
	if p.Crew != nil && isCommand {
		for _, route := range p.Crew.Workflows {
			if strings.TrimPrefix(route.Command, "/") == command {
				return catalog.Workflow(route.Workflow.Value)
			}
		}
	}
	switch {
	case isCommand:
		return catalog.Command(command)
	case target != "":
		return catalog.Workflow(target)
	case p.Crew != nil && p.Crew.Workflow.Value != "":
		return catalog.Workflow(p.Crew.Workflow.Value)
	}
	return nil, Usage(errors.New("name a workflow or a file; `fleet list` shows what there is"))
}

// Compile finds a workflow and compiles it, reporting all of its faults at once.
func (h *Host) Compile(catalog *definitions.Catalog, target string) (*plan.Plan, error) {
	def, err := h.Workflow(catalog, target)
	return h.compile(catalog, def, err)
}

// CompileText compiles a workflow that fleet itself has written. What it names comes from the host's catalog.
func (h *Host) CompileText(name, text string) (*plan.Plan, error) {
	def, err := definitions.ParseWorkflow(name, text)
	return h.compile(h.Catalog, def, err)
}

func (h *Host) compile(catalog *definitions.Catalog, def *definitions.Workflow, err error) (*plan.Plan, error) {
	problems, broken := errors.AsType[definitions.Problems](err)
	if err != nil && (!broken || def == nil) {
		return nil, err
	}
	p, err := h.PlanParams(catalog)
	if err != nil {
		return nil, err
	}
	if p.Parsed = problems; broken {
		return nil, append(problems, plan.Check(def, p)...).Sorted()
	}
	return plan.Compile(def, p)
}
