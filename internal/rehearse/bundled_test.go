package rehearse

import (
	"testing"

	"github.com/fleet/fleet/bundled"
	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/plan"
)

func bundledSuites(t testing.TB) []*Suite {
	catalog := definitions.Open(definitions.Options{Bundled: bundled.FS, Dir: t.TempDir()})
	finder := &Finder{Catalog: catalog}
	for _, l := range catalog.List(definitions.KindWorkflow) {
		if !finder.AddWorkflow(l.Definition.(*definitions.Workflow)) {
			t.Errorf("%s has no test", l.File.Path)
		}
	}
	suites, problems := finder.Suites(func(*definitions.Workflow) plan.Params { return plan.Params{Catalog: catalog} })
	if len(problems) > 0 || len(suites) == 0 {
		t.Fatalf("%d suites\n%v", len(suites), problems)
	}
	return suites
}

func TestBundledWorkflowsPassAndAreCovered(t *testing.T) {
	for _, s := range bundledSuites(t) {
		results, coverage, err := s.Run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			if len(r.Failures) > 0 {
				t.Errorf("%v\npath: %v", r.Failures, r.Steps())
			}
		}
		if !coverage.Complete() {
			t.Errorf("%s is not covered: %+v", s.Workflow.Name, coverage)
		}
	}
}

func BenchmarkBundledTests(b *testing.B) {
	suites := bundledSuites(b)
	for b.Loop() {
		for _, s := range suites {
			if _, _, err := s.Run(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
	}
}
