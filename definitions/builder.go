package definitions

import (
	"slices"
	"strings"

	"github.com/fleet/fleet/engine/value"
	"gopkg.in/yaml.v3"
)

// What aliases may add to a file. Each value counts as its text plus valueWeight bytes.
const (
	maxExpansion = 64 << 20
	valueWeight  = 32
)

// A builder turns YAML nodes into Values. It resolves aliases and merge keys,
// and reports what YAML would silently misread.
type builder struct {
	*reader
	bangs  bool // the source holds a "!", so a node may have a tag
	masked bool // the source went through maskColons

	anchors    map[*yaml.Node]anchor
	size       int // of all that was built, with aliases expanded
	expansion  int // the part of size that aliases added
	overflowed bool
}

// An anchor is built once and shared by its aliases. Its value is nil while it is being built.
type anchor struct {
	value *Value
	size  int
}

func (b *builder) pos(n *yaml.Node) Pos { return b.at(mark{n.Line, n.Column}) }

func (b *builder) reject(n *yaml.Node, message string) *Value {
	b.Errorf(b.pos(n), "%s", message)
	return &Value{Pos: b.pos(n), broken: true}
}

// value builds a node. inFlow says that it stands within brackets.
func (b *builder) value(n *yaml.Node, inFlow bool) *Value {
	switch {
	case b.overflowed:
		return &Value{broken: true}
	case n.Kind == yaml.AliasNode:
		return b.alias(n)
	case n.Anchor == "":
		return b.node(n, inFlow)
	case b.anchors == nil:
		b.anchors = map[*yaml.Node]anchor{}
	}
	b.anchors[n] = anchor{}
	before := b.size
	v := b.node(n, inFlow)
	b.anchors[n] = anchor{v, b.size - before}
	return v
}

func (b *builder) alias(n *yaml.Node) *Value {
	target, seen := b.anchors[n.Alias]
	if !seen {
		return b.value(n.Alias, false)
	}
	if target.value == nil {
		return b.reject(n, "this alias stands inside its own anchor")
	}
	b.size += target.size
	if b.expansion += target.size; b.expansion > maxExpansion {
		b.overflowed = true
		return b.reject(n, "YAML aliases expand this file past the limit of 64 MiB")
	}
	return target.value
}

func (b *builder) node(n *yaml.Node, inFlow bool) *Value {
	b.size += valueWeight + len(n.Value)
	if b.bangs && b.hasStrayTag(n) {
		return b.reject(n, bangTrap)
	}
	inFlow = inFlow || n.Style&yaml.FlowStyle != 0
	switch n.Kind {
	case yaml.MappingNode:
		return b.mapping(n, inFlow)
	case yaml.SequenceNode:
		v := &Value{Pos: b.pos(n), IsList: true, List: make([]*Value, len(n.Content))}
		for i, item := range n.Content {
			if v.List[i] = b.value(item, inFlow); b.anchors == nil {
				n.Content[i] = nil // no alias leads back here, and a long list need not be held twice
			}
		}
		return v
	}
	return b.scalar(n, inFlow)
}

// hasStrayTag reports a tag other than YAML's own. A lone "!" leaves no trace in the node.
func (b *builder) hasStrayTag(n *yaml.Node) bool {
	if n.Style&yaml.TaggedStyle != 0 {
		return !slices.Contains([]string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!map", "!!seq"}, n.Tag)
	}
	if n.Kind != yaml.ScalarNode && n.Style&yaml.FlowStyle == 0 {
		return false
	}
	source := b.pos(n).rest()
	if n.Anchor != "" {
		source = afterWord(source)
	}
	return strings.HasPrefix(source, "!")
}

func (b *builder) scalar(n *yaml.Node, inFlow bool) *Value {
	v := &Value{Pos: b.pos(n), spelling: b.spelling(n)}
	if b.masked && strings.Contains(n.Value, maskedColon) {
		if inFlow {
			return b.reject(n, colonTrap) // it may have swallowed the keys after it
		}
		v.spelling.Value = strings.ReplaceAll(n.Value, maskedColon, ":")
	}
	switch n.Tag {
	case "!!null":
	case "!!bool", "!!int", "!!float":
		var literal any
		err := n.Decode(&literal)
		if err == nil {
			v.Literal, err = value.Normalize(literal)
		}
		if err != nil {
			return b.reject(n, strings.TrimPrefix(err.Error(), "yaml: "))
		}
	default:
		v.Text = &v.spelling
	}
	return v
}

// key is value, without an allocation for a plain word. Keys are half of all nodes.
func (b *builder) key(n *yaml.Node, inFlow bool) Value {
	if n.Kind != yaml.ScalarNode || n.Tag != "!!str" || n.Anchor != "" || b.bangs || b.masked || b.overflowed {
		return *b.value(n, inFlow)
	}
	b.size += valueWeight + len(n.Value)
	return Value{Pos: b.pos(n), spelling: b.spelling(n)}
}

func (b *builder) spelling(n *yaml.Node) Text {
	return Text{Value: n.Value, Pos: b.pos(n), scalar: true, style: n.Style}
}

func (b *builder) mapping(n *yaml.Node, inFlow bool) *Value {
	v := &Value{Pos: b.pos(n), IsMap: true, Map: make([]Entry, 0, len(n.Content)/2)}
	lines := map[string]int{}
	var merged []*Value
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Kind == yaml.MappingNode && pair[0].Style&yaml.FlowStyle != 0 {
			return b.reject(n, templateTrap)
		}
		key, item := b.key(pair[0], inFlow), b.value(pair[1], inFlow)
		first, repeated := lines[key.spelling.Value]
		switch {
		case key.broken:
		case pair[0].Tag == "!!merge":
			merged = append(merged, item.items()...)
		case key.IsList || key.IsMap:
			b.Errorf(b.pos(pair[0]), "a key must be text, not %s", key.describe())
		case repeated:
			b.Errorf(b.pos(pair[0]), "the key %q is already set on line %d", key.spelling.Value, first)
		default:
			lines[key.spelling.Value] = key.Pos.Line
			v.Map = append(v.Map, Entry{key.spelling, item})
		}
	}
	for _, source := range merged {
		if !source.IsMap && !source.broken {
			b.Errorf(source.Pos, `"<<" merges maps, not %s`, source.describe())
		}
		for _, e := range source.Map {
			if _, set := lines[e.Key.Value]; !set {
				lines[e.Key.Value] = e.Key.Pos.Line
				v.Map = append(v.Map, e)
			}
		}
	}
	return v
}
