package expression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/fleet/fleet/internal/suggest"
)

// maxSuggested is how many names are searched for a likely one.
const maxSuggested = 2000

func (c *checker) name(n *ast.IdentifierNode) *Type {
	at := c.at(n)
	if n.Value == "$env" {
		c.refusals = append(c.refusals, Error{c.start + at, "$env is not available; name what you read"})
		return nil
	}
	for _, v := range slices.Backward(c.variables) {
		if v.name == n.Value {
			return v.value
		}
	}
	c.reads, c.tip = append(c.reads, Read{[]string{n.Value}, c.start + at}), n
	if c.scope.kind() != Object || c.hyphened.holds(at) {
		return nil
	}
	if t, ok := c.scope.Fields[n.Value]; ok || c.scope.Open {
		return t
	}
	names := fieldNames(c.scope)
	for _, v := range c.variables {
		names = append(names, v.name)
	}
	c.unknown(n, fmt.Sprintf("unknown name %q", n.Value), n.Value, names)
	return nil
}

func (c *checker) member(n *ast.MemberNode) *Type {
	owner := c.check(n.Node)
	key, constant := n.Property.(*ast.StringNode)
	if !constant {
		return c.element(n, owner)
	}
	var path []string
	if c.tip == n.Node {
		read := &c.reads[len(c.reads)-1]
		path = read.Path
		read.Path, c.tip = append(read.Path, key.Value), n
	}
	if !owner.known() {
		return nil
	}
	if _, ok := owner.Fields[key.Value]; ok || owner.Open {
		return owner.field(key.Value)
	}
	field := fmt.Sprintf("field %q", key.Value)
	if path != nil {
		field += " of " + strings.Join(path, ".")
	}
	switch {
	case owner.Kind == Object && owner.Advice != "":
		c.fail(key, "unknown %s; %s", field, owner.Advice)
		c.hyphened = c.hyphenedAround(c.at(key))
	case owner.Kind == Object:
		c.unknown(key, "unknown "+field, key.Value, fieldNames(owner))
	case (owner.Kind == List || owner.Kind == String) && slices.Contains([]string{"length", "len", "size"}, key.Value):
		c.fail(key, "cannot read %s: %s has no fields; use len()", field, owner)
	case owner.Advice != "":
		c.fail(key, "cannot read %s: %s has no fields; %s", field, owner, owner.Advice)
	default:
		c.fail(key, "cannot read %s: %s has no fields", field, owner)
	}
	return nil
}

// element checks owner[key] for a key that is not a constant string.
func (c *checker) element(n *ast.MemberNode, owner *Type) *Type {
	key := c.check(n.Property)
	switch owner.kind() {
	case Object:
		if !owner.Open { // groupBy makes objects with keys of any kind
			c.want(n.Property, key, "a key", String)
		}
		return owner.anyField()
	case List, String:
		c.want(n.Property, key, "an index", Int)
	case Bool, Int, Number:
		c.fail(n, "cannot index %s", owner)
	}
	return owner.item()
}

func (c *checker) slice(n *ast.SliceNode) *Type {
	t := c.check(n.Node)
	for _, bound := range []ast.Node{n.From, n.To} {
		if bound != nil {
			c.want(bound, c.check(bound), "an index", Int)
		}
	}
	if !c.want(n, t, "what is sliced", List, String) || !t.known() {
		return nil
	}
	return &Type{Kind: t.Kind, Elem: t.Elem}
}

func (c *checker) pointer(n *ast.PointerNode) *Type {
	switch n.Name {
	case "":
		return c.item
	case "index":
		return intType
	case "acc":
	default:
		c.forbid(n, fmt.Sprintf("unknown name #%s; there are #, #index and #acc, and a field is #.%[1]s", n.Name))
	}
	return nil
}

func fieldNames(object *Type) []string {
	if len(object.Fields) > maxSuggested {
		return nil
	}
	return slices.Sorted(maps.Keys(object.Fields))
}

// unknown reports a name that is not among names, with the best advice to be had.
func (c *checker) unknown(node ast.Node, message, name string, names []string) {
	at := c.at(node)
	hint := suggest.Hint(name, names)
	word := c.hyphenedAround(at)
	written := c.source[word.from:word.to]
	joined := strings.ReplaceAll(written, "-", "_")
	if word.holds(at) && written != joined && len(written) > len(name) {
		defer func() { c.hyphened = word }()
		switch {
		case slices.Contains(names, written):
			message, hint = written+" reads as a subtraction", fmt.Sprintf("; write [%q]", written)
		case slices.Contains(names, joined):
			message, hint = written+" reads as a subtraction", "; a - in a name is written _, as in "+joined
		case hint == "" && strings.TrimRight(written, "-0123456789") != name:
			hint = "; a - in a name is written _" + cmp.Or(suggest.Hint(joined, names), ", as in "+joined)
		}
	}
	c.fail(node, "%s%s", message, cmp.Or(hint, suggest.Known(names)))
}

// span is a range of indexes of a term's source.
type span struct{ from, to int }

func (s span) holds(at int) bool { return s.from <= at && at < s.to }

// hyphenedAround returns the run of letters, digits, _ and inner - around an index.
func (c *checker) hyphenedAround(at int) span {
	const inName = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	before := c.source[len(strings.TrimRight(c.source[:at], inName)):at]
	after := c.source[at : len(c.source)-len(strings.TrimLeft(c.source[at:], inName))]
	return span{at - len(strings.TrimLeft(before, "-0123456789")), at + len(strings.TrimRight(after, "-"))}
}
