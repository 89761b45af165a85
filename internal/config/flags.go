package config

import (
	"fmt"
	"strings"
)

// A Flag is a setting given on the command line.
type Flag struct {
	Setting *Setting
	Value   string
}

// String returns the flag as one word.
func (f Flag) String() string { return "--" + f.Setting.Flag + "=" + f.Value }

// CutFlag takes one of fleet's own flags from the front of args, if one is there.
func CutFlag(args []string) (flag *Flag, rest []string, err error) {
	name, value, hasValue := strings.Cut(args[0], "=")
	for i := range Settings {
		s := &Settings[i]
		switch {
		case s.Flag == "":
		case name == "--no-"+s.Flag && s.Negatable() && !hasValue:
			return &Flag{s, "false"}, args[1:], nil
		case name != "--"+s.Flag && (s.Short == "" || name != "-"+s.Short):
		case hasValue:
			return &Flag{s, value}, args[1:], nil
		case s.Value == "":
			return &Flag{s, "true"}, args[1:], nil
		case len(args) < 2 || strings.HasPrefix(args[1], "--"):
			return nil, nil, fmt.Errorf("%s needs a value: %[1]s %s", name, s.Value)
		default:
			return &Flag{s, args[1]}, args[2:], nil
		}
	}
	return nil, args, nil
}

// SplitFlags parts fleet's own flags from the other words, up to any "--".
func SplitFlags(args []string) (flags []Flag, others []string, err error) {
	for len(args) > 0 && args[0] != "--" {
		flag, rest, err := CutFlag(args)
		if err != nil {
			return nil, nil, err
		}
		if flag == nil {
			others, rest = append(others, args[0]), args[1:]
		} else {
			flags = append(flags, *flag)
		}
		args = rest
	}
	return flags, append(others, args...), nil
}
