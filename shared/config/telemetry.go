package config

import (
	"fmt"
)

// Telemetry says where spans go, and what they may hold.
type Telemetry struct {
	Sinks                []Sink `yaml:"sinks"`
	RedactContent        bool   `yaml:"redact_content"`
	MaxContentCharacters int    `yaml:"max_content_characters"`
}

// Sink is a destination of telemetry.
type Sink struct {
	Kind      string            `yaml:"kind"`
	Path      string            `yaml:"path"`
	URL       string            `yaml:"url"`
	Headers   map[string]Secret `yaml:"headers"`
	Namespace string            `yaml:"namespace"`
	Options   Options           `yaml:"options"`
}

func (c *checker) telemetry() {
	c.between("telemetry.max_content_characters", c.Telemetry.MaxContentCharacters, 100, 100_000)
	for i, sink := range c.Telemetry.Sinks {
		at := fmt.Sprint("telemetry.sinks.", i)
		if c.headers(at+".headers", sink.Headers); sink.URL != "" {
			c.url(at+".url", sink.URL)
		}
	}
}
