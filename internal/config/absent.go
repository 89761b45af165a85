package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
)

// An Absence is a group of the settings and commands of agents-fleet that fleet does not have.
// Variables are given without their prefix, and they and keys may be globs.
type Absence struct {
	Flags, Env, Keys, Commands string // each set apart by spaces
	Why                        string
}

// Absences is the table of them all.
var Absences = []Absence{
	{Flags: "legacy-ui", Why: "it switches between two renderers of agents-fleet, and fleet has one"},
	{Flags: "legacy-workflow-dispatch", Env: "WORKFLOW_SUBCOORD_BRIDGE HEARTBEAT_BRIDGED_* LANGGRAPH_DISABLED WORKFLOW_COMPLETE_GRACE_MS STAGE_GATE_REMINDER_MS",
		Keys: "heartbeat.bridgedStallTimeoutMs", Why: "it switches between ways in which agents-fleet runs a workflow, and fleet has one engine"},
	{Flags: "native-root no-native-root root-integration-target", Env: "ROOT_*", Why: "it belongs to a second orchestrator of agents-fleet, and fleet has one engine"},
	{Env: "FOREACH_COMMAND HANDOFF_STRICT", Why: "forEach is always there, and a malformed handoff is always an error"},
	{Env: "SESSION_STORE_DB HOST_SESSION_STATE_DIR NO_MIGRATE CLAUDE_HISTORY_WINDOW QUIET_MODEL_LOG TRANSPORT_BOUNCE MCP_RECOVERY_BOUNCE MCP_REGISTRY_* STALL_HEARTBEAT_MS " +
		"LEAK_DETECTOR_DISABLED POST_QUERY_* DISABLE_CENTRAL_PROMPT INVALIDATION_CHECK DEBUG* VERBOSE COMMIT TEST_OFFLINE",
		Keys: "heartbeat.enabled heartbeat.heartbeatIntervalMs heartbeat.maxRespawnAttempts", Why: "it tunes or traces the insides of agents-fleet, which fleet does not share"},
	{Env: "COORD_INLINE_TOOL_CAP*", Why: "the coordinator has no shell, so none of its own tool calls runs long"},
	{Env: "FIRST_DELTA_TIMEOUT_MS", Why: "the watchdog counts an agent's silence from its prompt, so it is never held off"},
	{Keys: "coordinator coordinator.*", Why: "it tunes the coordinator of agents-fleet; here a crew and its roles do that"},
	{Env: "RESTART_*", Commands: "restart", Why: "a conversation sees changed definitions at once; for anything else, leave and go on with fleet --resume"},
	{Env: "SEND_FSM CREW_V1 OUTBOX_ENV", Why: "agents-fleet does not read it either"},
	{Keys: "linear", Why: "fleet does not count tickets in Linear"},
	{Env: "NO_UPDATE_CHECK", Why: "with it or FLEET_NO_UPDATE_CHECK or neither, fleet looks for a release only on `fleet update`"},
	{Keys: "policy", Why: "the rules are read from the key constitution; rename it"},
	{Keys: "steering*", Why: "fleet draws no insights from conversations"},
	{Flags: "hub", Env: "TELEGRAM_HUB*", Keys: "telegramHub*", Commands: "verbose",
		Why: "the Telegram hub is part of a control plane, and fleet has none; --telegram steers one conversation, or the runs of fleet serve"},
	{Flags: "control-plane control-socket", Env: "CONTROL_* DATA_PLANE_* REGISTRY_DIR", Keys: "controlSocket",
		Why: "fleet has no control plane: the runs of one home share a journal, which every command and the API of fleet serve reach"},
	{Flags: "enable-cybersec-skills", Env: "CYBERSEC_SKILLS", Why: "fleet ships no skills written by others; put those that you want under skills in fleet's home"},
	{Env: "EVAL_SCHEDULER_DISABLED EXPERIMENT_SCHEDULER_DISABLED", Keys: "evolution* experiment* intel* shadow*", Commands: "fleet-intel",
		Why: "fleet never changes a skill or a model by itself; try a change with fleet fork, compare agents with fleet score, and choose models with fleet config model-routing"},
}

// absence returns why a name is not read, or "" if the table does not have it.
func absence(name string, among func(Absence) string) string {
	for _, a := range Absences {
		for glob := range strings.FieldsSeq(among(a)) {
			if match, _ := path.Match(glob, name); match {
				return a.Why
			}
		}
	}
	return ""
}

func absentKey(key string) string { return absence(key, func(a Absence) string { return a.Keys }) }

// RefuseFlag returns an error if a word is a flag that only agents-fleet has.
func RefuseFlag(word string) error {
	flag, _, _ := strings.Cut(word, "=")
	if name, isFlag := strings.CutPrefix(flag, "--"); isFlag {
		if why := absence(name, func(a Absence) string { return a.Flags }); why != "" {
			return fmt.Errorf("%s is not supported: %s", flag, why)
		}
	}
	return nil
}

// RefuseCommand returns an error if a name, without its slash, is that of a command that only agents-fleet has.
func RefuseCommand(name string) error {
	if why := absence(name, func(a Absence) string { return a.Commands }); why != "" {
		return fmt.Errorf("/%s is not supported: %s", name, why)
	}
	return nil
}

// Unread describes the keys of config.json, and the variables with fleet's
// prefix, that have no effect.
func (c *Config) Unread(env []string) (notes []string) {
	note := func(name, why string) {
		notes = append(notes, strings.TrimSuffix(name+" has no effect: "+why, ": "))
	}
	for _, key := range unreadKeys(c.file, "") {
		note("the key "+key, absentKey(key))
	}
	for _, variable := range slices.Sorted(slices.Values(env)) {
		name, _, _ := strings.Cut(variable, "=")
		short, ours := strings.CutPrefix(name, prefix)
		if ours && short != "HOME" && !strings.HasPrefix(short, "WEBHOOK_SECRET_") &&
			!slices.ContainsFunc(Settings, func(s Setting) bool { return s.Env == name || s.OverEnv == name }) {
			note(name, absence(short, func(a Absence) string { return a.Env }))
		}
	}
	return notes
}

func unreadKeys(object jsonObject, under string) (keys []string) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch key := under + name; {
		case strings.Contains(name, "."): // no setting is looked for under such a name
			keys = append(keys, key)
		case slices.ContainsFunc(Settings, func(s Setting) bool { return strings.HasPrefix(s.Key, key+".") }):
			_, inner, _ := members(object[name])
			keys = append(keys, unreadKeys(inner, key+".")...)
		case key == "providers":
			keys = append(keys, unreadProviderKeys(object[name])...)
		case !slices.Contains(Keys(), key):
			keys = append(keys, key)
		}
	}
	return keys
}

func unreadProviderKeys(raw json.RawMessage) (keys []string) {
	names, providers, _ := members(raw)
	for _, name := range names {
		fields, _, _ := members(providers[name])
		for _, field := range fields {
			if _, read := reflect.TypeFor[Provider]().FieldByNameFunc(func(f string) bool { return strings.EqualFold(f, field) }); !read {
				keys = append(keys, "providers."+name+"."+field)
			}
		}
	}
	return keys
}
