// Command tool-result takes the browser's answer to a call, and resumes its run.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/cloud/machine"
	"github.com/superset-loupe/loupe/shared/cloud/seal"
)

func main() { cloud.Serve(api.PostToolResult, seal.Tokens, machine.Starts) }
