// Package sandbox holds a process tree to the places that it may write.
//
// A Policy lists those places, and on Linux the kernel enforces it with
// Landlock. Landlock can only grant whole trees, so a Watch covers what must not
// change inside them.
package sandbox

// Status reports whether this machine's kernel enforces a Policy, and says how or why not.
func Status() (enforced bool, detail string) { return status() }
