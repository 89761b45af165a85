package value

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Value is data as it is stored: JSON, in which an object whose one key
// starts with NUL stands for something that plain JSON cannot hold. Values can
// be nested in one another without being read. The empty Value is nil.
type Value = json.RawMessage

const (
	blobKey  = "\x00blob"  // a large Value, by its key in Blobs
	bytesKey = "\x00bytes" // a string that is not UTF-8, in base64
	joinKey  = "\x00join"  // a string, as a list of its parts
	pairsKey = "\x00pairs" // a map with a key that JSON would change or that looks like these
)

const (
	maxInline = 24 << 10
	minCached = 1 << 10
	maxCached = 32
)

// Of returns the Value of small data, or of a struct or slice that holds Values.
func Of(v any) Value { return store(escape(v)) }

// Join returns the string made of the text of each part in turn.
func Join(parts []Value) Value { return store(map[string][]Value{joinKey: parts}) }

// Blobs keeps large Values out of the journal. Put is durable when it returns.
type Blobs interface {
	Put(content []byte) (key string, err error)
	Get(key string) ([]byte, error)
}

// Encode stores data exactly, by reference if it is large.
func Encode(blobs Blobs, data any) (Value, error) {
	v := Of(data)
	if len(v) <= maxInline {
		return v, nil
	}
	key, err := blobs.Put(v)
	return store(map[string]string{blobKey: key}), err
}

// BlobKey returns the key of a Value that is stored by reference, or "".
func BlobKey(v Value) string {
	var reference map[string]string
	_ = json.Unmarshal(v, &reference) // any other Value has no such key
	return reference[blobKey]
}

// store encodes as any enclosing JSON would, so that a Value's bytes never change.
func store(v any) Value {
	stored, _ := json.Marshal(v) // data in normal form always encodes
	return stored
}

func escape(data any) any {
	switch data := data.(type) {
	case string:
		if !utf8.ValidString(data) {
			return map[string][]byte{bytesKey: []byte(data)}
		}
	case []any:
		list := make([]any, len(data))
		for i, item := range data {
			list[i] = escape(item)
		}
		return list
	case map[string]any:
		for key := range data {
			if strings.HasPrefix(key, "\x00") || !utf8.ValidString(key) {
				return escapePairs(data)
			}
		}
		fields := make(map[string]any, len(data))
		for key, field := range data {
			fields[key] = escape(field)
		}
		return fields
	}
	return data
}

func escapePairs(data map[string]any) any {
	var pairs []any
	for _, key := range slices.Sorted(maps.Keys(data)) {
		pairs = append(pairs, escape(key), escape(data[key]))
	}
	return map[string]any{pairsKey: pairs}
}

// A Decoder reads Values back. It remembers the last few large ones, so that
// every item of a fan-out can read the same list; callers must not change
// what it returns. It is not safe for concurrent use.
type Decoder struct {
	Blobs Blobs
	cache map[*byte]any
}

// Decode returns the data that v stands for.
func (d *Decoder) Decode(v Value) (any, error) {
	if len(v) == 0 {
		return nil, nil
	}
	if data, ok := d.cache[&v[0]]; ok {
		return data, nil
	}
	data, err := parse(v, math.MaxInt)
	escaped := bytes.Contains(v, []byte(`{"\u0000`))
	if err == nil && escaped {
		data, err = d.unescape(data)
	}
	if err == nil && (escaped || len(v) >= minCached) {
		if d.cache == nil || len(d.cache) == maxCached {
			d.cache = map[*byte]any{}
		}
		d.cache[&v[0]] = data
	}
	return data, err
}

func (d *Decoder) unescape(data any) (_ any, err error) {
	switch data := data.(type) {
	case []any:
		for i := range data {
			if data[i], err = d.unescape(data[i]); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for key := range data {
			if data[key], err = d.unescape(data[key]); err != nil {
				return nil, err
			}
			if strings.HasPrefix(key, "\x00") {
				return d.expand(key, data[key])
			}
		}
	}
	return data, nil
}

func (d *Decoder) expand(key string, body any) (any, error) {
	list, _ := body.([]any)
	switch key {
	case blobKey:
		content, err := d.Blobs.Get(Text(body))
		if err != nil {
			return nil, err
		}
		data, err := parse(content, math.MaxInt)
		if err != nil {
			return nil, err
		}
		return d.unescape(data)
	case bytesKey:
		raw, err := base64.StdEncoding.DecodeString(Text(body))
		return string(raw), err
	case joinKey:
		var text strings.Builder
		for _, part := range list {
			text.WriteString(Text(part))
		}
		return text.String(), nil
	case pairsKey:
		fields := map[string]any{}
		for pair := range slices.Chunk(list, 2) {
			fields[Text(pair[0])] = pair[len(pair)-1]
		}
		return fields, nil
	}
	return nil, fmt.Errorf("a stored value has the unknown form %q", key)
}
