// Command step makes one model call and runs the tools that it asks for.
package main

import (
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/cloud/worker"
)

func main() { worker.Step(assemble.Builtin()) }
