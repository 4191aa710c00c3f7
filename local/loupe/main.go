// Command loupe serves, asks and checks Loupe on one machine.
package main

import (
	"os"

	"github.com/superset-loupe/loupe/local/cli"
	"github.com/superset-loupe/loupe/shared/assemble"
)

var version string // set by the Makefile

func main() { os.Exit(cli.Main(assemble.Builtin(), version)) }
