// Command ag-ui runs Loupe as the agent of an AG-UI application.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/machine"
	"github.com/superset-loupe/loupe/shared/cloud/seal"
	"github.com/superset-loupe/loupe/shared/cloud/wakeup"
)

func main() { cloud.Serve(api.RunAgent, seal.Tokens, machine.Starts, wakeup.Listens) }
