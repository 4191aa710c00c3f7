// Command suggested-prompts proposes opening questions for a page.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/cloud/worker"
)

func main() { worker.Serve(api.SuggestPrompts, assemble.Builtin()) }
