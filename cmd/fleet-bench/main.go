// Fleet-bench measures fleet side by side with other workflow engines.
package main

import (
	"os"

	"github.com/fleet/fleet/internal/bench"
)

func main() { os.Exit(bench.Main(os.Args[1:], os.Stdout, os.Stderr)) }
