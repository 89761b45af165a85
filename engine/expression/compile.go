package expression

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"
)

// meterName is the meter's name in the scope. No expression can spell it.
const meterName = " meter"

type bytecode struct {
	program *vm.Program
	metered bool // it reads meterName
}

// compile skips expr's own checker and optimizer: they know nothing of the
// scope, and would take a scope name such as "count" for a function.
func (t *term) compile() (*bytecode, error) {
	if t.flaw != nil {
		return nil, t.flaw
	}
	tree, err := parser.Parse(t.source) // t.tree is shared with Check, so it must not change
	if err != nil {
		return nil, err
	}
	r := rewriter{functions: conf.FunctionsTable{}, done: map[*ast.Node]bool{}}
	ast.Walk(&tree.Node, &r)
	config := &conf.Config{ShortCircuit: true, Functions: r.functions}
	config.WithEnv(map[string]any{})
	program, err := compiler.Compile(tree, config)
	return &bytecode{program, len(r.functions) > 0}, err
}

// rewriter changes a tree so that its values stay in normal form, maps are
// read in key order, and its work is metered.
type rewriter struct {
	functions conf.FunctionsTable
	done      map[*ast.Node]bool // a node that the parser shares is walked twice
}

// Visit rewrites one node, after its children.
func (r *rewriter) Visit(node *ast.Node) {
	if r.done[node] {
		return
	}
	r.done[node] = true
	switch n := (*node).(type) {
	case *ast.FloatNode:
		number, _ := literal(n)
		*node = &ast.ConstantNode{Value: number}
	case *ast.BinaryNode:
		switch n.Operator {
		case "..":
			*node = r.call(numbersBetween, n.Left, n.Right)
		case "/":
			*node = r.call(divide, n.Left, n.Right)
		case "+":
			*node = r.call(exactly(runtime.Add), n.Left, n.Right)
		case "-":
			*node = r.call(exactly(runtime.Subtract), n.Left, n.Right)
		case "*":
			*node = r.call(exactly(runtime.Multiply), n.Left, n.Right)
		case "**", "^":
			*node = r.call(settle, n)
		}
	case *ast.MemberNode:
		// The parser ends an optional chain at an index, so that a?.b[0] would fail on a nil a.
		if chain, ok := n.Node.(*ast.ChainNode); ok {
			*node = &ast.ChainNode{Node: &ast.MemberNode{Node: chain.Node, Property: n.Property, Optional: n.Optional}}
		}
	case *ast.SliceNode:
		if chain, ok := n.Node.(*ast.ChainNode); ok {
			*node = &ast.ChainNode{Node: &ast.SliceNode{Node: chain.Node, From: n.From, To: n.To, Optional: n.Optional}}
		}
	case *ast.ArrayNode, *ast.MapNode:
		*node = r.call(made, n)
	case *ast.CallNode:
		if own := replacement(n.Callee.String()); own != nil {
			*node = r.call(own, n.Arguments...)
		} else {
			*node = r.call(settle, n)
		}
	case *ast.BuiltinNode:
		*node = r.builtin(n)
	}
}

func (r *rewriter) builtin(n *ast.BuiltinNode) ast.Node {
	if own := replacement(n.Name); own != nil {
		return r.call(own, n.Arguments...)
	}
	args := slices.Clone(n.Arguments)
	switch {
	case builtin.Builtins[builtin.Index[n.Name]].Predicate:
		args[0] = r.call(iterated(n.Name), args[0])
	case n.Name == "flatten":
		args[0] = r.call(func(m *meter, args []any) (any, error) { return m.copy(args[0]) }, args[0])
	case n.Name == "date":
		var zone ast.Node = &ast.ConstantNode{Value: time.UTC}
		zone.SetType(reflect.TypeOf(time.UTC)) // or it is passed dereferenced
		args = slices.Insert(args, 0, zone)
	}
	r.finish(args)
	call := &ast.BuiltinNode{Name: n.Name, Arguments: args}
	if signatures()[n.Name].result(make([]*Type, len(args))).kind() >= List {
		return r.call(made, call)
	}
	return r.call(settle, call)
}

// call returns a node that calls f with the meter and the values of args.
func (r *rewriter) call(f function, args ...ast.Node) ast.Node {
	name := strconv.Itoa(len(r.functions))
	r.functions[name] = &builtin.Function{Name: name, Func: func(args ...any) (any, error) {
		return f(args[0].(*meter), args[1:])
	}}
	args = append([]ast.Node{&ast.IdentifierNode{Value: meterName}}, args...)
	r.finish(args)
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

func (r *rewriter) finish(nodes []ast.Node) {
	for i := range nodes {
		r.done[&nodes[i]] = true
	}
}
