// Package plugin holds the panel's built files, which the bridge serves in Superset and the loupe command
// serves for the demo.
package plugin

import (
	"embed"
	"io/fs"
)

//go:embed all:loupe_superset/static
var built embed.FS

// Assets returns the entry points, loupe.js and demo.js, and their chunks. Until `make build` has run it
// holds only a placeholder.
func Assets() fs.FS {
	assets, _ := fs.Sub(built, "loupe_superset/static") // it fails only for an invalid path
	return assets
}
