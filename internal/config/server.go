package config

// Server says how fleet serve is reached.
type Server struct{}

var serverSettings = []Setting{}
