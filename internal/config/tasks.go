package config

// Tasks says how tasks and loops are judged.
type Tasks struct{}

var taskSettings = []Setting{}
