// Fleet runs coding-agent autopilots written in Markdown and YAML.
package main

import (
	"os"

	"github.com/fleet/fleet/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
