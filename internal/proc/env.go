package proc

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
)

// markVariable holds a process's tags, one a line, outermost run first.
const markVariable = "FLEET_ATTEMPT"

// Getenv returns the value that a child with this environment would see.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if rest, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(rest, "=") {
			return rest[1:]
		}
	}
	return ""
}

// environment returns s.Env with each name once, and with PWD and the marks set.
func environment(s Spec) ([]string, error) {
	env := make([]string, 0, len(s.Env)+2)
	position := make(map[string]int, cap(env))
	set := func(entry string) {
		name, _, _ := strings.Cut(entry, "=")
		if i, ok := position[name]; ok {
			env[i] = entry
			return
		}
		position[name] = len(env)
		env = append(env, entry)
	}
	for _, entry := range s.Env {
		if strings.IndexByte(entry, 0) >= 0 {
			name, _, _ := strings.Cut(entry, "=")
			return nil, fmt.Errorf("environment variable %q holds a NUL byte: pass the value through `stdin` instead", name)
		}
		set(entry)
	}
	set("PWD=" + s.Dir)
	outer := cmp.Or(os.Getenv(markVariable), Getenv(s.Env, markVariable))
	if marks := strings.Trim(outer+"\n"+s.Tag, "\n"); marks != "" {
		set(markVariable + "=" + marks)
	}
	return env, nil
}

// Mark returns the variable that tags a child which this package does not start.
func Mark(tag string) string {
	return markVariable + "=" + strings.Trim(os.Getenv(markVariable)+"\n"+tag, "\n")
}

// marked reports whether a value of markVariable holds tag or a tag under it.
func marked(marks, tag string) bool {
	return tag != "" && (strings.Contains("\n"+marks+"\n", "\n"+tag+"\n") || strings.Contains("\n"+marks, "\n"+tag+"/"))
}

// tooLarge blames the largest variable for the system's refusal, unless an argument is larger.
func tooLarge(s Spec, err error) error {
	byLength := func(a, b string) int { return len(a) - len(b) }
	largest := slices.MaxFunc(s.Env, byLength)
	if len(s.Argv) > 0 && len(slices.MaxFunc(s.Argv, byLength)) > len(largest) {
		return err
	}
	name, value, _ := strings.Cut(largest, "=")
	return fmt.Errorf("the environment is too large for the system, and its largest variable is %q (%d bytes): pass the value through `stdin` instead", name, len(value))
}
