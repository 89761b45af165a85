// Package mcp finds the MCP servers that the user and the project configure,
// tries them, and keeps track of those that fail during a run.
package mcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fleet/fleet/definitions"
	"github.com/fleet/fleet/internal/provider"
	"github.com/fleet/fleet/internal/suggest"
)

// A State says whether a server may be used, or what came of trying it.
type State string

// The states of a server. Only Probe gives the last two.
const (
	Ready     State = "ready"
	Untrusted State = "untrusted"
	Replaced  State = "replaced" // an earlier server has its name
	Disabled  State = "disabled"
	Invalid   State = "invalid"
	Connected State = "connected"
	Failed    State = "failed"
)

// A Server is an entry, where it came from, and whether it may be used.
type Server struct {
	Entry
	Source  string // the path of its file
	Trusted bool
	State   State
	Problem string // why it is Invalid or Replaced, or the cure if it is Untrusted

	launch provider.MCPServer // if Ready
}

func newServer(e Entry, problem error) *Server {
	s := &Server{Entry: e, State: Ready}
	if e.Disabled {
		s.State = Disabled
	} else if problem != nil {
		s.State, s.Problem = Invalid, problem.Error()
	}
	return s
}

// Unusable says why an Untrusted or Invalid server cannot be used.
func (s *Server) Unusable() string {
	return fmt.Sprintf("the MCP server %q in %s is %s: %s", s.Name, s.Source, s.State, s.Problem)
}

// Sources are what a Set is made from.
type Sources struct {
	Config     json.RawMessage // the value of "mcpServers"
	ConfigPath string
	Project    []*definitions.File
	Cure       func(*definitions.File) string // how one of those can come to be trusted
	Workspace  string
	Env        []string // for ${VAR}
}

// A Set is all the servers that there are: the user's, the project's trusted
// ones, then its untrusted ones. A name means the first that has it.
type Set struct {
	Servers []*Server
	// Warnings say which trusted sources could not be read.
	Warnings []error

	skipped []string // the untrusted files that list servers
	cure    string
	byName  map[string]*Server
}

// Load reads the sources. It starts nothing, and expands nothing that is untrusted.
func Load(from Sources) *Set {
	set := &Set{byName: map[string]*Server{}}
	servers, err := parseServers(from.Config)
	if err != nil {
		set.Warnings = append(set.Warnings, fmt.Errorf("%s: mcpServers: %w", from.ConfigPath, err))
	}
	set.add(servers, from.ConfigPath, true, from)
	for _, trusted := range []bool{true, false} {
		for _, f := range from.Project {
			if f.Trusted != trusted {
				continue
			}
			servers, err := parseFile(f)
			if trusted && err != nil {
				set.Warnings = append(set.Warnings, err)
			} else if !trusted && (err != nil || servers != nil) {
				set.skipped, set.cure = append(set.skipped, f.Path), from.Cure(f)
			}
			set.add(servers, f.Path, trusted, from)
		}
	}
	return set
}

func (set *Set) add(servers []*Server, source string, trusted bool, from Sources) {
	for _, s := range servers {
		s.Source, s.Trusted = source, trusted
		set.Servers = append(set.Servers, s)
		if first := set.byName[s.Name]; first != nil {
			s.State, s.Problem = Replaced, first.Source+" has a server of this name"
			continue
		}
		set.byName[s.Name] = s
		if !trusted {
			s.State, s.Problem = Untrusted, set.cure
		} else if s.State == Ready {
			var err error
			if s.launch, err = s.resolve(from.Workspace, from.Env); err != nil {
				s.State, s.Problem = Invalid, err.Error()
			}
		}
	}
}

// Notes tell the user of the files that were left out.
func (set *Set) Notes() (notes []string) {
	for _, w := range set.Warnings {
		notes = append(notes, "MCP servers left out: "+w.Error())
	}
	if set.skipped != nil {
		notes = append(notes, fmt.Sprintf("skipped as untrusted: %s; %s", strings.Join(set.skipped, ", "), set.cure))
	}
	return notes
}

// Find returns the server that a name means, in whatever state.
func (set *Set) Find(name string) (*Server, error) {
	if s := set.byName[name]; s != nil {
		return s, nil
	}
	var names []string
	for _, s := range set.Servers {
		names = append(names, s.Name)
	}
	hint := suggest.Hint(name, slices.Compact(names))
	if len(set.Warnings) > 0 {
		hint = "; " + set.Warnings[0].Error()
	} else if hint == "" {
		hint = "; `fleet mcp list` shows what there is"
	}
	return nil, fmt.Errorf("unknown MCP server %q%s", name, hint)
}
