package mcpserve

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// bytesPerEntry is how much of a text is worth one entry of a list or a map.
const bytesPerEntry = 64

// fitJSON keeps a JSON document within maxAnswer, and whole: its longest texts, lists and maps are cut, and say so.
func fitJSON(text string) (string, error) {
	if len(text) <= maxAnswer {
		return text, nil
	}
	var data any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&data); err != nil {
		return "", err
	}
	for limit := maxAnswer; ; limit /= 2 {
		encoded, err := json.Marshal(shrink(data, limit, true))
		if err != nil || len(encoded) <= maxAnswer || limit == 0 {
			return string(encoded), err
		}
	}
}

// shrink keeps all the fields of the document itself.
func shrink(data any, limit int, top bool) any {
	most := limit / bytesPerEntry
	switch data := data.(type) {
	case string:
		if keep := max(limit, 200); len(data) > keep {
			return fmt.Sprintf("%s\n[%d more bytes are left out]", strings.ToValidUTF8(data[:keep], ""), len(data)-keep)
		}
	case []any:
		kept := []any{}
		for i, item := range data {
			if i == most {
				return append(kept, leftOut(len(data)-i))
			}
			kept = append(kept, shrink(item, limit, false))
		}
		return kept
	case map[string]any:
		kept := map[string]any{}
		for i, key := range slices.Sorted(maps.Keys(data)) {
			if i == most && !top {
				kept["…"] = leftOut(len(data) - i)
				break
			}
			kept[key] = shrink(data[key], limit, false)
		}
		return kept
	}
	return data
}

func leftOut(entries int) string { return fmt.Sprintf("[%d more entries are left out]", entries) }
