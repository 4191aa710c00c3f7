// Command list-threads lists the caller's threads.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

func main() { cloud.Serve(api.ListThreads) }
