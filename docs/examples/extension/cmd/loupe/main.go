// Command loupe is Loupe's command with this module's parts.
package main

import (
	"os"

	"example.com/extension"
	"github.com/superset-loupe/loupe/local/cli"
)

func main() { os.Exit(cli.Main(extension.Registry(), "extended")) }
