package wakeup

import (
	"context"
	"os"

	"github.com/aws/aws-lambda-go/events"
	"golang.org/x/sync/errgroup"

	"github.com/superset-loupe/loupe/shared/cloud"
	"github.com/superset-loupe/loupe/shared/store"
)

const publishesAtOnce = 32

// Listens is the part that wakes a function's streams.
func Listens(_ context.Context, function *cloud.Function) error {
	function.Server.Wakeups = eventsOf(function).Subscribe
	return nil
}

// Relay turns a batch of the table's stream into one wake-up for each run that has new frames.
func Relay(ctx context.Context, function *cloud.Function, batch events.DynamoDBEvent) (struct{}, error) {
	runs := map[string]bool{}
	for _, record := range batch.Records {
		if change := cloud.ChangeOf(record); change.Kind == store.FramesAdded {
			runs[change.Run] = true
		}
	}
	var publishes errgroup.Group
	publishes.SetLimit(publishesAtOnce)
	for run := range runs {
		publishes.Go(func() error { return eventsOf(function).Publish(ctx, run) })
	}
	return struct{}{}, publishes.Wait()
}

func eventsOf(function *cloud.Function) Events {
	return Events{
		Config:         function.AWS,
		HTTPDomain:     os.Getenv(cloud.EventsHTTPVariable),
		RealtimeDomain: os.Getenv(cloud.EventsRealtimeVariable),
	}
}
