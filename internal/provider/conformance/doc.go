// Package conformance holds one suite of tests that every provider must pass,
// each with its real CLI in front of a scripted model. A provider joins with a
// file like claude_test.go. To run the suite and rewrite the table in
// docs/providers.md:
//
//	eval "$(.ci/tools)"
//	go test ./internal/provider/conformance -update
package conformance
