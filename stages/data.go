package stages

import (
	"encoding/json"

	"github.com/fleet/fleet/engine/value"
)

// convert reads data in normal form into a struct.
func convert(data, into any) error {
	encoded, _ := json.Marshal(data) // such data always encodes
	return json.Unmarshal(encoded, into)
}

// dataOf returns a resource in normal form.
func dataOf(resource any) any {
	data, _ := value.ParseJSON(value.Of(resource)) // a resource is plain JSON
	return data
}
