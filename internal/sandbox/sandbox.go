// Package sandbox holds a process tree to the places that it may write.
//
// A Policy lists those places, and on Linux the kernel enforces it with
// Landlock. Landlock can only grant whole trees, so a Warden checks what must
// not change inside them, and puts it back.
package sandbox

import "os"

// launchArgument makes this program a launcher.
const launchArgument = "__confine"

// Status reports whether this machine's kernel enforces a Policy, and says how or why not.
func Status() (enforced bool, detail string) { return status() }

// Main must be called first by any program that uses a Policy's Launcher. If
// the process is that launcher, it confines itself and never returns.
func Main() {
	if len(os.Args) > 1 && os.Args[1] == launchArgument {
		launch(os.Args[2:])
	}
}
