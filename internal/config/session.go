package config

// Session says how a conversation with the coordinator goes.
type Session struct{}

var sessionSettings = []Setting{}
