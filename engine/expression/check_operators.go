package expression

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/fleet/fleet/engine/value"
	"github.com/fleet/fleet/internal/suggest"
)

func (c *checker) unary(n *ast.UnaryNode) *Type {
	t := c.check(n.Node)
	if n.Operator == "not" || n.Operator == "!" {
		c.want(n.Node, t, "the operand of "+n.Operator, Bool)
		return boolType
	}
	if !c.want(n.Node, t, "the operand of "+n.Operator, Number) {
		return nil
	}
	return arithmetic(t, t)
}

func (c *checker) binary(n *ast.BinaryNode) *Type {
	left, right := c.check(n.Left), c.check(n.Right)
	operands := func(kinds ...Kind) bool {
		role := "an operand of " + n.Operator
		leftFits, rightFits := c.want(n.Left, left, role, kinds...), c.want(n.Right, right, role, kinds...)
		return leftFits && rightFits
	}
	switch n.Operator {
	case "??":
		return join(left, right)
	case "+":
		return c.sum(n, left, right)
	case "-", "*", "%":
		if !operands(Number) {
			return nil
		}
		return arithmetic(left, right)
	case "/", "**", "^":
		operands(Number)
		return numberType
	case "..":
		operands(Int)
		return listOf(intType)
	case "and", "&&", "or", "||":
		operands(Bool)
	case "==", "!=":
		c.equality(n, n.Left, left, n.Right, right)
	case "<", ">", "<=", ">=":
		if operands(Number, String) {
			c.comparable(n, left, right)
		}
	case "in":
		c.membership(n, left, right)
	case "contains":
		if left.kind() == List {
			c.fail(n, "contains is for strings; for a list, write ITEM in LIST")
			break
		}
		operands(String)
	case "matches":
		c.pattern(n.Right)
		operands(String)
	default:
		operands(String)
	}
	return boolType
}

// arithmetic is the type of a sum, difference or product. With an unknown
// operand it may be a date or a duration.
func arithmetic(left, right *Type) *Type {
	if !left.known() || !right.known() {
		return nil
	} else if left.Kind == Int && right.Kind == Int {
		return intType
	}
	return &Type{Kind: max(left.Kind, right.Kind)}
}

func (c *checker) sum(n *ast.BinaryNode, left, right *Type) *Type {
	both := func(kind Kind) bool {
		return (!left.known() || left.Fits(kind)) && (!right.known() || right.Fits(kind))
	}
	hasString := left.kind() == String || right.kind() == String
	advice := ""
	switch {
	case both(Number):
		return arithmetic(left, right)
	case both(String):
		return stringType
	case both(List):
		advice = "; use concat()"
	case hasString:
		advice = "; use string()"
	}
	c.fail(n, "cannot add %s and %s%s", left, right, advice)
	return nil
}

func (c *checker) comparable(operator ast.Node, a, b *Type) bool {
	if a.known() && b.known() && !a.Fits(b.Kind) {
		c.fail(operator, "cannot compare %s with %s", a, b)
		return false
	}
	return true
}

func (c *checker) equality(operator, left ast.Node, leftType *Type, right ast.Node, rightType *Type) {
	if c.comparable(operator, leftType, rightType) {
		c.inEnum(left, rightType)
		c.inEnum(right, leftType)
	}
}

func (c *checker) membership(n *ast.BinaryNode, item, group *Type) {
	if group.kind() == String {
		c.fail(n, "in is for lists and objects; for a string, write TEXT contains PART")
		return
	}
	if !c.want(n.Right, group, "what follows in", List, Object) || !c.comparable(n, item, group.item()) {
		return
	}
	c.inEnum(n.Left, group.item())
	if list, ok := n.Right.(*ast.ArrayNode); ok {
		for _, node := range list.Nodes {
			c.inEnum(node, item)
		}
	}
}

// inEnum reports a literal that no value of t can equal.
func (c *checker) inEnum(node ast.Node, t *Type) {
	data, _ := literal(node)
	if data == nil || t == nil || len(t.Enum) == 0 || slices.Contains(t.Enum, data) {
		return
	}
	var names, shown []string
	for _, choice := range t.Enum {
		names, shown = append(names, value.Text(choice)), append(shown, show(choice))
	}
	c.fail(node, "%s is not one of %s%s", show(data), oneLine(strings.Join(shown, ", "), 200), suggest.Hint(value.Text(data), names))
}

func show(data any) string {
	if data == nil {
		return "nil"
	}
	if text, ok := data.(string); ok {
		return fmt.Sprintf("%q", text)
	}
	return value.Text(data)
}

func (c *checker) pattern(node ast.Node) {
	if text, ok := node.(*ast.StringNode); ok {
		if _, err := regexp.Compile(text.Value); err != nil {
			c.forbid(node, "bad pattern: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	}
}
