package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// The usage that every successful reply reports.
const (
	InputTokens  = freshTokens + cacheReadTokens + cacheWriteTokens
	OutputTokens = 20

	freshTokens, cacheReadTokens, cacheWriteTokens = 70, 20, 10
)

// stream sends the nth reply as server-sent events.
func stream(w http.ResponseWriter, n int, model string, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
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

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("the model's script is not JSON: %v", err))
	}
	return string(data)
}
