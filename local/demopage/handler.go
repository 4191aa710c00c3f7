// Package demopage is the page at the root of `loupe serve`: the embedded host's dashboard, or its tables,
// with the panel beside them.
package demopage

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/superset-loupe/loupe/plugin"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/host"
)

//go:embed index.html demo.css icon.svg
var ownFiles embed.FS

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Handler serves the page to anyone, and its data only to a bearer token that h accepts.
func Handler(h host.Host, limits host.Limits) http.Handler {
	return newHandler(h, limits, plugin.Assets())
}

func newHandler(h host.Host, limits host.Limits, assets fs.FS) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := fs.Stat(assets, "demo.js"); err != nil {
			http.Error(w, "This loupe was built without its panel. Build it with `make build`. The API works without it.", http.StatusNotImplemented)
			return
		}
		http.ServeFileFS(w, r, ownFiles, "index.html")
	})
	mux.Handle("GET /demo.css", http.FileServerFS(ownFiles))
	mux.Handle("GET /icon.svg", http.FileServerFS(ownFiles))
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, assets, r.PathValue("name"))
	})
	mux.Handle("GET /demo/content", asUser(h, limits, reader.content))
	mux.Handle("POST /demo/chart/{id}", asUser(h, limits, reader.chart))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// reader answers one request as its user.
type reader struct {
	session host.Session
	limits  host.Limits
}

func asUser[Result any](h host.Host, limits host.Limits, read func(reader, *http.Request) (Result, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, err := api.Authenticate(r, h.Identify)
		var result Result
		if err == nil {
			result, err = read(reader{h.As(token), limits}, r)
		}
		if err != nil {
			api.WriteError(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(chat.JSON(map[string]any{"result": result})) // the caller has left
	})
}
