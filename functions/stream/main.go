// Command stream sends a run's frames to a viewer.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/wakeup"
)

func main() { cloud.Serve(api.Stream, wakeup.Listens) }
