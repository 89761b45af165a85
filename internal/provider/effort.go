package provider

import (
	"fmt"
	"slices"
	"strings"
)

// CheckEffort refuses an Effort that the Claude and Copilot CLIs do not know. They would quietly use their default.
func (r Request) CheckEffort(program string) error {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	if r.Effort == "" || slices.Contains(efforts, r.Effort) {
		return nil
	}
	return &Error{Class: Unusable, Message: fmt.Sprintf("%s has no effort %q: use one of %s", program, r.Effort, strings.Join(efforts, ", "))}
}
