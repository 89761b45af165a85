package definitions

import (
	"cmp"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

const generalPurpose = "general-purpose"

// AgentTypes lists the permission profiles that a role may have.
var AgentTypes = []string{"explorer", "reviewer", "researcher", "tester", "coder", generalPurpose, "custom"}

// A Role is an agent's system prompt and settings.
type Role struct {
	File                     *File
	Name, Description        string
	AgentType                string // general-purpose if the file names none
	Model, Effort, WhenToUse string
	Provider, Fallback       Text
	Skills                   []Text
	MCPServers               []Text // nil if the file has no such list
	Overrides                *Overrides
	Prompt                   string
}

// Source returns the file that defines the role.
func (r *Role) Source() *File { return r.File }

// Overrides change what an agent type may do. A nil field changes nothing.
type Overrides struct {
	Pos                         Pos
	CanWrite, CanShell, CanMeta *bool
	FullTrust                   *bool
	PrivilegeLevel              *int
	WriteScopes                 []string
}

var roleKeys = sync.OnceValue(func() table[Role] {
	type R = Role
	return table[R]{
		nameKey[R](),
		field("description", prose(), func(r *R) *string { return &r.Description }, "What the role is for."),
		field("agent_type", oneOf(AgentTypes...), func(r *R) *string { return &r.AgentType }, "What the agent may do. By default general-purpose."),
		field("model", prose(), func(r *R) *string { return &r.Model }, "The model. By default the provider's own."),
		field("provider", placedProse(), func(r *R) *Text { return &r.Provider }, "The provider. By default the run's."),
		field("fallback", placedProse(), func(r *R) *Text { return &r.Fallback }, "What to use when the provider cannot serve: PROVIDER, MODEL or PROVIDER:MODEL."),
		field("effort", oneOf("low", "medium", "high", "xhigh"), func(r *R) *string { return &r.Effort }, "The reasoning effort."),
		field("skills", listOf(text()), func(r *R) *[]Text { return &r.Skills }, "Skills to add to the system prompt."),
		field("when_to_use", prose(), func(r *R) *string { return &r.WhenToUse }, "When to pick this role."),
		field("permissionOverrides", overrides(), func(r *R) **Overrides { return &r.Overrides }, "Changes to what the agent type may do."),
		field("mcpServers", listOf(text()), func(r *R) *[]Text { return &r.MCPServers }, "The MCP servers that the agent gets. By default all, or none if its rights are limited."),
	}
})

func (r *reader) role() Definition {
	head, body := r.document()
	if head == nil {
		return nil
	}
	role := &Role{File: r.file, Prompt: body.Value}
	roleKeys().fill(r, "a role", head, role)
	role.Name, role.AgentType = r.file.Name, cmp.Or(role.AgentType, generalPurpose)
	return role
}

func overrides() form[*Overrides] {
	type O = Overrides
	flag := mapped(boolean(), func(b bool) *bool { return &b })
	keys := table[O]{
		field("canWrite", flag, func(o *O) **bool { return &o.CanWrite }, "Whether the agent may write files."),
		field("canShell", flag, func(o *O) **bool { return &o.CanShell }, "Whether the agent may run commands."),
		field("canMeta", flag, func(o *O) **bool { return &o.CanMeta }, "Whether the agent may start other agents."),
		field("writeScopes", words(), func(o *O) *[]string { return &o.WriteScopes }, "Where the agent may write, in place of its type's scopes."),
		field("fullTrust", flag, func(o *O) **bool { return &o.FullTrust }, "Whether the agent has every right, and may write outside the workspace."),
		field("privilegeLevel", optional(wholeNumber()), func(o *O) **int { return &o.PrivilegeLevel }, "0 to only read, 1 to write too, 2 for a shell too, 3 to start agents too."),
	}
	return form[*O]{func(r *reader, e Entry) *O {
		o := &O{Pos: e.Key.Pos}
		keys.fill(r, `"permissionOverrides"`, e.Value, o)
		return o
	}, func() *jsonschema.Schema { return keys.schema() }}
}

// placedProse is prose with its position.
func placedProse() form[Text] {
	plain := prose()
	return form[Text]{func(r *reader, e Entry) Text { return Text{Value: plain.read(r, e), Pos: e.Value.Pos} }, plain.schema}
}

// words is a list of texts that need no position.
func words() form[[]string] { return listOf(mapped(text(), func(t Text) string { return t.Value })) }
