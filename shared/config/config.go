// Package config reads Loupe's one YAML file. docs/configuration.md describes every key.
package config

import (
	"cmp"
	"maps"
	"slices"
	"time"
	_ "time/tzdata" // a function's image has no zone files
)

// Config is a whole configuration, with its defaults filled in.
type Config struct {
	Host           Host                `yaml:"host"`
	Providers      map[string]Provider `yaml:"providers"`
	Tiers          map[string]Tier     `yaml:"tiers"`
	Execution      string              `yaml:"execution"`
	Runtime        string              `yaml:"runtime"`
	RetentionDays  int                 `yaml:"retention_days"`
	AllowedOrigins []string            `yaml:"allowed_origins"`
	Limits         Limits              `yaml:"limits"`
	Profiles       map[string]Profile  `yaml:"profiles"`
	Policies       []Policy            `yaml:"policies"`
	ClientTools    ClientTools         `yaml:"client_tools"`
	Prompt         Prompt              `yaml:"prompt"`
	Knowledge      Knowledge           `yaml:"knowledge"`
	Telemetry      Telemetry           `yaml:"telemetry"`

	file    string
	lines   map[string]int     // of each key that the file sets, by path
	secrets map[string]*Secret // by path
}

// The kinds of host, the ways to execute a run, the tiers and the default profile.
const (
	Embedded = "embedded"
	Superset = "superset"

	Worker = "worker"
	Inline = "inline"

	DefaultTier   = "default"
	FastTier      = "fast"
	ReasoningTier = "reasoning"

	DefaultProfile = "default"
)

// TierNames lists the tiers.
var TierNames = []string{DefaultTier, FastTier, ReasoningTier}

// Host says where the data and the users are.
type Host struct {
	Kind      string            `yaml:"kind"`
	Database  Secret            `yaml:"database"` // a PostgreSQL URL may hold a password
	Users     []User            `yaml:"users"`
	URL       string            `yaml:"url"`
	PublicURL string            `yaml:"public_url"`
	Headers   map[string]Secret `yaml:"headers"`
}

// User is an account of the embedded host.
type User struct {
	Name  string   `yaml:"name"`
	Token Secret   `yaml:"token"`
	Roles []string `yaml:"roles"`
}

// Options are the settings of a part that a deployment's own Go module adds.
type Options map[string]Secret

// Provider is a service that serves models.
type Provider struct {
	Kind    string            `yaml:"kind"`
	BaseURL string            `yaml:"base_url"`
	APIKey  Secret            `yaml:"api_key"`
	Region  string            `yaml:"region"`
	Headers map[string]Secret `yaml:"headers"`
	Options Options           `yaml:"options"`
}

// Model is one model of one provider.
type Model struct {
	Provider        string   `yaml:"provider"`
	Model           string   `yaml:"model"`
	MaxTokens       int      `yaml:"max_tokens"`
	Temperature     *float64 `yaml:"temperature"`
	ReasoningEffort string   `yaml:"reasoning_effort"`
}

// Tier is a model, and those that stand in when it fails.
type Tier struct {
	First     Model   `yaml:",inline"`
	Fallbacks []Model `yaml:"fallbacks"`
}

// Models lists the tier's models in the order they are tried.
func (t Tier) Models() []Model { return append([]Model{t.First}, t.Fallbacks...) }

// RunLimits bound one run. In a profile, 0 means the deployment's limit.
type RunLimits struct {
	MaxTurns       int `yaml:"max_turns"`
	TimeoutSeconds int `yaml:"timeout_seconds"`
	MaxRows        int `yaml:"max_rows"`
	MaxResultBytes int `yaml:"max_result_bytes"`
}

// Timeout is TimeoutSeconds as a duration.
func (l RunLimits) Timeout() time.Duration { return time.Duration(l.TimeoutSeconds) * time.Second }

// Limits are the deployment's limits.
type Limits struct {
	RunLimits         `yaml:",inline"`
	HistoryMessages   int `yaml:"history_messages"`
	HistoryCharacters int `yaml:"history_characters"`
	RunsPerMinute     int `yaml:"runs_per_minute"`
	TokensPerDay      int `yaml:"tokens_per_day"`
}

// Profile is a way of answering that users can pick.
type Profile struct {
	Name        string    `yaml:"name"`
	Description string    `yaml:"description"`
	Tier        string    `yaml:"tier"`
	Tools       []string  `yaml:"tools"` // patterns; nil is every tool
	Sections    []Section `yaml:"sections"`
	Limits      RunLimits `yaml:"limits"`
	Roles       []string  `yaml:"roles"` // nil is everyone
}

// Admits reports whether a user with these roles may pick the profile.
func (p Profile) Admits(roles []string) bool {
	return p.Roles == nil || slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(p.Roles, role) })
}

// Policy is a link of the policy chain.
type Policy struct {
	Kind     string   `yaml:"kind"`
	Patterns []string `yaml:"patterns"`
	Options  Options  `yaml:"options"`
}

// ClientTools says which of the browser's tools the model is offered.
type ClientTools struct {
	Allow []string `yaml:"allow"`
	Deny  []string `yaml:"deny"`
}

// Prompt shapes the system prompt.
type Prompt struct {
	Sections []Section `yaml:"sections"`
	Disable  []string  `yaml:"disable"`
	Mutator  string    `yaml:"mutator"`
	TimeZone string    `yaml:"time_zone"`
}

// Section is a part of the system prompt. One with the id of an earlier section replaces it.
type Section struct {
	ID   string `yaml:"id"`
	Text string `yaml:"text"`
}

// Knowledge says where a deployment's own documents are.
type Knowledge struct {
	Dir string `yaml:"dir"`
}

// Telemetry says where spans go.
type Telemetry struct {
	Sinks         []Sink `yaml:"sinks"`
	RedactContent bool   `yaml:"redact_content"`
}

// Sink is a destination of telemetry.
type Sink struct {
	Kind string `yaml:"kind"`
	Path string `yaml:"path"`
}

func defaults() *Config {
	return &Config{
		Host:      Host{Kind: Embedded},
		Execution: Worker,
		Runtime:   "tool_loop",
		Limits: Limits{
			RunLimits:       RunLimits{MaxTurns: 20, TimeoutSeconds: 300, MaxRows: 500, MaxResultBytes: 256 << 10},
			HistoryMessages: 25, HistoryCharacters: 100_000, RunsPerMinute: 20, TokensPerDay: 5_000_000,
		},
		Profiles: map[string]Profile{
			DefaultProfile: {Name: "Assistant", Description: "Quick answers about the page and its data."},
			"analyst": {Name: "Analyst", Description: "Slower and deeper: tests explanations before it gives one.",
				Tier: ReasoningTier, Sections: []Section{{ID: "depth", Text: analystDepth}}},
		},
		Prompt:    Prompt{TimeZone: "UTC"},
		Telemetry: Telemetry{RedactContent: true},
		lines:     map[string]int{},
		secrets:   map[string]*Secret{},
	}
}

const analystDepth = `Work as an investigator. List the explanations that could account for what is asked, including faults in the ` +
	`data such as missing days, repeated rows and NULLs, and run a query that could rule each one out. Confirm the main figure ` +
	`by a second route. Report what you found, what you ruled out, and what the data cannot settle.`

// Profile returns a profile with the deployment's defaults filled in.
func (c *Config) Profile(key string) (Profile, bool) {
	profile, ok := c.Profiles[key]
	own, all := profile.Limits, c.Limits
	profile.Name, profile.Tier = cmp.Or(profile.Name, key), cmp.Or(profile.Tier, DefaultTier)
	profile.Limits = RunLimits{
		MaxTurns: cmp.Or(own.MaxTurns, all.MaxTurns), TimeoutSeconds: cmp.Or(own.TimeoutSeconds, all.TimeoutSeconds),
		MaxRows: cmp.Or(own.MaxRows, all.MaxRows), MaxResultBytes: cmp.Or(own.MaxResultBytes, all.MaxResultBytes),
	}
	return profile, ok
}

// ProfileKeys lists the profiles, the default one first.
func (c *Config) ProfileKeys() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Profiles)), func(key string) bool { return key == DefaultProfile })
	return append([]string{DefaultProfile}, others...)
}

// Tier returns a tier, or the default one when it is not configured.
func (c *Config) Tier(name string) Tier {
	if tier, ok := c.Tiers[name]; ok {
		return tier
	}
	return c.Tiers[DefaultTier]
}

// ModelNames lists the models that a user may pick: the first of each tier.
func (c *Config) ModelNames() []string {
	names := []string{}
	for _, name := range TierNames {
		if tier, ok := c.Tiers[name]; ok && !slices.Contains(names, tier.First.Model) {
			names = append(names, tier.First.Model)
		}
	}
	return names
}

// Retention is how long transcripts are kept; 0 is for ever.
func (c *Config) Retention() time.Duration { return time.Duration(c.RetentionDays) * 24 * time.Hour }

// Zone is the time zone in which "today" is read.
func (c *Config) Zone() *time.Location {
	zone, _ := time.LoadLocation(c.Prompt.TimeZone) // Parse has checked it
	return zone
}
