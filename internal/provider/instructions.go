package provider

import "strings"

// SystemPrompt returns System followed by Instructions.
func (r Request) SystemPrompt() string {
	if r.System == "" || r.Instructions == "" {
		return r.System + r.Instructions
	}
	return strings.TrimRight(r.System, "\n") + "\n\n" + r.Instructions
}
