// Command relay wakes the viewers of runs that have new frames.
package main

import (
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/wakeup"
)

func main() { cloud.Handle(new(wakeup.Relay).Handle) }
