package redact

import (
	"io"
	"slices"
	"sync"
)

// piece bounds the memory that one large write takes.
const piece = 64 << 10

// stream is a writer that passes its bytes through a filter.
type stream struct {
	w io.Writer
	// filter appends to out what it is sure of, and holds back the rest until final.
	filter func(out, in []byte, final bool) []byte

	mu  sync.Mutex
	out []byte
}

func (s *stream) Write(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for in := range slices.Chunk(p, piece) {
		if err := s.pass(in, false); err != nil {
			return n, err
		}
		n += len(in)
	}
	return n, nil
}

func (s *stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pass(nil, true)
}

func (s *stream) pass(in []byte, final bool) error {
	if s.out = s.filter(s.out[:0], in, final); len(s.out) == 0 {
		return nil
	}
	_, err := s.w.Write(s.out)
	return err
}
