package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/expression"
)

var (
	braces       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{([^{}]*)\}\}`) })
	startsAsData = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(params|stages)[.\[]`) })
)

// script refuses a template in a script: data must never become code.
func (c *compiler) script(script definitions.Text, in scope) string {
	if c.Unchecked || !strings.Contains(script.Value, "{{") {
		return script.Value
	}
	type use struct {
		script definitions.Pos
		item   bool
		own    own
	}
	errs := remember(c.Cache, use{script.Pos, in.item, in.own}, func() []expression.Error { return in.templatesIn(script.Value) })
	c.report(script, slices.Clone(errs))
	return script.Value
}

func (in scope) templatesIn(script string) (errs []expression.Error) {
	for _, at := range braces().FindAllStringSubmatchIndex(script, -1) {
		if source := strings.TrimSpace(script[at[2]:at[3]]); in.meansData(source) {
			errs = append(errs, expression.Error{Offset: at[0], Message: "run is not a template; pass the value with env: { VALUE: " +
				strconv.Quote("{{ "+source+" }}") + ` } and read it as "$VALUE"`})
		}
	}
	return errs
}

// meansData tells fleet's data from other programs' templates, such as Go's
// {{ index .Labels "x" }}, or Ansible's {{ item }} where there is no item.
func (in scope) meansData(source string) bool {
	program, errs := expression.Parse(source)
	if errs != nil {
		return startsAsData().MatchString(source)
	}
	return slices.ContainsFunc(program.Reads(), func(read expression.Read) bool {
		name, rest := read.Path[0], read.Path[1:]
		switch name {
		case "params", "stages":
			return true
		case "run":
			return len(rest) > 0 && runType().Fields[rest[0]] != nil
		case "from":
			return len(rest) > 0 && (rest[0] == "name" || isRecordField(rest[0]))
		case "item":
			return in.item
		case "visit", "index":
			return len(rest) == 0 && (in.item || name == "visit")
		}
		return in.own != ownNothing && (name == "output" || name == "text")
	})
}
