package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fleet/fleet/internal/config"
)

// A Skill is one that standing agents have.
type Skill struct {
	Name        string `json:"name"`
	Version     string `json:"version"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

// Skills lists those in skillsDir, which must exist; else in the workspace's skills, or else in OpenClaw's.
func Skills(ops *config.Ops) ([]Skill, error) {
	dir := filepath.Join(ops.Workspace, "skills")
	if _, err := os.Stat(dir); err != nil || ops.Workspace == "" {
		dir = filepath.Join(OpenClawDir(), "skills")
	}
	dir = cmp.Or(ops.SkillsDir, dir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) && ops.SkillsDir == "" {
		err = nil
	}
	skills := []Skill{}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() && e.Name()[0] != '.' {
			skills = append(skills, readSkill(path))
		}
	}
	return skills, err
}

// readSkill takes what it can: a skill that describes itself badly is still installed.
func readSkill(dir string) Skill {
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return strings.TrimPrefix(string(text), "\ufeff")
	}
	var meta, head struct{ Version, Description string }
	_ = json.Unmarshal([]byte(read("_meta.json")), &meta)
	frontmatter, _, _ := strings.Cut(read("SKILL.md"), "\n---")
	_ = yaml.Unmarshal([]byte(frontmatter), &head)
	return Skill{filepath.Base(dir), cmp.Or(meta.Version, head.Version), strings.TrimSpace(cmp.Or(meta.Description, head.Description)), dir}
}
