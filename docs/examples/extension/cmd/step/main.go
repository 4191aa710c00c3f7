// Command step takes the place of the one Lambda binary that calls models and tools.
package main

import (
	"example.com/extension"
	"github.com/superset-loupe/loupe/shared/cloud/worker"
)

func main() { worker.Main(extension.Registry()) }
