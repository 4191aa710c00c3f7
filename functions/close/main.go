// Command close ends the run of a failed execution.
package main

import "github.com/superset-loupe/loupe/shared/cloud"

func main() { cloud.Handle(cloud.Close) }
