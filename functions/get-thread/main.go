// Command get-thread reads a thread with its messages.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

func main() { cloud.Serve(api.GetThread) }
