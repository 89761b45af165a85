// Package bundled holds the definitions that ship inside the fleet binary.
// They are the lowest tier, and use nothing that a user's own definitions cannot.
package bundled

import "embed"

// FS is the root of the bundled tier: workflows/, roles/, skills/, gates/, crews/ and intake/.
//
//go:embed workflows roles skills gates crews intake
var FS embed.FS
