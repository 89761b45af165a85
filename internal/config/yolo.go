package config

// The bypasses that --yolo can turn on.
const (
	sec2 = iota
	sec4
	mcpBypass
	secR32
	bypasses
)

type yolo struct {
	on, all, legacy, claude bool
	acks                    [bypasses]bool
}

// MCPBypass reports whether the MCP allowlists of roles and crews are bypassed.
func (c *Config) MCPBypass() bool {
	return c.yolo.legacy || c.yolo.on && (c.yolo.all || c.yolo.acks[mcpBypass])
}
