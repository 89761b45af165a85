package bench

import (
	"fmt"
	"testing"

	"gopkg.in/yaml.v3"
)

// Archon and dagu are in no registry that the tests install from, so only their files are looked at.
func TestFilesOfPeersThatAreNotInstalled(t *testing.T) {
	type step struct {
		ID, Bash, Command string
		Depends           []string
		DependsOn         []string `yaml:"depends_on"`
	}
	for _, p := range peers() {
		if p.name != "archon" && p.name != "dagu" {
			continue
		}
		for s, want := range map[shape]string{chain: "s1 do 1 [];s2 do 2 [s1];", fan: "s1 do 1 [];s2 do 2 [];"} {
			_, text, _ := p.define(work{s, 2, "do @"})
			var file struct{ Nodes, Steps []step }
			err := yaml.Unmarshal([]byte(text), &file)
			var got string
			for _, step := range append(file.Nodes, file.Steps...) {
				got += fmt.Sprintf("%s %s %v;", step.ID, step.Bash+step.Command, append(step.Depends, step.DependsOn...))
			}
			if err != nil || got != want {
				t.Errorf("%s, %s: got %q, %v", p.name, s, got, err)
			}
		}
	}
}
