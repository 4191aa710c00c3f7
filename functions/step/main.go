// Command step makes one model call and runs the tools that it asks for. It is the only binary with a model's
// SDK, so it also stands in for a route that the configuration makes call one.
package main

import (
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/cloud/worker"
)

func main() { worker.Main(assemble.Builtin()) }
