package redact

import "strings"

// NamedArgs gives each argument that has a name as NAME=value: --name value, --name=value or "Name: value".
func NamedArgs(args []string) (named []string) {
	for i, arg := range args {
		named = append(named, arg)
		if name, value, isHeader := strings.Cut(arg, ":"); isHeader {
			named = append(named, name+"="+Credential(value))
		}
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.HasPrefix(arg, "-") {
			named = append(named, args[i-1]+"="+arg)
		}
	}
	return named
}

// Credential returns a header's value without any scheme, such as Bearer.
func Credential(value string) string { return value[strings.LastIndexByte(value, ' ')+1:] }
