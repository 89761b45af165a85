package journal

// LatestMark returns a place in the order in which runs begin: that of the latest.
func (s *Store) LatestMark() (mark int64, err error) {
	err = s.db.QueryRow("SELECT coalesce(max(seq), 0) FROM runs").Scan(&mark)
	return mark, s.wrap(err)
}

// Between returns the runs that began after one mark and up to another, oldest first.
func (s *Store) Between(after, upTo int64) ([]*Run, error) {
	return s.query("WHERE seq > ? AND seq <= ? ORDER BY seq", after, upTo)
}

// Unfinished returns the runs that have a starter and have not ended, oldest first.
func (s *Store) Unfinished() ([]*Run, error) {
	return s.query("INDEXED BY open_runs WHERE " + isOpen + " ORDER BY seq")
}
