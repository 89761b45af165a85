package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/joho/godotenv"

	"github.com/fleet/fleet/internal/proc"
	"github.com/fleet/fleet/internal/provider"
)

// resolve returns what a provider needs to start the server.
func (e Entry) resolve(workspace string, env []string) (provider.MCPServer, error) {
	x := expander{workspace: workspace, env: env}
	s := provider.MCPServer{
		Name: e.Name, Transport: e.Transport, Command: x.text(e.Command),
		Env: x.values(e.Env), URL: x.text(e.URL), Headers: x.values(e.Headers),
	}
	if e.Transport != Stdio {
		return s, cmp.Or(x.err, checkScheme(s.URL))
	}
	for _, arg := range e.Args {
		s.Args = append(s.Args, x.text(arg))
	}
	// Providers start every server in the workspace.
	if dir := x.path(e.Cwd); dir != workspace {
		s.Command, s.Args = "sh", slices.Concat([]string{"-c", `cd "$0" && exec "$@"`, dir, s.Command}, s.Args)
	}
	if path := x.path(e.EnvFile); e.EnvFile != "" && x.err == nil {
		text, err := os.ReadFile(path)
		if err != nil {
			return s, fmt.Errorf("envFile: %w", err)
		}
		fromFile, err := godotenv.UnmarshalBytes(text)
		if err != nil { // whose text would quote the file's secrets
			return s, fmt.Errorf("envFile: %s is not lines of NAME=VALUE", path)
		}
		maps.Copy(fromFile, s.Env)
		s.Env = fromFile
	}
	return s, x.err
}

// An expander replaces variables as Claude Code, Cursor and VS Code write them, and keeps the first error.
type expander struct {
	workspace string
	env       []string
	err       error
}

// variable matches ${NAME}, ${NAME:-DEFAULT}, ${KIND:NAME} and ${/}.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(/|[A-Za-z_]\w*(:[^}]*)?)\}`) })

func (x *expander) text(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return variable().ReplaceAllStringFunc(text, func(written string) string {
		name, fallback, optional := strings.Cut(written[2:len(written)-1], ":-")
		name, ofEnv := strings.CutPrefix(name, "env:")
		value := x.lookup(name)
		if strings.Contains(name, ":") {
			x.err = cmp.Or(x.err, fmt.Errorf("only an editor can fill in %s; give a server of this name in config.json", written))
		} else if value == "" && !optional && !ofEnv {
			x.err = cmp.Or(x.err, fmt.Errorf("it needs %s, which is not set", written))
		}
		return cmp.Or(value, fallback)
	})
}

func (x *expander) lookup(name string) string {
	switch name {
	case "workspaceFolder":
		return x.workspace
	case "workspaceFolderBasename":
		return filepath.Base(x.workspace)
	case "userHome":
		return cmp.Or(proc.Getenv(x.env, "HOME"), proc.Getenv(x.env, "USERPROFILE"))
	case "pathSeparator", "/":
		return string(filepath.Separator)
	}
	return proc.Getenv(x.env, name)
}

func (x *expander) values(written Values) map[string]string {
	values := make(map[string]string, len(written))
	for _, name := range slices.Sorted(maps.Keys(written)) {
		values[name] = x.text(written[name])
	}
	return values
}

func (x *expander) path(written string) string {
	path := x.text(written)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(x.workspace, path)
}
