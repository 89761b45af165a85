package journal

import (
	"errors"
	"testing"
	"time"
)

func TestTheBell(t *testing.T) {
	for name, change := range map[string]func(*Store) error{
		"a schedule": func(s *Store) error { _, err := s.AddSchedule(Schedule{ID: "s"}); return err },
		"a run": func(s *Store) error {
			r, err := s.Create(Header{Starter: "serve/web", Started: time.Now()}, nil)
			if err != nil {
				return err
			}
			defer r.Close()
			return r.Commit(nil)
		},
	} {
		s, err := Open(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		bell, stop, err := s.Listen()
		if err := errors.Join(err, change(s)); err != nil {
			t.Fatal(err)
		}
		select {
		case <-bell:
		case <-time.After(time.Minute):
			t.Errorf("%s did not ring it", name)
		}
		if err := errors.Join(stop(), s.Close()); err != nil {
			t.Error(err)
		}
	}
}
