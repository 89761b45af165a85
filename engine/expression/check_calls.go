package expression

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/fleet/fleet/internal/suggest"
)

// call checks a call of something that the parser does not know as a function.
func (c *checker) call(n *ast.CallNode) *Type {
	method, ok := n.Callee.(*ast.MemberNode)
	if !ok {
		return c.function(n, n.Callee.String(), n.Arguments)
	}
	name := method.Property.(*ast.StringNode).Value
	owner := c.check(method.Node)
	c.checkAll(n.Arguments)
	_, ofDate := reflect.TypeFor[time.Time]().MethodByName(name)
	_, ofDuration := reflect.TypeFor[time.Duration]().MethodByName(name)
	switch _, isFunction := signatures()[name]; {
	case name == "Local":
		c.forbid(n, "Local() is not available: a result must not depend on the machine's time zone")
	case isFunction:
		c.forbid(n, fmt.Sprintf("%s is a function, not a method; write %[1]s(x) or x | %[1]s()", name))
	case owner.known() || !ofDate && !ofDuration:
		c.forbid(n, fmt.Sprintf("unknown method %q; only dates and durations have methods", name))
	}
	return nil
}

func (c *checker) function(n ast.Node, name string, args []ast.Node) *Type {
	types := make([]*Type, len(args))
	outer := c.item
	for i, arg := range args {
		if _, closure := arg.(*ast.PredicateNode); closure {
			c.item = types[0].item()
		}
		types[i] = c.check(arg)
		c.item = outer
	}
	f, ok := signatures()[name]
	switch {
	case name == "now":
		c.forbid(n, "now() is not available: a result must not depend on the clock")
	case name == "timezone":
		c.forbid(n, "timezone() is not available: a date is in UTC or carries its own offset")
	case !ok:
		c.forbid(n, fmt.Sprintf("unknown function %q%s", name, suggest.Hint(name, slices.Collect(maps.Keys(signatures())))))
	case len(args) < f.required || len(args) > len(f.params) && !f.variadic:
		c.forbid(n, fmt.Sprintf("%s() takes %s, not %d", name, f.arity(), len(args)))
	default:
		for i, arg := range args {
			if kinds := f.params[min(i, len(f.params)-1)]; kinds != nil && types[i].known() && !slices.ContainsFunc(kinds, types[i].Fits) {
				c.want(arg, types[i], fmt.Sprintf("argument %d of %s()", i+1, name), kinds...)
				types[i] = nil
			}
		}
		return f.result(types)
	}
	return nil
}
