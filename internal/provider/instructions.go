package provider

import (
	"fmt"
	"os"
	"strings"
)

const maxInstructions = 1 << 20

// ProjectInstructions returns a workspace's notes for agents, under a heading:
// its AGENTS.md, else its CLAUDE.md, else "".
func ProjectInstructions(dir string) (string, error) {
	root, err := os.OpenRoot(dir) // follows no link that leads out
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if info.Size() > maxInstructions {
			return "", fmt.Errorf("%s is over the limit of %d MiB", name, maxInstructions>>20)
		}
		text, err := root.ReadFile(name)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("# This project's %s\n\n%s", name, text), nil
	}
	return "", nil
}

// SystemPrompt returns System followed by Instructions.
func (r Request) SystemPrompt() string {
	if r.System == "" || r.Instructions == "" {
		return r.System + r.Instructions
	}
	return strings.TrimRight(r.System, "\n") + "\n\n" + r.Instructions
}
