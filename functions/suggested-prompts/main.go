// Command suggested-prompts says that suggestions are off. When they are on, step's binary serves the route.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

func main() { cloud.Serve(api.SuggestPrompts) }
