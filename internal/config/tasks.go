package config

// Tasks says how tasks and loops are judged.
type Tasks struct {
	// DoD is what a task's gates decide: "off", "warn" or "enforce".
	DoD      string
	MaxNoops int
}

var taskSettings = []Setting{
	{Env: prefix + "DOD_GATE", Key: "tasks.dodGate", Default: "warn", Choices: []string{"off", "warn", "enforce"}, Strict: true,
		Help: "A task whose gates still fail is unverified (warn), or fails and blocks others (enforce); off runs no gates.", field: func(c *Config) any { return &c.Tasks.DoD }},
	{Env: prefix + "LOOP_MAX_NOOPS", Key: "loops.maxNoops", Default: "3", Help: "How many ticks in a row of a loop may leave the tree unchanged.", field: func(c *Config) any { return &c.Tasks.MaxNoops }},
}
