package assemble

import (
	"os"

	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/telemetry"
	"github.com/superset-loupe/loupe/shared/telemetry/otlp"
)

func builtinSinks() map[string]func(config.Sink) (telemetry.Sink, error) {
	return map[string]func(config.Sink) (telemetry.Sink, error){
		"file": func(c config.Sink) (telemetry.Sink, error) { return telemetry.NewFile(c.Path) },
		"otlp": func(c config.Sink) (telemetry.Sink, error) { return otlp.New(c.URL, config.Values(c.Headers)) },
		"cloudwatch": func(c config.Sink) (telemetry.Sink, error) {
			return telemetry.NewCloudWatch(os.Stderr, c.Namespace), nil
		},
	}
}

func (r *Registry) recorder(cfg *config.Config) (*telemetry.Recorder, error) {
	sinks, err := each(cfg, "telemetry.sinks", cfg.Telemetry.Sinks, r.Sinks, func(c *config.Sink) string {
		c.Path = cfg.Path(c.Path)
		return c.Kind
	})
	if cfg.Telemetry.RedactContent {
		return telemetry.NewRecorder(sinks, 0), err
	}
	return telemetry.NewRecorder(sinks, cfg.Telemetry.MaxContentCharacters), err
}
