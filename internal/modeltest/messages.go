package modeltest

import (
	"fmt"
	"net/http"
)

func init() { protocols["POST /v1/messages"] = protocol{streamMessage, messageRefusal} }

// streamMessage speaks Anthropic's Messages API.
func streamMessage(w http.ResponseWriter, n int, model string, reply Reply) {
	event := func(name, fields string, args ...any) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", name, name, fmt.Sprintf(fields, args...))
	}
	index := 0
	block := func(start, delta string) {
		event("content_block_start", `,"index":%d,"content_block":%s`, index, start)
		event("content_block_delta", `,"index":%d,"delta":%s`, index, delta)
		event("content_block_stop", `,"index":%d`, index)
		index++
	}
	event("message_start", `,"message":{"id":"msg_%d","type":"message","role":"assistant","model":%s,"content":[],`+
		`"usage":{"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":1}}`,
		n, encode(model), freshTokens, cacheReadTokens, cacheWriteTokens)
	stopReason := "end_turn"
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(reply.Text)))
	}
	if reply.Tool != "" {
		stopReason = "tool_use"
		input := "{}"
		if reply.Input != nil {
			input = encode(reply.Input)
		}
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%s,"input":{}}`, n, encode(reply.Tool)),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(input)))
	}
	event("message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stopReason, OutputTokens)
	event("message_stop", "")
}

func messageRefusal(reply Reply) string {
	kind := "api_error"
	switch reply.Status {
	case http.StatusBadRequest:
		kind = "invalid_request_error"
	case http.StatusUnauthorized:
		kind = "authentication_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	}
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%s}}`, kind, encode(reply.Text))
}
