package journal

// A Loop is what a listing shows of a run of a workflow that is one.
type Loop struct {
	Goal     string `json:"goal"`
	Interval string `json:"interval"`
	MaxNoops int    `json:"maxNoops"`
}

// Loops returns the loops of every project that have not ended, newest first.
func (s *Store) Loops() ([]*Run, error) {
	return s.query("WHERE status IN " + unended + " AND header -> 'loop' IS NOT NULL ORDER BY seq DESC")
}

// unended holds the statuses of a run that may still go on.
const unended = "('running', 'waiting', 'interrupted')"
