// Command sweep restarts stalled runs and fails overdue ones.
package main

import (
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/machine"
)

func main() { cloud.Handle(cloud.Sweep, machine.Starts) }
