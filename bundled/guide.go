package bundled

// Guide returns the SKILL.md that teaches an agent to write and run workflows.
func Guide() (string, error) {
	text, err := FS.ReadFile("skills/fleet-workflows/SKILL.md")
	return string(text), err
}
