package expression

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/fleet/fleet/engine/value"
)

// Eval evaluates the program in a scope of data in normal form, and returns
// data in normal form. A name that the scope lacks is nil. An error is one
// line that quotes the expression.
func (p *Program) Eval(scope map[string]any) (any, error) {
	var used meter
	if p.texts == nil {
		return p.terms[0].eval(scope, &used)
	}
	pieces := append(make([]string, 0, 2*len(p.terms)+1), p.texts[0])
	for i, t := range p.terms {
		result, err := t.eval(scope, &used)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, value.Text(result), p.texts[i+1])
	}
	return strings.Join(pieces, ""), nil
}

func (t *term) eval(scope map[string]any, used *meter) (any, error) {
	result, err := t.run(scope, used)
	if err != nil {
		return nil, fmt.Errorf("cannot evaluate `%s`: %s", oneLine(t.source, 120), oneLine(reason(err), 200))
	}
	return result, nil
}

func (t *term) run(scope map[string]any, used *meter) (any, error) {
	code, err := t.code.get(t.compile)
	if err != nil {
		return nil, err
	}
	if code.metered {
		metered := make(map[string]any, len(scope)+1)
		maps.Copy(metered, scope)
		metered[meterName] = used
		scope = metered
	}
	machine := vm.VM{MemoryBudget: maxBytes}
	result, err := machine.Run(code.program, scope)
	if err != nil {
		return nil, err
	}
	return used.copy(result)
}

// reason rewords an error of the virtual machine, which speaks of Go's types.
func reason(err error) string {
	fault := &file.Error{Message: err.Error()}
	errors.As(err, &fault)
	message := strings.NewReplacer(
		"map[string]interface {}", "object", "map[interface {}]interface {}", "object", "[]interface {}", "list",
		"<nil>", "nil", "float64", "number", "time.Time", "date", "time.Duration", "duration",
		"runtime error: ", "", "array length", "list length", "integer divide by zero", "division by zero",
		"memory budget exceeded", tooManyBytes().Error(),
	).Replace(fault.Message)

	if rest, ok := strings.CutPrefix(message, "interface conversion: interface {} is "); ok {
		got, want, _ := strings.Cut(rest, ", not ")
		return fmt.Sprintf("expected %s, got %s", want, got)
	}
	if rest, ok := strings.CutPrefix(message, "reflect.Value.MapIndex: value of type "); ok {
		got, _, _ := strings.Cut(rest, " ")
		return "a key must be string, not " + got
	}
	if rest, ok := strings.CutPrefix(message, "cannot fetch "); ok {
		if field, ok := strings.CutSuffix(rest, " from nil"); ok {
			return fmt.Sprintf("cannot read %s from nil; write ?. after a value that may be missing", field)
		}
		return "cannot read " + rest
	}
	return message
}
