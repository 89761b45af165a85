package config

// Temporal says how runs are handed to Temporal.
type Temporal struct{}

var temporalSettings = []Setting{}
