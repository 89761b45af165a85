package config

// Channels says how fleet is steered from afar.
type Channels struct{}

var channelSettings = []Setting{}
