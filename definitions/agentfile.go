package definitions

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// agentSuffix ends the names of GitHub Copilot's agent files.
const agentSuffix = ".agent.md"

// agentFile reads another tool's agent file as a role. Its hooks, permission
// mode and servers are never read.
func (r *reader) agentFile() Definition {
	head, body := r.document("name", "description", "model", "skills", "tools", "disallowedTools", "agent_type", "permissionOverrides")
	if head == nil {
		return nil
	}
	role := &Role{File: r.file, Prompt: body.Value, AgentType: generalPurpose}
	tools := allTools
	var denied toolPowers
	for _, e := range head.Map {
		switch e.Key.Value {
		case "name":
			nameKey[Role]().read(r, e, role)
		case "agent_type", "permissionOverrides":
			// To ignore it would give the agent more than its author meant.
			r.Errorf(e.Key.Pos, "%q works only in fleet's own format; rename this file to %s", e.Key.Value, r.file.stem()+KindRole.suffix())
		case "description":
			role.Description = prose().read(r, e)
		case "model":
			// A title such as "Claude Sonnet 4.5", or a list, means nothing to a provider.
			if model := e.Value.spelling.Value; e.Value.Text != nil && model != "inherit" && !strings.Contains(model, " ") {
				role.Model = model
			}
		case "skills":
			role.Skills = listedNames(e.Value)
		case "tools":
			if !e.Value.isNull() {
				tools = powersOf(listedNames(e.Value))
			}
		case "disallowedTools":
			// A pattern such as Bash(rm:*) takes away only part of a tool.
			if !strings.Contains(e.Value.spelling.Value, "(") {
				denied = powersOf(listedNames(e.Value))
			}
		}
	}
	switch write, shell := tools.write && !denied.write, tools.shell && !denied.shell; {
	case !write && !shell:
		role.AgentType = "explorer"
	case !write:
		role.AgentType = "tester"
	case !shell:
		role.AgentType, role.Overrides = "coder", &Overrides{Pos: head.Pos, CanShell: new(false)}
	case !tools.all:
		role.AgentType = "coder"
	}
	role.Name = r.file.Name
	return role
}

// listedName matches a name, and the pattern in brackets that may follow it.
var listedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s,(]+)(?:\([^)]*\))?`) })

// listedNames reads a list, names set apart by commas or spaces, or a map of names to true.
func listedNames(v *Value) (names []Text) {
	for _, e := range v.Map {
		if e.Value.Literal == true {
			names = append(names, e.Key)
		}
	}
	for _, item := range v.items() {
		for _, match := range listedName().FindAllStringSubmatch(item.spelling.Value, -1) {
			names = append(names, Text{Value: match[1], Pos: item.Pos})
		}
	}
	return names
}

// toolPowers is what a list of tools can do beyond reading.
type toolPowers struct{ write, shell, all bool }

var (
	allTools   = toolPowers{true, true, true}
	writeTools = []string{"write", "edit", "multiedit", "notebookedit", "editfiles", "createfile", "create", "new"}
	shellTools = []string{"bash", "shell", "powershell", "execute", "runcommands", "runinterminal", "runtasks", "runtests"}
)

// powersOf knows the tools of Claude Code and GitHub Copilot. Any other tool grants nothing.
func powersOf(tools []Text) (powers toolPowers) {
	for _, tool := range tools {
		if tool.Value == "*" {
			return allTools
		}
		set, _, _ := strings.Cut(strings.ToLower(tool.Value), "/") // as in edit/editFiles
		powers.write = powers.write || slices.Contains(writeTools, set)
		powers.shell = powers.shell || slices.Contains(shellTools, set)
	}
	return powers
}
