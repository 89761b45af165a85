package rehearse

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/plan"
)

// stageNames returns the stages in a written address, from the outermost call in.
func stageNames(written string) []string {
	names := strings.Split(written, "/")
	for i, name := range names {
		if end := strings.IndexAny(name, "@[#."); end >= 0 {
			names[i] = name[:end]
		}
	}
	return names
}

// trailOf identifies a stage by the calls that lead to it, whatever the visit or item.
func trailOf(written string) string { return plan.Key(strings.Join(stageNames(written), "/")) }

// A selector is how a test names a stage: call/stage@visit[index]#attempt. Its zero numbers match any.
type selector struct{ visit, item, attempt int }

var selectorSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^@[#.]+(?:@([1-9]\d{0,8}))?(?:\[(\d{1,9})\])?(?:#([1-9]\d{0,8}))?$`)
})

func parseSelector(written string) (s selector, ok bool) {
	match := selectorSyntax().FindStringSubmatch(written)
	if match == nil {
		return s, false
	}
	s.visit, _ = strconv.Atoi(match[1])
	s.attempt, _ = strconv.Atoi(match[3])
	if index, err := strconv.Atoi(match[2]); err == nil {
		s.item = index + 1
	}
	return s, true
}

func (s selector) matches(at machine.Address) bool {
	return (s.visit == 0 || s.visit == at.Visit) && (s.item == 0 || s.item == at.Item) && (s.attempt == 0 || s.attempt == at.Attempt)
}
