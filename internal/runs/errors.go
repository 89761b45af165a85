package runs

import "github.com/fleet/fleet/definitions"

// A UsageError is a request that makes no sense. Nothing was done.
type UsageError struct{ error }

// Usage marks an error as the asker's, or returns nil for nil.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{err}
}

func (e UsageError) Unwrap() error { return e.error }

// A RefusedError says why trust or permissions forbid a run. Nothing was done.
type RefusedError struct{ definitions.Problems }
