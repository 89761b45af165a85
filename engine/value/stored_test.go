package value_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fleet/fleet/engine/value"
)

type blobs map[string][]byte

func (b blobs) Put(content []byte) (string, error) {
	key := fmt.Sprint("blob", len(b))
	b[key] = content
	return key, nil
}

func (b blobs) Get(key string) ([]byte, error) {
	if content, ok := b[key]; ok {
		return content, nil
	}
	return nil, errors.New("there is no " + key)
}

func texts() *rapid.Generator[string] {
	return rapid.OneOf(
		rapid.SampledFrom([]string{"", "\x00blob", "\x00bytes", "\x00join", "\x00pairs", `{"\u0000blob":"blob0"}`, "\xff", "\xed\xa0\x80", "\ufffd", "<&>\u2028"}),
		rapid.String(),
		rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
	)
}

// data gives any data in normal form, some of it too large to be stored inline.
func data(depth int) *rapid.Generator[any] {
	numbers := rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Int(), func(n int) float64 { return float64(n) }))
	kinds := []*rapid.Generator[any]{
		rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Int().AsAny(), texts().AsAny(),
		rapid.Map(numbers, func(f float64) any { n, _ := value.Normalize(f); return n }),
		rapid.Map(texts(), func(s string) any { return strings.Repeat(s, 30_000/max(len(s), 1)) }),
	}
	if depth > 0 {
		inner := data(depth - 1)
		nests := []*rapid.Generator[any]{rapid.MapOfN(texts(), inner, 0, 3).AsAny(), rapid.SliceOfN(inner, 0, 3).AsAny()}
		return rapid.OneOf(rapid.OneOf(nests...), rapid.OneOf(kinds...))
	}
	return rapid.OneOf(kinds...)
}

func encode(t rapid.TB, store blobs, data any) value.Value {
	v, err := value.Encode(store, data)
	if err != nil || len(v) > 24<<10 {
		t.Fatalf("Encode gave %d bytes inline, and the error %v", len(v), err)
	}
	return v
}

// expect holds that v stands for want, also once a journal has held it, and that this leaves its bytes alone.
func expect(t rapid.TB, store blobs, v value.Value, want any) {
	var entry struct{ V value.Value }
	entry.V = v
	stored, err := json.Marshal(entry)
	entry.V = nil
	if err = errors.Join(err, json.Unmarshal(stored, &entry)); err != nil || string(entry.V) != string(v) {
		t.Fatalf("%.200s came back as %.200s, with the error %v", v, entry.V, err)
	}
	d := value.Decoder{Blobs: store}
	for range 2 { // the second may come from the cache
		if got, err := d.Decode(entry.V); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%.200s decodes to %.200s, with the error %v; want %.200s", v, fmt.Sprintf("%#v", got), err, fmt.Sprintf("%#v", want))
		}
	}
}

func TestDataComesBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, want := blobs{}, data(4).Draw(t, "data")
		expect(t, store, encode(t, store, want), want)
	})
}

func TestValuesNestAndJoinUnread(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, want := blobs{}, rapid.SliceOfN(data(2), 0, 4).Draw(t, "parts")
		parts, text := []value.Value{}, ""
		for _, part := range want {
			parts, text = append(parts, encode(t, store, part)), text+value.Text(part)
		}
		joined := value.Join(parts)
		expect(t, store, joined, text)
		expect(t, store, value.Join([]value.Value{joined, nil, joined}), text+text)
		expect(t, store, value.Of(parts), want)
		outer := struct{ Parts, Text, Nothing value.Value }{encode(t, store, parts), joined, nil}
		expect(t, store, encode(t, store, outer), map[string]any{"Parts": want, "Text": text, "Nothing": nil})
	})
}

func TestWholeNumbersAreInts(t *testing.T) {
	for _, c := range []struct{ in, want any }{
		{2.0, 2}, {math.Copysign(0, -1), 0}, {0.5, 0.5}, {json.Number("1e18"), int(1e18)}, {float64(1 << 60), 1 << 60},
		{uint64(math.MaxInt64), math.MaxInt64}, {float64(math.MinInt64), math.MinInt64}, {uint64(1 << 63), float64(1 << 63)}, {-1e19, -1e19},
	} {
		if got, err := value.Normalize(c.in); err != nil || got != c.want {
			t.Errorf("Normalize(%T %[1]v) = %T %[2]v, %v; want %T %[4]v", c.in, got, err, c.want)
		}
		expect(t, nil, value.Of(c.want), c.want)
	}
}

// The deepest data is stored at its worst: every level is escaped, and it lies inside other values.
func TestDepthIsLimitedToWhatCanBeReadBack(t *testing.T) {
	nested := func(depth int) []byte {
		return []byte(strings.Repeat(`{"\u0000":0,"a":`, depth) + "0" + strings.Repeat("}", depth))
	}
	deepest, err := value.ParseJSON(nested(1000))
	if err != nil {
		t.Fatal(err)
	}
	store := blobs{}
	expect(t, store, value.Of([]value.Value{value.Of(deepest), encode(t, store, deepest)}), []any{deepest, deepest})

	_, parseErr := value.ParseJSON(nested(1001))
	_, normalizeErr := value.Normalize([]any{deepest})
	for _, err := range []error{parseErr, normalizeErr} {
		if err == nil || err.Error() != "the data is nested more than 1000 deep" {
			t.Errorf("one level more gives the error %v", err)
		}
	}
}

func TestADamagedValueIsAnError(t *testing.T) {
	for stored, want := range map[string]string{
		`{"\u0000blob":"lost"}`: "there is no lost",
		`{"\u0000bytes":"*"}`:   "illegal base64",
		`[{"\u0000new":1}]`:     "unknown form",
		`[1`:                    "unexpected EOF",
	} {
		d := value.Decoder{Blobs: blobs{}}
		if _, err := d.Decode(value.Value(stored)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, want %q", stored, err, want)
		}
	}
}
