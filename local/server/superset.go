package server

import (
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/host/superset"
)

func openSuperset(cfg *config.Config) *Host {
	return &Host{Host: superset.New(superset.Options{URL: cfg.Host.URL, Headers: config.Values(cfg.Host.Headers)}), Close: func() error { return nil }}
}
