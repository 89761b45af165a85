package mcpserve

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/files"
	"github.com/fleet/fleet/internal/runs"
)

type listInput struct {
	Kind string `json:"kind,omitempty" jsonschema:"workflow (the default), role, skill, crew, gate or intake"`
}

type workflowInput struct {
	Workflow string `json:"workflow" jsonschema:"its name, as list gives it; never a path"`
}

type pathsInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"files or folders in the project, or workflows' names; by default all that are not bundled"`
}

func (s *Server) list(ctx context.Context, in listInput) (string, error) {
	return s.command(ctx, new(clip), "list", "--", cmp.Or(in.Kind, "workflow"))
}

func (s *Server) explain(ctx context.Context, in workflowInput) (string, error) {
	if err := CheckName(in.Workflow); err != nil {
		return "", err
	}
	return s.command(ctx, new(clip), "explain", "workflow:"+in.Workflow)
}

func (s *Server) check(ctx context.Context, in pathsInput) (string, error) {
	return s.onPaths(ctx, "check", in.Paths)
}

func (s *Server) test(ctx context.Context, in pathsInput) (string, error) {
	return s.onPaths(ctx, "test", in.Paths)
}

// onPaths keeps to the project. It asks for JSON, which quotes no source lines, as a folder may hold a link that leads out.
func (s *Server) onPaths(ctx context.Context, command string, paths []string) (string, error) {
	for _, path := range paths {
		full := path
		if !filepath.IsAbs(path) {
			full = filepath.Join(s.Host.Dir, path)
		}
		if strings.Contains("/"+filepath.ToSlash(path)+"/", "/../") || !files.Within(s.Host.Workspace(), files.Physical(filepath.Clean(full))) {
			return "", fmt.Errorf(`%q must lie within %s, and have no ".." in it`, path, s.Host.Workspace())
		}
	}
	return s.jsonCommand(ctx, append([]string{command, "--json", "--"}, paths...)...)
}

// CheckName refuses all but a workflow's name. A file that is run by its path is trusted as its user's own choice, which an agent's is not.
func CheckName(workflow string) error {
	if workflow == "" || runs.IsPath(workflow) || strings.HasPrefix(workflow, "/") {
		return fmt.Errorf("%q is not the name of a workflow; save it as .fleet/workflows/NAME.workflow.md, and give NAME", workflow)
	}
	return nil
}
