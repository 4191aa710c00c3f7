module example.com/extension

go 1.26.0

// go.work supplies Loupe and its dependencies from this checkout. In a copy of your own, delete go.work
// and run: go get github.com/superset-loupe/loupe && go mod tidy
