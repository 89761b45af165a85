package journal

import (
	"encoding/json"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/machine"
	"github.com/fleet/fleet/engine/value"
)

// Events are written by one library and read by another, into room that earlier ones have used.
func TestEventsReadBackAsTheStandardDecoderHasThem(t *testing.T) {
	s := open(t, t.TempDir())
	values := rapid.OneOf(rapid.Just(value.Value(nil)), rapid.Just(value.Of(nil)), rapid.Map(rapid.String(), func(text string) value.Value {
		return value.Of(map[string]any{text: []any{text + "\xff", 1.5}})
	}))
	events := rapid.MakeCustom[machine.Event](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[value.Value](): values.AsAny(),
		reflect.TypeFor[float64]():     rapid.Float64Range(0, 1e6).AsAny(),
	}})
	rapid.Check(t, func(rt *rapid.T) {
		r := write(t, s)
		defer r.Close()
		_, want, err := load(s, r.ID)
		check(t, err)
		for _, commit := range rapid.SliceOfN(rapid.SliceOfN(events, 1, 3), 1, 3).Draw(rt, "commits") {
			check(t, r.Commit(commit))
			encoded, _ := json.Marshal(commit)
			var decoded []machine.Event
			check(t, json.Unmarshal(encoded, &decoded))
			want = append(want, decoded...)
		}
		if _, got, err := load(s, r.ID); err != nil || !reflect.DeepEqual(got, want) {
			rt.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}
