package history

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/suggest"
)

const maxListed = 20

// Find returns the steps at or under STAGE, STAGE@VISIT or the start of an
// address, in the order that they began. There is at least one. A stage of the
// run's own workflow hides those of its name in the workflows that it calls.
func (h *History) Find(name string) (found []*Step, err error) {
	stage, visit := name, 0
	if at := strings.LastIndexByte(name, '@'); at >= 0 {
		if n, err := strconv.Atoi(name[at+1:]); err == nil && n > 0 {
			stage, visit = name[:at], n
		}
	}
	var stages []string
	visits := 0
	own := slices.ContainsFunc(h.steps, func(s *Step) bool { return s.At.Path == "" && s.At.Stage == stage })
	for _, s := range h.steps {
		within := !own && s.At.Within(name)
		for c := s; c != nil; c = c.caller {
			if (!own || c.caller == nil) && strings.HasSuffix("/"+machine.Address{Path: c.At.Path, Stage: c.At.Stage}.String(), "/"+stage) {
				within, visits = within || c.At.Visit == visit || own && visit == 0, max(visits, c.At.Visit)
			}
		}
		if within {
			found = append(found, s)
		}
		if len(stages) < maxListed && !slices.Contains(stages, s.At.Stage) {
			stages = append(stages, s.At.Stage)
		}
	}
	switch {
	case found != nil:
		return found, nil
	case visits > 0:
		return nil, fmt.Errorf("it never came to %s; its last visit there was %s@%d", name, stage, visits)
	case stages == nil:
		return nil, fmt.Errorf("it never came to %q, or to any other stage", name)
	}
	return nil, fmt.Errorf("it never came to %q (it came to %s)%s", name, strings.Join(stages, ", "), suggest.Hint(stage, stages))
}

// Visits names the visits that some steps are part of, each once, and no more than can be read.
func Visits(steps []*Step) string {
	var names []string
	for _, s := range steps {
		if slices.Contains(names, s.Visit()) {
			continue
		} else if len(names) == maxListed {
			return strings.Join(names, ", ") + " and more"
		}
		names = append(names, s.Visit())
	}
	return strings.Join(names, ", ")
}
