package expression

import (
	"fmt"
	"strings"
	"sync"
)

// signature describes a function. The parameter for a closure gives the kinds of its result.
type signature struct {
	params   [][]Kind // the kinds that each accepts; nil for all
	required int
	variadic bool // the last parameter repeats
	result   func(args []*Type) *Type
}

func (s signature) arity() string {
	count := fmt.Sprint(s.required)
	switch {
	case s.variadic:
		count += " or more"
	case s.required < len(s.params):
		count += fmt.Sprintf(" or %d", len(s.params))
	}
	if count == "1" {
		return "1 argument"
	}
	return count + " arguments"
}

// signatures holds every function that an expression may call.
var signatures = sync.OnceValue(func() map[string]signature {
	var (
		anything []Kind
		truth    = []Kind{Bool}
		integer  = []Kind{Int}
		number   = []Kind{Number}
		text     = []Kind{String}
		list     = []Kind{List}
		object   = []Kind{Object}
	)
	gives := func(t *Type) func([]*Type) *Type { return func([]*Type) *Type { return t } }
	oneItem := func(args []*Type) *Type { return args[0].item() }
	someItems := func(args []*Type) *Type { return listOf(args[0].item()) }

	table := map[string]signature{}
	declare := func(names string, result func([]*Type) *Type, required int, params ...[]Kind) {
		for name := range strings.FieldsSeq(names) {
			name, variadic := strings.CutSuffix(name, "...")
			table[name] = signature{params, required, variadic, result}
		}
	}

	declare("all any none one", gives(boolType), 2, list, truth)
	declare("filter", someItems, 2, list, truth)
	declare("find findLast", oneItem, 2, list, truth)
	declare("findIndex findLastIndex", gives(intType), 2, list, truth)
	declare("count", gives(intType), 1, list, truth)
	declare("sum", gives(numberType), 1, list, number)
	declare("map", func(args []*Type) *Type { return listOf(args[1]) }, 2, list, anything)
	declare("groupBy", func(args []*Type) *Type { return mapOf(someItems(args)) }, 2, list, []Kind{String, Number, Bool})
	declare("sortBy", someItems, 2, list, []Kind{String, Number}, text)
	declare("reduce", gives(nil), 2, list, anything, anything)

	declare("first last", oneItem, 1, list)
	declare("take", someItems, 2, list, integer)
	declare("reverse uniq", someItems, 1, list)
	declare("sort", someItems, 1, list, text)
	declare("flatten", gives(listOf(nil)), 1, list)
	declare("concat...", func(args []*Type) *Type { return listOf(Join(args...).item()) }, 1, list)
	declare("join", gives(stringType), 1, list, text)
	declare("len", gives(intType), 1, []Kind{String, List, Object})
	declare("get", gives(nil), 2, []Kind{String, List, Object}, anything)

	declare("keys", gives(listOf(nil)), 1, object)
	declare("values", func(args []*Type) *Type { return listOf(args[0].anyField()) }, 1, object)
	declare("toPairs", gives(listOf(listOf(nil))), 1, object)
	declare("fromPairs", gives(mapOf(nil)), 1, list)
	declare("merge...", gives(mapOf(nil)), 2, object)

	declare("upper lower toBase64 fromBase64", gives(stringType), 1, text)
	declare("trim trimPrefix trimSuffix", gives(stringType), 1, text, text)
	declare("split splitAfter", gives(listOf(stringType)), 2, text, text, integer)
	declare("replace", gives(stringType), 3, text, text, text, integer)
	declare("repeat", gives(stringType), 2, text, integer)
	declare("indexOf lastIndexOf", gives(intType), 2, text, text)
	declare("hasPrefix hasSuffix", gives(boolType), 2, text, text)

	declare("abs log2", gives(numberType), 1, number)
	declare("ceil floor round", gives(intType), 1, number)
	declare("min... max... mean... median...", gives(numberType), 1, []Kind{Number, List})
	declare("bitand bitor bitxor bitnand bitshl bitshr bitushr", gives(intType), 2, integer, integer)
	declare("bitnot", gives(intType), 1, integer)

	declare("type string toJSON", gives(stringType), 1, anything)
	declare("quote", gives(stringType), 1, anything, text)
	declare("unquote", gives(stringType), 1, text)
	declare("int", gives(intType), 1, []Kind{Number, String})
	declare("float", gives(numberType), 1, []Kind{Number, String})
	declare("fromJSON duration", gives(nil), 1, text)
	declare("date", gives(nil), 1, text, text)
	return table
})
