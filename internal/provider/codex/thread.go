package codex

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// An object is part of a request, or of the CLI's open-ended configuration.
type object = map[string]any

// open starts the turn's thread, or forks it from an earlier one.
func (t *turn) open(from session) error {
	hello := object{"clientInfo": object{"name": "fleet", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err := t.conn.Call(t.ctx, "initialize", hello, nil); err != nil {
		return err
	}
	t.conn.Notify("initialized", nil)
	config, err := t.config()
	if err != nil {
		return err
	}
	system := t.req.SystemPrompt()
	// Under "untrusted", every command and edit is put to the reviewer.
	method, params := "thread/start", object{
		"cwd": t.req.Dir, "approvalPolicy": "untrusted", "approvalsReviewer": "user", "sandbox": "read-only",
		"config": config, "developerInstructions": system,
	}
	if t.req.Model != "" {
		params["model"] = t.req.Model
	}
	if from.thread == "" {
		params["dynamicTools"] = json.RawMessage(readingTools)
	} else {
		method, params["threadId"], params["excludeTurns"] = "thread/fork", from.thread, true
	}
	var opened struct{ Thread struct{ ID string } }
	if err := t.conn.Call(t.ctx, method, params, &opened); err != nil {
		return err
	}
	t.thread = opened.Thread.ID
	t.threads[t.thread] = &meter{from.total, from.total}
	if from.thread != "" && from.system != digest(system) { // a fork keeps the old one
		t.tell(t.thread, "These instructions replace the earlier ones.\n\n"+system)
	}
	return nil
}

// tell adds a note for the model to a thread.
func (t *turn) tell(thread, text string) {
	note := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": text}}}
	t.conn.Ask("thread/inject_items", object{"threadId": thread, "items": []object{note}}, nil, func(err error) {
		if err != nil {
			t.report.Logf("codex did not take a note for the model: %v", err)
		}
	})
}

// config overrides the user's configuration, to shut out the repository and
// every tool that would act without asking.
func (t *turn) config() (object, error) {
	var user struct {
		Config struct {
			Servers object `json:"mcp_servers"`
		}
	}
	if err := t.conn.Call(t.ctx, "config/read", object{}, &user); err != nil {
		return nil, err
	}
	skills, err := t.disabledSkills()
	if err != nil {
		return nil, err
	}
	features := object{"shell_tool": t.req.Profile.CanShell}
	for name := range strings.FieldsSeq(`apps browser_use computer_use goals hooks image_generation memories plugins
		skill_mcp_dependency_install sleep_tool tool_suggest unbounded_connection_retries view_image`) {
		features[name] = false
	}
	if !t.req.Profile.CanMeta {
		features["multi_agent"], features["multi_agent_v2"] = false, false
	}
	config := object{
		"projects":                      distrusted(t.req.Dir),
		"project_doc_max_bytes":         0,
		"skills":                        object{"include_instructions": false, "config": skills},
		"features":                      features,
		"agents":                        object{"enabled": t.req.Profile.CanMeta},
		"web_search":                    "disabled",
		"tools":                         object{"experimental_request_user_input": object{"enabled": false}},
		"mcp_servers":                   t.mcpServers(user.Config.Servers),
		"mcp_optional_startup_grace_ms": 0, // wait for them
	}
	if t.req.LongContext {
		config["model_context_window"] = 1 << 26 // cut down to the model's largest
	}
	return config, nil
}

// disabledSkills lists every skill, since "$name" in a prompt loads one even from an untrusted folder.
func (t *turn) disabledSkills() ([]object, error) {
	var found struct {
		Data []struct{ Skills []struct{ Path string } }
	}
	err := t.conn.Call(t.ctx, "skills/list", object{"cwds": []string{t.req.Dir}}, &found)
	disabled := []object{}
	for _, folder := range found.Data {
		for _, skill := range folder.Skills {
			disabled = append(disabled, object{"path": skill.Path, "enabled": false})
		}
	}
	return disabled, err
}

// distrusted covers dir and all above it, under its own name and its real one.
func distrusted(dir string) object {
	projects := object{}
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, dir := range []string{dir, resolved} {
		for ; dir != "" && projects[dir] == nil; dir = filepath.Dir(dir) {
			projects[dir] = object{"trust_level": "untrusted"}
		}
	}
	return projects
}

// mcpServers configures the request's servers, and turns off the user's own.
func (t *turn) mcpServers(users object) object {
	servers := object{}
	for name := range users {
		servers[name] = object{"enabled": false}
	}
	// The CLI gives a server few variables unless they are named.
	inherited := []string{"FLEET_ATTEMPT"}
	for _, entry := range t.req.Env {
		name, _, _ := strings.Cut(entry, "=")
		inherited = append(inherited, name)
	}
	for _, s := range t.req.Servers {
		server := object{"default_tools_approval_mode": "prompt"}
		switch s.Transport {
		case "stdio":
			server["command"], server["args"], server["cwd"] = s.Command, append([]string{}, s.Args...), t.req.Dir
			server["env"], server["env_vars"] = table(s.Env), inherited
		case "streamable-http":
			server["url"], server["http_headers"] = s.URL, table(s.Headers)
		default:
			t.report.ServerFailed(s.Name, "codex has no "+s.Transport+" transport")
			continue
		}
		name := s.Name
		for servers[name] != nil { // tables of one name would be merged
			name += "_fleet"
		}
		servers[name], t.servers[name] = server, s.Name
	}
	return servers
}

// table is never null, which the CLI's configuration cannot hold.
func table(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}

// sandbox is the CLI's own, unless a Launcher stands in for it: the two do not nest.
func sandbox(req provider.Request) object {
	switch {
	case len(req.Launcher) > 0:
		return object{"type": "externalSandbox", "networkAccess": "enabled"}
	case req.Profile.Writes():
		return object{"type": "workspaceWrite", "networkAccess": true}
	}
	return object{"type": "readOnly"}
}
