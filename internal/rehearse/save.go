package rehearse

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
)

// Save adds the case to the test beside a workflow, or starts one, and returns
// its path. What the file held stays as it was, byte for byte.
func (w *Written) Save(catalog *definitions.Catalog, workflow *definitions.File) (path string, err error) {
	switch workflow.Tier {
	case definitions.Bundled:
		return "", errors.New("the workflow is bundled")
	case definitions.TeamMain, definitions.TeamMember:
		return "", errors.New("the workflow is the team's")
	}
	path = strings.TrimSuffix(strings.TrimSuffix(workflow.Path, ".md"), ".workflow") + definitions.TestSuffix
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return path, write(path, os.O_CREATE|os.O_EXCL, w.File())
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	old, err := catalog.LoadTest(path)
	if err != nil {
		return "", err
	}
	addition, err := w.additionTo(old)
	if err != nil {
		return "", fmt.Errorf("%s %w", path, err)
	}
	if text, err := os.ReadFile(path); err != nil {
		return "", err
	} else if strings.Contains(string(text), "\r\n") {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return path, write(path, os.O_APPEND, addition)
}

// additionTo returns the text that makes the case the last of a test.
func (w *Written) additionTo(old *definitions.Test) (string, error) {
	switch {
	case len(old.Problems) > 0:
		return "", errors.New("has errors")
	case old.Workflow.Value != w.workflow && old.Workflow.Value != old.File.Name:
		return "", errors.New("tests another workflow")
	case slices.ContainsFunc(old.Cases, func(c *definitions.Case) bool { return c.Name.Value == w.name }):
		return "", errors.New("already has this run")
	}
	lines := strings.Split(old.File.Text, "\n")
	start := lines[min(old.Cases[0].Pos.Line, len(lines))-1]
	addition := "\n" + w.entry(start[:len(start)-len(strings.TrimLeft(start, " "))])
	if !strings.HasSuffix(old.File.Text, "\n") {
		addition = "\n" + addition
	}
	if longer := definitions.ParseTest(old.File.Path, old.File.Text+addition); len(longer.Problems) > 0 || len(longer.Cases) != len(old.Cases)+1 {
		return "", errors.New(`does not end with a list of cases, one to a "-"`)
	}
	return addition, nil
}

func write(path string, flag int, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
