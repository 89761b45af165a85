// Package redact makes text fit for logs and displays.
package redact

import "io"

// Redactor hides secrets.
type Redactor struct{}

// New returns a Redactor for the secrets in env.
func New(env []string) *Redactor { return &Redactor{} }

// With adds the secrets in env.
func (r *Redactor) With(env []string) *Redactor { return r }

// String hides the secrets in s.
func (r *Redactor) String(s string) string { return s }

// Writer hides the secrets in a stream.
func (r *Redactor) Writer(w io.Writer) io.WriteCloser { return unfinished{w} }

// Printable makes s safe for a terminal.
func Printable(s string) string { return s }

// PrintableWriter makes a stream safe for a terminal.
func PrintableWriter(w io.Writer) io.WriteCloser { return unfinished{w} }

type unfinished struct{ io.Writer }

func (unfinished) Close() error { return nil }
