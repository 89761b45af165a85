package definitions

import (
	"strconv"
	"strings"
	"unicode"
)

// What a name may hold beside letters and digits.
const (
	identifierMarks = "-_"  // of a stage or a param, which expressions refer to
	definitionMarks = "-_." // of a definition or a command
)

func isName(name, marks string) bool {
	return name != "" && name[0] != '-' && name[0] != '.' && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(marks, c)
	})
}

func isVariable(name string) bool {
	return isName(name, "_") && !unicode.IsDigit(rune(name[0])) &&
		!strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII })
}

// checkName reports a name that holds more than letters, digits and marks.
func (r *reader) checkName(name Text, what, marks string) bool {
	ok := isName(name.Value, marks)
	if !ok && name.present() {
		r.Errorf(name.Pos, "%q cannot name %s; start with a letter or digit, and add only letters, digits and any of %q", name.Value, what, marks)
	}
	return ok
}

// identifier is a name as expressions write it.
func identifier(name string) string { return strings.ReplaceAll(name, "-", "_") }

// A nameSet holds names by their identifier.
type nameSet map[string]Text

// add reports whether the name is new, and a problem if it is not.
func (s nameSet) add(r *reader, name Text, what string) bool {
	first, taken := s[identifier(name.Value)]
	switch {
	case !taken:
		s[identifier(name.Value)] = name
	case first.Value == name.Value:
		r.Errorf(name.Pos, "the %s %q is already defined on line %d", what, name.Value, first.Pos.Line)
	default:
		r.Errorf(name.Pos, `the %s %q clashes with %q on line %d, as expressions write "-" as "_"`, what, name.Value, first.Value, first.Pos.Line)
	}
	return !taken
}

// nameKey declares a definition's name, which is kept in its File.
func nameKey[T any]() key[T] {
	return key[T]{"name", "The name to use it by. By default, the file's stem.", func(r *reader, e Entry, _ *T) {
		if r.file.foreign() {
			// Other tools allow a title here.
			if isName(e.Value.spelling.Value, definitionMarks) {
				r.file.Name = e.Value.spelling.Value
			}
		} else if name := r.text(e); r.checkName(name, "a "+string(r.file.Kind), definitionMarks) {
			r.file.Name = name.Value
		}
	}, scalarSchema}
}

// alternatives lists words as `"a", "b" or "c"`.
func alternatives(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = strconv.Quote(word)
	}
	last := len(quoted) - 1
	if last == 0 {
		return quoted[0]
	}
	return strings.Join(quoted[:last], ", ") + " or " + quoted[last]
}
