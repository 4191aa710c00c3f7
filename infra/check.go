package main

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/superset-loupe/loupe/infra/loupe"
	"github.com/superset-loupe/loupe/shared/config"
)

// check refuses what the construct would, and a Superset that a deployed function could not reach, or not safely.
func (o options) check() error {
	if o.config == "" {
		return errors.New("name the configuration, as in: make deploy CONFIG=loupe.yaml (infra/example.yaml is one to copy)")
	}
	if (o.vpc == "") != (o.subnets == "") || (o.vpc == "") != (o.securityGroups == "") {
		return errors.New("a private Superset needs all three of VPC, SUBNETS and SECURITY_GROUPS")
	}
	cfg, err := config.Load(o.config)
	if err != nil {
		return err
	}
	if err := loupe.Check(cfg); err != nil || o.rehearsal {
		return err
	}
	superset, _ := url.Parse(cfg.Host.URL) // Load has checked it
	name := strings.ToLower(superset.Hostname())
	address, _ := netip.ParseAddr(name)
	under := func(domain string) bool { return strings.HasSuffix("."+name, "."+domain) }
	switch {
	case slices.ContainsFunc([]string{"example.com", "example.org", "example.net", "example"}, under):
		return cfg.Errorf("host.url", "%s is an example; put in your own Superset's address", name)
	case under("localhost") || address.IsLoopback():
		return cfg.Errorf("host.url", "a function cannot reach %s; put in the address at which AWS reaches Superset", name)
	case o.vpc == "" && address.IsPrivate():
		return cfg.Errorf("host.url", "%s is a private address; set VPC, SUBNETS and SECURITY_GROUPS", name)
	case o.vpc == "" && superset.Scheme != "https":
		return cfg.Errorf("host.url", "users' tokens would cross the internet unencrypted; use https, or set VPC, SUBNETS and SECURITY_GROUPS")
	}
	return nil
}
