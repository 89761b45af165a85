package redact

// Data returns a copy of decoded JSON with every string redacted, keys too.
func (r *Redactor) Data(data any) any {
	switch data := data.(type) {
	case string:
		return r.String(data)
	case []any:
		list := make([]any, len(data))
		for i, item := range data {
			list[i] = r.Data(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(data))
		for key, field := range data {
			fields[r.String(key)] = r.Data(field)
		}
		return fields
	}
	return data
}
