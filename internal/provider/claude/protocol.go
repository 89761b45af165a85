package claude

import (
	"encoding/json"
	"fmt"
)

// An event is one line from the CLI. Which fields are set depends on Type.
type event struct {
	Type, Subtype string

	// control_request
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string
		Tool    string `json:"tool_name"`
		Input   json.RawMessage
	}

	// assistant and user
	Message  struct{ Content []block }
	Subagent string `json:"parent_tool_use_id"`
	Error    string // the kind of API failure; in api_retry too

	// system api_retry
	Attempt     int
	ErrorStatus int `json:"error_status"`
	DelayMillis int `json:"retry_delay_ms"`

	result
}

// A block is a piece of a message.
type block struct {
	Type    string
	Text    string
	Name    string          // tool_use
	Input   json.RawMessage // tool_use
	Content json.RawMessage // tool_result
}

// opening is what the CLI is sent first. Without client_composed it would run a
// prompt that starts with a slash, and attach any file that an @path names.
func opening(prompt string) []byte {
	return fmt.Appendf(control("initialize"), `{"type":"user","client_composed":true,"message":{"role":"user","content":%s}}`+"\n", encode(prompt))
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

// encode is given only strings and JSON that has been parsed, which cannot fail.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
