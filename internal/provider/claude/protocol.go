package claude

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleet/fleet/internal/provider"
)

// An event is one line from the CLI. Which fields are set depends on Type.
type event struct {
	Type, Subtype string

	// control_request
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype   string
		Tool      string `json:"tool_name"`
		ToolUseID string `json:"tool_use_id"`
		Input     json.RawMessage
	}

	// control_response
	Response struct {
		RequestID string `json:"request_id"`
		Error     string
		Response  struct{ Errors map[string]string } // by MCP server
	}

	// stream_event
	Event struct {
		Type    string
		Message struct{ Usage usage } // message_start
		Usage   usage                 // message_delta
		Delta   struct{ Text string } // content_block_delta
	}

	// rate_limit_event
	RateLimit struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	// assistant and user
	Message  struct{ Content []block }
	Subagent string `json:"parent_tool_use_id"`
	Error    string // the kind of API failure; in api_retry too

	// system api_retry
	Attempt     int
	ErrorStatus int `json:"error_status"`
	DelayMillis int `json:"retry_delay_ms"`
	UsageLimit  struct {
		ResetsAt int64 `json:"resets_at"`
	} `json:"usage_limit"`

	result
}

type usage struct {
	Fresh      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

// A block is a piece of a message.
type block struct {
	Type      string
	Text      string
	Name      string          // tool_use
	Input     json.RawMessage // tool_use
	Content   json.RawMessage // tool_result
	ToolUseID string          `json:"tool_use_id"` // tool_result
}

// userMessage is text from the user. Without client_composed the CLI would run
// one that starts with a slash, and attach any file that an @path names.
func userMessage(id, text string) []byte {
	return fmt.Appendf(nil, `{"type":"user","uuid":%q,"client_composed":true,"message":{"role":"user","content":%s}}`+"\n", id, encode(text))
}

const setServers = "mcp_set_servers"

// serversRequest gives the CLI its MCP servers. As a flag or a file, their secrets would be on show.
func serversRequest(servers []provider.MCPServer) []byte {
	type config struct {
		Type       string            `json:"type"`
		Command    string            `json:"command,omitempty"`
		Args       []string          `json:"args,omitempty"`
		Env        map[string]string `json:"env,omitempty"`
		URL        string            `json:"url,omitempty"`
		Headers    map[string]string `json:"headers,omitempty"`
		AlwaysLoad bool              `json:"alwaysLoad"` // the tool that finds deferred tools is not offered
	}
	configs := map[string]config{}
	for _, s := range servers {
		configs[s.Name] = config{strings.TrimPrefix(s.Transport, "streamable-"), s.Command, s.Args, s.Env, s.URL, s.Headers, true}
	}
	return fmt.Appendf(nil, `{"type":"control_request","request_id":%q,"request":{"subtype":%[1]q,"servers":%s}}`+"\n", setServers, encode(configs))
}

func control(subtype string) []byte {
	return fmt.Appendf(nil, `{"type":"control_request","request_id":%q,"request":{"subtype":%[1]q}}`+"\n", subtype)
}

// verdict answers a can_use_tool request; a nil refusal allows the call.
func verdict(e *event, refusal error) []byte {
	if refusal != nil {
		return response(e, `"subtype":"success","response":{"behavior":"deny","message":%s}`, refusal.Error())
	}
	return response(e, `"subtype":"success","response":{"behavior":"allow","updatedInput":%s}`, e.Request.Input)
}

func unsupported(e *event) []byte {
	return response(e, `"subtype":"error","error":%s`, "fleet does not support "+e.Request.Subtype)
}

func response(e *event, fields string, value any) []byte {
	return fmt.Appendf(nil, `{"type":"control_response","response":{"request_id":%s,%s}}`+"\n", encode(e.RequestID), fmt.Sprintf(fields, encode(value)))
}

// encode is given only strings, structs of them and JSON that has been parsed, which cannot fail.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
