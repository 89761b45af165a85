package config

// Retention says what is kept of runs, and for how long.
type Retention struct{}

var retentionSettings = []Setting{}
