package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// Check finds what must go wrong, or is surely a slip, when the program is
// evaluated in a scope of the given type (an Object). It returns the type of
// the result and all errors. What it is unsure of has type Any, and passes.
func (p *Program) Check(scope *Type) (*Type, []Error) {
	var (
		result *Type
		errs   []Error
	)
	for _, t := range p.terms {
		c := checker{term: t, scope: scope}
		root, _ := t.tree.get(t.parse) // it has parsed before
		result = c.check(*root)
		errs = append(errs, inOrder(c.errs)...)
	}
	if p.texts != nil {
		result = stringType
	}
	return result, errs
}

// checker walks one term, inferring types and noting reads and errors.
type checker struct {
	*term
	scope     *Type
	variables []variable // those of let, innermost last
	item      *Type      // what # stands for
	visited   int

	reads []Read
	tip   ast.Node // the node that the last read reaches

	errs     []Error
	refusals []Error // errors that Parse reports
	flaw     error   // the first error that rules out compiling
	hyphened span    // the last name reported for its hyphens, whose parts raise no more errors
}

type variable struct {
	name  string
	value *Type
}

func (c *checker) check(node ast.Node) *Type {
	if c.visited++; c.visited > maxNodes {
		c.refusals = []Error{{c.start, tooLarge()}}
		return nil
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return c.name(n)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.ChainNode:
		t := c.check(n.Node)
		if c.tip == n.Node {
			c.tip = n
		}
		return t
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.PointerNode:
		return c.pointer(n)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.BuiltinNode:
		return c.function(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n)
	case *ast.PredicateNode:
		return c.check(n.Node)
	case *ast.ConditionalNode:
		c.want(n.Cond, c.check(n.Cond), "a condition", Bool)
		return join(c.check(n.Exp1), c.check(n.Exp2))
	case *ast.VariableDeclaratorNode:
		c.variables = append(c.variables, variable{n.Name, c.check(n.Value)})
		t := c.check(n.Expr)
		c.variables = c.variables[:len(c.variables)-1]
		return t
	case *ast.SequenceNode:
		return c.checkAll(n.Nodes)[len(n.Nodes)-1]
	case *ast.ArrayNode:
		return listOf(Join(c.checkAll(n.Nodes)...))
	case *ast.MapNode:
		return c.object(n)
	}
	if data, ok := literal(node); ok {
		return TypeOf(data)
	}
	return nil
}

func (c *checker) checkAll(nodes []ast.Node) []*Type {
	types := make([]*Type, len(nodes))
	for i, node := range nodes {
		types[i] = c.check(node)
	}
	return types
}

func (c *checker) object(n *ast.MapNode) *Type {
	object := &Type{Kind: Object, Fields: map[string]*Type{}}
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		c.want(pair.Key, c.check(pair.Key), "a key", String)
		field := c.check(pair.Value)
		if key, ok := pair.Key.(*ast.StringNode); ok {
			object.Fields[key.Value] = field
		} else {
			object.Open = true
		}
	}
	if object.Open || len(object.Fields) < len(n.Pairs) {
		return mapOf(nil) // one key may replace another
	}
	return object
}

// literal returns the value of a scalar that is written out.
func literal(node ast.Node) (any, bool) {
	switch n := node.(type) {
	case *ast.NilNode:
		return nil, true
	case *ast.BoolNode:
		return n.Value, true
	case *ast.IntegerNode:
		return n.Value, true
	case *ast.FloatNode:
		number, err := whole(n.Value)
		return number, err == nil
	case *ast.StringNode:
		return n.Value, true
	}
	return nil, false
}

// want reports node, of type t, unless it could be of one of the kinds.
func (c *checker) want(node ast.Node, t *Type, role string, kinds ...Kind) bool {
	if !t.known() || slices.ContainsFunc(kinds, t.Fits) {
		return true
	}
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.String()
	}
	c.fail(node, "%s must be %s, not %s", role, strings.Join(names, " or "), t)
	return false
}

func (c *checker) fail(node ast.Node, format string, args ...any) {
	if at := c.at(node); !c.hyphened.holds(at) {
		c.errs = append(c.errs, Error{c.start + at, oneLine(fmt.Sprintf(format, args...), 400)})
	}
}

// forbid reports an error that Eval, too, must stop at.
func (c *checker) forbid(node ast.Node, message string) {
	c.fail(node, "%s", message)
	if c.flaw == nil {
		c.flaw = errors.New(message)
	}
}

// at returns the index of source to which an error about node points.
func (c *checker) at(node ast.Node) int {
	switch n := node.(type) {
	case *ast.ConditionalNode:
		return c.at(n.Cond)
	case *ast.PredicateNode:
		return c.at(n.Node)
	}
	return c.index(node.Location().From)
}
