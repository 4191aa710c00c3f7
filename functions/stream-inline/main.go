// Command stream-inline takes the place of stream in inline mode, and works on the run too.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/cloud/wakeup"
	"github.com/superset-loupe/loupe/shared/cloud/worker"
)

func main() { worker.Serve(api.Stream, assemble.Builtin(), wakeup.Listens) }
