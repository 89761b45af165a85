package rehearse

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/internal/plantest"
	"github.com/fleet/fleet/internal/redact"
)

func awkwardText() *rapid.Generator[string] {
	pieces := []string{"a", " ", "\n", "\t", "\r", ": ", "#", "- ", "'", `"`, `\`, "{{", "}", "[", ",", "?", "!", "&", "*", "|", "<<", "---", "~", "null", "1e3", "0x1", "true", "2001-01-01", "é", "\u2028", "\ufeff", "\x00", "\x1b"}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5), func(parts []string) string { return strings.Join(parts, "") })
}

func TestTheCaseOfAnyRunPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		changes, branches := rapid.SampledFrom([]float64{1, 0, 0.5}).Draw(t, "changes"), rapid.Bool().Draw(t, "branches")
		p := plantest.Draw(t, branches)
		world := &plantest.World{Seed: rapid.Uint64().Draw(t, "seed"), Fails: 0.4, Changes: changes, Text: awkwardText().Draw(t, "text")}
		params := map[string]any{"n": rapid.IntRange(1, 2).Draw(t, "n")}
		rapid.SyncTest(t, func(t *rapid.T) {
			m, journal, err := world.Run(p, params, 3)
			if err != nil {
				t.Fatal(err)
			}
			// Where writers run beside a loop, timing decides which pass their changes fall in.
			watched := slices.ContainsFunc(journal.Events, func(e machine.Event) bool { return e.Kind == machine.Measured })
			if branches && watched || len(journal.Events) > 5000 {
				return
			}
			run := Recording{Plan: p, Events: journal.Events, Blobs: journal, Redactor: redact.New(nil), Fact: func(string) (string, error) { return "", nil }}
			written, err := FromRun(t.Context(), "it", run, p)
			if err != nil || len(written.Failures) > 0 {
				t.Fatalf("%v\n%v\n%s", err, written.Failures, written.File())
			}
			expect := definitions.ParseTest("main.test.yaml", written.File()).Cases[0].Expect
			for i, s := range m.Root().Stages {
				if expect.Visits[i].Value != s.Visits {
					t.Fatalf("stage %d had %d visits:\n%s", i, s.Visits, written.File())
				}
			}
		})
	})
}

func TestWrittenDataReadsBackTheSame(t *testing.T) {
	var data *rapid.Generator[any]
	inner := rapid.Deferred(func() *rapid.Generator[any] { return data })
	data = rapid.OneOf(
		awkwardText().AsAny(), rapid.SampledFrom([]any{nil, true, -3, 0.25, 1e-9, 1e300, strings.Repeat("long ", 40)}),
		rapid.SliceOfN(inner, 0, 2).AsAny(), rapid.MapOfN(awkwardText(), inner, 0, 2).AsAny(),
	)
	rapid.Check(t, func(t *rapid.T) {
		want := data.Draw(t, "data")
		w := &Written{workflow: "w", name: "it", params: object{{"p", want}}, expects: object{{"status", "failed"}}}
		test := definitions.ParseTest("w.test.yaml", w.File())
		if len(test.Problems) > 0 || !reflect.DeepEqual(test.Cases[0].Params[0].Value.Data(), want) {
			t.Fatalf("%v\n%s", test.Problems, w.File())
		}
	})
}
