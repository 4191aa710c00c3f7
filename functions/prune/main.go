// Command prune removes what is deleted or too old.
package main

import "github.com/superset-loupe/loupe/shared/cloud"

func main() { cloud.Handle(cloud.Prune) }
