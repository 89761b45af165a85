// Fleet runs coding-agent autopilots written in Markdown and YAML.
package main

import (
	"os"

	"github.com/fleet/fleet/internal/cli"
	"github.com/fleet/fleet/internal/heap"
	"github.com/fleet/fleet/internal/sandbox"
)

func main() {
	sandbox.Main()
	heap.Restrain()
	os.Exit(cli.Main(os.Args[1:]))
}
