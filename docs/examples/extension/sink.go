package extension

import (
	"context"
	"log/slog"

	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/telemetry"
)

// usage logs each run's tokens by user, for charging them back.
type usage struct{}

func newUsage(config.Sink) (telemetry.Sink, error) { return usage{}, nil }

func (usage) Export(ctx context.Context, spans []telemetry.Span) error {
	for _, span := range spans {
		if facts := span.Attributes; span.Kind == telemetry.Run {
			slog.InfoContext(ctx, "usage", "user", facts["user.id"], "input", facts[telemetry.InputTokens], "output", facts[telemetry.OutputTokens])
		}
	}
	return nil
}
