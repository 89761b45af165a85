package config

// Ops says where standing agents and their records are.
type Ops struct{}

var opsSettings = []Setting{}
