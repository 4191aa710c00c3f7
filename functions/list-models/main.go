// Command list-models lists the models that the caller may pick.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

func main() { cloud.Serve(api.ListModels) }
