package definitions

import (
	"cmp"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Crew is a set of named agents and the workflows that they run.
type Crew struct {
	File                  *File
	Name, Description     string
	Topology              string // "hub" if the file names none
	Coordinator, Workflow Text
	Members               []Member
	Workflows             []Route
	MCPServers            []Text // nil if the file has no such list
	Notes                 string
}

// Source returns the file that defines the crew.
func (c *Crew) Source() *File { return c.File }

// A Member is a role under a name of the crew's own.
type Member struct {
	Name, Role Text // Name is Role if the file gives none
	Skills     []Text
	Model      string
}

// A Route sends a command, which has no slash, to a workflow.
type Route struct {
	Command  string
	Workflow Text
}

var crewKeys = sync.OnceValue(func() table[Crew] {
	type C = Crew
	return table[C]{
		nameKey[C](),
		field("description", prose(), func(c *C) *string { return &c.Description }, "What the crew is for."),
		field("topology", oneOf("hub", "mesh", "silent"), func(c *C) *string { return &c.Topology }, "Who may talk to whom. By default hub."),
		field("coordinator", text(), func(c *C) *Text { return &c.Coordinator }, "The role that leads the crew."),
		field("members", members(), func(c *C) *[]Member { return &c.Members }, "The agents that stages may name."),
		field("workflow", text(), func(c *C) *Text { return &c.Workflow }, "The crew's default workflow."),
		field("workflows", form[[]Route]{(*reader).routes, entries().schema}, func(c *C) *[]Route { return &c.Workflows }, "The workflow that each command runs."),
		field("mcpServers", listOf(text()), func(c *C) *[]Text { return &c.MCPServers }, "The MCP servers that agents get while the crew is active. A role's own list narrows it."),
	}
})

func (r *reader) crew() Definition {
	head, body := r.document()
	if head == nil {
		return nil
	}
	c := &Crew{File: r.file, Notes: body.Value}
	crewKeys().fill(r, "a crew", head, c)
	c.Name, c.Topology = r.file.Name, cmp.Or(c.Topology, "hub")
	return c
}

func members() form[[]Member] {
	type M = Member
	keys := table[M]{
		field("name", text(), func(m *M) *Text { return &m.Name }, "What stages call this member. By default, its role."),
		field("role", text(), func(m *M) *Text { return &m.Role }, "Its role."),
		field("skills", listOf(text()), func(m *M) *[]Text { return &m.Skills }, "Skills to add to the role's."),
		field("model", prose(), func(m *M) *string { return &m.Model }, "The model, in place of the role's."),
	}
	list := listOf(form[*M]{func(r *reader, e Entry) *M {
		m := &M{}
		if !e.Value.IsMap {
			m.Role = r.text(e)
		} else if keys.fill(r, "a member", e.Value, m) {
			r.need(e.Value, "a member", "role")
		}
		if m.Name = cmp.Or(m.Name, m.Role); !m.Role.present() {
			return nil
		}
		return m
	}, func() *jsonschema.Schema { return anyOf(scalarSchema(), keys.schema("role")) }})
	return form[[]M]{func(r *reader, e Entry) []M {
		names := nameSet{}
		return values(slices.DeleteFunc(list.read(r, e), func(m *M) bool { return !names.add(r, m.Name, "member") }))
	}, list.schema}
}

func (r *reader) routes(e Entry) (routes []Route) {
	commands := nameSet{}
	for _, route := range r.entries(e) {
		if route.Value.broken {
			continue
		}
		command, workflow := r.commandName(route.Key), r.text(route)
		if command != "" && commands.add(r, Text{Value: command, Pos: route.Key.Pos}, "command") && workflow.present() {
			routes = append(routes, Route{command, workflow})
		}
	}
	return routes
}
