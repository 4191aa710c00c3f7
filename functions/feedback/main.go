// Command feedback stores the rating of an answer.
package main

import (
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/cloud"
)

func main() { cloud.Serve(api.PostFeedback) }
