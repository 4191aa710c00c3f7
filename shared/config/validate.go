package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// checker collects the faults of a configuration. Kinds are checked where their constructors are.
type checker struct {
	*Config
	faults []error
}

func (c *Config) validate() error {
	check := &checker{Config: c}
	check.host()
	check.models()
	check.limits()
	check.profiles()
	check.oneOf("execution", "mode", c.Execution, Worker, Inline)
	check.between("retention_days", c.RetentionDays, 0, 36_500)
	check.sections("prompt.sections", c.Prompt.Sections)
	check.patterns("client_tools.allow", c.ClientTools.Allow)
	check.patterns("client_tools.deny", c.ClientTools.Deny)
	for i, origin := range c.AllowedOrigins {
		check.url(fmt.Sprint("allowed_origins.", i), origin)
	}
	_, err := time.LoadLocation(c.Prompt.TimeZone)
	check.that(err == nil, "prompt.time_zone", "unknown time zone %q; use a name such as Europe/Paris", c.Prompt.TimeZone)
	return errors.Join(check.faults...)
}

func (c *checker) that(holds bool, path, format string, args ...any) {
	if !holds {
		c.faults = append(c.faults, c.Errorf(path, format, args...))
	}
}

func (c *checker) oneOf(path, what, value string, known ...string) {
	if !slices.Contains(known, value) {
		c.that(false, path, "%s", Unknown(what, value, known))
	}
}

func (c *checker) between(path string, value, least, most int) {
	c.that(least <= value && value <= most, path, "%d is out of range; use %d to %d", value, least, most)
}

func (c *checker) url(path, address string) {
	parsed, err := url.Parse(address)
	c.that(err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != "" && parsed.User == nil,
		path, "expected a URL that starts with http:// or https:// and holds no password")
}

func (c *checker) patterns(at string, patterns []string) {
	for i, pattern := range patterns {
		_, err := path.Match(pattern, "")
		c.that(err == nil && pattern != "", fmt.Sprint(at, ".", i), "%q is not a name, or a pattern such as get_*", pattern)
	}
}

func (c *checker) sections(path string, sections []Section) {
	for i, section := range sections {
		at := fmt.Sprint(path, ".", i)
		c.that(section.ID != "" && strings.TrimSpace(section.Text) != "", at, "a section needs an id and a text")
		c.that(!slices.ContainsFunc(sections[:i], func(earlier Section) bool { return earlier.ID == section.ID }),
			at, "the id %q is used twice", section.ID)
	}
}

func (c *checker) host() {
	host := c.Host
	c.oneOf("host.kind", "kind", host.Kind, Embedded, Superset)
	if host.Kind == Superset {
		c.url("host.url", host.URL)
		if host.PublicURL != "" {
			c.url("host.public_url", host.PublicURL)
		}
		c.that(!host.Database.IsSet() && host.Users == nil, "host", "database and users are for kind: embedded; Superset has its own")
		return
	}
	c.that(host.URL == "" && host.PublicURL == "" && host.Headers == nil, "host", "url, public_url and headers need kind: superset")
	for i, user := range host.Users {
		at := fmt.Sprint("host.users.", i)
		c.that(user.Name != "" && len(user.Name) <= 200 && !strings.ContainsRune(user.Name, 0) && user.Token.IsSet(), at, "a user needs a name and a token")
		c.that(!slices.ContainsFunc(host.Users[:i], func(earlier User) bool { return earlier.Name == user.Name }),
			at, "the name %q is used twice", user.Name)
	}
}

func (c *checker) models() {
	providers := slices.Sorted(maps.Keys(c.Providers))
	for _, name := range providers {
		if address := c.Providers[name].BaseURL; address != "" {
			c.url("providers."+name+".base_url", address)
		}
	}
	_, hasDefault := c.Tiers[DefaultTier]
	c.that(hasDefault || len(c.Tiers) == 0, "tiers", "add a default tier, such as default: {provider: NAME, model: MODEL}")
	for _, name := range slices.Sorted(maps.Keys(c.Tiers)) {
		c.oneOf("tiers."+name, "tier", name, TierNames...)
		for i, model := range c.Tiers[name].Models() {
			at := "tiers." + name
			if i > 0 {
				at += fmt.Sprint(".fallbacks.", i-1)
			}
			c.oneOf(at+".provider", "provider", model.Provider, providers...)
			c.that(model.Model != "", at+".model", "name the model")
			c.between(at+".max_tokens", model.MaxTokens, 0, 1_000_000)
			c.that(model.Temperature == nil || 0 <= *model.Temperature && *model.Temperature <= 2, at+".temperature", "use 0 to 2")
			c.oneOf(at+".reasoning_effort", "effort", cmp.Or(model.ReasoningEffort, "low"), "low", "medium", "high")
		}
	}
}

func (c *checker) limits() {
	c.runLimits("limits", c.Limits.RunLimits, false)
	c.between("limits.history_messages", c.Limits.HistoryMessages, 1, 1000)
	c.between("limits.history_characters", c.Limits.HistoryCharacters, 1, 10_000_000)
	c.between("limits.runs_per_minute", c.Limits.RunsPerMinute, 0, 1_000_000)
	c.between("limits.tokens_per_day", c.Limits.TokensPerDay, 0, 1_000_000_000_000)
}

func (c *checker) runLimits(path string, limits RunLimits, optional bool) {
	check := func(key string, value, least, most int) {
		if value != 0 || !optional {
			c.between(path+"."+key, value, least, most)
		}
	}
	check("max_turns", limits.MaxTurns, 1, 200)
	check("timeout_seconds", limits.TimeoutSeconds, 1, 3600)
	check("max_rows", limits.MaxRows, 1, 100_000)
	check("max_result_bytes", limits.MaxResultBytes, 256, 4<<20)
}

func (c *checker) profiles() {
	for _, key := range c.ProfileKeys() {
		at, profile := "profiles."+key, c.Profiles[key]
		c.oneOf(at+".tier", "tier", cmp.Or(profile.Tier, DefaultTier), TierNames...)
		c.patterns(at+".tools", profile.Tools)
		c.sections(at+".sections", profile.Sections)
		c.runLimits(at+".limits", profile.Limits, true)
	}
}

// Origins lists the web origins that may call the API: Superset's own, and those configured.
func (c *Config) Origins() []string {
	var origins []string
	for _, address := range append([]string{cmp.Or(c.Host.PublicURL, c.Host.URL)}, c.AllowedOrigins...) {
		if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
			defaultPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
			origins = append(origins, parsed.Scheme+"://"+strings.TrimSuffix(strings.ToLower(parsed.Host), defaultPort))
		}
	}
	return origins
}
