// Command post-message accepts a question and starts its run.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/machine"
	"github.com/superset-loupe/loupe/shared/cloud/seal"
)

func main() { cloud.Serve(api.PostMessage, seal.Tokens, machine.Starts) }
