package expression

import (
	"runtime"
	"testing"
)

func TestProgramOutlivesItsTreeAndCode(t *testing.T) {
	p, errs := Parse("n + 1")
	if errs != nil {
		t.Fatal(errs)
	}
	for n := range 3 {
		runtime.GC()
		if term := p.terms[0]; term.tree.kept.Value() != nil || term.code.kept.Value() != nil {
			t.Error("a collection left the tree or the code")
		}
		typ, errs := p.Check(TypeOf(map[string]any{"n": 0}))
		got, err := p.Eval(map[string]any{"n": n})
		if errs != nil || typ.Kind != Int || err != nil || got != n+1 {
			t.Errorf("got %v (%v) of type %v (%v)", got, err, typ, errs)
		}
	}
}
